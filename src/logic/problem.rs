//! What there is to cover, in the engine's numbering, and the way back to the user's.

use super::conflict::conflicting_rules;
use super::encode::{Encoding, encode};
use super::essence::Essence;
use super::formula::{Formula, Layout};
use super::oracle::Oracle;
use super::reduce::Image;
use super::rules::Rules;
use super::solver::Solver;
use super::{Cancel, Tuple};
use crate::bits::set_of;
use crate::error::{Diagnostic, Error, Result};
use crate::limits;
use crate::model::{Model, Pattern};

/// Columns whose every possible combination of `strength` values must be covered.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Scope {
    /// Ascending.
    pub columns: Vec<u32>,
    /// The values of those columns that need covering, ascending. None is dead, and each column
    /// has one.
    pub values: Vec<u32>,
    /// From 1 to the number of columns.
    pub strength: usize,
}

impl Scope {
    /// Whether a suite that owes this scope all its combinations, and the smaller ones, owes the
    /// other nothing more.
    fn implies(&self, other: &Self) -> bool {
        let is_ours = |value: &u32| self.values.binary_search(value).is_ok();
        other.strength <= self.strength && other.values.iter().all(is_ours)
    }
}

/// A satisfiable model. Its table of conflicts has every dead value and, unless its constructor
/// says otherwise, is exact between covered values.
pub(crate) struct Problem {
    pub formula: Formula,
    pub rules: Rules,
    /// See [`Formula::components`].
    pub components: Vec<u32>,
    /// The covered columns at the general strength, then the groups, then the lower strengths
    /// that blanks call for. Empty if the rules leave nothing to choose.
    pub scopes: Vec<Scope>,
    /// For each of the model's patterns, its values in ascending order.
    pub patterns: Vec<Tuple>,
    pub valid_row: Vec<u64>,
    /// The model's parameters, followed by helpers.
    original: Layout,
    images: Vec<Image>,
    /// By original column.
    sources: Vec<Source>,
}

/// Where a row shows the value of an original column.
enum Source {
    /// Nowhere: it is always the one at this position.
    Fixed(u32),
    /// In this column, with the original position of each value there.
    Column(u32, Vec<u32>),
}

impl Source {
    fn new(images: &[Image], layout: &Layout) -> Self {
        let Some(value) = images.iter().find_map(|image| image.value()) else {
            let fixed = images.iter().position(|&image| image == Image::Always);
            return Self::Fixed(fixed.expect("every column has a live value") as u32);
        };
        let column = layout.column(value);
        let mut positions = vec![0; layout.size(column)];
        for (position, image) in (0..).zip(images) {
            if let Some(value) = image.value() {
                positions[layout.position(value) as usize] = position;
            }
        }
        Self::Column(column, positions)
    }
}

impl Problem {
    /// The model without dead values, fixed columns and mirrored ones. Its covered columns come
    /// first, by falling size, and no scope follows from the first. If nothing is to be covered
    /// above strength 1, its table may lack conflicts.
    pub fn reduced(model: &Model, strength: usize, cancel: Cancel<'_>) -> Result<Self> {
        let (encoding, row) = satisfiable(model, cancel)?;
        let covered = covered_values(model, &encoding.formula.layout);
        let needs_pairs = demands_pairs(model, strength)?;
        let essence = Essence::new(&encoding.formula, &covered, needs_pairs, &row, cancel)?;
        let mut problem = Self::assemble(
            &encoding,
            essence.formula,
            essence.rules,
            essence.row,
            essence.images,
        );
        let mut scopes = problem.translate_demands(model, strength)?;
        if let Some(first) = scopes.first().cloned() {
            let others = scopes.split_off(1).into_iter();
            scopes.extend(others.filter(|scope| !first.implies(scope)));
        }
        problem.add_scopes(&scopes);
        problem.add_patterns(model, &encoding, cancel)?;
        Ok(problem)
    }

    /// The model with every parameter as it is: column `p` is parameter `p`.
    pub fn unreduced(model: &Model, strength: usize, cancel: Cancel<'_>) -> Result<Self> {
        Self::whole(model, strength, true, cancel)
    }

    /// The same, but if nothing is to be covered above strength 1, its table may lack conflicts.
    pub fn for_check(model: &Model, strength: usize, cancel: Cancel<'_>) -> Result<Self> {
        Self::whole(model, strength, demands_pairs(model, strength)?, cancel)
    }

    fn whole(
        model: &Model,
        strength: usize,
        needs_pairs: bool,
        cancel: Cancel<'_>,
    ) -> Result<Self> {
        let (encoding, row) = satisfiable(model, cancel)?;
        let formula = encoding.formula.clone();
        let covered = covered_values(model, &formula.layout);
        let essence = Essence::new(&formula, &covered, needs_pairs, &row, cancel)?;
        let rules = essence.rules.expanded(&formula, &essence.images);
        drop(essence);
        let images = (0..formula.layout.values() as u32)
            .map(Image::Value)
            .collect();
        let mut problem = Self::assemble(&encoding, formula, rules, row, images);
        problem.add_scopes(&problem.translate_demands(model, strength)?);
        problem.add_patterns(model, &encoding, cancel)?;
        Ok(problem)
    }

    fn assemble(
        encoding: &Encoding,
        formula: Formula,
        rules: Rules,
        valid_row: Vec<u64>,
        images: Vec<Image>,
    ) -> Self {
        let original = encoding.formula.layout.clone();
        let source = |column| {
            let range = original.range(column);
            Source::new(
                &images[range.start as usize..range.end as usize],
                &rules.layout,
            )
        };
        Self {
            sources: (0..original.columns() as u32).map(source).collect(),
            components: formula.components(),
            formula,
            rules,
            scopes: Vec::new(),
            patterns: Vec::new(),
            valid_row,
            original,
            images,
        }
    }

    /// A scope for each demand that leaves something to choose. A value needs covering if it
    /// stands for one that is no blank.
    fn translate_demands(&self, model: &Model, strength: usize) -> Result<Vec<Scope>> {
        let layout = self.layout();
        let mut scopes = Vec::new();
        for demand in model.demands(strength)? {
            let owed = demand.parameters.iter().flat_map(|&parameter| {
                let blank = model.parameters[parameter].blank;
                let values = self.original.range(parameter as u32).zip(0..);
                values.filter(move |&(_, position)| Some(position) != blank)
            });
            let mut values: Vec<u32> = owed
                .filter_map(|(value, _)| self.images[value as usize].value())
                .filter(|&value| !self.rules.conflicts.is_dead(value))
                .collect();
            values.sort_unstable();
            values.dedup();
            let mut columns: Vec<u32> = values.iter().map(|&value| layout.column(value)).collect();
            columns.dedup();
            // With fewer columns left than the strength, all their combinations remain to cover.
            let strength = demand.strength.min(columns.len());
            let sizes: Vec<usize> = columns.iter().map(|&column| layout.size(column)).collect();
            limits::check_tuples(&sizes, strength)?;
            if strength > 0 {
                scopes.push(Scope {
                    columns,
                    values,
                    strength,
                });
            }
        }
        Ok(scopes)
    }

    /// Adds the scopes, and lower strengths of them where blanks call for it.
    ///
    /// A smaller combination is owed too, but it can always grow by the columns that are never
    /// blank. Only if those are fewer than the strength may it be part of no full-sized one.
    fn add_scopes(&mut self, scopes: &[Scope]) {
        self.scopes = scopes.to_vec();
        for scope in scopes {
            let is_never_blank = |&&column: &&u32| {
                self.layout().values_of(&[column]).all(|value| {
                    self.rules.conflicts.is_dead(value)
                        || scope.values.binary_search(&value).is_ok()
                })
            };
            let certain = scope.columns.iter().filter(is_never_blank).count();
            let lower = (certain.max(1)..scope.strength).rev();
            self.scopes.extend(lower.map(|strength| Scope {
                strength,
                ..scope.clone()
            }));
        }
    }

    fn add_patterns(
        &mut self,
        model: &Model,
        encoding: &Encoding,
        cancel: Cancel<'_>,
    ) -> Result<()> {
        let mut oracle = Oracle::new(self, cancel);
        let mut patterns = Vec::with_capacity(model.patterns.len());
        for pattern in &model.patterns {
            match self.translate(&pattern.cells) {
                Some(values) if oracle.row_with(&values)?.is_some() => patterns.push(values),
                _ => return Err(impossible_pattern(model, pattern, encoding, cancel)?),
            }
        }
        drop(oracle);
        self.patterns = patterns;
        Ok(())
    }

    /// For each pattern, why no valid row holds it. Rules that allow no row at all are left for
    /// the job to report.
    pub fn objections(model: &Model, patterns: &[Pattern]) -> Result<Vec<Option<Error>>> {
        let (encoding, never) = (encode(model)?, &|| false);
        let mut solver = Solver::new(&encoding.formula, never);
        let has_rows = solver.allows(&[], &[])?;
        // Naming the rules takes a solver of its own, and only the first objections are read.
        let mut explained = 0..20;
        let objections = patterns.iter().map(|pattern| {
            let values = values_of(pattern, &encoding.formula.layout);
            let is_impossible = has_rows && !solver.allows(&values, &[])?;
            let objection = || {
                if explained.next().is_some() {
                    return impossible_pattern(model, pattern, &encoding, never);
                }
                let message = Diagnostic::new("no valid row can hold this required row");
                Ok(message.at(pattern.place.clone()).into())
            };
            is_impossible.then(objection).transpose()
        });
        objections.collect()
    }

    pub fn layout(&self) -> &Layout {
        &self.rules.layout
    }

    /// By component, whether it may forbid values together although it allows each two of them.
    ///
    /// Only clauses of two literals over two-valued columns never do. With more values, three
    /// cells can each rule out one value of a fourth column and so leave it none.
    pub fn may_have_wide_bans(&self) -> Vec<bool> {
        let (layout, rules) = (self.layout(), &self.rules);
        let is_live = |&value: &u32| !rules.conflicts.is_dead(value);
        let many_valued = (0..layout.columns() as u32).filter(|&column| {
            rules.is_constrained(column) && layout.range(column).filter(is_live).count() > 2
        });
        let long = rules.long_clauses().iter();
        let mut may = vec![false; layout.columns()];
        for column in many_valued.chain(long.map(|clause| layout.column(clause[0].value()))) {
            may[self.components[column as usize] as usize] = true;
        }
        may
    }

    /// The values that stand for these cells of the model, unless one of them is dead.
    pub fn translate(&self, cells: &[(usize, u32)]) -> Option<Tuple> {
        let mut values = Tuple::new();
        for &(parameter, position) in cells {
            match self.images[self.original.value(parameter, position) as usize] {
                Image::Never => return None,
                Image::Always => {}
                Image::Value(value) => values.push(value),
            }
        }
        values.sort_unstable();
        values.dedup();
        Some(values)
    }

    /// Whether no valid row holds this cell of the model.
    pub fn is_dead(&self, cell: (usize, u32)) -> bool {
        let is_dead = |&value: &u32| self.rules.conflicts.is_dead(value);
        (self.translate(&[cell])).is_none_or(|values| values.iter().any(is_dead))
    }

    /// A row as the positions of the values of the model's parameters.
    pub fn restore(&self, row: &[u64], parameters: usize) -> Vec<u32> {
        let layout = self.layout();
        let cell = |source: &Source| match source {
            Source::Fixed(position) => *position,
            Source::Column(column, positions) => {
                positions[layout.position(layout.value_in(row, *column)) as usize]
            }
        };
        self.sources[..parameters].iter().map(cell).collect()
    }
}

/// At strength 1 nobody asks about pairs, and wide ranges have millions.
fn demands_pairs(model: &Model, strength: usize) -> Result<bool> {
    Ok(model.demands(strength)?.iter().any(|it| it.strength > 1))
}

/// The model's clauses with a row that satisfies them.
fn satisfiable(model: &Model, cancel: Cancel<'_>) -> Result<(Encoding, Vec<u64>)> {
    let encoding = encode(model)?;
    let row = Solver::new(&encoding.formula, cancel).row_with(&[])?;
    if let Some(row) = row {
        return Ok((encoding, row));
    }
    // Finding the conflict can cost a hundred times the verdict, and only places can tell it.
    if model.rules.iter().all(|rule| rule.place.is_none()) {
        return Err(Error::Unsatisfiable(Vec::new()));
    }
    let rules = conflicting_rules(&encoding, &[], cancel)?;
    let places = rules
        .into_iter()
        .filter_map(|rule| model.rules[rule].place.clone());
    Err(Error::Unsatisfiable(places.collect()))
}

/// The values of every parameter that some scope includes.
fn covered_values(model: &Model, layout: &Layout) -> Vec<u64> {
    let groups = model.groups.iter().map(|group| &group.parameters);
    let sub_models = model.sub_models.iter().map(|set| &set.parameters);
    let grouped = groups.chain(sub_models).flatten().copied();
    set_of(
        layout.values(),
        model
            .covered()
            .chain(grouped)
            .flat_map(|parameter| layout.range(parameter as u32)),
    )
}

fn values_of(pattern: &Pattern, layout: &Layout) -> Vec<u32> {
    let cells = pattern.cells.iter();
    let values = cells.map(|&(parameter, position)| layout.value(parameter, position));
    values.collect()
}

fn impossible_pattern(
    model: &Model,
    pattern: &Pattern,
    encoding: &Encoding,
    cancel: Cancel<'_>,
) -> Result<Error> {
    let values = values_of(pattern, &encoding.formula.layout);
    let rules = conflicting_rules(encoding, &values, cancel)?;
    let names: Vec<String> = rules
        .iter()
        .map(|&rule| match &model.rules[rule].place {
            Some(place) => format!("the rule on line {}", place.line()),
            None => format!("rule {}", rule + 1),
        })
        .collect();
    let message = format!(
        "no valid row can hold this required row: it breaks {}",
        names.join(" together with ")
    );
    let diagnostic = Diagnostic::new(message).at(pattern.place.clone());
    Ok(diagnostic.help("change it, or free a cell with *").into())
}
