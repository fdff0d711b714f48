//! An array of valid rows whose books stay exact while it changes.
//!
//! The books cover the *tracked* tuples. Where that is not every tuple, no gaps in the books does
//! not mean complete: only an audit can say so.

use fearless_simd::Level;

use super::audit::Auditor;
use super::fold::Fold;
use super::ledger::UNIT;
use super::listed::Listed;
use super::ranking::Ranking;
use super::risk::Risk;
use super::table::{self, Table};
use super::{Array, Ledger};
use crate::bits::{Bits, set_of};
use crate::limits::tuple_count;
use crate::lists::Lists;
use crate::logic::{Cancel, Change, Implications, Problem, Scope};

/// A required pattern outweighs this many tuples, so moves leave it alone unless they must.
const PATTERN_WEIGHT: i32 = 3000 * UNIT;
/// The largest table, in entries of six bytes.
const MAX_TABLE_ENTRIES: f64 = 4e7;
/// What it takes a fold to settle one prefix for a change.
const FOLD_WORK: f64 = 120.0;
const FOLD_WORK_PER_ROW: f64 = 1.0 / 12.0;
/// Implied tuples are skipped only if stronger values stand in for this share of all values.
const MIN_WEAK_SHARE: f64 = 0.3;

/// What a [`Cover`] tracks, and how.
#[derive(Clone, Copy)]
pub(crate) struct Tracking<'a> {
    pub problem: &'a Problem,
    pub implications: &'a Implications,
    /// A complete array: a tuple is possible exactly when it covers it.
    pub witness: &'a Array,
    /// Folds skip common tuples until this many of those are expected to be gaps.
    pub tolerated_gaps: f64,
    /// Whether folds above strength 2 may leave out the values that others imply.
    pub guesses_implied: bool,
    /// Narrow scopes get a table if it takes no more work than this to build.
    pub table_work: u64,
    pub level: Level,
}

#[derive(Clone)]
pub(crate) struct Cover<'a> {
    tracking: Tracking<'a>,
    array: Array,
    ledger: Ledger<'a>,
    tables: Vec<Table<'a>>,
    /// Each with an auditor, if it skips any tuple.
    folds: Vec<(Fold, Option<Auditor>)>,
    listed: Listed,
    forgone_table_work: Option<u64>,
    /// Counted effort, about one unit a nanosecond.
    pub work: u64,
}

impl<'a> Cover<'a> {
    /// Tracks the scopes, the problem's patterns and those of the `suspects` that no scope's
    /// tracker follows. If `stop` says so, it returns early with books that are of no use.
    pub fn new(
        tracking: Tracking<'a>,
        array: Array,
        scopes: &[Scope],
        suspects: &Lists<u32>,
        stop: Cancel<'_>,
    ) -> Self {
        let layout = tracking.problem.layout();
        let mut cover = Self {
            tracking,
            ledger: Ledger::new(layout, array.capacity()),
            array,
            tables: Vec::new(),
            folds: Vec::new(),
            listed: Listed::new(layout.values()),
            forgone_table_work: None,
            work: 0,
        };
        cover.work += (cover.ledger.cells()
            + 4 * cover.array.len() * layout.columns()
            + 50 * layout.values()) as u64;
        for pattern in &tracking.problem.patterns {
            cover
                .listed
                .add(pattern, PATTERN_WEIGHT, &cover.array, &mut cover.ledger);
        }
        for scope in scopes {
            let table_work = cover
                .suits_table(scope)
                .then(|| Table::build_work(layout, scope, cover.array.len()));
            if let Some(work) = table_work.filter(|&work| work <= tracking.table_work) {
                let rules = &tracking.problem.rules;
                let table = Table::new(
                    rules,
                    scope,
                    &cover.array,
                    tracking.witness,
                    &mut cover.ledger,
                );
                cover.work += work;
                cover.tables.push(table);
            } else {
                cover.forgone_table_work = cover.forgone_table_work.max(table_work);
                cover.add_fold(scope, stop);
            }
        }
        for tuple in suspects.iter() {
            let skips = |(fold, auditor): &(Fold, Option<Auditor>)| {
                auditor
                    .as_ref()
                    .is_some_and(|auditor| auditor.includes(tuple))
                    && !fold.tracks(tuple)
            };
            if cover.folds.iter().any(skips) {
                cover
                    .listed
                    .add(tuple, UNIT, &cover.array, &mut cover.ledger);
                cover.work += 200;
            }
        }
        cover
    }

    fn suits_table(&self, scope: &Scope) -> bool {
        let layout = self.tracking.problem.layout();
        let sizes = scope.columns.iter().map(|&column| layout.size(column));
        let entries = tuple_count(sizes, scope.strength);
        // One fold settles what takes a table this many sets.
        let sets_per_fold = (scope.columns.len() - 1) as f64 / (scope.strength - 1).max(1) as f64;
        let fold_work = FOLD_WORK + FOLD_WORK_PER_ROW * self.array.len() as f64;
        scope.strength <= table::MAX_STRENGTH
            && scope.columns.len() <= table::MAX_COLUMNS
            && self.array.capacity() <= table::MAX_ROWS
            && entries <= MAX_TABLE_ENTRIES
            && sets_per_fold * Table::work_per_set(entries) <= fold_work
    }

    fn add_fold(&mut self, scope: &Scope, stop: Cancel<'_>) {
        let Tracking {
            problem,
            implications,
            witness,
            tolerated_gaps,
            level,
            ..
        } = self.tracking;
        let layout = problem.layout();
        let mut values = scope.values.clone();
        let mut weak = set_of(layout.values(), []);
        implications.add_weaker(values.iter().copied(), &mut weak);
        let weak_count = values.iter().filter(|&&value| weak.has(value)).count();
        let skips_implied = self.tracking.guesses_implied
            && scope.strength > 2
            && weak_count as f64 >= MIN_WEAK_SHARE * values.len() as f64;
        values.retain(|&value| !(skips_implied && weak.has(value)));
        // At strength 2 one fold settles all of a cell's tuples, so skipping some saves nothing.
        let least_rarity = if scope.strength > 2 {
            Risk::new(layout, &self.array, &values, scope.strength)
                .safe_below(self.array.len(), tolerated_gaps)
        } else {
            0
        };
        let salt = self.folds.len() as u64;
        let mut ranking = Ranking::new(&problem.rules, &self.array, &values);
        self.work += (values.len() * (values.len() / 16 + 100)) as u64;
        if scope.strength == 2 && weak_count > 0 {
            ranking.drop_implied_pairs(implications);
        }
        let fold = Fold::new(
            ranking,
            &self.array,
            scope.strength,
            least_rarity,
            salt,
            level,
        );
        self.work += fold.book_all(&self.array, witness, &mut self.ledger, stop);
        let auditor =
            (skips_implied || least_rarity > 0).then(|| Auditor::new(layout, scope, skips_implied));
        self.folds.push((fold, auditor));
    }

    pub fn array(&self) -> &Array {
        &self.array
    }

    pub fn ledger(&self) -> &Ledger<'a> {
        &self.ledger
    }

    /// The tuples that are tracked one by one, to pass on to the next cover.
    pub fn suspects(&self) -> &Lists<u32> {
        self.listed.tuples()
    }

    /// Whether every tuple is tracked, so that no audit is needed.
    pub fn tracks_all(&self) -> bool {
        self.folds.iter().all(|(_, auditor)| auditor.is_none())
    }

    /// Whether an audit scans every scope.
    pub fn audits_all(&self) -> bool {
        self.tables.is_empty() && self.folds.iter().all(|(_, auditor)| auditor.is_some())
    }

    /// The work of building a table that would be quicker than its fold, but was too dear.
    pub fn forgone_table_work(&self) -> Option<u64> {
        self.forgone_table_work
    }

    /// The work of cloning the cover.
    pub fn copy_work(&self) -> u64 {
        let entries: usize = self.tables.iter().map(Table::entries).sum();
        (2 * entries
            + 3 * self.ledger.cells()
            + 100 * self.array.values()
            + 30 * self.suspects().len()) as u64
    }

    /// The work of [`Self::fade_weights`].
    pub fn fade_work(&self) -> u64 {
        (self.ledger.raised_count() * (30 + 3 * self.array.blocks())) as u64
    }

    /// Scans for gaps that the books do not know of, and tracks them from now on. Returns whether
    /// the array is complete, or `None` if stopped.
    pub fn audit(&mut self, threads: usize, stop: Cancel<'_>) -> Option<bool> {
        let mut complete = self.ledger.gap_count() == 0;
        for (fold, auditor) in &mut self.folds {
            let Some(auditor) = auditor else { continue };
            let findings = auditor.audit(self.tracking, &self.array, fold, threads, stop);
            self.work += findings.work / threads as u64;
            if stop() {
                return None;
            }
            complete &= findings.complete;
            for tuple in findings.suspects.iter().flat_map(Lists::iter) {
                self.listed.add(tuple, UNIT, &self.array, &mut self.ledger);
                self.work += 60;
            }
        }
        Some(complete)
    }

    /// Makes changes, each in a different column, that leave a row valid.
    pub fn change(&mut self, slot: u32, changes: &[Change]) {
        for table in &mut self.tables {
            self.work += table.change(slot, self.array.row(slot), changes, &mut self.ledger);
        }
        // All go before any comes: a part of a valid row holds no impossible tuple.
        changes
            .iter()
            .for_each(|change| self.erase(slot, change.old));
        changes
            .iter()
            .for_each(|change| self.write(slot, change.new));
    }

    pub fn remove_row(&mut self, slot: u32) {
        let row = self.array.row(slot).to_vec();
        for table in &mut self.tables {
            self.work += table.toggle_row(slot, &row, false, &mut self.ledger);
        }
        row.ones().for_each(|value| self.erase(slot, value));
        self.array.close_slot(slot);
    }

    /// Adds a valid row. The array must be below its capacity.
    pub fn add_row(&mut self, row: &[u64]) -> u32 {
        assert!(
            self.array.len() < self.array.capacity(),
            "the books have no room for another row"
        );
        let slot = self.array.open_slot();
        for table in &mut self.tables {
            self.work += table.toggle_row(slot, row, true, &mut self.ledger);
        }
        row.ones().for_each(|value| self.write(slot, value));
        slot
    }

    fn erase(&mut self, slot: u32, value: u32) {
        self.array.erase(slot, value);
        self.book(slot, value, false);
    }

    fn write(&mut self, slot: u32, value: u32) {
        self.book(slot, value, true);
        self.array.write(slot, value);
    }

    fn book(&mut self, slot: u32, value: u32, gained: bool) {
        for (fold, _) in &mut self.folds {
            self.work += fold.toggle(&self.array, slot, value, gained, &mut self.ledger);
        }
        self.work += 5 + self
            .listed
            .toggle(&self.array, slot, value, gained, &mut self.ledger);
    }

    /// Adds weight to the gap at a position.
    pub fn raise_weight(&mut self, gap: usize, amount: i32) {
        self.ledger.raise(gap, amount);
    }

    /// Scales all added weight by `keep`, which is below 1.
    pub fn fade_weights(&mut self, keep: f64) {
        self.work += self.fade_work();
        self.ledger.fade(&self.array, keep);
    }
}
