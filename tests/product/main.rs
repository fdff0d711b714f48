//! The library and the commands, tested from outside against a brute-force oracle.

mod bounds;
mod budgets;
mod command;
mod count;
mod explain;
mod manual;
mod models;
mod odd_input;
mod partial;
mod report;
mod sample;
mod update;

#[cfg(all(feature = "lab", unix))]
mod fuzz;
#[cfg(feature = "lab")]
mod lab;
mod oracle;
mod properties;
mod random;
mod sandbox;
mod search;
mod suites;
#[cfg(unix)]
mod unix;
