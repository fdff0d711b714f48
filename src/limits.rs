//! The sizes past which a job is refused rather than left to exhaust the machine.

use crate::error::{Diagnostic, Result};

/// Values in all parameters and helpers together. The table of pairs takes a bit for each pair.
pub(crate) const MAX_VALUES: usize = 100_000;
/// Literals in the clauses of all rules together.
pub(crate) const MAX_LITERALS: usize = 50_000_000;
/// Pairs of operands that the arithmetic of one comparison may have. Each takes some tens of
/// nanoseconds to work out, and up to a clause.
pub(crate) const MAX_CASES: usize = 16_000_000;
/// The same where each side names one parameter, so that the count is known before any work.
pub(crate) const MAX_PLAIN_CASES: usize = 100_000_000;
/// Combinations to scan, before the rules are taken into account.
const MAX_TUPLES: f64 = 1e13;
/// Rows times values in the smallest array that the largest parameters allow, rules aside.
const MAX_ARRAY_BITS: f64 = 1e10;

pub(crate) fn check_values(values: usize) -> Result<()> {
    if values > MAX_VALUES {
        let message = format!("the model has {values} values in all; the limit is {MAX_VALUES}");
        return Err(Diagnostic::new(message)
            .help("keep only the values that matter, such as the ends of ranges")
            .into());
    }
    Ok(())
}

/// The number of ways to choose `strength` columns of these sizes and a value in each.
pub(crate) fn tuple_count(sizes: impl IntoIterator<Item = usize>, strength: usize) -> f64 {
    let mut counts = vec![0.0; strength + 1];
    counts[0] = 1.0;
    for size in sizes {
        for chosen in (1..=strength).rev() {
            counts[chosen] += counts[chosen - 1] * size as f64;
        }
    }
    counts[strength]
}

pub(crate) fn check_tuples(sizes: &[usize], strength: usize) -> Result<()> {
    let tuples = tuple_count(sizes.iter().copied(), strength);
    if tuples > MAX_TUPLES {
        return Err(too_large(format!(
            "strength {strength} gives {tuples:.1e} combinations; the limit is {MAX_TUPLES:.0e}"
        )));
    }
    Ok(())
}

/// Refuses an array of this many rows over this many values.
pub(crate) fn check_rows(rows: f64, values: usize) -> Result<()> {
    let most = (MAX_ARRAY_BITS / values.max(512) as f64).floor();
    if rows > most {
        return Err(too_large(format!(
            "the array needs {rows:.0} rows or more; with {values} values the limit is {most}"
        )));
    }
    Ok(())
}

fn too_large(message: String) -> crate::Error {
    let help = "lower the strength, and raise it only for a [Relation] group that needs it";
    Diagnostic::new(message).help(help).into()
}
