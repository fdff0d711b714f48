//! The files that `fastca sample` writes. Each is found to be writable before the work for it.

use std::io;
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
    /// Whether this run made the folder. It goes again if it stays empty.
    is_new: bool,
    pub notation: Notation,
    pub report: Option<File>,
    samples: Vec<(File, Content)>,
    /// A `.comb` for each size from 1 up to the strength, or none.
    pub lists: Vec<File>,
    pub census: Option<File>,
}

pub struct File {
    pub path: PathBuf,
    pub output: Output,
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
    /// Prepares the files whose names do not depend on the strength.
    pub fn new(arguments: &'a Arguments, model: &Model) -> Result<Self> {
        let path = arguments.path();
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let name = name.split('.').next();
        let name = name.filter(|name| !name.is_empty() && !is_standard_stream(path));
        let reused = [
            &arguments.preprocess.file,
            &arguments.coverage.maxcov_file,
            &arguments.coverage.samples_file,
        ];
        let reused = reused.into_iter().flatten().cloned();
        let outputfile = arguments.output.outputfile.as_ref();
        let is_many_valued = has_extension(path, "smt")
            || outputfile.is_some_and(|file| has_extension(file, "nsamples"));
        let mut folder = Self {
            arguments,
            name: name.unwrap_or("model").to_owned(),
            inputs: (arguments.reading.files(path).into_iter().chain(reused)).collect(),
            is_new: !arguments.output.outputdir.exists(),
            notation: if is_many_valued {
                Notation::Positions
            } else {
                Notation::of(model)
            },
            report: None,
            samples: Vec::new(),
            lists: Vec::new(),
            census: None,
        };
        if let Some(path) = &arguments.output.report {
            folder.report = Some(folder.prepare(path.clone())?);
        }
        if arguments.draws_samples() {
            folder.prepare_samples()?;
        }
        Ok(folder)
    }

    fn prepare_samples(&mut self) -> Result<()> {
        let flags = &self.arguments.output;
        let path = |given: &Option<PathBuf>, ending| match given {
            Some(name) => flags.outputdir.join(name),
            None => self.path(ending),
        };
        let is_switches = self.notation == Notation::Literals;
        let ending = if is_switches { ".samples" } else { ".nsamples" };
        let main = path(&flags.outputfile, ending);
        let content =
            SuiteFormat::of_path(&main).map_or(Content::Samples(self.notation), Content::Suite);
        let mut wanted = vec![(main, content)];
        if !is_switches || flags.outputfile_readable.is_some() {
            let readable = path(&flags.outputfile_readable, ".rsamples");
            wanted.push((readable, Content::Samples(Notation::Names)));
        }
        for (path, content) in wanted {
            self.samples.push((self.prepare(path)?, content));
        }
        Ok(())
    }

    /// Prepares the files of combinations that the run may write.
    pub fn prepare_combinations(&mut self, strength: usize) -> Result<()> {
        if self.arguments.preprocesses() && self.arguments.preprocess.approximate {
            self.census = Some(self.prepare(self.path(&format!("_{strength}.acomb")))?);
        }
        for size in (1..=strength).filter(|_| self.arguments.may_list()) {
            let list = self.prepare(self.path(&format!("_{size}.comb")))?;
            self.lists.push(list);
        }
        Ok(())
    }

    /// The path of `NAME` followed by `ending`.
    fn path(&self, ending: &str) -> PathBuf {
        (self.arguments.output.outputdir).join(format!("{}{ending}", self.name))
    }

    fn prepare(&self, path: PathBuf) -> Result<File> {
        let folder = &self.arguments.output.outputdir;
        std::fs::create_dir_all(folder).map_err(|cause| Error::File {
            path: folder.clone(),
            cause,
        })?;
        let output = Output::prepare(&path, &self.inputs)?;
        let others = self.samples.iter().map(|(file, _)| file);
        let mut others = others
            .chain(&self.report)
            .chain(&self.lists)
            .chain(&self.census);
        if others.any(|other| other.output.collides_with(&output)) {
            let message = format!("two outputs are both named {}", path.display());
            return Err(Diagnostic::new(message).into());
        }
        Ok(File { path, output })
    }

    pub fn sample_paths(&self) -> impl Iterator<Item = &Path> {
        self.samples.iter().map(|(file, _)| &*file.path)
    }

    pub fn write_samples(&self, study: &Study<'_>, suite: &Suite) -> Result<()> {
        write_together(&self.samples, study, suite)
    }
}

impl Drop for Folder<'_> {
    fn drop(&mut self) {
        if self.is_new {
            // This fails, as it should, if there is a file in it.
            let _ = std::fs::remove_dir(&self.arguments.output.outputdir);
        }
    }
}

/// Replaces no file until all are written, so that a full disk leaves the old ones a pair.
fn write_together(files: &[(File, Content)], study: &Study<'_>, suite: &Suite) -> Result<()> {
    let Some(((file, content), others)) = files.split_first() else {
        return Ok(());
    };
    let mut later = None;
    let written = file.output.write(|out| {
        match *content {
            Content::Samples(notation) => study.write_samples(out, suite, notation),
            Content::Suite(format) => write_suite(out, study.model(), suite, format),
        }?;
        out.flush()?;
        match later.insert(write_together(others, study, suite)) {
            Ok(()) => Ok(()),
            Err(_) => Err(io::ErrorKind::Other.into()),
        }
    });
    match later {
        Some(later) => later.and(written),
        // If it only lost its reader, the others are still wanted.
        None => written.and_then(|()| write_together(others, study, suite)),
    }
}
