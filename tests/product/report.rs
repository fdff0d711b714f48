//! `--report`.
