//! Watches a search: shows where it stands, and passes on Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use fastca::report::History;
use fastca::{Error, Observer, Progress, Result, Stage};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::messages;
use super::summary::cpu_time;

/// Shorter runs draw no bar, which would only flicker.
const BAR_DELAY: Duration = Duration::from_millis(200);
const BAR_LENGTH: u64 = 1000;
/// A stage that shows nothing for this long is named, so that it is not taken for a hang.
const PATIENCE: Duration = Duration::from_secs(3);

/// How much to say while a search runs.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Nothing,
    /// Only what a long wait is for.
    Waits,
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
    history: Mutex<History>,
    stage: Mutex<Option<Stage>>,
    /// Tells the thread that speaks up during long waits what is being waited for.
    waits: Sender<Option<Stage>>,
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
            Detail::Nothing | Detail::Waits | Detail::Lines => ProgressBar::hidden(),
        };
        let style = ProgressStyle::with_template("{bar:24} {wide_msg}");
        let bar = bar.with_style(style.expect("the template is valid"));
        let (waits, news) = mpsc::channel();
        if detail != Detail::Nothing {
            let bar = bar.clone();
            // The job does as well without this thread.
            let _ = std::thread::Builder::new().spawn(move || name_long_waits(&news, &bar));
        }
        Self {
            detail,
            bar,
            started: Instant::now(),
            interrupted,
            best: Mutex::new(None),
            history: Mutex::default(),
            stage: Mutex::new(None),
            waits,
        }
    }

    /// Ends the watch on a job. If a signal left that without a result, says what it was doing and
    /// gives `None`; else the result with the CPU time at which the best array was found.
    pub fn conclude<T>(self, result: Result<T>) -> Result<Option<(T, Duration)>> {
        let stage = *locked(&self.stage);
        let time_to_best = self.finish();
        match (result, stage) {
            (Err(Error::Cancelled), Some(stage)) => {
                let doing = doing(stage);
                messages::note(format_args!(
                    "error: interrupted while {doing}; nothing was written"
                ));
                Ok(None)
            }
            (result, _) => Ok(Some((result?, time_to_best))),
        }
    }

    /// How the search has gone so far.
    pub fn history(&self) -> History {
        locked(&self.history).clone()
    }

    /// Prints a warning while the bar may be showing.
    pub fn warn(&self, message: impl std::fmt::Display) {
        if self.detail != Detail::Nothing {
            self.bar.suspend(|| messages::warning(message));
        }
    }

    /// Takes the bar away, and gives the CPU time at which the best array was found.
    pub fn finish(self) -> Duration {
        self.bar.finish_and_clear();
        locked(&self.best).map_or_else(cpu_time, |(_, time)| time)
    }

    fn record(&self, rows: usize, steps: u64) {
        let mut best = locked(&self.best);
        if best.is_some_and(|(best, _)| best <= rows) {
            return;
        }
        if best.is_none() {
            let _ = self.waits.send(None);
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
            locked(&self.history).record(cpu_time(), rows, progress.lower_bound);
        }
        let elapsed = self.started.elapsed();
        if !self.bar.is_hidden() && elapsed >= BAR_DELAY {
            let spent = progress.spent.unwrap_or_default();
            self.bar.set_position((spent * BAR_LENGTH as f64) as u64);
            self.bar.set_message(match *locked(&self.stage) {
                Some(Stage::Cut) => format!("{}, Ctrl-C keeps the best", doing(Stage::Cut)),
                _ => caption(progress, elapsed),
            });
        }
    }

    fn stage(&self, stage: Stage) {
        if locked(&self.stage).replace(stage) != Some(stage) {
            let shows_progress = matches!(stage, Stage::Cut | Stage::Sample);
            let _ = self.waits.send((!shows_progress).then_some(stage));
        }
    }

    fn cancelled(&self) -> bool {
        self.interrupted.load(Ordering::Relaxed)
    }
}

/// A panic on another thread spoils none of the plain values that are kept under locks here.
pub fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Names each stage that lasts, once. Returns when the watcher is gone.
fn name_long_waits(news: &Receiver<Option<Stage>>, bar: &ProgressBar) {
    let (mut current, mut named) = (None, Vec::new());
    loop {
        match news.recv_timeout(PATIENCE) {
            Ok(stage) => current = stage,
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                if let Some(stage) = current.filter(|stage| !named.contains(stage)) {
                    named.push(stage);
                    let line = format!("still {}; Ctrl-C stops", doing(stage));
                    bar.suspend(|| messages::note(line));
                }
            }
        }
    }
}

fn doing(stage: Stage) -> &'static str {
    match stage {
        Stage::Rules => "waiting for the solver to decide what the constraints allow",
        Stage::Scan => "counting the combinations that the rows hold",
        Stage::Repair => "looking for the fewest changes that mend the old rows",
        Stage::Search => "building the first complete array",
        Stage::Cut => "choosing the rows that cover most",
        Stage::Count => "counting the configurations",
        _ => "working",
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
