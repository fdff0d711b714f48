//! `fastca-lab curves`: size against time, for fastca and its peers side by side.
//!
//! Each point is a run of its own, since a long run need not pass through the result of a short one.

mod page;
mod plot;

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use serde::Serialize;

use crate::cases::{self, Case};
use crate::process::{End, Limits};
use crate::product::{Binary, Product};
use crate::support::{self, defused};
use crate::tools::{self, Tool};
use crate::{Result, amounts};

const FASTCA: &str = "fastca";
const BUDGET: &str = "{TIME}";

#[derive(Args)]
#[command(mut_arg("time", |time| time.default_value("60")))]
pub struct Arguments {
    /// The folder of models
    folder: PathBuf,
    /// A CSV file of published sizes
    records: PathBuf,
    /// The instances, of which each gets a panel
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', required = true)]
    only: Vec<String>,
    /// The strength
    #[arg(short = 't', long, value_name = "T", default_value_t = 2)]
    strength: usize,
    /// The CPU time that each run is told to take, unless a peer has budgets of its own
    #[arg(long, value_name = "S,...", value_delimiter = ',', value_parser = amounts::duration)]
    #[arg(default_value = "0,0.1,0.2,0.5,1,2,5,10")]
    budgets: Vec<Duration>,
    /// A JSON file of other generators of arrays
    #[arg(long, value_name = "FILE")]
    peers: Option<PathBuf>,
    /// Print the figures of these peers, but leave them out of the files
    #[arg(long, value_name = "LABEL,...", value_delimiter = ',')]
    aside: Vec<String>,
    /// The seed of each run
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    limits: Limits,
    /// Write NAME.svg, NAME.csv and NAME.md
    #[arg(long, default_value = "curves")]
    name: String,
    /// The folder for those files
    #[arg(long, value_name = "FOLDER", default_value = "tables")]
    tables: PathBuf,
    #[command(flatten)]
    binary: Binary,
}

/// One run, and a line of the CSV file.
#[derive(Clone, Serialize)]
struct Point {
    #[serde(serialize_with = "defused")]
    instance: String,
    strength: usize,
    record_size: usize,
    #[serde(serialize_with = "defused")]
    tool: String,
    budget_seconds: Option<f64>,
    size: Option<usize>,
    cpu_seconds: Option<f64>,
    peak_memory_mb: Option<f64>,
    /// Why there is no size.
    #[serde(serialize_with = "defused")]
    failure: String,
    #[serde(skip)]
    is_late: bool,
}

/// Says whether every run gave a right array, apart from peers that ran out of time.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let product = Product {
        binary: arguments.binary.path()?,
        limits: &arguments.limits,
    };
    let tools = arguments.tools(&product.binary)?;
    let all = cases::read(&arguments.folder, &arguments.records)?;
    let case = |name: &String| {
        let is_it =
            |case: &&Case| case.instance == *name && case.record.strength == arguments.strength;
        (all.iter().find(is_it)).ok_or(format!(
            "`{name}` has no record with a model at this strength"
        ))
    };
    let cases: Vec<&Case> = arguments
        .only
        .iter()
        .map(case)
        .collect::<std::result::Result<_, _>>()?;
    support::create_folder(&arguments.tables)?;
    let mut points = Vec::new();
    for case in cases {
        for tool in &tools {
            for budget in arguments.budgets_of(tool) {
                let point = measure(&product, tool, case, budget, arguments.seed)?;
                eprintln!("{point}");
                points.push(point);
            }
        }
    }
    let mut kept = points.clone();
    kept.retain(|point| !arguments.aside.contains(&point.tool));
    let path = |end: &str| arguments.tables.join(format!("{}.{end}", arguments.name));
    support::write_csv(&path("csv"), &kept)?;
    support::save(
        &path("svg"),
        plot::panels(&kept, arguments.limits.seconds())?,
    )?;
    support::save(&path("md"), page::page(&kept, arguments))?;
    println!("{}", page::table(&points, &kept));
    Ok((points.iter()).all(|it| it.size.is_some() || it.is_late && it.tool != FASTCA))
}

impl Arguments {
    /// fastca, then the peers.
    fn tools(&self, binary: &Path) -> Result<Vec<Tool>> {
        let config =
            format!("{{INSTANCE}} -q -t {{STRENGTH}} --seed {{SEED}} --time {BUDGET} -o {{ARRAY}}");
        let peers = self.peers.as_deref().map(tools::read).transpose()?;
        let peers = peers.unwrap_or_default();
        let is_peer = |label: &str| peers.iter().any(|it| it.label == label);
        if is_peer(FASTCA) {
            return Err(format!("no peer may have the label `{FASTCA}`").into());
        }
        if let Some(label) = self.aside.iter().find(|label| !is_peer(label)) {
            return Err(format!("no peer has the label `{label}`").into());
        }
        let own = Tool::fastca(binary, FASTCA.into(), config)?;
        Ok([own].into_iter().chain(peers).collect())
    }

    /// A tool that takes no budget runs once.
    fn budgets_of(&self, tool: &Tool) -> Vec<Option<f64>> {
        match &tool.budgets {
            _ if !tool.uses(BUDGET) => vec![None],
            Some(own) => own.iter().copied().map(Some).collect(),
            None => self
                .budgets
                .iter()
                .map(|it| Some(it.as_secs_f64()))
                .collect(),
        }
    }
}

fn measure(
    product: &Product<'_>,
    tool: &Tool,
    case: &Case,
    budget: Option<f64>,
    seed: u64,
) -> Result<Point> {
    let scratch = tempfile::tempdir()?;
    let (model, array) = (case.path(scratch.path())?, scratch.path().join("array.csv"));
    let strength = case.record.strength;
    let more = [
        ("{STRENGTH}", strength.to_string()),
        (BUDGET, budget.unwrap_or_default().to_string()),
        ("{ARRAY}", array.display().to_string()),
    ];
    let values = tools::placeholders(&model, scratch.path(), seed, product.limits);
    let words = tool.words(&[&values[..], &more].concat())?;
    let (mut output, cost) = (product.limits).measure(&words, tool.folder(), scratch.path())?;
    let size = if output.end == End::Exit(0) {
        if !array.exists() {
            support::write(&array, &output.text)?;
        }
        product.check(&model, &array, Some(strength), 100)?
    } else {
        output.hide_folders(&[
            scratch.path().into(),
            model.with_file_name(""),
            tool.folder().into(),
        ]);
        Err(output.to_string())
    };
    Ok(Point {
        instance: case.instance.clone(),
        strength,
        record_size: case.record.best_size,
        tool: tool.label.clone(),
        budget_seconds: budget,
        size: size.clone().ok(),
        cpu_seconds: cost.map(|it| it.cpu_seconds),
        peak_memory_mb: cost.map(|it| it.peak_memory_mb),
        failure: size.err().unwrap_or_default(),
        is_late: output.end == End::TimeOut,
    })
}

impl Point {
    /// Its CPU seconds and its rows, if it has a right array.
    fn place(&self) -> Option<(f64, usize)> {
        self.cpu_seconds.zip(self.size)
    }
}

impl std::fmt::Display for Point {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:<16}{:<16}", self.instance, self.tool)?;
        match self.place() {
            Some((seconds, size)) => write!(out, "{size:>6} rows in {seconds:.2} s"),
            None => write!(out, "{}", self.failure),
        }
    }
}

/// The points of each instance.
fn by_instance(points: &[Point]) -> impl Iterator<Item = &[Point]> {
    points.chunk_by(|one, other| one.instance == other.instance)
}

/// Those of each tool, among the points of one instance.
fn by_tool(points: &[Point]) -> impl Iterator<Item = &[Point]> {
    points.chunk_by(|one, other| one.tool == other.tool)
}
