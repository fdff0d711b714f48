//! Exact counts, against brute force and against closed forms.

use std::fmt::Write;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastca::count::{Answer, BigInt, BigUint, CountOptions, Fraction, Limit, Weights, count};
use fastca::formats::models::{ReadOptions, parse_model};
use fastca::model::{Expr, Role, Rule};
use fastca::{Error, Model, Observer, Source};
use proptest::collection::vec;
use proptest::prelude::*;

use crate::oracle::Oracle;
use crate::random::{model, seeded};
use crate::sandbox::{Run, Sandbox, assert_holds};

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

fn of_size(rows: usize) -> Answer {
    if rows == 0 {
        Answer::Unsatisfiable
    } else {
        exactly(rows)
    }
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
    #![proptest_config(ProptestConfig { cases: seeded().cases / 4, ..seeded() })]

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

    #[test]
    fn long_cardinality_rules_match_brute_force(
        groups in vec((1usize..9, vec((0usize..9, 0usize..9, 0u32..2), 9..13)), 2),
        hidden in 0usize..12,
    ) {
        let part = |&(first, second, value): &(usize, usize, u32)| match second {
            0..3 => Expr::Any(vec![Expr::Is(first, value), Expr::Is(second, 1)]),
            _ => Expr::Is(first, value),
        };
        let [left, right] = [&groups[0], &groups[1]]
            .map(|(most, parts)| Box::new(Expr::AtMost(*most, parts.iter().map(part).collect())));
        let mut model = read("p cnf 9 0");
        model.rules.push(Rule { expr: Expr::Iff(left, right), place: None });
        for parameter in model.parameters.iter_mut().skip(hidden.max(1)) {
            parameter.role = Role::Hidden;
        }
        prop_assert_eq!(plain(&model), of_size(Oracle::new(&model, 1).valid_rows.len()));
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
        prop_assert_eq!(plain(&model), of_size(possible.iter().filter(|&&it| it).count()));
    }
}

#[test]
fn a_chessboard_has_the_known_number_of_independent_sets() {
    assert_eq!(plain(&read(&grid(8))), exactly(660_647_962_955_u64));
}

#[test]
fn long_chains_and_long_clauses_need_little_stack_and_memory() {
    let check = || {
        let mut options = CountOptions::default();
        options.limits.memory = 8 << 20;
        let count = |clauses: &[Vec<i32>]| count(&read(&dimacs(800, clauses)), &options, &());
        let chain = (1..800)
            .map(|link| vec![-link, link + 1])
            .collect::<Vec<_>>();
        assert_eq!(count(&chain).unwrap(), exactly(801));
        let all_but_one = (BigInt::from(1) << 800) - 1;
        assert_eq!(count(&[(1..=800).collect()]).unwrap(), exactly(all_but_one));
    };
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    thread.spawn(check).unwrap().join().unwrap();
}

#[test]
fn helpers_of_sums_and_cardinalities_do_not_count() {
    let mut text = String::from("[Parameter]\n");
    let names = (0..8)
        .map(|position| format!("p{position}"))
        .collect::<Vec<_>>();
    for name in &names {
        writeln!(text, "{name}(int): 0, 1, 2, 3").unwrap();
    }
    writeln!(text, "[Constraint]\n{} <= 11", names.join(" + ")).unwrap();
    // The sums are symmetric round 12, which 8,092 of the rows reach.
    assert_eq!(plain(&read(&text)), exactly(((1u64 << 16) - 8092) / 2));

    let mut model = read("p cnf 40 0");
    let expr = Expr::AtMost(4, (0..40).map(|position| Expr::Is(position, 1)).collect());
    model.rules.push(Rule { expr, place: None });
    assert_eq!(plain(&model), exactly(1 + 40 + 780 + 9880 + 91_390));
}

#[test]
fn wide_parameters_are_counted_value_by_value() {
    let values = |size: u32| {
        (0..size)
            .map(|it| it.to_string())
            .collect::<Vec<_>>()
            .join(", ")
    };
    let model = read(&format!(
        "[Parameter]\non(boolean): true, false\nport(int): {}\nslot(int): {}\n[Constraint]\n\
         on = false => port = 0\non = true => port > 3\nslot <= port\nslot != 7\n",
        values(70),
        values(37)
    ));
    assert_eq!(
        plain(&model),
        of_size(Oracle::new(&model, 1).valid_rows.len())
    );
}

#[test]
fn a_count_gives_up_at_a_limit_or_when_cancelled() {
    struct Patience(AtomicUsize);
    impl Observer for Patience {
        fn cancelled(&self) -> bool {
            self.0.fetch_add(1, Ordering::Relaxed) >= 20_000
        }
    }
    let model = read(&grid(30));
    let mut options = CountOptions::default();
    options.limits.memory = 1 << 20;
    assert_eq!(
        count(&model, &options, &()).unwrap(),
        Answer::GaveUp(Limit::Memory)
    );
    for asked in [20_000, 19_990, 18_000] {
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
fn weights_and_flags_reach_a_piped_model() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "f.cnf",
        "p cnf 2 1\nc ind 1 0\nc p weight 1 0.5 0\nc p weight -1 2 0\n1 2 0\n",
    );
    let mut command = sandbox.fastca("count - --cover all");
    command.stdin(std::fs::File::open(sandbox.path("f.cnf")).unwrap());
    assert_holds(&Run::of(&mut command, 0).out, "arb frac 3/1\n");
}

#[test]
fn the_command_says_why_it_gives_up() {
    let sandbox = Sandbox::new();
    sandbox.write("grid.cnf", &grid(30));
    for (flag, cause) in [
        ("--time 0.2", "time limit of 0.2 s"),
        ("--memory 1", "limit of 1 MiB"),
    ] {
        let run = sandbox.run(&format!("count grid.cnf {flag}"), 1);
        assert_eq!(run.out, "s UNKNOWN\nc s type mc\n");
        assert_holds(&run.err, cause);
    }
}
