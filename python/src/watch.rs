//! Runs a job on a thread of its own. Python handles signals only on its main thread, so the
//! calling thread stays free to look for them, and holds the GIL only while it looks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use fastca::{Observer, Progress};
use pyo3::prelude::*;

use crate::errors::raised;

/// Too short to notice after Ctrl-C, and too long to slow other Python threads.
const BETWEEN_LOOKS: Duration = Duration::from_millis(20);
/// Twice a main thread's, for which the limits on the depth of rules were set.
const STACK_BYTES: usize = 16 << 20;

#[derive(Default)]
struct Watch {
    cancelled: AtomicBool,
    finished: AtomicBool,
    /// The rows of the best suite, and the lower bound.
    standing: Mutex<Option<(usize, usize)>>,
}

impl Observer for Watch {
    fn progress(&self, progress: &Progress) {
        let mut standing = self.standing.lock().unwrap_or_else(PoisonError::into_inner);
        *standing = progress.rows.map(|rows| (rows, progress.lower_bound));
    }

    fn cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }
}

/// Does `job`, and calls `progress` when its standing has changed. An exception from that or from
/// a signal handler cancels the job, and is raised once the job has ended.
pub fn watched<T: Send>(
    py: Python<'_>,
    progress: Option<&Bound<'_, PyAny>>,
    job: impl FnOnce(&dyn Observer) -> fastca::Result<T> + Send,
) -> PyResult<T> {
    let (watch, caller) = (Watch::default(), thread::current());
    let mut told = None;
    let mut look = || -> PyResult<()> {
        py.check_signals()?;
        let standing = *watch
            .standing
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if let (Some(progress), Some(news)) = (progress, standing)
            && told.replace(news) != standing
        {
            progress.call1(news)?;
        }
        Ok(())
    };
    thread::scope(|scope| {
        let builder = thread::Builder::new().stack_size(STACK_BYTES);
        let worker = builder.spawn_scoped(scope, || {
            let result = job(&watch);
            watch.finished.store(true, Ordering::Release);
            caller.unpark();
            result
        })?;
        let mut looked = Ok(());
        // A job that panics ends without raising its flag.
        while looked.is_ok() && !watch.finished.load(Ordering::Acquire) && !worker.is_finished() {
            py.detach(|| thread::park_timeout(BETWEEN_LOOKS));
            looked = look();
        }
        watch.cancelled.store(looked.is_err(), Ordering::Relaxed);
        let result = py.detach(|| worker.join());
        let result = result.unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        looked.and_then(|()| look())?;
        result.map_err(raised)
    })
}
