//! Outside tools, as the JSON files of `SharpVelvet` describe them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::fuzz::EXTENSIONS;
use crate::process::Limits;
use crate::{Result, about, support};

pub struct Tool {
    pub label: String,
    program: PathBuf,
    config: String,
    pub is_exact: bool,
    /// The seconds to give it in a plot, if not those of the other tools.
    pub budgets: Option<Vec<f64>>,
    /// The extensions of the instances that it takes.
    formats: Vec<String>,
    /// The folder of the file that describes it.
    project: PathBuf,
}

#[derive(Deserialize)]
struct Entry {
    path: String,
    config: String,
    exact: Option<Value>,
    formats: Option<Vec<String>>,
    budgets: Option<Vec<f64>>,
}

/// The tools of a file, by label.
pub fn read(path: &Path) -> Result<Vec<Tool>> {
    let entries: BTreeMap<String, Entry> =
        serde_json::from_str(&support::read(path)?).map_err(about(path))?;
    if entries.is_empty() {
        return Err(about(path)("names no tool").into());
    }
    let project = std::path::absolute(path)?.with_file_name("");
    let tool = |(label, entry): (String, Entry)| {
        let place = |cause| about(path)(format!("{label}: {cause}"));
        Ok(Tool::new(label.clone(), entry, &project).map_err(place)?)
    };
    entries.into_iter().map(tool).collect()
}

impl Tool {
    fn new(label: String, entry: Entry, project: &Path) -> Result<Self> {
        if label.is_empty() || label.contains(std::path::is_separator) {
            return Err("a label must be fit for a file's name".into());
        }
        let exact = entry.exact.unwrap_or(true.into());
        let exact = (exact.as_str()).map_or_else(|| exact.to_string(), str::to_lowercase);
        let formats = (entry.formats).unwrap_or_else(|| {
            let formulas = EXTENSIONS.iter().filter(|it| it.ends_with("cnf"));
            formulas.map(ToString::to_string).collect()
        });
        if let Some(odd) = formats.iter().find(|it| !EXTENSIONS.contains(&it.as_str())) {
            return Err(format!("`{odd}` is none of {}", EXTENSIONS.join(", ")).into());
        }
        let path = (entry.path).replace("{PROJECT_DIR}", &project.to_string_lossy());
        let beside = project.join(&path);
        // A bare name that is not beside the file is left for the shell to find.
        let is_command = !path.contains(std::path::is_separator) && !beside.is_file();
        if !is_command && !beside.is_file() {
            return Err(about(&beside)("there is no such program").into());
        }
        Ok(Self {
            label,
            program: if is_command { path.into() } else { beside },
            config: entry.config,
            is_exact: (exact.parse()).map_err(|_| "`exact` must be True or False")?,
            budgets: entry.budgets,
            formats,
            project: project.to_owned(),
        })
    }

    /// A command of fastca, which takes every format.
    pub fn fastca(binary: &Path, label: String, config: String) -> Result<Self> {
        let entry = Entry {
            path: binary.display().to_string(),
            config,
            exact: None,
            budgets: None,
            formats: Some(EXTENSIONS.map(String::from).into()),
        };

        Self::new(label, entry, &std::env::current_dir()?)
    }

    pub fn uses(&self, placeholder: &str) -> bool {
        self.config.contains(placeholder)
    }

    pub fn takes(&self, extension: &str) -> bool {
        self.formats.iter().any(|format| format == extension)
    }

    /// Where it runs: beside its program, or else beside the file that describes it.
    pub fn folder(&self) -> &Path {
        let own = self.program.parent();
        (own.filter(|folder| folder.is_absolute())).unwrap_or(&self.project)
    }

    /// The command, which no shell reads. The first placeholder is appended if it is absent.
    pub fn words(&self, values: &[(&str, String)]) -> Result<Vec<String>> {
        let words = shlex::split(&self.template(values[0].0))
            .ok_or_else(|| format!("{}: a quote in `config` is not closed", self.label))?;
        let project = [("{PROJECT_DIR}", self.project.display().to_string())];
        let values = [values, &project].concat();
        let program = std::iter::once(self.program.display().to_string());
        // A placeholder for a flag that is not given leaves no word.
        let is_kept = |(word, filled): (&String, String)| {
            (word.is_empty() || !filled.is_empty()).then_some(filled)
        };
        let words = words.iter().map(|word| (word, filled(word, &values)));
        Ok(program.chain(words.filter_map(is_kept)).collect())
    }

    /// The command of a generator of formulas, which a shell reads.
    pub fn shell_line(&self, seed: u64, file: &Path) -> Result<String> {
        let quoted = |path: &Path| shlex::try_quote(&path.to_string_lossy()).map(String::from);
        let values = [
            ("{out_file}", quoted(file)?),
            ("{seed}", seed.to_string()),
            ("{PROJECT_DIR}", quoted(&self.project)?),
        ];
        let arguments = filled(&self.template("{out_file}"), &values);
        Ok(format!("{} {arguments}", quoted(&self.program)?))
    }

    fn template(&self, needed: &str) -> String {
        // The manual of SharpVelvet spells it so.
        let config = self.config.replace("{outfile}", "{out_file}");
        if config.contains(needed) {
            config
        } else {
            format!("{config} {needed}")
        }
    }
}

/// What every tool that reads an instance may be told. The paths must be absolute.
pub fn placeholders(
    instance: &Path,
    scratch: &Path,
    seed: u64,
    limits: &Limits,
) -> [(&'static str, String); 5] {
    [
        ("{INSTANCE}", instance.display().to_string()),
        ("{STAREXEC_WALLCLOCK_LIMIT}", limits.seconds().to_string()),
        ("{STAREXEC_MAX_MEM}", limits.memory.to_string()),
        ("{TMP}", scratch.display().to_string()),
        ("{SEED}", seed.to_string()),
    ]
}

/// Replaces placeholders in one pass, so that a path is never taken for one.
fn filled(template: &str, values: &[(&str, String)]) -> String {
    let piece = |piece: &str| {
        let replaced =
            |(name, value): &(&str, String)| Some(piece.strip_suffix(name)?.to_owned() + value);
        (values.iter().find_map(replaced)).unwrap_or_else(|| piece.to_owned())
    };
    template.split_inclusive('}').map(piece).collect()
}
