//! The built-in generators of formulas.

use clap::ValueEnum;
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::cnf::{Cnf, signed};
use crate::support::Rng;

/// What is to be counted in a formula.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Type {
    /// Plain
    Mc,
    /// Weighted
    Wmc,
    /// Projected
    Pmc,
    /// Projected and weighted
    Pwmc,
}

impl Type {
    /// Replaces the formula's projection and weights.
    pub fn impose(self, cnf: &mut Cnf, rng: &mut Rng) {
        let share = rng.random_range(0.3..1.0);
        cnf.shown = matches!(self, Self::Pmc | Self::Pwmc)
            .then(|| ((1..=cnf.variables).filter(|_| rng.random_bool(share))).collect());
        cnf.weights.clear();
        if matches!(self, Self::Wmc | Self::Pwmc) {
            let least = *[1, 1, 0, -9].choose(rng).expect("there are four");
            for variable in cnf.counted() {
                if cnf.weights.is_empty() || rng.random_bool(0.8) {
                    let pair = [variable, -variable].map(|literal| (literal, weight(least, rng)));
                    cnf.weights.extend(pair);
                }
            }
        }
    }
}

fn weight(least: i32, rng: &mut Rng) -> String {
    let number = rng.random_range(least..=12);
    match rng.random_range(0..4) {
        0 => number.to_string(),
        1 => format!("{number}/{}", rng.random_range(1..=9)),
        2 => (f64::from(number) / 8.0).to_string(),
        _ => format!("{number}e-{}", rng.random_range(1..=3)),
    }
}

/// From no clause to more than can be satisfied, with now and then a repeated or opposite
/// literal, a unit clause or an empty one.
pub fn random(rng: &mut Rng) -> Cnf {
    let (variables, width) = (rng.random_range(1..=14), rng.random_range(2..=4));
    let most = variables as usize * [2, 4, 7][width - 2];
    let mut cnf = Cnf::random(variables, rng.random_range(0..=most), width, rng);
    for clause in &mut cnf.clauses {
        match rng.random_range(0..2000) {
            0 => clause.clear(),
            1..40 => clause.truncate(1),
            40..120 => clause.push(signed(clause[0], rng)),
            120..300 => clause.push(literal(variables, rng)),
            _ => {}
        }
    }
    cnf
}

pub fn structured(rng: &mut Rng) -> Cnf {
    let mut cnf = block(rng);
    shuffle(&mut cnf, rng);
    cnf
}

/// Blocks with a few clauses between them, so that components split and recur.
pub fn large(rng: &mut Rng) -> Cnf {
    let mut cnf = Cnf::default();
    let size = rng.random_range(20..=50);
    while cnf.variables < size {
        let (part, offset) = (block(rng), cnf.variables);
        cnf.variables += part.variables;
        let moved = |clause: &Vec<i32>| clause.iter().map(|it| it + offset * it.signum()).collect();
        cnf.clauses.extend(part.clauses.iter().map(moved));
    }
    let links = Cnf::random(cnf.variables, rng.random_range(0..=20), 3, rng);
    cnf.clauses.extend(links.clauses);
    shuffle(&mut cnf, rng);
    cnf
}

fn block(rng: &mut Rng) -> Cnf {
    let variables = rng.random_range(4..=16);
    let clauses = match rng.random_range(0..8) {
        0..3 => circuit(variables, rng),
        3..6 => feature_tree(variables, rng),
        6 => parities(variables, rng),
        _ => pigeons(variables, rng),
    };
    let mut cnf = Cnf::random(variables, rng.random_range(0..=3), 2, rng);
    cnf.clauses.extend(clauses);
    cnf
}

fn literal(variables: i32, rng: &mut Rng) -> i32 {
    signed(rng.random_range(1..=variables), rng)
}

/// Each variable after the inputs is a gate over earlier ones.
fn circuit(variables: i32, rng: &mut Rng) -> Vec<Vec<i32>> {
    let mut clauses = Vec::new();
    for gate in rng.random_range(3..=variables / 2 + 2)..=variables {
        let out = signed(gate, rng);
        let [a, b, c] = [(); 3].map(|()| literal(gate - 1, rng));
        clauses.extend(match rng.random_range(0..5) {
            0 => parity(&[out, a]),
            1 => parity(&[out, a, b]),
            2 => vec![
                vec![-a, -b, out],
                vec![-a, b, -out],
                vec![a, -c, out],
                vec![a, c, -out],
            ],
            _ => vec![vec![-out, a], vec![-out, b], vec![out, -a, -b]],
        });
    }
    clauses
}

fn feature_tree(variables: i32, rng: &mut Rng) -> Vec<Vec<i32>> {
    let (mut clauses, mut placed) = (vec![vec![1]], 1);
    while placed < variables {
        let parent = rng.random_range(1..=placed);
        let last = variables.min(placed + rng.random_range(1..=4));
        let children: Vec<i32> = (placed + 1..=last).collect();
        clauses.extend(children.iter().map(|&child| vec![-child, parent]));
        if rng.random() {
            clauses.push([&[-parent], &children[..]].concat());
        }
        if rng.random() {
            clauses.extend(at_most_one(&children));
        }
        placed = last;
    }
    clauses
}

/// Propagation sees little of what these imply.
fn parities(variables: i32, rng: &mut Rng) -> Vec<Vec<i32>> {
    let count = rng.random_range(1..=variables as usize - 2);
    let sums = Cnf::random(variables, count, rng.random_range(3..=4), rng).clauses;
    sums.iter().flat_map(|sum| parity(sum)).collect()
}

/// The last variables make each pigeon optional, as there may be too few holes.
fn pigeons(variables: i32, rng: &mut Rng) -> Vec<Vec<i32>> {
    let holes = rng.random_range(2..=3);
    let count = variables / (holes + 1);
    let seat = |pigeon: i32, hole: i32| pigeon * holes + hole + 1;
    let seated = (0..count).map(|pigeon| {
        let seats = (0..holes).map(|hole| seat(pigeon, hole));
        seats.chain([pigeon - variables]).collect()
    });
    let alone = (0..holes).flat_map(|hole| {
        let seats: Vec<i32> = (0..count).map(|pigeon| seat(pigeon, hole)).collect();
        at_most_one(&seats)
    });
    seated.chain(alone).collect()
}

/// An odd number of the literals is true.
fn parity(literals: &[i32]) -> Vec<Vec<i32>> {
    let even = (0u32..1 << literals.len()).filter(|set| set.count_ones() % 2 == 0);
    let ban = |set: u32| {
        let flipped = |(at, &it): (usize, &i32)| if set >> at & 1 == 1 { -it } else { it };
        literals.iter().enumerate().map(flipped).collect()
    };
    even.map(ban).collect()
}

pub fn at_most_one(literals: &[i32]) -> Vec<Vec<i32>> {
    let earlier = |at: usize| (0..at).map(move |other| vec![-literals[other], -literals[at]]);
    (0..literals.len()).flat_map(earlier).collect()
}

/// Hides the structure from a tool that leans on the numbering.
fn shuffle(cnf: &mut Cnf, rng: &mut Rng) {
    let mut names: Vec<i32> = (1..=cnf.variables).map(|it| signed(it, rng)).collect();
    names.shuffle(rng);
    cnf.clauses.shuffle(rng);
    for literal in cnf.clauses.iter_mut().flatten() {
        *literal = names[literal.unsigned_abs() as usize - 1] * literal.signum();
    }
}
