//! Watches a search: shows where it stands, and passes on Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fastca::{Observer, Progress};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::messages;
use super::summary::cpu_time;

/// Shorter runs draw no bar, which would only flicker.
const BAR_DELAY: Duration = Duration::from_millis(200);
const BAR_LENGTH: u64 = 1000;

/// How much to say while a search runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Nothing,
    /// A bar, if standard error is a terminal.
    Bar,
    /// A line for each smaller array.
    Lines,
}

pub struct Watcher {
    detail: Detail,
    bar: ProgressBar,
    started: Instant,
    interrupted: Arc<AtomicBool>,
    /// The size of the best array, and the CPU time at which it was found.
    best: Mutex<Option<(usize, Duration)>>,
}

impl Watcher {
    /// From here on a first signal cancels the search, and a second ends the process.
    pub fn start(detail: Detail) -> Self {
        let interrupted = Arc::new(AtomicBool::new(false));
        for signal in [SIGINT, SIGTERM] {
            // In this order, so that the first signal finds the flag still down.
            flag::register_conditional_default(signal, Arc::clone(&interrupted))
                .and_then(|_| flag::register(signal, Arc::clone(&interrupted)))
                .expect("SIGINT and SIGTERM can be caught");
        }
        let bar = match detail {
            Detail::Bar => ProgressBar::new(BAR_LENGTH),
            Detail::Nothing | Detail::Lines => ProgressBar::hidden(),
        };
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}");
        Self {
            detail,
            bar: bar.with_style(style.expect("the template is valid")),
            started: Instant::now(),
            interrupted,
            best: Mutex::new(None),
        }
    }

    /// Takes the bar away, and gives the CPU time at which the best array was found.
    pub fn finish(self) -> Duration {
        self.bar.finish_and_clear();
        self.best().map_or_else(cpu_time, |(_, time)| time)
    }

    fn best(&self) -> MutexGuard<'_, Option<(usize, Duration)>> {
        self.best.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn record(&self, rows: usize, steps: u64) {
        let mut best = self.best();
        if best.is_some_and(|(best, _)| best <= rows) {
            return;
        }
        let time = cpu_time();
        *best = Some((rows, time));
        if self.detail == Detail::Lines {
            let seconds = time.as_secs_f64();
            messages::note(format_args!("{seconds:.3} s\t{rows} rows\t{steps} steps"));
        }
    }
}

impl Observer for Watcher {
    fn progress(&self, progress: &Progress) {
        if let Some(rows) = progress.rows {
            self.record(rows, progress.steps);
        }
        let elapsed = self.started.elapsed();
        if !self.bar.is_hidden() && elapsed >= BAR_DELAY {
            let spent = progress.spent.unwrap_or_default();
            self.bar.set_position((spent * BAR_LENGTH as f64) as u64);
            self.bar.set_message(caption(progress, elapsed));
        }
    }

    fn cancelled(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}

fn caption(progress: &Progress, elapsed: Duration) -> String {
    let Some(rows) = progress.rows else {
        return "building the first array".into();
    };
    let left = progress.spent.and_then(|spent| {
        Duration::try_from_secs_f64(elapsed.as_secs_f64() * (1.0 - spent) / spent).ok()
    });
    let end = match left {
        Some(left) => format!("{} left", HumanDuration(left)),
        None => "Ctrl-C keeps the best".into(),
    };
    format!("{rows} rows, lower bound {}, {end}", progress.lower_bound)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_left_follows_from_the_share_spent() {
        let at = |spent| {
            let progress = Progress {
                rows: Some(31),
                lower_bound: 30,
                steps: 0,
                spent,
            };
            caption(&progress, Duration::from_secs(10))
        };
        assert_eq!(at(Some(0.25)), "31 rows, lower bound 30, 30 seconds left");
        assert_eq!(at(None), "31 rows, lower bound 30, Ctrl-C keeps the best");
        assert_eq!(at(Some(0.0)), at(None));
    }
}
