//! The generated inputs, each of which is large in one way.

use std::ops::RangeInclusive;

use rand::RngExt;
use rand::seq::index::sample;

use super::switches::{self, Syntax};
use crate::support::{Rng, tuples};

/// The strength of groups, one above the general one.
const GROUP_STRENGTH: usize = 3;
const GROUP_SIZE: usize = 6;

#[derive(Clone, Copy)]
pub enum Family {
    Everyday,
    Wide,
    Values,
    Rules,
    Arithmetic,
    Seeds,
    Suite,
    Groups,
    Invalid,
    Conditions,
    Features,
    Switches(Syntax),
}

/// The files of one input.
pub struct Input {
    /// Names and contents, the model first.
    pub files: Vec<(String, String)>,
    /// The combinations to cover, rules aside, if they and not the bytes set the size of the job.
    pub tuples: Option<f64>,
}

impl Family {
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// What the size counts.
    pub fn unit(self) -> &'static str {
        self.facts().1
    }

    /// The base size over `divisor`, but no less than the family makes sense for.
    pub fn base_size(self, divisor: usize) -> usize {
        let (.., sizes) = self.facts();
        (sizes.end() / divisor).max(*sizes.start())
    }

    /// The name, the unit, and the range from the least base size to the usual one.
    fn facts(self) -> (&'static str, &'static str, RangeInclusive<usize>) {
        match self {
            Self::Everyday => ("everyday", "parameters", 4..=12),
            Self::Wide => ("wide", "parameters", 4..=200),
            Self::Values => ("values", "values", 4..=100),
            Self::Rules => ("rules", "rules", 1..=500),
            Self::Arithmetic => ("arithmetic", "values", 3..=30),
            Self::Seeds => ("seeds", "seed rows", 1..=1000),
            Self::Suite => ("suite", "rows", 400..=10_000),
            Self::Groups => ("groups", "groups", 1..=5),
            Self::Invalid => ("invalid", "parameters", 2..=10),
            Self::Conditions => ("conditions", "parameters", 4..=20),
            Self::Features => ("features", "features", 5..=100),
            Self::Switches(syntax) => (syntax.name(), "switches", 3..=4000),
        }
    }

    pub fn input(self, size: usize, rng: &mut Rng) -> Input {
        match self {
            Self::Everyday => Draft::of(size, 2..=5, rng)
                .with_rules(size / 3, rng)
                .input(),
            Self::Wide => Draft::of(size, 2..=4, rng).input(),
            Self::Values => {
                let mut draft = Draft::of(6, 2..=5, rng).with_rules(3, rng);
                draft.sizes.extend([size, size, size / 2]);
                draft.input()
            }
            Self::Rules => Input {
                tuples: None,
                ..Draft::of(150, 4..=8, rng).with_rules(size, rng).input()
            },
            Self::Arithmetic => arithmetic(size, rng),
            Self::Seeds | Self::Suite => self.with_rows(size, rng),
            Self::Groups => groups(size, rng),
            Self::Invalid => Draft {
                has_invalid_values: true,
                ..Draft::of(size, 2..=4, rng).with_rules(size / 3, rng)
            }
            .input(),
            Self::Conditions => conditions(size, rng),
            Self::Features => Input {
                files: vec![("model.uvl".into(), switches::feature_tree(size, rng))],
                tuples: Some(tuples(&vec![2; size], 2)),
            },
            Self::Switches(syntax) => Input {
                files: syntax.files(size, rng),
                tuples: None,
            },
        }
    }

    /// Random valid rows: whole ones as a suite, or half-filled ones that the model requires.
    fn with_rows(self, count: usize, rng: &mut Rng) -> Input {
        let draft = Draft::of(20, 2..=4, rng).with_rules(5, rng);
        let is_suite = matches!(self, Self::Suite);
        let names: Vec<String> = (0..draft.sizes.len()).map(|at| format!("p{at}")).collect();
        let mut table = names.join(",") + "\n";
        for _ in 0..count {
            let mut cells: Vec<_> = draft.valid_row(rng).iter().map(usize::to_string).collect();
            for cell in cells[1..].iter_mut().filter(|_| !is_suite && rng.random()) {
                *cell = "*".into();
            }
            table += &(cells.join(",") + "\n");
        }
        let mut files = draft.input().files;
        if is_suite {
            files.push((super::SUITE.into(), table));
        } else {
            files[0].1 += &("[Test Set]\n".to_owned() + &table);
        }
        Input {
            files,
            tuples: None,
        }
    }
}

/// A model of whole-numbered parameters, named `p0`, `p1` and so on.
#[derive(Default)]
struct Draft {
    sizes: Vec<usize>,
    has_invalid_values: bool,
    /// Parameters with values that no row may hold together. The row of zeros breaks none.
    bans: Vec<Vec<(usize, usize)>>,
    /// What follows the bans, in the section of constraints.
    more: Vec<String>,
}

impl Draft {
    fn of(parameters: usize, sizes: RangeInclusive<usize>, rng: &mut Rng) -> Self {
        let sizes = (0..parameters).map(|_| rng.random_range(sizes.clone()));
        Self {
            sizes: sizes.collect(),
            ..Self::default()
        }
    }

    fn with_rules(mut self, count: usize, rng: &mut Rng) -> Self {
        for _ in 0..count {
            let width = rng.random_range(2..=3).min(self.sizes.len());
            let members = sample(rng, self.sizes.len(), width);
            let least = |position| usize::from(position == 0);
            let cell = |(position, at)| (at, rng.random_range(least(position)..self.sizes[at]));
            (self.bans).push(members.iter().enumerate().map(cell).collect());
        }
        self
    }

    fn valid_row(&self, rng: &mut Rng) -> Vec<usize> {
        loop {
            let row: Vec<usize> = (self.sizes.iter().map(|&it| rng.random_range(0..it))).collect();
            let is_broken = |ban: &Vec<(usize, usize)>| ban.iter().all(|&(at, it)| row[at] == it);
            if !self.bans.iter().any(is_broken) {
                return row;
            }
        }
    }

    fn input(&self) -> Input {
        let invalid = if self.has_invalid_values { "; -1" } else { "" };
        let parameters = self.sizes.iter().enumerate().map(|(at, &size)| {
            let values: Vec<String> = (0..size).map(|value| value.to_string()).collect();
            format!("p{at} (int): {}{invalid}", values.join(", "))
        });
        let rules = self.bans.iter().map(|ban| {
            let term = |sign, &(at, value): &(usize, usize)| format!("p{at} {sign} {value}");
            let causes: Vec<String> = ban[1..].iter().map(|cell| term("=", cell)).collect();
            format!("{} => {}", causes.join(" && "), term("!=", &ban[0]))
        });
        let lines = (["[Parameter]".into()].into_iter().chain(parameters))
            .chain(["[Constraint]".into()])
            .chain(rules.chain(self.more.iter().cloned()));
        Input {
            files: vec![("model.txt".into(), lines.map(|it| it + "\n").collect())],
            tuples: Some(tuples(&self.sizes, 2)),
        }
    }
}

fn arithmetic(size: usize, rng: &mut Rng) -> Input {
    let mut draft = Draft::of(4, size..=size, rng);
    draft.sizes.extend([3, 2]);
    draft.more = vec![
        "p0 + p1 <= p2 * 2".into(),
        format!("p0 * p3 < {}", size * size / 2),
        format!("p4 = 1 => p2 - p3 >= {}", size / 4),
        "p5 = 1 => p1 % 7 != p3 / 3".into(),
    ];
    draft.input()
}

fn groups(count: usize, rng: &mut Rng) -> Input {
    let mut draft = Draft::of(40, 2..=5, rng).with_rules(10, rng);
    let mut all = tuples(&draft.sizes, 2);
    draft.more.push("[Relation]".into());
    for number in 1..=count {
        let members = sample(rng, draft.sizes.len(), GROUP_SIZE);
        let sizes: Vec<usize> = members.iter().map(|at| draft.sizes[at]).collect();
        all += tuples(&sizes, GROUP_STRENGTH);
        let names: Vec<String> = members.iter().map(|at| format!("p{at}")).collect();
        (draft.more).push(format!(
            "R{number}: ({}, {GROUP_STRENGTH})",
            names.join(", ")
        ));
    }
    Input {
        tuples: Some(all),
        ..draft.input()
    }
}

/// Each parameter of the second half applies only for some values of an earlier one.
fn conditions(parameters: usize, rng: &mut Rng) -> Input {
    let mut draft = Draft::of(parameters, 2..=4, rng);
    draft.more.push("[Condition]".into());
    for at in parameters / 2..parameters {
        (draft.more).push(format!("p{at}: p{} >= 1", rng.random_range(0..at)));
    }
    draft.input()
}
