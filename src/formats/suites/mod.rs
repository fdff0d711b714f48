//! Readers and writers of suites.
