//! Running shares of a job side by side.

/// The number of threads to use when `asked` are asked for; 0 takes every core.
pub(crate) fn thread_count(asked: usize) -> usize {
    /// More would cost memory and gain nothing.
    const MOST: usize = 256;
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    if asked == 0 { cores() } else { asked }.min(MOST)
}

/// Calls `job` with each share and its position, the first on this thread and the others on their
/// own, and returns the results in order.
pub(crate) fn in_parallel<T: Send, R: Send>(
    shares: &mut [T],
    job: impl Fn(usize, &mut T) -> R + Sync,
) -> Vec<R> {
    let Some((first, others)) = shares.split_first_mut() else {
        return Vec::new();
    };
    let job = &job;
    std::thread::scope(|scope| {
        let spawn = |(position, share)| scope.spawn(move || job(position, share));
        let threads: Vec<_> = (1..).zip(others).map(spawn).collect();
        let mut results = vec![job(0, first)];
        for thread in threads {
            results.push(
                thread
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        results
    })
}
