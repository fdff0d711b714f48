//! Writing values into a valid row, together with whatever else must change to keep it valid.
//!
//! Between calls the row is valid. A call writes its values, replaces those that conflict with
//! them, and mends each broken clause with its cheapest literal. Whatever is written bans all that
//! conflicts with it, so no cell changes twice and the call ends. It does not backtrack: it may
//! fail although a valid row exists, unless it is given such a row as a guide.

use super::formula::Literal;
use super::rules::Rules;
use crate::bits::{Bits, ones_of, words_in};
use crate::random::{Rng, below};

/// How many values of a column are tried for one that fits the rest of the row.
const REPLACEMENT_TRIES: usize = 12;

/// One cell's move from one value to another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Change {
    pub old: u32,
    pub new: u32,
}

/// Why values could not be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Refusal {
    /// Every step was forced: no valid row holds them and avoids the banned values.
    Impossible,
    /// A choice led to a dead end.
    DeadEnd,
}

/// A valid row that is being edited.
#[derive(Clone)]
pub(crate) struct Draft<'a> {
    rules: &'a Rules,
    row: Vec<u64>,
    banned: Vec<u64>,
    /// The bans of the call in hand, as positions of words with their new bits.
    trail: Vec<(usize, u64)>,
    /// The words in which the row may hold a banned value.
    offending: Vec<u64>,
    changes: Vec<Change>,
    /// Broken clauses that more than one literal could mend. They wait for all forced steps.
    open_clauses: Vec<u32>,
    /// The clauses that the change in hand may have broken.
    at_risk: Vec<u32>,
    has_chosen: bool,
    /// Counted effort, about one unit a nanosecond.
    pub work: u64,
}

/// What steers the choices of one call.
struct Advice<'a, Cost> {
    /// The price of changing a column.
    cost: Cost,
    /// A valid row whose values are the only ones to write.
    guide: Option<&'a [u64]>,
    rng: &'a mut Rng,
}

impl<'a> Draft<'a> {
    pub fn new(rules: &'a Rules, row: &[u64]) -> Self {
        Self {
            rules,
            row: row.to_vec(),
            banned: vec![0; row.len()],
            trail: Vec::new(),
            offending: vec![0; row.len().div_ceil(64)],
            changes: Vec::new(),
            open_clauses: Vec::new(),
            at_risk: Vec::new(),
            has_chosen: false,
            work: 0,
        }
    }

    /// Starts afresh from a valid row.
    pub fn load(&mut self, row: &[u64]) {
        self.row.copy_from_slice(row);
        self.release();
    }

    /// Forgets the changes and lets every cell change again.
    pub fn release(&mut self) {
        self.banned.fill(0);
        self.changes.clear();
    }

    /// Keeps a value that the row holds in it.
    pub fn keep(&mut self, value: u32) {
        for (word, bits) in self.rules.conflicts.words_of(value) {
            self.banned[word] |= bits;
        }
    }

    /// Keeps values that the row does not hold out of it.
    pub fn ban(&mut self, values: &[u64]) {
        self.banned.add_all(values);
    }

    pub fn row(&self) -> &[u64] {
        &self.row
    }

    /// The changes since the last load or release, each in a different column.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// Writes values at any price. On a refusal nothing has changed.
    pub fn write(&mut self, values: &[u32], rng: &mut Rng) -> Result<(), Refusal> {
        self.write_cheaply(values, |_| 1, None, rng)
    }

    /// Writes values, changing cheap columns where there is a choice. With a `guide`, a valid row
    /// that holds the values and nothing banned, it never fails.
    pub fn write_cheaply(
        &mut self,
        values: &[u32],
        cost: impl Fn(u32) -> i64,
        guide: Option<&[u64]>,
        rng: &mut Rng,
    ) -> Result<(), Refusal> {
        if values.iter().any(|&value| self.banned.has(value)) {
            return Err(Refusal::Impossible);
        }
        let changes_before = self.changes.len();
        self.trail.clear();
        self.offending.fill(0);
        self.open_clauses.clear();
        self.has_chosen = false;
        let mut advice = Advice { cost, guide, rng };
        if self.attempt(values, changes_before, &mut advice).is_some() {
            return Ok(());
        }
        for Change { old, new } in self.changes.drain(changes_before..) {
            self.row.take(new);
            self.row.add(old);
        }
        for &(word, bits) in &self.trail {
            self.banned[word] &= !bits;
        }
        Err(if self.has_chosen {
            Refusal::DeadEnd
        } else {
            Refusal::Impossible
        })
    }

    /// Writes each value that still fits, in order.
    pub fn wish(&mut self, values: impl IntoIterator<Item = u32>, rng: &mut Rng) {
        let layout = &self.rules.layout;
        for value in values {
            let column = layout.column(value);
            if layout.opposite(value).is_some_and(|it| self.banned.has(it)) {
                // The row holds it and cannot lose it, as most rows do most features of a large tree.
            } else if self.rules.is_constrained(column) {
                // A wish that does not fit is simply not granted.
                let _ = self.write(&[value], rng);
            } else if !self.banned.has(value) {
                self.replace(value);
                words_in(layout.range(column)).for_each(|(word, bits)| self.banned[word] |= bits);
                self.banned.take(value);
            }
        }
    }

    fn attempt(
        &mut self,
        values: &[u32],
        mut checked: usize,
        advice: &mut Advice<impl Fn(u32) -> i64>,
    ) -> Option<()> {
        for &value in values {
            self.fix(value)?;
        }
        loop {
            let undecided = self.replace_banned()?;
            if checked < self.changes.len() {
                let unchecked = checked..self.changes.len();
                checked = unchecked.end;
                for position in unchecked {
                    let Change { old, new } = self.changes[position];
                    self.mend_all_forced(old, new)?;
                }
            } else if let Some(old) = undecided {
                self.has_chosen = true;
                let new = self.replacement(old, advice)?;
                self.fix(new)?;
            } else if let Some(clause) = self.open_clauses.pop() {
                self.mend_by_choice(clause, advice)?;
            } else {
                return Some(());
            }
        }
    }

    fn replace(&mut self, new: u32) {
        if !self.row.has(new) {
            let layout = &self.rules.layout;
            let old = layout.value_in(&self.row, layout.column(new));
            self.row.take(old);
            self.row.add(new);
            self.changes.push(Change { old, new });
        }
    }

    /// Writes a value for good.
    fn fix(&mut self, value: u32) -> Option<()> {
        let conflicts = &self.rules.conflicts;
        if self.banned.has(value) || conflicts.is_dead(value) {
            return None;
        }
        self.work += 25;
        self.replace(value);
        for (word, bits) in conflicts.words_of(value) {
            self.work += 3;
            self.ban_word(word, bits);
        }
        Some(())
    }

    #[inline(always)]
    fn ban_word(&mut self, word: usize, bits: u64) {
        let new = bits & !self.banned[word];
        if new != 0 {
            self.banned[word] |= new;
            self.trail.push((word, new));
            self.offending[word / 64] |= u64::from(new & self.row[word] != 0) << (word % 64);
        }
    }

    fn ban_value(&mut self, value: u32) {
        self.ban_word(value as usize / 64, 1 << (value % 64));
    }

    /// Replaces each banned value that has only one replacement. Returns one that has several.
    #[allow(
        clippy::option_option,
        reason = "the outer one is failure, as in the other steps"
    )]
    fn replace_banned(&mut self) -> Option<Option<u32>> {
        let layout = &self.rules.layout;
        loop {
            let changes = self.changes.len();
            let mut undecided = None;
            let mut from = 0;
            while let Some(word) = self.offending.first_in(from..self.row.len() as u32) {
                from = word + 1;
                let mut offending = self.row[word as usize] & self.banned[word as usize];
                if offending == 0 {
                    self.offending.take(word);
                }
                while offending != 0 {
                    let old = word * 64 + offending.trailing_zeros();
                    offending &= offending - 1;
                    let mut allowed = layout
                        .range(layout.column(old))
                        .filter(|&value| !self.banned.has(value));
                    match (allowed.next()?, allowed.next()) {
                        (only, None) => self.fix(only)?,
                        _ => undecided = Some(old),
                    }
                }
            }
            if self.changes.len() == changes {
                return Some(undecided);
            }
        }
    }

    /// Another value for `old`'s column, one that disturbs nothing else if that is found quickly.
    fn replacement(&mut self, old: u32, advice: &mut Advice<impl Fn(u32) -> i64>) -> Option<u32> {
        let layout = &self.rules.layout;
        let column = layout.column(old);
        if let Some(guide) = advice.guide {
            return Some(layout.value_in(guide, column));
        }
        self.work += 60;
        let range = layout.range(column);
        let start = range.start + below(advice.rng, range.len()) as u32;
        let rotated = (start..range.end).chain(range.start..start);
        let mut allowed = rotated.filter(|&value| value != old && !self.banned.has(value));
        let mut tries = allowed.clone().take(REPLACEMENT_TRIES);
        tries
            .find(|&new| self.rules.allows_change(&self.row, old, new))
            .or_else(|| allowed.next())
    }

    /// The literals that could still be made true, if the clause is broken.
    fn remedies(&self, clause: u32) -> Option<impl Iterator<Item = Literal>> {
        let layout = &self.rules.layout;
        let literals = self.rules.long_clauses().get(clause);
        let possible = move |literal: &Literal| {
            let value = literal.value();
            if literal.is_negative() {
                layout
                    .range(layout.column(value))
                    .any(|other| other != value && !self.banned.has(other))
            } else {
                !self.banned.has(value)
            }
        };
        let broken = !literals.iter().any(|literal| literal.holds(&self.row));
        broken.then(|| literals.iter().copied().filter(possible))
    }

    /// Looks at the clauses that a change may have broken. Those that the mending breaks in turn
    /// are found through its own changes.
    fn mend_all_forced(&mut self, old: u32, new: u32) -> Option<()> {
        self.at_risk.clear();
        self.work += self.rules.threat_work(old, new);
        self.rules.all_at_risk(&self.row, old, new, |clause| {
            self.at_risk.push(clause);
            true
        });
        (0..self.at_risk.len()).try_for_each(|at| self.mend_if_forced(self.at_risk[at]))
    }

    fn mend_if_forced(&mut self, clause: u32) -> Option<()> {
        self.work += 4;
        let Some(options) = self
            .remedies(clause)
            .map(|mut all| (all.next(), all.next()))
        else {
            return Some(());
        };
        match options {
            (None, _) => return None,
            (Some(only), None) if only.is_negative() => self.ban_value(only.value()),
            (Some(only), None) => self.fix(only.value())?,
            _ => self.open_clauses.push(clause),
        }
        Some(())
    }

    fn mend_by_choice(
        &mut self,
        clause: u32,
        advice: &mut Advice<impl Fn(u32) -> i64>,
    ) -> Option<()> {
        let rules = self.rules;
        let Some(remedies) = self.remedies(clause) else {
            return Some(());
        };
        let mut options = 0;
        let guided =
            remedies.filter(|literal| advice.guide.is_none_or(|guide| literal.holds(guide)));
        let best = guided.min_by_key(|literal| {
            options += 1;
            let cost = |value| (advice.cost)(rules.layout.column(value));
            let price = if literal.is_negative() {
                cost(literal.value())
            } else {
                let words = rules.conflicts.words_of(literal.value());
                words
                    .flat_map(|(word, bits)| {
                        ones_of([bits & self.row[word]]).map(move |bit| word as u32 * 64 + bit)
                    })
                    .map(cost)
                    .sum()
            };
            (price, below(advice.rng, 1 << 16))
        })?;
        self.work += options * 60;
        self.has_chosen |= options > 1;
        if best.is_negative() {
            self.ban_value(best.value());
            Some(())
        } else {
            self.fix(best.value())
        }
    }
}
