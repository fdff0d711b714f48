//! The largest models that are read.

use crate::error::Result;

use super::words::Text;

const MAX_PARAMETERS: usize = 1_000_000;
/// Over all parameters.
const MAX_VALUES: usize = 5_000_000;

/// Refuses too many parameters, pointing at the text that asks for them.
pub fn check_parameters(count: usize, at: Text<'_>) -> Result<()> {
    check(count, MAX_PARAMETERS, "parameters", at)
}

/// Refuses too many values in all, pointing at the text that asks for them.
pub fn check_values(count: usize, at: Text<'_>) -> Result<()> {
    check(count, MAX_VALUES, "values", at)
}

fn check(count: usize, limit: usize, things: &str, at: Text<'_>) -> Result<()> {
    if count > limit {
        return at.fail(format!(
            "this makes {count} {things}, and the limit is {limit}"
        ));
    }
    Ok(())
}
