//! Baital's Results block, which scripts read.

use std::io::{self, Write};
use std::time::Duration;

use fastca::sample::{Accuracy, Coverage};

const RULE_LENGTH: usize = 154;
/// Baital colours the title even in a pipe.
const TITLE: &str = "\x1b[1;34;40mResults\x1b[0m";

/// The time of each step that ran.
#[derive(Default)]
pub struct Times {
    pub preprocessing: Option<Duration>,
    pub sampling: Option<Duration>,
    pub coverage: Option<Duration>,
    pub total: Option<Duration>,
}

impl Times {
    pub fn write(&self, out: &mut dyn Write) -> io::Result<()> {
        let steps = [
            ("Preprocessing", self.preprocessing),
            ("Sampling", self.sampling),
            ("Coverage", self.coverage),
            ("Total", self.total),
        ];
        for (step, time) in steps {
            if let Some(time) = time {
                writeln!(out, "{step} time {:?}", seconds(time))?;
            }
        }
        Ok(())
    }
}

/// To the millisecond.
pub fn seconds(time: Duration) -> f64 {
    time.as_millis() as f64 / 1000.0
}

/// The block, after lines that say which of its figures are exact.
pub fn write(
    out: &mut dyn Write,
    coverage: &Coverage,
    strength: usize,
    accuracy: Accuracy,
    times: &Times,
) -> io::Result<()> {
    let figures = [
        ("Covered combinations", Some(coverage.covered), 0),
        ("Possible combinations", coverage.possible, 0),
        ("Covered share", coverage.share, 6),
    ];
    for (name, figure, places) in figures {
        match figure {
            Some(figure) if !figure.is_exact() => writeln!(
                out,
                "{name}: {:.places$}, estimated; from {:.places$} to {:.places$} except with probability {}",
                figure.value,
                figure.low,
                figure.high,
                accuracy.delta()
            )?,
            Some(figure) if places == 0 => writeln!(out, "{name}: {}, exact", figure.value)?,
            _ => {}
        }
    }
    writeln!(out, "{}\n{TITLE}", "-".repeat(RULE_LENGTH))?;
    times.write(out)?;
    writeln!(
        out,
        "(Approximate) number of combinations {}",
        coverage.covered.value
    )?;
    (coverage.share.iter()).try_for_each(|share| {
        writeln!(
            out,
            "(Approximate) {strength}-wise coverage {:?}",
            share.value
        )
    })
}
