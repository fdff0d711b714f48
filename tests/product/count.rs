//! Exact counts, against brute force and against closed forms.

use std::fmt::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastca::count::{Answer, BigInt, BigUint, CountOptions, Fraction, Limit, Weights, count};
use fastca::formats::models::{ReadOptions, parse_model};
use fastca::model::{Expr, Parameter, Role, Rule};
use fastca::{Error, Model, Observer, Source};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::oracle::Oracle;
use crate::random::{model, seeded};
use crate::sandbox::{Sandbox, assert_holds};

fn read(text: &str) -> Model {
    parse_model(&Source::new("model", text), &ReadOptions::default()).unwrap()
}

fn dimacs(variables: usize, clauses: &[Vec<i32>]) -> String {
    let mut text = format!("p cnf {variables} {}\n", clauses.len());
    for literal in clauses.iter().flat_map(|clause| clause.iter().chain(&[0])) {
        write!(text, "{literal} ").unwrap();
    }
    text + "\n"
}

fn plain(model: &Model) -> Answer {
    count(model, &CountOptions::default(), &()).unwrap()
}

fn exactly(number: impl Into<BigInt>) -> Answer {
    Answer::Exact(Fraction::new(number.into(), 1u8.into()).unwrap())
}

/// No two neighbours in a square grid both hold.
fn grid(side: i32) -> String {
    let cells = 1..=side * side;
    let across = cells
        .clone()
        .filter(|cell| cell % side != 0)
        .map(|cell| vec![-cell, -cell - 1]);
    let down = cells
        .skip(side as usize)
        .map(|cell| vec![-cell, side - cell]);
    dimacs(
        (side * side) as usize,
        &across.chain(down).collect::<Vec<_>>(),
    )
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn weighted_counts_of_any_model_match_brute_force(
        mut model in model(0..6),
        sixths in vec(-3i64..9, 64),
        invalid in vec(0u32..6, 16),
    ) {
        for parameter in &mut model.parameters {
            parameter.negative.clear();
        }
        let mut rows = Oracle::new(&model, 1).valid_rows;
        let columns: Vec<usize> = model.columns().map(|(position, _)| position).collect();
        let sixths = |parameter: usize, value: u32| sixths[(parameter * 7 + value as usize) % 64];
        let mut weights = Weights::default();
        for &position in &columns {
            let parameter = &mut model.parameters[position];
            for value in 0..parameter.values.len() as u32 {
                let weight = Fraction::new(sixths(position, value).into(), 6u8.into());
                weights.set(position, value, weight.unwrap());
                parameter.negative.extend((value == invalid[position]).then_some(value));
            }
        }
        let cells = |row: &Vec<u32>| columns.iter().copied().zip(row.clone()).collect::<Vec<_>>();
        rows.retain(|row| cells(row).iter().filter(|&&(at, it)| invalid[at] == it).count() <= 1);
        let weight = |row| cells(row).iter().map(|&(at, it)| sixths(at, it)).product::<i64>();
        let scale = BigUint::from(6u8).pow(columns.len() as u32);
        let sum = Fraction::new(rows.iter().map(weight).sum::<i64>().into(), scale).unwrap();
        let expected = match rows.len() {
            0 => [Answer::Unsatisfiable, Answer::Unsatisfiable],
            size => [exactly(size), Answer::Exact(sum)],
        };
        let options = CountOptions { weights, ..CountOptions::default() };
        prop_assert_eq!([plain(&model), count(&model, &options, &()).unwrap()], expected);
    }

    /// Large enough that conflicts, learned clauses and the cache meet.
    #[test]
    fn projected_counts_of_clauses_match_brute_force(
        clauses in vec(vec((1i32..=14, any::<bool>()), 3..5), 10..90),
        shown in prop_oneof![Just(0x3fff), 0usize..1 << 14],
    ) {
        let signed = |&(variable, truth): &(i32, bool)| if truth { variable } else { -variable };
        let clauses = clauses.iter().map(|it| it.iter().map(signed).collect()).collect::<Vec<_>>();
        let mut model = read(&dimacs(14, &clauses));
        for (position, parameter) in model.parameters.iter_mut().enumerate() {
            parameter.role = [Role::Hidden, Role::Covered][shown >> position & 1];
        }
        let mut possible = vec![false; 1 << 14];
        for row in 0..1usize << 14 {
            let holds = |literal: &i32| (row >> (literal.abs() - 1) & 1 == 1) == (*literal > 0);
            possible[row & shown] |= clauses.iter().all(|clause| clause.iter().any(holds));
        }
        let expected = match possible.iter().filter(|&&it| it).count() {
            0 => Answer::Unsatisfiable,
            size => exactly(size),
        };
        prop_assert_eq!(plain(&model), expected);
    }
}

#[test]
fn known_sequences_come_out() {
    // Independent sets of the grid, and queens on a chessboard.
    assert_eq!(plain(&read(&grid(8))), exactly(660_647_962_955_u64));
    let mut queens = Model::default();
    for file in 0..8 {
        let ranks = (0..8).map(|rank| rank.to_string());
        queens
            .parameters
            .push(Parameter::new(file.to_string(), ranks));
        for (other, square) in (0..file).flat_map(|it| (0..64u32).map(move |square| (it, square))) {
            let (rank, other_rank) = (square / 8, square % 8);
            if [0, file - other].contains(&(rank.abs_diff(other_rank) as usize)) {
                let expr = !Expr::All(vec![Expr::Is(file, rank), Expr::Is(other, other_rank)]);
                queens.rules.push(Rule { expr, place: None });
            }
        }
    }
    assert_eq!(plain(&queens), exactly(92));
}

#[test]
fn long_chains_and_long_clauses_need_little_stack_and_memory() {
    let check = || {
        let mut options = CountOptions::default();
        options.limits.memory = 8 << 20;
        let count = |clauses: &[Vec<i32>]| count(&read(&dimacs(5000, clauses)), &options, &());
        let chain = (1..5000)
            .map(|link| vec![-link, link + 1])
            .collect::<Vec<_>>();
        assert_eq!(count(&chain).unwrap(), exactly(5001));
        let all_but_one = (BigInt::from(1) << 5000) - 1;
        assert_eq!(
            count(&[(1..=5000).collect()]).unwrap(),
            exactly(all_but_one)
        );
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(check).unwrap().join().unwrap();
}

#[test]
fn a_count_gives_up_at_a_limit_or_when_cancelled() {
    struct Patience(AtomicUsize);
    impl Observer for Patience {
        fn cancelled(&self) -> bool {
            self.0.fetch_add(1, Ordering::Relaxed) >= 20_000
        }
    }
    let model = read(&grid(40));
    let mut options = CountOptions::default();
    options.limits.memory = 1 << 20;
    assert_eq!(
        count(&model, &options, &()).unwrap(),
        Answer::GaveUp(Limit::Memory)
    );
    for asked in [20_000, 19_990, 16_700] {
        let cancelled = count(&model, &CountOptions::default(), &Patience(asked.into()));
        assert!(matches!(cancelled, Err(Error::Cancelled)));
    }
}

#[test]
fn the_command_prints_the_competitions_lines() {
    let sandbox = Sandbox::new();
    let answer = |text: &str, code| {
        sandbox.write("f.cnf", text);
        sandbox.run("count f.cnf", code).out
    };
    assert_eq!(
        answer("p cnf 4 3\n1 2 0\n-1 3 4 0\n-3 -4 0\n", 0),
        format!(
            "s SATISFIABLE\nc s type mc\nc s log10-estimate {}\nc s exact arb int 7\n",
            libm::log10(7.0)
        )
    );
    let weights = "c p weight 1 -1/4 0\nc p weight -1 0.2 0\n";
    assert_eq!(
        answer(
            &format!("p cnf 3 1\nc p show 1 2 0\n{weights}1 -2 3 0\n"),
            0
        ),
        "s SATISFIABLE\nc s type pwmc\nc s neglog10-estimate -1\nc s exact arb frac -1/10\n"
    );
    assert_eq!(
        answer("p cnf 1 2\n1 0\n-1 0\n", 3),
        "s UNSATISFIABLE\nc s type mc\nc s log10-estimate -inf\nc s exact arb int 0\n"
    );
    for nothing_counts in ["p cnf 0 0\n", "p cnf 2 1\nc p show 0\n1 2 0\n"] {
        assert_holds(&answer(nothing_counts, 0), "arb int 1\n");
        assert_holds(&sandbox.run("f.cnf", 2).err, "no parameter to cover");
    }
    assert_holds(
        &sandbox.run("count f.cnf --cover all", 0).out,
        "arb int 3\n",
    );
}

#[test]
fn the_command_counts_and_weighs_many_valued_models() {
    let sandbox = Sandbox::new();
    assert_holds(&sandbox.run("count kiosk.model", 0).out, "arb int 15\n");
    let weighted = sandbox.run(
        "count kiosk.model --weight pay=gift:0.5 --weight lanes=4:0",
        0,
    );
    assert_holds(&weighted.out, "type wmc\n");
    assert_holds(&weighted.out, "arb frac 9/1\n");
    assert_holds(
        &sandbox.run("count kiosk.model --weight pay=gif:1", 2).err,
        "`gift`",
    );
}

#[test]
fn the_command_says_why_it_gives_up() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.cnf", &grid(40));
    for (flag, cause) in [
        ("--time 0.2", "time limit of 0.2 s"),
        ("--memory 1", "limit of 1 MiB"),
    ] {
        let run = sandbox.run(&format!("count grid.cnf {flag}"), 1);
        assert_eq!(run.out, "s UNKNOWN\nc s type mc\n");
        assert_holds(&run.err, cause);
    }
}
