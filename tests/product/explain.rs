//! What the rules imply, against brute force and through the command.

use std::collections::BTreeSet;

use fastca::Model;
use fastca::explain::{
    Answer, ExplainOptions, Findings, Reason, conflict, idle_rules, impossible, parse_cells, why,
};
use fastca::model::{Expr, Parameter, Role, Rule};
use proptest::prelude::*;

use crate::oracle::Cells;
use crate::random;
use crate::sandbox::{Sandbox, assert_holds};

/// Every row, with a bit for each rule that it breaks.
struct Truth(Vec<(Vec<u32>, u32)>);

impl Truth {
    fn new(model: &Model) -> Self {
        let mut rows = vec![Vec::new()];
        for parameter in &model.parameters {
            let values = 0..parameter.values.len() as u32;
            let longer = |row: &Vec<u32>| {
                values
                    .clone()
                    .map(|value| [&row[..], &[value]].concat())
                    .collect::<Vec<_>>()
            };
            rows = rows.iter().flat_map(longer).collect();
        }
        let broken = |row: &[u32]| {
            mask((0..model.rules.len()).filter(|&at| !model.rules[at].expr.holds(row)))
        };
        Self(rows.iter().map(|row| (row.clone(), broken(row))).collect())
    }

    fn breaches(&self, is_wanted: impl Fn(&[u32]) -> bool) -> BTreeSet<u32> {
        let wanted = self.0.iter().filter(|(row, _)| is_wanted(row));
        wanted.map(|(_, broken)| *broken).collect()
    }

    fn allows(&self, cells: &[(usize, u32)]) -> bool {
        self.0
            .iter()
            .any(|(row, broken)| *broken == 0 && holds(row, cells))
    }

    #[track_caller]
    fn assert_smallest(&self, model: &Model, reason: &Reason, is_wanted: impl Fn(&[u32]) -> bool) {
        let breaches = self.breaches(is_wanted);
        let forbids = |rules: &u32| breaches.iter().all(|broken| broken & rules != 0);
        assert!(forbids(&mask(reason.rules.iter().copied())), "{reason:?}");
        let fewest = (0..1 << model.rules.len())
            .filter(forbids)
            .map(u32::count_ones)
            .min();
        assert_eq!(fewest, Some(reason.rules.len() as u32), "{reason:?}");
        assert!(reason.is_smallest);
    }
}

fn mask(rules: impl Iterator<Item = usize>) -> u32 {
    rules.map(|rule| 1 << rule).sum()
}

fn holds(row: &[u32], cells: &[(usize, u32)]) -> bool {
    cells.iter().all(|&(at, value)| row[at] == value)
}

/// The impossible combinations of two or three covered values whose every part is possible.
fn bans(model: &Model, truth: &Truth, widest: usize) -> BTreeSet<Cells> {
    let (mut possible, mut bans) = (BTreeSet::from([Cells::new()]), BTreeSet::new());
    for at in model.covered() {
        for start in possible.clone().iter().filter(|start| start.len() < widest) {
            for value in 0..model.parameters[at].values.len() as u32 {
                let cells = [&start[..], &[(at, value)]].concat();
                if truth.allows(&cells) {
                    &mut possible
                } else {
                    &mut bans
                }
                .insert(cells);
            }
        }
    }
    let without = |cells: &Cells, at: usize| [&cells[..at], &cells[at + 1..]].concat();
    bans.retain(|cells| {
        cells.len() > 1 && (0..cells.len()).all(|at| possible.contains(&without(cells, at)))
    });
    bans
}

/// Rules of two or three values over few parameters, so that they chain and overlap.
fn tangled() -> impl Strategy<Value = Model> {
    let ban = proptest::collection::btree_map(0..5_usize, 0..2_u32, 1..4);
    proptest::collection::vec(ban, 4..13).prop_map(|bans| {
        let rules = bans.into_iter().enumerate().map(|(line, cells)| Rule {
            expr: !Expr::All(
                cells
                    .into_iter()
                    .map(|(at, value)| Expr::Is(at, value))
                    .collect(),
            ),
            place: Some(random::line(line)),
        });
        Model {
            parameters: (0..5)
                .map(|at| Parameter::new(format!("p{at}"), ["a", "b"]))
                .collect(),
            rules: rules.collect(),
            ..Model::default()
        }
    })
}

proptest! {
    #![proptest_config(random::seeded())]

    #[test]
    fn findings_and_their_smallest_reasons_agree_with_brute_force(model in prop_oneof![random::model(0..6), tangled()]) {
        let truth = Truth::new(&model);
        if let Some(reason) = conflict(&model, &())? {
            truth.assert_smallest(&model, &reason, |_| true);
            return Ok(());
        }
        let strength = model.covered().count().min(3);
        let options = ExplainOptions { strength: Some(strength), list: Some(usize::MAX) };
        let found = impossible(&model, &options, &())?;
        let cells = |findings: &Findings| findings.listed.iter().map(|it| it.cells.clone()).collect::<BTreeSet<_>>();
        prop_assert_eq!(&cells(&found.direct_bans) | &cells(&found.implied_bans), bans(&model, &truth, strength.max(2)));
        for ban in [&found.dead, &found.direct_bans, &found.implied_bans].iter().flat_map(|it| &it.listed) {
            truth.assert_smallest(&model, &ban.reason, |row| holds(row, &ban.cells));
        }
        prop_assert!(found.implied_bans.listed.iter().all(|ban| ban.reason.rules.len() > 1));
        for forced in &found.forced.listed {
            truth.assert_smallest(&model, &forced.reason, |row| !holds(row, &forced.cells));
        }
        for (at, parameter) in model.parameters.iter().enumerate().filter(|(_, it)| it.role != Role::Hidden) {
            for value in 0..parameter.values.len() as u32 {
                let is_named = cells(&found.dead).contains(&vec![(at, value)])
                    || cells(&found.forced).iter().any(|only| only[0].0 == at && only[0].1 != value);
                prop_assert_eq!(is_named, !truth.allows(&[(at, value)]));
            }
        }

        let idle = mask(idle_rules(&model, &options, &())?.listed.iter().map(|(rule, _)| *rule));
        let breaches = truth.breaches(|_| true);
        prop_assert!(breaches.iter().all(|&broken| broken == 0 || broken & !idle != 0));
        for kept in (0..model.rules.len()).filter(|rule| idle >> rule & 1 == 0) {
            prop_assert!(breaches.iter().any(|broken| broken & !idle == 1 << kept));
        }
    }
}

const TRIPS: &str = "\
[Parameter]
bike(enum): city, cargo, tandem
lock(enum): chain, app, none
term(enum): hour, day, year
payer(enum): rider, firm
[Constraint]
bike = cargo => lock = app
lock = app => term != hour
lock != none
term = year => lock != none
payer = rider
";

#[test]
fn explain_says_what_is_impossible_and_why() {
    let sandbox = Sandbox::new();
    sandbox.write("trips.model", TRIPS);
    let out = sandbox.run("explain trips.model", 0).out;
    for part in [
        "no valid row holds: 1\n  lock=none\n      line 9: lock != none\n",
        "every valid row holds: 1\n  payer=rider\n      line 11: payer = rider\n",
        "one rule forbids: 2\n  bike=cargo, lock=chain\n      line 7:",
        "together: 1\n  bike=cargo, term=hour\n      line 7: bike = cargo => lock = app\n      line 8:",
        "nothing new: 1\n  line 10: term = year => lock != none\n      given line 9:",
        "at strength 2: 26 (19 of 45 are impossible)",
        "Rows in a complete suite: 8, which is the minimum",
    ] {
        assert_holds(&out, part);
    }
}

#[test]
fn why_names_the_rules_or_shows_a_row() {
    let sandbox = Sandbox::new();
    sandbox.write("trips.model", TRIPS);
    let ask =
        |question: &str, code| sandbox.run(&format!("explain trips.model --why {question}"), code);
    assert_eq!(
        ask("term=hour,payer=rider,bike=cargo", 0).out,
        "term=hour, payer=rider, bike=cargo is impossible, because bike=cargo, term=hour is.\n\
         These 2 rules are the cause, and no smaller set is:\n  \
         line 7: bike = cargo => lock = app\n  line 8: lock = app => term != hour\n"
    );
    assert_holds(
        &ask("bike=cargo,term=day", 0).out,
        "  bike=cargo, lock=app, term=day, payer=rider\n",
    );
    assert_holds(&ask("bike=carg", 2).err, "the nearest is `cargo`");
    assert_holds(&ask("bik=cargo", 2).err, "no parameter `bik`");
    assert_holds(&ask("bike", 2).err, "expected `name=value`");
    assert_holds(&ask("bike=city,bike=cargo", 2).err, "two values");
}

#[test]
fn a_contradiction_exits_with_3_and_shows_the_shorter_of_two_chains() {
    let sandbox = Sandbox::new();
    let clauses = "1 0\n-1 2 0\n-2 3 0\n-3 4 0\n-4 0\n5 6 0\n5 -6 0\n-5 6 0\n-5 -6 0\n";
    sandbox.write("both.cnf", &format!("p cnf 6 9\n{clauses}"));
    let explained = sandbox.run("explain both.cnf", 3).out;
    assert_holds(
        &explained,
        "These 4 rules are the cause, and no smaller set is:\n  line 7: ",
    );
    let refused = sandbox.run("both.cnf", 3).err;
    assert!(
        refused.contains("both.cnf:7: 5 6 0") && !refused.contains("both.cnf:2"),
        "{refused}"
    );
}

#[test]
fn a_combination_may_hold_commas_blanks_and_quotes() {
    let parameters = vec![
        Parameter::new("page size", ["a", "a, b=c", ""]),
        Parameter::new("b", ["0", "1"]),
    ];
    let model = Model {
        parameters,
        ..Model::default()
    };
    let cells = |text| parse_cells(&model, text).unwrap();
    assert_eq!(cells("page size = a, b=c, b=TRUE"), [(0, 1), (1, 1)]);
    assert_eq!(cells("\"Page Size\"='a',b=0,"), [(0, 0), (1, 0)]);
    assert_eq!(cells("page size=\"\""), [(0, 2)]);
}

#[test]
fn the_limit_on_invalid_values_can_be_part_of_a_reason() {
    let checked = |name| Parameter {
        negative: vec![1],
        ..Parameter::new(name, ["1", "~0"])
    };
    let model = Model {
        parameters: vec![checked("width"), checked("height")],
        rules: vec![Rule {
            expr: Expr::Is(0, 1).implies(Expr::Is(1, 1)),
            place: None,
        }],
        ..Model::default()
    };
    let Answer::Forbidden(found) = why(&model, &[(0, 1)], &()).unwrap() else {
        panic!("a row with two invalid values was accepted")
    };
    let lines = [
        "rule 1: if width=~0 then height=~0",
        "a row holds at most one invalid value",
    ];
    assert_eq!(found.reason.lines(&model, 9), lines);
    let all = impossible(&model, &ExplainOptions::default(), &()).unwrap();
    assert_eq!(all.forced.listed[0].reason, found.reason);
}

#[test]
fn a_feature_tree_is_put_in_words_and_is_never_idle() {
    let sandbox = Sandbox::new();
    let tree = "features\n  Oven\n    optional\n      Grill\n        optional\n          Spit\n";
    sandbox.write("oven.uvl", &format!("{tree}constraints\n  Spit => Grill\n"));
    assert_holds(
        &sandbox.run("explain oven.uvl", 0).out,
        "nothing new: 1\n  line 8: Spit => Grill\n      given line 6: if Spit=1 then Grill=1\n",
    );
}

#[test]
fn rules_on_pairs_can_ban_a_triple() {
    let sandbox = Sandbox::new();
    let parameters = "a: 0, 1, 2\nb: 0, 1, 2\nc: 0, 1, 2\nd: 0, 1, 2\n";
    sandbox.write(
        "m",
        &format!("{parameters}[a] <> [d];\n[b] <> [d];\n[c] <> [d];"),
    );
    let found = sandbox.run("explain m -t 3", 0).out;
    assert_holds(&found, "several rules forbid together: 6\n  a=0, b=1, c=2");
    // 21 triples of a, b and c, and 12 for each two of them with d.
    assert_holds(&found, "at strength 3: 57 ");
    sandbox.run("m -t 3 -o s.csv", 0);
    sandbox.run("check m s.csv -t 3", 0);
}

#[test]
fn a_conflict_that_is_the_only_one_is_smallest_however_long() {
    let mut model = Model::new((0..600).map(|at| Parameter::new(format!("p{at}"), ["0", "1"])));
    let chain = (1..600).map(|at| Expr::Is(at - 1, 1).implies(Expr::Is(at, 1)));
    let rules = chain.chain([Expr::Is(0, 1), Expr::Is(599, 0)]);
    (model.rules).extend(rules.map(|expr| Rule { expr, place: None }));
    let reason = conflict(&model, &()).unwrap().unwrap();
    assert!(reason.is_smallest && reason.rules.len() == 601);
}

#[test]
fn idle_rules_are_found_among_hundreds() {
    let mut model = Model::new((0..300).map(|at| Parameter::new(format!("p{at}"), ["0", "1"])));
    let step = |at: usize, by| Expr::Is(at - by, 1).implies(Expr::Is(at, 1));
    let rules = (2..300).flat_map(|at| [step(at, 2), step(at, 1)]);
    (model.rules).extend(rules.map(|expr| Rule { expr, place: None }));
    let idle = idle_rules(&model, &ExplainOptions::default(), &()).unwrap();
    // Each long step but the first follows from two short ones.
    assert_eq!((idle.count, idle.unexamined), (297, 0));
}
