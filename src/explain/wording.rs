//! Findings in words, for a terminal or a page.

use std::fmt;

use super::{Findings, IdleRules, Impossible, Reason};
use crate::error::shortened;
use crate::model::{Expr, Model, Rule, Term};

/// How many rules a listed finding shows, and how many letters of each.
const SHOWN_RULES: usize = 8;
const SHOWN_LETTERS: usize = 200;
/// A longer rule is not searched for the names of its parameters, which takes quadratic time.
const MAX_SEARCHED: usize = 10_000;
/// How many parts of a condition are spelled out, and how deep.
const SHOWN_PARTS: usize = 8;
const SHOWN_DEPTH: usize = 4;

/// The findings of one kind, in words.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Section {
    /// What they are.
    pub title: &'static str,
    /// How many there are.
    pub count: u64,
    /// Those that are listed.
    pub entries: Vec<Entry>,
}

/// Findings that have the same reason.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// A line for each finding.
    pub subjects: Vec<String>,
    /// A line for each rule behind them.
    pub reasons: Vec<String>,
}

impl Section {
    fn new<'a>(
        title: &'static str,
        count: u64,
        listed: impl Iterator<Item = (String, &'a Reason)>,
        words: impl Fn(&Reason) -> Vec<String>,
    ) -> Self {
        let mut groups: Vec<(&Reason, Vec<String>)> = Vec::new();
        for (subject, reason) in listed {
            match groups.iter_mut().find(|(known, _)| *known == reason) {
                Some((_, subjects)) => subjects.push(subject),
                None => groups.push((reason, vec![subject])),
            }
        }
        let entries = groups.into_iter().map(|(reason, subjects)| Entry {
            subjects,
            reasons: words(reason),
        });
        Self {
            title,
            count,
            entries: entries.collect(),
        }
    }

    /// How many findings are counted but not listed.
    pub fn unlisted(&self) -> u64 {
        let listed = self.entries.iter().map(|entry| entry.subjects.len() as u64);
        self.count - listed.sum::<u64>()
    }
}

impl fmt::Display for Section {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}: {}", self.title, self.count)?;
        for Entry { subjects, reasons } in &self.entries {
            subjects
                .iter()
                .try_for_each(|line| writeln!(out, "  {line}"))?;
            reasons
                .iter()
                .try_for_each(|line| writeln!(out, "      {line}"))?;
        }
        match self.unlisted() {
            more if more == 0 || more == self.count => Ok(()),
            more => writeln!(out, "  and {more} more"),
        }
    }
}

impl Impossible {
    /// Dead values, forced values, bans by one rule and implied bans.
    pub fn sections(&self, model: &Model) -> [Section; 4] {
        let section = |title, findings: &Findings| {
            let listed = findings.listed.iter();
            let listed = listed.map(|found| (cells_in_words(model, &found.cells), &found.reason));
            Section::new(title, findings.count, listed, |reason| {
                reason.lines(model, SHOWN_RULES)
            })
        };
        [
            section("Dead values, which no valid row holds", &self.dead),
            section("Forced values, which every valid row holds", &self.forced),
            section("Combinations that one rule forbids", &self.direct_bans),
            section(
                "Combinations that several rules forbid together",
                &self.implied_bans,
            ),
        ]
    }
}

impl IdleRules {
    /// Each rule, with those that it follows from.
    pub fn section(&self, model: &Model) -> Section {
        let listed = self.listed.iter();
        let listed = listed.map(|(rule, reason)| (rule_in_words(model, *rule), reason));
        Section::new(
            "Rules that forbid nothing new",
            self.count,
            listed,
            |reason| {
                if reason.rules.is_empty() {
                    return vec!["true in every row".into()];
                }
                let lines = reason.lines(model, SHOWN_RULES).into_iter();
                lines.map(|line| format!("given {line}")).collect()
            },
        )
    }
}

impl Reason {
    /// A line for each of the first `most` rules, and one that counts the rest.
    pub fn lines(&self, model: &Model, most: usize) -> Vec<String> {
        let shown = if self.rules.len() > most.saturating_add(1) {
            most
        } else {
            self.rules.len()
        };
        let (shown, rest) = self.rules.split_at(shown);
        let lines = shown.iter().map(|&rule| rule_in_words(model, rule));
        let more = (!rest.is_empty()).then(|| format!("{} more rules", rest.len()));
        let limit = self
            .limits_invalid_values
            .then(|| "a row holds at most one invalid value".into());
        lines.chain(more).chain(limit).collect()
    }
}

/// `os=linux, db=none`, on one line.
///
/// # Panics
/// If the model has no such cell.
pub fn cells_in_words(model: &Model, cells: &[(usize, u32)]) -> String {
    let cells = cells
        .iter()
        .map(|&(parameter, value)| cell(model, parameter, "=", value));
    printable(&cells.collect::<Vec<_>>().join(", "))
}

/// `line 9: os = mac => db != none`. A rule that its file gives in numbers, markup or as a place
/// in a tree is spelled out with names.
///
/// # Panics
/// If the model has no such rule.
pub fn rule_in_words(model: &Model, position: usize) -> String {
    let rule = &model.rules[position];
    let written = written(rule);
    let text =
        if names_its_parameters(model, rule) && !written.is_empty() && !written.starts_with('<') {
            shortened(
                &written.split_whitespace().collect::<Vec<_>>().join(" "),
                SHOWN_LETTERS,
            )
        } else {
            shortened(&condition(model, &rule.expr, 0), SHOWN_LETTERS)
        };
    match &rule.place {
        Some(place) => format!("line {}: {}", place.line(), printable(&text)),
        None => format!("rule {}: {}", position + 1, printable(&text)),
    }
}

fn written(rule: &Rule) -> &str {
    rule.place.as_ref().map_or("", |place| place.text().trim())
}

/// A bare name does not count: it is a feature's place in its tree.
fn names_its_parameters(model: &Model, rule: &Rule) -> bool {
    let folded = written(rule).to_lowercase();
    let is_unnamed = |at: usize| {
        let name = model.parameters[at].name.to_lowercase();
        !folded.contains(&name) || name == folded.trim_matches('"')
    };
    folded.len() <= MAX_SEARCHED && !rule.expr.mentions(&is_unnamed)
}

/// Whether a rule comes from declaring a feature or a group, so that it cannot be taken out.
pub(super) fn is_declaration(model: &Model, rule: &Rule) -> bool {
    let written = written(rule);
    written.len() <= MAX_SEARCHED
        && written.contains(char::is_alphabetic)
        && !names_its_parameters(model, rule)
}

fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

fn cell(model: &Model, parameter: usize, sign: &str, value: u32) -> String {
    let parameter = &model.parameters[parameter];
    match parameter.values[value as usize].as_str() {
        "" => format!("{}{sign}\"\"", parameter.name),
        value => format!("{}{sign}{value}", parameter.name),
    }
}

fn condition(model: &Model, expr: &Expr, depth: usize) -> String {
    let inner = |part: &Expr| condition(model, part, depth + 1);
    let joined = |parts: &[Expr], word: &str| {
        let more = (parts.len() > SHOWN_PARTS).then(|| "...".to_owned());
        let shown = parts.iter().take(SHOWN_PARTS).map(inner).chain(more);
        shown.collect::<Vec<_>>().join(word)
    };
    let text = match expr {
        Expr::Is(parameter, value) => return cell(model, *parameter, "=", *value),
        _ if depth > SHOWN_DEPTH => return "...".into(),
        Expr::Not(part) => {
            return match **part {
                Expr::Is(at, value) if model.parameters[at].values.len() == 2 => {
                    cell(model, at, "=", 1 - value)
                }
                Expr::Is(at, value) => cell(model, at, "!=", value),
                _ => format!("not {}", inner(part)),
            };
        }
        Expr::All(parts) | Expr::Any(parts) if parts.is_empty() => {
            return matches!(expr, Expr::All(_)).to_string();
        }
        Expr::All(parts) | Expr::Any(parts) if parts.len() == 1 => return inner(&parts[0]),
        Expr::All(parts) => joined(parts, " and "),
        Expr::Any(parts) => match as_implication(model, parts) {
            Some((causes, effects)) => format!(
                "if {} then {}",
                joined(&causes, " and "),
                joined(&effects, " or ")
            ),
            None => joined(parts, " or "),
        },
        Expr::Iff(left, right) => format!("{} exactly if {}", inner(left), inner(right)),
        Expr::AtMost(most, parts) => format!("at most {most} of {}", joined(parts, ", ")),
        Expr::Compare(comparison, left, right) => {
            let sign = comparison.sign();
            format!(
                "{} {sign} {}",
                term(model, left, depth),
                term(model, right, depth)
            )
        }
    };
    if depth == 0 {
        text
    } else {
        format!("({text})")
    }
}

/// Turns the negative parts of a disjunction into conditions, if it has both kinds.
fn as_implication(model: &Model, parts: &[Expr]) -> Option<(Vec<Expr>, Vec<Expr>)> {
    let (mut causes, mut effects) = (Vec::new(), Vec::new());
    for part in parts {
        match part {
            Expr::Not(cause) => causes.push(Expr::clone(cause)),
            Expr::Is(at, 0) if model.parameters[*at].values == ["0", "1"] => {
                causes.push(Expr::Is(*at, 1));
            }
            effect => effects.push(effect.clone()),
        }
    }
    (!causes.is_empty() && !effects.is_empty()).then_some((causes, effects))
}

fn term(model: &Model, number: &Term, depth: usize) -> String {
    match number {
        Term::Number(number) => number.to_string(),
        Term::Lookup(parameter, _) => model.parameters[*parameter].name.clone(),
        Term::Apply(..) if depth > SHOWN_DEPTH => "...".into(),
        Term::Apply(operation, left, right) => {
            let sign = operation.sign();
            format!(
                "({} {sign} {})",
                term(model, left, depth + 1),
                term(model, right, depth + 1)
            )
        }
    }
}
