//! The flags of `fastca sample`, under Baital's names.

use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use clap::builder::RangedU64ValueParser;
use fastca::sample::{
    Accuracy, Census, CoverageOptions, Method, Precision, Rounds, Strategy, WeightFunction,
};
use fastca::{Budget, Result};

use crate::cli::amounts;
use crate::cli::input::{ModelFlags, ModelPath};

#[derive(Args)]
#[command(
    override_usage = "fastca sample [OPTIONS] <MODEL>",
    infer_long_args = true,
    args_override_self = true,
    mut_arg("cover", |cover| cover.default_value("all"))
)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelPath,
    /// How many parameters each combination spans [default: a CASA model's own, else 2]
    #[arg(short = 't', long, value_name = "T", visible_alias = "strength")]
    pub twise: Option<usize>,
    /// How many configurations to give [default: 500 for a model of switches, else 200]
    #[arg(long, value_name = "N", value_parser = at_least_one())]
    pub samples: Option<usize>,
    /// Add configurations round by round until the coverage exceeds X, between 0 and 1
    #[arg(long, value_name = "X", value_parser = fraction, conflicts_with = "samples")]
    pub desired_coverage: Option<f64>,
    /// How many configurations each of those rounds adds
    #[arg(long, value_name = "K", value_parser = at_least_one(), default_value_t = 50)]
    pub samples_per_round: usize,
    /// The same seed gives the same configurations [default, or 0: a new one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// CPU seconds for the search, such as 0.5, 90s or 5m
    #[arg(long, value_name = "S", value_parser = amounts::duration, allow_negative_numbers = true,
        conflicts_with_all = ROUNDS)]
    time: Option<Duration>,
    /// Steps of the search
    #[arg(long, value_name = "N", value_parser = amounts::count, allow_negative_numbers = true,
        conflicts_with_all = ROUNDS)]
    steps: Option<u64>,
    #[command(flatten)]
    pub rounds: RoundFlags,
    #[command(flatten)]
    pub preprocess: PreprocessFlags,
    #[command(flatten)]
    pub coverage: CoverageFlags,
    #[command(flatten)]
    pub output: OutputFlags,
    #[command(flatten)]
    pub reading: ModelFlags,
}

/// The flags that choose rounds over the search.
const ROUNDS: [&str; 4] = ["strategy", "rounds", "weight_function", "waps"];

#[derive(Args)]
#[command(
    next_help_heading = "Baital's rounds, which any of the first four chooses over the search"
)]
pub struct RoundFlags {
    /// What steers a round: combinations counted (1, 2) or estimated (3, 4), out of the possible
    /// ones (1, 3) or all (2, 4); or how often each value came (5) [default: 5]
    #[arg(long, value_name = "S", value_parser = up_to(Strategy::ALL.len()))]
    strategy: Option<usize>,
    /// How many rounds to draw [default: 10]
    #[arg(long, value_name = "R", value_parser = at_least_one())]
    rounds: Option<usize>,
    /// How strategies 1 to 4 turn coverage into weights, from 1 to 7 [default: 2]
    #[arg(long, value_name = "W", value_parser = up_to(WeightFunction::ALL.len()))]
    weight_function: Option<usize>,
    /// Draw exactly by weight; with one round, uniformly
    #[arg(long)]
    waps: bool,
    /// Draw ten times as many in each round, and keep the most useful
    #[arg(long)]
    pub extra_samples: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Preprocessing, for strategies 1 and 3")]
pub struct PreprocessFlags {
    /// Write the .comb files, or the .acomb, and stop
    #[arg(long = "preprocess-only", conflicts_with_all = ["no_sampling", "preprocess_file"])]
    pub only: bool,
    /// Estimate the possible combinations of each value
    #[arg(long = "preprocess-approximate", id = "preprocess_approximate")]
    pub approximate: bool,
    /// The relative error of those estimates
    #[arg(long, value_name = "E", value_parser = fraction, default_value_t = 0.25)]
    preprocess_epsilon: f64,
    /// The chance of a larger error
    #[arg(long, value_name = "D", value_parser = fraction, default_value_t = 0.25)]
    preprocess_delta: f64,
    /// A .comb or .acomb of this model and strength, to use instead
    #[arg(long = "preprocess-file", id = "preprocess_file", value_name = "PATH")]
    pub file: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Coverage")]
#[allow(clippy::struct_excessive_bools, reason = "each is a flag")]
pub struct CoverageFlags {
    /// Only measure --samples-file
    #[arg(long, requires = "samples_file")]
    no_sampling: bool,
    /// Baital's samples, or a suite in any format
    #[arg(long, value_name = "PATH", requires = "no_sampling")]
    pub samples_file: Option<PathBuf>,
    /// A .comb of this model and strength, whose lines are the possible combinations
    #[arg(long, value_name = "PATH")]
    pub maxcov_file: Option<PathBuf>,
    /// Count only the covered combinations
    #[arg(long)]
    no_maxcov: bool,
    /// Estimate the coverage [default: only where counting takes long]
    #[arg(long)]
    cov_approximate: bool,
    /// Count the coverage, even where that takes long
    #[arg(long, conflicts_with = "cov_approximate")]
    cov_exact: bool,
    /// The relative error of an estimate
    #[arg(long, visible_alias = "epsilon", value_name = "E", value_parser = fraction, default_value_t = 0.05)]
    cov_epsilon: f64,
    /// The chance of a larger error
    #[arg(long, visible_alias = "delta", value_name = "D", value_parser = fraction, default_value_t = 0.05)]
    cov_delta: f64,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// The folder for all files, which is made if need be
    #[arg(long, value_name = "DIR", default_value = "./results/")]
    pub outputdir: PathBuf,
    /// The samples' file in that folder; an extension such as .csv or .json chooses that format
    /// [default: NAME.samples for a model of switches, else NAME.nsamples]
    #[arg(long, value_name = "NAME")]
    pub outputfile: Option<PathBuf>,
    /// The file of names and values [default: NAME.rsamples, beside a .nsamples]
    #[arg(long, value_name = "NAME")]
    pub outputfile_readable: Option<PathBuf>,
    /// Write a self-contained HTML report to this path
    #[arg(long, value_name = "PATH", conflicts_with = "only")]
    pub report: Option<PathBuf>,
    /// Print only the results, warnings and errors
    #[arg(short, long)]
    pub quiet: bool,
}

fn up_to(most: usize) -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..=most as u64)
}

fn at_least_one() -> RangedU64ValueParser<usize> {
    RangedU64ValueParser::new().range(1..)
}

fn fraction(text: &str) -> std::result::Result<f64, &'static str> {
    let number = text.parse().ok().filter(|&it| it > 0.0 && it < 1.0);
    number.ok_or("expected a number between 0 and 1, such as 0.95")
}

impl Arguments {
    pub fn path(&self) -> &PathBuf {
        self.model.path()
    }

    pub fn draws_samples(&self) -> bool {
        !self.coverage.no_sampling && !self.preprocess.only
    }

    /// Whether the rounds are steered by the possible combinations of each value.
    pub fn needs_census(&self) -> bool {
        let is_steered =
            matches!(self.method(None), Method::Rounds(it) if it.strategy.needs_census());
        is_steered && !self.coverage.no_sampling
    }

    /// Whether those are counted or estimated here, and not read from a file.
    pub fn preprocesses(&self) -> bool {
        let flags = &self.preprocess;
        let is_listed = self.coverage.maxcov_file.is_some() && !flags.approximate;
        flags.only || (self.needs_census() && flags.file.is_none() && !is_listed)
    }

    /// Whether preprocessing writes the `.comb` files, or an exact coverage would.
    pub fn may_list(&self) -> bool {
        let (flags, coverage) = (&self.preprocess, &self.coverage);
        let is_given = flags.file.is_some() || coverage.maxcov_file.is_some();
        let counts = !(flags.only || coverage.no_maxcov || coverage.cov_approximate);
        (self.preprocesses() && !flags.approximate) || (counts && !is_given)
    }

    /// The seed, and whether it was chosen here.
    pub fn seed(&self) -> (u64, bool) {
        match self.seed {
            None | Some(0) => (RandomState::new().hash_one(0) % 1_000_000_000 + 1, true),
            Some(seed) => (seed, false),
        }
    }

    pub fn method<'a>(&self, census: Option<&'a Census>) -> Method<'a> {
        let (flags, usual) = (&self.rounds, Rounds::default());
        let numbers = [flags.strategy, flags.rounds, flags.weight_function];
        if numbers == [None; 3] && !flags.waps {
            return Method::Search(Budget {
                cpu_time: (self.time)
                    .map(|time| time.saturating_sub(crate::cli::summary::cpu_time())),
                steps: self.steps,
                ..Budget::default()
            });
        }
        Method::Rounds(Rounds {
            count: flags.rounds.unwrap_or(usual.count),
            strategy: (flags.strategy).map_or(usual.strategy, |it| Strategy::ALL[it - 1]),
            weight_function: (flags.weight_function)
                .map_or(usual.weight_function, |it| WeightFunction::ALL[it - 1]),
            extra_samples: flags.extra_samples,
            exact: flags.waps,
            census,
        })
    }
}

impl PreprocessFlags {
    pub fn accuracy(&self) -> Result<Accuracy> {
        Accuracy::new(self.preprocess_epsilon, self.preprocess_delta)
    }
}

impl CoverageFlags {
    pub fn options(&self, seed: u64) -> Result<CoverageOptions> {
        Ok(CoverageOptions {
            precision: match (self.cov_exact, self.cov_approximate) {
                (true, _) => Precision::Exact,
                (_, true) => Precision::Approximate,
                _ => Precision::Quick,
            },
            accuracy: Accuracy::new(self.cov_epsilon, self.cov_delta)?,
            only_covered: self.no_maxcov,
            seed,
        })
    }
}
