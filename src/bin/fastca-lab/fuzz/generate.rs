//! `fastca-lab fuzz generate`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use rand::SeedableRng;
use rand::seq::IndexedRandom;

use super::formulas::{self, Type};
use super::instance::Instance;
use super::model::random;
use crate::cnf::Cnf;
use crate::process::{End, Limits};
use crate::support::{self, Rng};
use crate::tools::{self, Tool};
use crate::{Result, about};

#[derive(Args)]
pub struct Arguments {
    /// Where to write the instances
    folder: PathBuf,
    /// How many instances each generator makes
    #[arg(short = 'n', long, value_name = "N", default_value_t = 100)]
    count: u64,
    /// The seed of the first instance; each later one has the next
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// The built-in generators to use [default: all, unless there is --generators]
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    built_in: Vec<Family>,
    /// A JSON file of outside generators of formulas
    #[arg(long, value_name = "FILE")]
    generators: Option<PathBuf>,
    /// Give each formula one of these types [default: any; an outside formula keeps its own]
    #[arg(long, value_name = "TYPE,...", value_delimiter = ',')]
    types: Vec<Type>,
    #[command(flatten)]
    limits: Limits,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Family {
    /// Random clauses, some of them odd
    Random,
    /// Circuits, feature trees, parities and pigeonholes
    Structured,
    /// Structured formulas side by side, mostly too large for brute force
    Large,
    /// Small many-valued models with rules, conditions, invalid values, patterns and groups
    Model,
    /// Small models in PICT's language, with sub-models and negative values
    Pict,
    /// Nested arithmetic over long ranges of numbers
    Ranges,
    /// Models of 10 to 60 parameters, which reach all parts of the search
    Medium,
    /// Small models whose many rules each ban a pair, so that larger combinations are banned too
    Pairs,
}

pub fn run(arguments: &Arguments) -> Result<()> {
    let outside = arguments.generators.as_deref().map(tools::read);
    let outside = outside.transpose()?.unwrap_or_default();
    let takes_all = arguments.built_in.is_empty() && outside.is_empty();
    let mut families = Family::value_variants().to_vec();
    families.retain(|family| takes_all || arguments.built_in.contains(family));
    support::create_folder(&arguments.folder)?;
    for number in 0..arguments.count {
        let seed = arguments.seed.wrapping_add(number);
        let save = |label: &str, instance: Instance| {
            let name = format!("{label}_{number:03}_s{seed}.{}", instance.extension());
            support::write(&arguments.folder.join(name), instance.to_string())
        };
        for family in &families {
            let label = family.to_possible_value().expect("none is hidden");
            save(label.get_name(), family.instance(seed, &arguments.types))?;
        }
        for tool in &outside {
            let mut cnf = formula_of(tool, seed, &arguments.limits)
                .map_err(|cause| format!("{} with seed {seed}: {cause}", tool.label))?;
            let rng = &mut Rng::seed_from_u64(seed);
            if let Some(kind) = arguments.types.choose(rng) {
                kind.impose(&mut cnf, rng);
            }
            save(&tool.label, Instance::Formula(cnf))?;
        }
    }
    let total = arguments.count * (families.len() + outside.len()) as u64;
    eprintln!("{}: {total} instances", arguments.folder.display());
    Ok(())
}

impl Family {
    fn instance(self, seed: u64, types: &[Type]) -> Instance {
        let rng = &mut Rng::seed_from_u64(seed);
        (0..self as usize).for_each(|_| rng.jump());
        let mut cnf = match self {
            Self::Random => formulas::random(rng),
            Self::Structured => formulas::structured(rng),
            Self::Large => formulas::large(rng),
            Self::Model => return Instance::Model(random::small(rng)),
            Self::Pict => return Instance::Model(random::pict(rng)),
            Self::Ranges => return Instance::Model(random::ranges(rng)),
            Self::Medium => return Instance::Model(random::medium(rng)),
            Self::Pairs => return Instance::Model(random::pairs(rng)),
        };
        let any = Type::value_variants().choose(rng);
        let kind = types.choose(rng).or(any).expect("there are types");
        kind.impose(&mut cnf, rng);
        Instance::Formula(cnf)
    }
}

fn formula_of(tool: &Tool, seed: u64, limits: &Limits) -> Result<Cnf> {
    let scratch = tempfile::tempdir()?;
    let file = scratch.path().join("formula.cnf");
    let words = ["sh".into(), "-c".into(), tool.shell_line(seed, &file)?];
    let output = limits.run(&words, Path::new("."), scratch.path())?;
    if output.end != End::Exit(0) {
        return Err(output.to_string().into());
    }
    Ok(Cnf::parse(&support::read(&file)?).map_err(about(&file))?)
}
