//! The output folder of `fastca sample`, and the names of the files in it.

use std::path::{Path, PathBuf};

use fastca::formats::suites::{SuiteFormat, write_suite};
use fastca::sample::{Notation, Study};
use fastca::{Diagnostic, Error, Model, Result, Suite};

use super::flags::Arguments;
use crate::cli::input::is_standard_stream;
use crate::cli::output::Output;

pub struct Folder<'a> {
    arguments: &'a Arguments,
    /// The model's file name up to its first dot.
    name: String,
    inputs: Vec<PathBuf>,
    pub notation: Notation,
}

/// A file for the samples that was found to be writable.
pub struct SampleFile {
    pub path: PathBuf,
    output: Output,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    Samples(Notation),
    Suite(SuiteFormat),
}

pub fn has_extension(path: &Path, extension: &str) -> bool {
    (path.extension()).is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

impl<'a> Folder<'a> {
    pub fn new(arguments: &'a Arguments, model: &Model) -> Self {
        let path = arguments.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.split('.').next().filter(|name| !name.is_empty());
        let reused = [
            &arguments.preprocess.file,
            &arguments.coverage.maxcov_file,
            &arguments.coverage.samples_file,
        ];
        let reused = reused.into_iter().flatten().cloned();
        let outputfile = arguments.output.outputfile.as_ref();
        let is_many_valued = has_extension(path, "smt")
            || outputfile.is_some_and(|file| has_extension(file, "nsamples"));
        Self {
            arguments,
            name: (name
                .filter(|_| !is_standard_stream(path))
                .unwrap_or("model"))
            .to_owned(),
            inputs: (arguments.reading.files(path).into_iter().chain(reused)).collect(),
            notation: if is_many_valued {
                Notation::Positions
            } else {
                Notation::of(model)
            },
        }
    }

    /// The path of `NAME` followed by `ending`.
    pub fn path(&self, ending: &str) -> PathBuf {
        (self.arguments.output.outputdir).join(format!("{}{ending}", self.name))
    }

    pub fn prepare(&self, path: &Path) -> Result<Output> {
        let folder = &self.arguments.output.outputdir;
        std::fs::create_dir_all(folder).map_err(|cause| Error::File {
            path: folder.clone(),
            cause,
        })?;
        Output::prepare(path, &self.inputs)
    }

    pub fn report(&self) -> Result<Option<Output>> {
        let path = self.arguments.output.report.as_ref();
        path.map(|path| self.prepare(path)).transpose()
    }

    pub fn sample_files(&self) -> Result<Vec<SampleFile>> {
        let flags = &self.arguments.output;
        let path = |given: &Option<PathBuf>, ending| match given {
            Some(name) => flags.outputdir.join(name),
            None => self.path(ending),
        };
        let is_switches = self.notation == Notation::Literals;
        let main = path(
            &flags.outputfile,
            if is_switches { ".samples" } else { ".nsamples" },
        );
        let content =
            SuiteFormat::of_path(&main).map_or(Content::Samples(self.notation), Content::Suite);
        let mut wanted = vec![(main, content)];
        if !is_switches || flags.outputfile_readable.is_some() {
            let readable = path(&flags.outputfile_readable, ".rsamples");
            wanted.push((readable, Content::Samples(Notation::Names)));
        }
        let (report, mut files) = (self.report()?, Vec::<SampleFile>::new());
        for (path, content) in wanted {
            let output = self.prepare(&path)?;
            let mut others = files.iter().map(|file| &file.output).chain(&report);
            if others.any(|other| other.collides_with(&output)) {
                let message = format!("two outputs are both named {}", path.display());
                return Err(Diagnostic::new(message).into());
            }
            files.push(SampleFile {
                path,
                output,
                content,
            });
        }
        Ok(files)
    }
}

impl SampleFile {
    pub fn write(&self, study: &Study<'_>, suite: &Suite) -> Result<()> {
        self.output.write(|out| match self.content {
            Content::Samples(notation) => study.write_samples(out, suite, notation),
            Content::Suite(format) => write_suite(out, study.model(), suite, format),
        })
    }
}
