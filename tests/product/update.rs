//! `--update`.
