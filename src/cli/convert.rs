//! `fastca convert`.

use clap::Args;
use fastca::{Diagnostic, Result};

use super::Exit;

#[derive(Args)]
pub struct Arguments {}

pub fn run(_: &Arguments) -> Result<Exit> {
    Err(Diagnostic::new("this command is not built yet").into())
}
