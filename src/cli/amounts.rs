//! Durations and counts as flags spell them. Below zero is zero, and too large is ample.

use std::num::IntErrorKind;
use std::time::Duration;

/// As good as no limit, and still safe to add to a clock.
const CENTURY: f64 = 100.0 * 365.0 * 86_400.0;

/// Reads seconds, or a number followed by `ms`, `s`, `m` or `h`.
pub fn duration(text: &str) -> Result<Duration, &'static str> {
    const EXPECTED: &str = "expected seconds, such as 10 or 0.5, or a time such as 90s, 5m or 2h";
    let number = text.trim_end_matches(char::is_alphabetic);
    let unit = match &text[number.len()..] {
        "ms" => 0.001,
        "" | "s" => 1.0,
        "m" | "min" => 60.0,
        "h" => 3600.0,
        _ => return Err(EXPECTED),
    };
    let number = number.trim().parse::<f64>().map_err(|_| EXPECTED)?;
    Duration::try_from_secs_f64((number * unit).clamp(0.0, CENTURY)).map_err(|_| EXPECTED)
}

/// Reads a whole number.
pub fn count(text: &str) -> Result<u64, &'static str> {
    match text.parse::<i64>() {
        Ok(number) => Ok(number.max(0) as u64),
        Err(error) => match error.kind() {
            IntErrorKind::PosOverflow => Ok(i64::MAX as u64),
            IntErrorKind::NegOverflow => Ok(0),
            _ => Err("expected a whole number"),
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_take_fractions_and_units() {
        let millis = |text| duration(text).map(|time| time.as_millis()).ok();
        assert_eq!(millis("0.25"), Some(250));
        assert_eq!(millis("90s"), Some(90_000));
        assert_eq!(millis("1.5m"), Some(90_000));
        assert_eq!(millis("500ms"), Some(500));
        assert_eq!(millis("-3"), Some(0));
        assert_eq!(millis("1e300"), Some(CENTURY as u128 * 1000));
        for bad in ["", "soon", "5 weeks", "1,5", "NaN", "nan s"] {
            assert_eq!(millis(bad), None, "{bad}");
        }
    }

    #[test]
    fn counts_saturate() {
        assert_eq!(count("-1"), Ok(0));
        assert_eq!(count("99999999999999999999999"), Ok(i64::MAX as u64));
        assert!(count("1.5").is_err());
    }
}
