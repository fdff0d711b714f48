//! The built-in generators of models.

use std::ops::Range;

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand::seq::index::sample;

use super::rule::{Link, Operation, Order, Rule, Term};
use super::{Group, MAX_ROWS, Model, Parameter};
use crate::support::Rng;

/// What the values of a small numeric parameter stand for. Negative numbers and zero try division.
/// Ten are enough to pass the sizes at which encodings change.
const NUMBERS: [i64; 10] = [2, 0, -3, 1, 5, -1, 4, 7, 3, 6];
/// A product of four numbers of a range stays within 64 bits.
const MAX_NUMBER: i64 = 50_000;

/// Few enough rows for brute force, and any feature of FastCA text.
pub fn small(rng: &mut Rng) -> Model {
    let mut maker = Maker::small(false, rng);
    maker.hide_some(0.2);
    maker.add_invalid_values(0.3);
    maker.add_conditions(0.3);
    maker.add_rules(0..maker.model.parameters.len() + 1, 0.1);
    maker.add_groups(0.4, 9);
    maker.add_patterns(0.5);
    maker.model
}

/// The same in PICT's language: sub-models or orders of their own, and negative values.
pub fn pict(rng: &mut Rng) -> Model {
    let mut maker = Maker::small(true, rng);
    maker.add_invalid_values(0.4);
    maker.add_rules(0..maker.model.columns + 1, 0.1);
    maker.add_groups(0.7, 4);
    let (model, rng) = (&mut maker.model, maker.rng);
    for parameter in model
        .parameters
        .iter_mut()
        .filter(|_| model.groups.is_empty())
    {
        parameter.order =
            (rng.random_bool(0.3)).then(|| rng.random_range(1..=model.columns.min(3)));
    }
    maker.model
}

/// A few parameters with long ranges of numbers, and nested arithmetic.
pub fn ranges(rng: &mut Rng) -> Model {
    let count = rng.random_range(2..=4);
    // Half the rows that brute force can take leaves room for blanks.
    let (mut parameters, mut room) = (Vec::new(), MAX_ROWS >> rng.random_range(1..=4));
    for left in (1..=count).rev() {
        let even = (1..=room)
            .take_while(|it: &usize| it.pow(left) <= room)
            .count();
        let size = rng.random_range(even.div_ceil(2)..=(2 * even).min(room));
        room /= size;
        let step = *[1, 1, 1, 3, 100].choose(rng).expect("there are five");
        let starts = [1, -(size as i64 / 2) * step, -MAX_NUMBER, MAX_NUMBER / 2];
        // A divisor that can only be 0 is an error.
        let start = Some(starts[rng.random_range(0..6) % 4]).filter(|&it| it != 0);
        let numbers = (0..size as i64).map(|it| start.unwrap_or(1) + it * step);
        parameters.push(Parameter {
            size,
            numbers: numbers.collect(),
            ..Parameter::default()
        });
    }
    let mut maker = Maker::new(parameters, false, rng);
    (maker.arithmetic_share, maker.term_depth, maker.rule_depths) = (0.9, 2, 0..3);
    maker.hide_some(0.2);
    maker.add_conditions(0.15);
    maker.add_rules(1..4, 0.1);
    maker.add_patterns(0.2);
    maker.model
}

/// Many-valued parameters with bans of pairs only. Three values that are allowed pair by pair may
/// still leave a fourth parameter no value.
pub fn pairs(rng: &mut Rng) -> Model {
    let count = rng.random_range(4..=6);
    let parameters =
        (0..count).map(|at| parameter(rng.random_range(3..=if at < 4 { 4 } else { 3 }), rng));
    let mut maker = Maker::new(parameters.collect(), false, rng);
    for _ in 0..maker.rng.random_range(count..5 * count) {
        let (named, row) = (sample(maker.rng, count, 2), maker.row());
        let sides = [0, 1].map(|side| Rule::Is {
            parameter: named.index(side),
            value: row[named.index(side)],
            is_so: false,
        });
        (maker.model.rules).push(Rule::Join(Link::Or, Box::new(sides)));
    }
    maker.hide_some(0.2);
    maker.model
}

#[derive(Clone, Copy)]
enum Shape {
    /// For the constructions.
    Uniform,
    /// A few large parameters among switches, for climbs.
    Mixed,
    /// The same with more switches, so that folds skip common tuples and audits must follow.
    Wide,
    /// Switches under many rules, for the repair of rows.
    Tight,
    Uneven,
}

/// Too large for brute force, and large enough to reach each part of the search.
pub fn medium(rng: &mut Rng) -> Model {
    use Shape::{Mixed, Tight, Uneven, Uniform, Wide};
    let shape = [Uniform, Mixed, Wide, Tight, Uneven][rng.random_range(0..5)];
    let count = rng.random_range(if matches!(shape, Wide) {
        35..=60
    } else {
        10..=40
    });
    let (large, large_size) = (rng.random_range(3..=8), rng.random_range(3..=6));
    let size = |at| match shape {
        Uniform => large_size - 1,
        Mixed | Wide if at < large => large_size,
        Uneven => rng.random_range(2..=large_size),
        _ => 2 + usize::from(rng.random_bool(0.1)),
    };
    let sizes: Vec<usize> = (0..count).map(size).collect();
    let parameters = sizes.iter().map(|&size| parameter(size, rng)).collect();
    let mut maker = Maker::new(parameters, false, rng);
    maker.hide_some(0.1);
    maker.add_invalid_values(0.1);
    maker.add_conditions(0.15);
    let rules = match shape {
        Uniform => 0..2,
        Mixed | Wide => 0..count / 2,
        Tight => count / 2..2 * count,
        Uneven => 0..count,
    };
    maker.add_rules(rules, 0.0);
    maker.add_groups(0.2, 6);
    maker.add_patterns(0.2);
    maker.model
}

fn parameter(size: usize, rng: &mut Rng) -> Parameter {
    Parameter {
        size,
        numbers: NUMBERS[..if rng.random() { size } else { 0 }].into(),
        ..Parameter::default()
    }
}

/// Adds one feature after another. Each takes the chance that a model has it at all.
struct Maker<'a> {
    model: Model,
    /// The chance that an atom over numeric parameters is a comparison, and how deep its terms nest.
    arithmetic_share: f64,
    term_depth: usize,
    rule_depths: Range<usize>,
    rng: &'a mut Rng,
}

impl<'a> Maker<'a> {
    fn new(parameters: Vec<Parameter>, is_pict: bool, rng: &'a mut Rng) -> Self {
        let model = Model {
            is_pict,
            columns: parameters.len(),
            parameters,
            ..Model::default()
        };
        Self {
            model,
            arithmetic_share: 0.3,
            term_depth: usize::from(!is_pict),
            rule_depths: 1..4,
            rng,
        }
    }

    fn small(is_pict: bool, rng: &'a mut Rng) -> Self {
        let (most, mut rows, mut parameters) = (rng.random_range(2..=5), 1, Vec::new());
        for _ in 0..rng.random_range(2..=9) {
            let size = match rng.random_range(0..20) {
                0 => 1,
                1 => rng.random_range(6..=NUMBERS.len()),
                _ => rng.random_range(2..=most),
            };
            if rows * size <= MAX_ROWS {
                rows *= size;
                parameters.push(parameter(size, rng));
            }
        }
        Self::new(parameters, is_pict, rng)
    }

    fn hide_some(&mut self, chance: f64) {
        if self.rng.random_bool(chance) {
            self.model.columns -= self.model.columns / 3;
        }
    }

    fn add_invalid_values(&mut self, chance: f64) {
        if self.rng.random_bool(chance) {
            for at in self.some_columns(4) {
                let parameter = &mut self.model.parameters[at];
                parameter.invalid = self.rng.random_range(1..=2).min(parameter.size - 1);
            }
        }
    }

    /// A condition names only earlier parameters. A small model stays small.
    fn add_conditions(&mut self, chance: f64) {
        if !self.rng.random_bool(chance) {
            return;
        }
        let is_small = |model: &Model| model.rows_of(0..model.parameters.len()) <= MAX_ROWS;
        let was_small = is_small(&self.model);
        for at in self.some_columns(6).into_iter().filter(|&at| at > 0) {
            let depth = self.rng.random_range(0..=1);
            self.model.parameters[at].condition = Some(self.rule(at, depth));
            if is_small(&self.model) != was_small || !self.model.is_sound() {
                self.model.parameters[at].condition = None;
            }
        }
    }

    /// One row stays valid, but for the `recklessness`: the chance that a rule may forbid it.
    fn add_rules(&mut self, counts: Range<usize>, recklessness: f64) {
        let (spared, parameters) = (self.row(), self.model.parameters.len());
        for _ in 0..self.rng.random_range(counts) {
            let depth = self.rng.random_range(self.rule_depths.clone());
            let rule = self.rule(parameters, depth);
            let is_kept =
                rule.holds(&spared, &self.model.parameters) || self.rng.random_bool(recklessness);
            if self.model.rows_of(rule.scope()) <= MAX_ROWS {
                let rule = if is_kept {
                    rule
                } else {
                    Rule::Not(Box::new(rule))
                };
                self.model.rules.push(rule);
            }
        }
    }

    fn add_groups(&mut self, chance: f64, most_members: usize) {
        for _ in 0..usize::from(self.rng.random_bool(chance)) * self.rng.random_range(1..=3) {
            let columns = self.some_columns(most_members);
            let strength = self.rng.random_range(1..=columns.len().min(4));
            self.model.groups.push(Group { columns, strength });
        }
    }

    fn add_patterns(&mut self, chance: f64) {
        /// How many rows are drawn in the hope of a valid one.
        const TRIES: usize = 100;
        for _ in 0..usize::from(self.rng.random_bool(chance)) * self.rng.random_range(1..=4) {
            let rows: Vec<_> = (0..TRIES).map(|_| self.row()).collect();
            // Now and then a pattern that may be impossible.
            let is_careless = self.rng.random_bool(0.05);
            if let Some(row) = rows
                .iter()
                .find(|row| is_careless || self.model.allows(row))
            {
                let cells = self.some_columns(usize::MAX).into_iter();
                self.model
                    .patterns
                    .push(cells.map(|at| (at, row[at])).collect());
            }
        }
    }

    fn some_columns(&mut self, most: usize) -> Vec<usize> {
        let count = self.rng.random_range(1..=self.model.columns.min(most));
        sample(self.rng, self.model.columns, count).into_vec()
    }

    /// A row that meets the conditions, and seldom holds an invalid value.
    fn row(&mut self) -> Vec<usize> {
        let mut row = vec![0; self.model.parameters.len()];
        for (at, parameter) in self.model.parameters.iter().enumerate() {
            let spared = usize::from(self.rng.random_bool(0.7)) * parameter.invalid;
            row[at] = self.rng.random_range(0..parameter.size - spared);
            if !self.model.meets_condition(at, &row) {
                row[at] = parameter.size;
            }
        }
        row
    }

    /// A rule about the parameters before `end`.
    fn rule(&mut self, end: usize, depth: usize) -> Rule {
        if depth == 0 {
            return self.atom(end);
        }
        let depths = [(); 2].map(|()| self.rng.random_range(0..depth));
        let parts = Box::new(depths.map(|depth| self.rule(end, depth)));
        match self.rng.random_range(0..10) {
            0..4 => Rule::Join(Link::Or, parts),
            4..7 => Rule::Join(Link::Implies, parts),
            7 => Rule::Join(Link::Agree, parts),
            8 => Rule::Not(Box::new(Rule::Join(Link::And, parts))),
            _ => Rule::Join(if depth > 1 { Link::Or } else { Link::And }, parts),
        }
    }

    fn atom(&mut self, end: usize) -> Rule {
        use Order::{AtLeast, AtMost, Equal, Less, More, Unequal};
        let is_numeric = |&at: &usize| !self.model.parameters[at].numbers.is_empty();
        let numeric: Vec<usize> = (0..end).filter(is_numeric).collect();
        if numeric.is_empty() || !self.rng.random_bool(self.arithmetic_share) {
            let parameter = self.rng.random_range(0..end);
            return Rule::Is {
                parameter,
                value: (self.rng).random_range(0..self.model.parameters[parameter].states()),
                is_so: self.rng.random(),
            };
        }
        let order = [Less, AtMost, AtLeast, More, Equal, Unequal][self.rng.random_range(0..6)];
        let left = self.term(&numeric, self.term_depth);
        // A number that the left side reaches, so that the bound cuts through its values.
        let reached = left.number(&self.row(), &self.model.parameters);
        let right = match reached {
            Some(number) if self.rng.random_bool(0.6) && matches!(left, Term::Apply(..)) => {
                Term::Number(number)
            }
            Some(number) if self.rng.random() && ![Equal, Unequal].contains(&order) => {
                Term::Number(number + self.rng.random_range(-1..=1))
            }
            _ => self.term(&numeric, self.term_depth.saturating_sub(1)),
        };
        // PICT's language does not compare a parameter with itself.
        let number = reached.filter(|_| self.model.is_pict && left == right);
        Rule::Compare(order, [left, number.map_or(right, Term::Number)])
    }

    fn term(&mut self, numeric: &[usize], depth: usize) -> Term {
        use Operation::{Add, Divide, Multiply, Remainder, Subtract};
        if depth == 0 || self.rng.random_bool(0.2) {
            return Term::Parameter(*numeric.choose(self.rng).expect("there is one"));
        }
        let operation = [Add, Subtract, Multiply, Divide, Remainder][self.rng.random_range(0..5)];
        let left = self.term(numeric, depth - 1);
        let right = match operation {
            _ if self.rng.random_bool(0.25) => {
                Term::Number([-7, -1, 2, 10][self.rng.random_range(0..4)])
            }
            Divide | Remainder => self.term(numeric, 0),
            _ => self.term(numeric, depth - 1),
        };
        Term::Apply(operation, Box::new([left, right]))
    }
}
