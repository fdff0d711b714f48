//! Suites that cover as much as their size allows.
