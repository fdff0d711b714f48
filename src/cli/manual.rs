//! `fastca completions` and `fastca man`, both from the definition that parses the arguments.

use std::io::Write;

use clap::{Args, Command};
use clap_complete::Shell;
use clap_mangen::Man;
use fastca::{Diagnostic, Result};

use super::Exit;
use super::output::Output;

#[derive(Args)]
pub struct Completions {
    /// The shell that will read the script
    shell: Shell,
}

#[derive(Args)]
pub struct Page {
    /// The command whose page to print [default: the page of fastca itself]
    command: Option<String>,
}

pub fn completions(arguments: &Completions, mut program: Command) -> Result<Exit> {
    // Into memory first, since the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut program, "fastca", &mut script);
    Output::Standard.write(|out| Write::write_all(out, &script))?;
    Ok(Exit::Done)
}

pub fn page(arguments: &Page, mut program: Command) -> Result<Exit> {
    program.build();
    let command = match &arguments.command {
        None => &program,
        Some(name) => program.find_subcommand(name).ok_or_else(|| {
            let known = program.get_subcommands().map(Command::get_name);
            Diagnostic::new(format!("there is no command {name}")).nearest(name, known)
        })?,
    };
    Output::Standard.write(|out| Man::new(command.clone()).render(out))?;
    Ok(Exit::Done)
}
