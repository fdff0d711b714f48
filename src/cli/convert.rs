//! `fastca convert`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use fastca::formats::models::{ModelFormat, write_model};
use fastca::{Diagnostic, Result};

use super::input::{ModelFlags, ModelPath};
use super::output::Output;
use super::{Exit, messages};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelPath,
    /// The format to write. What it cannot express is an error
    #[arg(long, value_name = "FORMAT")]
    to: Target,
    /// Where to write the model; CASA's NAME.constraints goes beside it [default: standard output]
    #[arg(short, long, value_name = "PATH", alias = "output")]
    outfile: Option<PathBuf>,
    #[command(flatten)]
    reading: ModelFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Target {
    Fastca,
    Pict,
    #[value(alias = "cnf")]
    Dimacs,
    Casa,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let path = arguments.model.path();
    let format = match arguments.to {
        Target::Fastca => ModelFormat::Fastca,
        Target::Pict => ModelFormat::Pict,
        Target::Dimacs => ModelFormat::Dimacs,
        Target::Casa => ModelFormat::Casa,
    };
    let (outfile, inputs) = (arguments.outfile.as_deref(), arguments.reading.files(path));
    let beside = outfile.filter(|_| format == ModelFormat::Casa);
    let beside = beside.map(|outfile| outfile.with_extension("constraints"));
    let [output, constraints_output] = Output::prepare_all([
        ("--outfile", outfile, &inputs),
        ("its constraints", beside.as_deref(), &inputs),
    ])?;
    let output = output.unwrap_or(Output::Standard);

    let model = arguments.reading.read(path)?;
    messages::warnings(&model.warnings);
    let written = write_model(&model, format)?;
    match (&written.constraints, &output, constraints_output) {
        (Some(text), Output::File(_), Some(beside)) => {
            beside.write(|out| out.write_all(text.as_bytes()))?;
        }
        (Some(_), ..) if !model.rules.is_empty() => {
            let error = Diagnostic::new("a CASA model with constraints takes two files");
            let help = "give --outfile NAME.model, and NAME.constraints is written beside it";
            return Err(error.help(help).into());
        }
        _ => {}
    }
    output.write(|out| out.write_all(written.text.as_bytes()))?;
    for note in &written.notes {
        messages::note(format_args!("note: {note}"));
    }
    Ok(Exit::Done)
}
