//! How much memory a count can take without being killed for it, where the system tells (Linux).

use std::path::Path;

/// The share of the address space left that a count may fill: its lists grow by doubling.
const ADDRESS_SHARE: f64 = 0.4;
/// The same of real memory, which leaves room for the clauses.
const RESIDENT_SHARE: f64 = 0.75;

/// In bytes, if any limit is known.
pub(super) fn affordable() -> Option<usize> {
    affordable_by(&|path| std::fs::read_to_string(path).ok())
}

fn affordable_by(read: &dyn Fn(&Path) -> Option<String>) -> Option<usize> {
    let number_after = |path: &Path, key: &str| {
        let text = read(path)?;
        let word = text.split_once(key)?.1.split_whitespace().next()?;
        word.parse::<f64>().ok()
    };
    let number = |path: &str, key| number_after(Path::new(path), key);
    let in_use = |key| 1024.0 * number("/proc/self/status", key).unwrap_or(0.0);
    let address = [
        ("Max address space", "VmSize:"),
        ("Max data size", "VmData:"),
    ]
    .into_iter()
    .filter_map(|(limit, used)| Some(number("/proc/self/limits", limit)? - in_use(used)));

    // A container's limit, or that of any group around this process, in either layout.
    let groups = read(Path::new("/proc/self/cgroup")).unwrap_or_default();
    let own = groups.lines().filter_map(|line| line.strip_prefix("0::/"));
    let files = own.flat_map(|group| Path::new(group).ancestors());
    let files = files.map(|group| group.join("memory.max"));
    let resident = (files.chain(["memory/memory.limit_in_bytes".into()]))
        .filter_map(|file| number_after(&Path::new("/sys/fs/cgroup").join(file), ""))
        .map(|limit| limit - in_use("VmRSS:"))
        .chain(number("/proc/meminfo", "MemAvailable:").map(|it| 1024.0 * it));

    let shares = address.map(|bytes| bytes * ADDRESS_SHARE);
    let shares = shares.chain(resident.map(|bytes| bytes * RESIDENT_SHARE));
    shares.map(|bytes| bytes as usize).min()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_tightest_limit_of_the_system_holds() {
        let files = [
            ("/proc/self/status", "VmSize:\t 2 kB\nVmRSS:\t 1 kB\n"),
            ("/proc/self/cgroup", "0::/jobs/one\n"),
            ("/sys/fs/cgroup/jobs/one/memory.max", "max\n"),
            ("/proc/meminfo", "MemAvailable:   100 kB\n"),
            ("/sys/fs/cgroup/jobs/memory.max", "41024\n"),
            (
                "/proc/self/limits",
                "Max data size unlimited\nMax address space 12048 99999",
            ),
        ];
        let with_first = |count: usize| {
            affordable_by(&|path| {
                let found = files[..count].iter().find(|it| Path::new(it.0) == path);
                found.map(|it| it.1.to_owned())
            })
        };
        assert_eq!(
            [3, 4, 5, 6].map(with_first),
            [None, Some(76_800), Some(30_000), Some(4000)]
        );
    }
}
