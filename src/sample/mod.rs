//! Sampling for coverage.
