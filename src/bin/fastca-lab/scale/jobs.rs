//! The list of jobs: which commands are run on which inputs.

use fastca::formats::suites::SuiteFormat;

use super::inputs::Family;
use super::switches::Syntax;
use super::{OLD_SUITE, PICT_MODEL, SUITE};

/// What `--coverage` asks for, in per cent.
pub const COVERAGE: u8 = 90;
/// How many rows `sample` gives.
pub const SAMPLES: usize = 50;

#[derive(Clone, Copy)]
pub enum Action {
    First,
    Default,
    Update,
    Resume,
    MaxRows,
    Coverage,
    Report,
    Check,
    CheckReport,
    Explain,
    Sample,
    Count,
    Pict,
    Convert(&'static str),
    ReadSuite(SuiteFormat),
    WriteSuite(SuiteFormat),
}

#[derive(Clone, Copy)]
pub struct Job {
    pub family: Family,
    pub action: Action,
}

/// Every job, those of a family together. `count` is left out where rules join parameters at
/// random, since no exact counter could finish there.
pub fn all() -> Vec<Job> {
    use Action::{
        Check, CheckReport, Convert, Count, Coverage, Default, Explain, First, MaxRows, Pict,
        ReadSuite, Report, Resume, Sample, Update, WriteSuite,
    };
    let mut jobs = Vec::new();
    let mut add = |family, actions: &[Action]| {
        jobs.extend(actions.iter().map(|&action| Job { family, action }));
    };
    let usual = [First, Default, Update, Check, Explain];
    let mut add_usual = |family, more: &[Action]| add(family, &[&usual, more].concat());
    let others = [Resume, MaxRows, Coverage, Report, Sample, Count, Pict];
    add_usual(Family::Everyday, &others);
    add_usual(Family::Wide, &[Resume, MaxRows, Report, Sample, Count]);
    add_usual(Family::Values, &[Resume, Coverage, Report, Sample, Count]);
    add_usual(Family::Rules, &[MaxRows, Sample, Pict]);
    add_usual(Family::Arithmetic, &[Sample, Count]);
    add_usual(Family::Seeds, &[]);
    add_usual(Family::Groups, &[Coverage, Report]);
    add_usual(Family::Invalid, &[]);
    add_usual(Family::Conditions, &[]);
    add_usual(Family::Features, &[Sample, Count]);
    add(Family::Suite, &[Update, Resume, CheckReport]);
    for &format in SuiteFormat::ALL {
        add(Family::Suite, &[ReadSuite(format), WriteSuite(format)]);
    }
    for syntax in Syntax::ALL {
        // The quickest writer, so that the reader shows.
        add(Family::Switches(syntax), &[Convert("dimacs")]);
        if matches!(syntax, Syntax::Dimacs) {
            add(
                Family::Switches(syntax),
                &["fastca", "pict", "casa"].map(Convert),
            );
        }
    }
    jobs
}

impl Job {
    pub fn name(self) -> String {
        format!("{}/{}", self.family.name(), self.action.name())
    }

    /// Whether `word` is its name, or either half of that.
    pub fn is_called(self, word: &str) -> bool {
        word == self.name() || self.name().split('/').any(|half| half == word)
    }
}

impl Action {
    fn name(self) -> String {
        String::from(match self {
            Self::First => "first",
            Self::Default => "default",
            Self::Update => "update",
            Self::Resume => "resume",
            Self::MaxRows => "max-rows",
            Self::Coverage => "coverage",
            Self::Report => "report",
            Self::Check => "check",
            Self::CheckReport => "check-report",
            Self::Explain => "explain",
            Self::Sample => "sample",
            Self::Count => "count",
            Self::Pict => "pict",
            Self::Convert(format) => return format!("to-{format}"),
            Self::ReadSuite(format) => return format!("read-{}", format.name()),
            Self::WriteSuite(format) => return format!("write-{}", format.name()),
        })
    }

    /// The arguments of `fastca`, in the input's folder. HALF is half the rows of the first suite.
    pub fn arguments(self) -> String {
        let generate = |flags: &str| format!("MODEL {flags} -q -o {}", self.suite().unwrap_or(""));
        match self {
            Self::First => generate("--time 0"),
            Self::Default => generate("--seed 1"),
            Self::Update => generate(&format!("--update {OLD_SUITE}")),
            Self::Resume => generate(&format!("--resume {SUITE} --steps 100")),
            Self::MaxRows => generate("--max-rows HALF"),
            Self::Coverage => generate(&format!("--coverage {COVERAGE}")),
            Self::Report => generate("--time 0 --report out.html"),
            Self::Check => format!("check MODEL {SUITE}"),
            Self::CheckReport => format!("check MODEL {SUITE} --report out.html"),
            Self::Explain => "explain MODEL".into(),
            Self::Sample => {
                format!(
                    "sample MODEL --samples {SAMPLES} --seed 1 -q --outputdir . --outputfile out.csv"
                )
            }
            Self::Count => "count MODEL".into(),
            Self::Pict => format!("pict {PICT_MODEL}"),
            Self::Convert(format) => format!("convert MODEL --to {format} -o out.model"),
            Self::ReadSuite(format) => format!("check MODEL copy.{}", format.name()),
            Self::WriteSuite(format) => generate(&format!(
                "--update {SUITE} --time 0 --format {}",
                format.name()
            )),
        }
    }

    /// The file in which it leaves a suite.
    pub fn suite(self) -> Option<&'static str> {
        match self {
            Self::First => Some(SUITE),
            Self::Pict | Self::WriteSuite(_) => Some("out.suite"),
            Self::Check
            | Self::CheckReport
            | Self::ReadSuite(_)
            | Self::Explain
            | Self::Count
            | Self::Convert(_) => None,
            _ => Some("out.csv"),
        }
    }
}
