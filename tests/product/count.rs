//! Counting and exact sampling.
