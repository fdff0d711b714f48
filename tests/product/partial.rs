//! Partial suites.
