//! The library and the commands, tested from outside against a brute-force oracle.

mod command;
#[cfg(feature = "lab")]
mod lab;
mod oracle;
mod properties;
mod random;
mod sandbox;
mod suites;
#[cfg(unix)]
mod unix;
