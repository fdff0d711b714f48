//! Tracks a narrow scope with a counter for each tuple.
//!
//! A change costs one update for each set of columns through the cell, whatever the number of
//! rows. That beats the kernel while the columns are few and the counters stay in the cache.

use super::ledger::{Id, UNIT};
use super::{Array, Holders, Ledger};
use crate::bits::{Bits, set_of};
use crate::limits::tuple_count;
use crate::lists::Lists;
use crate::logic::{Change, Layout, Rules, Scope};

/// An entry's low half counts the rows that hold the tuple. Its high half sums their slots, which
/// names the row when there is just one.
const COUNT_BITS: u32 = 16;
/// A tuple that needs no covering starts at this count, so that a row passing through it books
/// nothing.
const NEVER_THIN: u32 = 2;
/// Room for the places of a tuple in an index into `terms`.
const PLACES: usize = 8;
const NOT_IN_SCOPE: u32 = u32::MAX;

pub(super) const MAX_STRENGTH: usize = 6;
pub(super) const MAX_ROWS: usize = (1 << COUNT_BITS) - 1 - NEVER_THIN as usize;
pub(super) const MAX_COLUMNS: usize = (1 << 16) / PLACES;

/// A *member* is a column of the scope, by its position there. A tuple's entry is the sum of one
/// term for each of its values, which depends on the value and its place in the tuple.
#[derive(Clone)]
pub(super) struct Table<'a> {
    rules: &'a Rules,
    scope: Scope,
    /// The scope's values.
    demanded: Vec<u64>,
    /// By column.
    members: Vec<u32>,
    /// By value, then place.
    terms_of_value: Vec<[u32; PLACES]>,
    /// By member, then its place in a set: the other members of all those sets, each as
    /// `member * PLACES + place`.
    sets: Lists<u16>,
    entries: Vec<u32>,
    first_id: u32,
    /// The values of the row at hand, by member, and their terms.
    cells: Vec<u32>,
    terms: Vec<[u32; PLACES]>,
    /// The tuples of one update that at most one other row holds.
    thin: Vec<Thin>,
    /// The work of changing one cell.
    change_work: u64,
}

#[derive(Clone, Copy, Default)]
struct Thin {
    set: u32,
    index: u32,
    /// The entry without the row at hand.
    others: u32,
}

impl<'a> Table<'a> {
    /// `witness` covers every possible tuple.
    pub fn new(
        rules: &'a Rules,
        scope: &Scope,
        array: &Array,
        witness: &Array,
        ledger: &mut Ledger<'_>,
    ) -> Self {
        let layout = &rules.layout;
        let mut members = vec![NOT_IN_SCOPE; layout.columns()];
        let mut terms_of_value = vec![[0; PLACES]; layout.values()];
        // `tuples[n]` counts the tuples of `n` values in the members so far.
        let mut tuples = [0u32; PLACES];
        tuples[0] = 1;
        for (member, &column) in (0..).zip(&scope.columns) {
            members[column as usize] = member;
            for value in layout.range(column) {
                for place in 0..scope.strength {
                    let before = layout.position(value) * tuples[place];
                    terms_of_value[value as usize][place] = tuples[place + 1] + before;
                }
            }
            for size in (1..=scope.strength).rev() {
                tuples[size] += tuples[size - 1] * layout.size(column) as u32;
            }
        }
        let size = tuples[scope.strength] as usize;
        let sets = sets_through_members(scope.columns.len(), scope.strength);
        let sets_per_member = sets.total() / scope.columns.len() / (scope.strength - 1).max(1) + 1;
        let mut table = Self {
            rules,
            scope: scope.clone(),
            demanded: set_of(layout.values(), scope.values.iter().copied()),
            members,
            terms_of_value,
            sets,
            entries: vec![0; size],
            first_id: ledger.reserve(size),
            cells: vec![0; scope.columns.len()],
            terms: vec![[0; PLACES]; scope.columns.len()],
            thin: vec![Thin::default(); sets_per_member + 1],
            change_work: (sets_per_member as f64 * Self::work_per_set(size as f64)) as u64 + 50,
        };
        for &slot in array.live() {
            table.load(array.row(slot));
            table.update_row::<true, false>(slot, ledger);
        }
        let mut tuple = vec![0; scope.strength];
        table.book_all(
            scope.strength,
            scope.columns.len(),
            0,
            &mut tuple,
            witness,
            ledger,
        );
        table
    }

    /// The work that one set of columns adds to a change, in a table of this many entries.
    pub fn work_per_set(entries: f64) -> f64 {
        match entries {
            ..3e5 => 5.0,
            ..4e6 => 7.0,
            _ => 14.0,
        }
    }

    /// The work of counting this many rows from nothing.
    pub fn build_work(layout: &Layout, scope: &Scope, rows: usize) -> u64 {
        let sizes = scope.columns.iter().map(|&column| layout.size(column));
        let entries = tuple_count(sizes, scope.strength);
        let sets = tuple_count(scope.columns.iter().map(|_| 1), scope.strength);
        (sets * (rows as f64 * Self::work_per_set(entries) / 3.0 + 100.0) + 10.0 * entries) as u64
    }

    pub fn entries(&self) -> usize {
        self.entries.len()
    }

    fn row_work(&self) -> u64 {
        self.change_work * self.cells.len() as u64 / (2 * self.scope.strength) as u64
    }

    /// Books every thin tuple whose first `places` values come from the first `members` members.
    fn book_all(
        &mut self,
        places: usize,
        members: usize,
        index: u32,
        tuple: &mut [u32],
        witness: &Array,
        ledger: &mut Ledger<'_>,
    ) {
        let Some(place) = places.checked_sub(1) else {
            let entry = &mut self.entries[index as usize];
            let peaceful = |&value: &u32| {
                tuple
                    .iter()
                    .all(|&other| !self.rules.conflicts.of(value).has(other))
            };
            match holders(*entry) {
                _ if !tuple.iter().all(|&value| self.demanded.has(value)) => *entry += NEVER_THIN,
                Holders::Many => {}
                Holders::One(slot) => ledger.credit(slot, tuple, UNIT),
                Holders::None if tuple.iter().all(peaceful) && witness.covers(tuple) => {
                    ledger.open_gap(tuple, Id::Numbered(self.first_id + index), UNIT);
                }
                Holders::None => *entry = NEVER_THIN,
            }
            return;
        };
        for member in place..members {
            if ledger.is_swamped() {
                return;
            }
            for value in self.rules.layout.range(self.scope.columns[member]) {
                tuple[place] = value;
                let index = index + self.terms_of_value[value as usize][place];
                self.book_all(place, member, index, tuple, witness, ledger);
            }
        }
    }

    fn load(&mut self, row: &[u64]) {
        for member in 0..self.cells.len() {
            let value = self.rules.layout.value_in(row, self.scope.columns[member]);
            self.set_cell(member, value);
        }
    }

    #[inline(always)]
    fn set_cell(&mut self, member: usize, value: u32) {
        self.cells[member] = value;
        self.terms[member] = self.terms_of_value[value as usize];
    }

    /// Books changes to `row`, which they have not yet been made to. Returns the work done.
    pub fn change(
        &mut self,
        slot: u32,
        row: &[u64],
        changes: &[Change],
        ledger: &mut Ledger<'_>,
    ) -> u64 {
        let mut work = 0;
        for &Change { new, .. } in changes {
            let member = self.members[self.rules.layout.column(new) as usize];
            if member == NOT_IN_SCOPE {
                continue;
            }
            if work == 0 {
                self.load(row);
            }
            let member = member as usize;
            self.update::<false, true>(slot, member, 0, ledger);
            self.set_cell(member, new);
            self.update::<true, true>(slot, member, 0, ledger);
            work += self.change_work;
        }
        work
    }

    /// Books a whole row that comes or goes. Returns the work done.
    pub fn toggle_row(
        &mut self,
        slot: u32,
        row: &[u64],
        gained: bool,
        ledger: &mut Ledger<'_>,
    ) -> u64 {
        self.load(row);
        if gained {
            self.update_row::<true, true>(slot, ledger);
        } else {
            self.update_row::<false, true>(slot, ledger);
        }
        self.row_work()
    }

    fn update_row<const GAINED: bool, const BOOK: bool>(
        &mut self,
        slot: u32,
        ledger: &mut Ledger<'_>,
    ) {
        // Each set has one last member.
        for member in self.scope.strength - 1..self.cells.len() {
            self.update::<GAINED, BOOK>(slot, member, self.scope.strength - 1, ledger);
        }
    }

    /// Updates the tuples of the row at hand in which a member has `first_place` or a later one.
    fn update<const GAINED: bool, const BOOK: bool>(
        &mut self,
        slot: u32,
        member: usize,
        first_place: usize,
        ledger: &mut Ledger<'_>,
    ) {
        match self.scope.strength {
            1 => self.update_with::<0, GAINED, BOOK>(slot, member, first_place, ledger),
            2 => self.update_with::<1, GAINED, BOOK>(slot, member, first_place, ledger),
            3 => self.update_with::<2, GAINED, BOOK>(slot, member, first_place, ledger),
            4 => self.update_with::<3, GAINED, BOOK>(slot, member, first_place, ledger),
            5 => self.update_with::<4, GAINED, BOOK>(slot, member, first_place, ledger),
            _ => self.update_with::<{ MAX_STRENGTH - 1 }, GAINED, BOOK>(
                slot,
                member,
                first_place,
                ledger,
            ),
        }
    }

    fn update_with<const OTHERS: usize, const GAINED: bool, const BOOK: bool>(
        &mut self,
        slot: u32,
        member: usize,
        first_place: usize,
        ledger: &mut Ledger<'_>,
    ) {
        let share = slot << COUNT_BITS | 1;
        let terms = self.terms.as_flattened();
        let (entries, thin, columns) = (
            &mut self.entries[..],
            &mut self.thin[..],
            &self.scope.columns[..],
        );
        for place in first_place..=OTHERS {
            let own_term = terms[member * PLACES + place];
            let flat = self.sets.get((member * (OTHERS + 1) + place) as u32);
            let set_count = flat.len().checked_div(OTHERS).unwrap_or(1);
            let others_in = |set: usize| &flat[set * OTHERS..][..OTHERS];
            // Without a branch, so that many entries are on their way from memory at once.
            let mut found = 0;
            for set in 0..set_count {
                let index = others_in(set)
                    .iter()
                    .fold(own_term, |sum, &term| sum + terms[term as usize]);
                let entry = &mut entries[index as usize];
                let others = if GAINED {
                    *entry
                } else {
                    entry.wrapping_sub(share)
                };
                *entry = if GAINED {
                    others.wrapping_add(share)
                } else {
                    others
                };
                if BOOK {
                    thin[found] = Thin {
                        set: set as u32,
                        index,
                        others,
                    };
                    found += usize::from(others as u16 <= 1);
                }
            }
            let weighted = ledger.has_extra_weights();
            for &Thin { set, index, others } in &thin[..found] {
                let id = Id::Numbered(self.first_id + index);
                let others_of_set = others_in(set as usize);
                let member_at = |at: usize| {
                    if at < OTHERS {
                        others_of_set[at] as usize / PLACES
                    } else {
                        member
                    }
                };
                if let Holders::One(owner) = holders(others) {
                    let weight = UNIT + if weighted { ledger.extra_weight(id) } else { 0 };
                    #[allow(clippy::range_plus_one, reason = "an inclusive range is not unrolled")]
                    for at in 0..OTHERS + 1 {
                        ledger.credit_cell(
                            owner,
                            columns[member_at(at)],
                            if GAINED { -weight } else { weight },
                        );
                    }
                } else {
                    let mut tuple = [0; MAX_STRENGTH];
                    for (at, value) in tuple[..=OTHERS].iter_mut().enumerate() {
                        *value = self.cells[member_at(at)];
                    }
                    ledger.book(slot, GAINED, Holders::None, &tuple[..=OTHERS], id, UNIT);
                }
            }
        }
    }
}

#[inline(always)]
fn holders(entry: u32) -> Holders {
    match entry as u16 {
        0 => Holders::None,
        1 => Holders::One(entry >> COUNT_BITS),
        _ => Holders::Many,
    }
}

/// See [`Table::sets`].
fn sets_through_members(members: usize, strength: usize) -> Lists<u16> {
    let mut lists = vec![Vec::new(); members * strength];
    // The first member turns fastest, so neighbouring sets have neighbouring entries.
    let mut set: Vec<usize> = (0..strength).collect();
    loop {
        for (place, &member) in set.iter().enumerate() {
            let others = set
                .iter()
                .enumerate()
                .filter(|&(other_place, _)| other_place != place);
            lists[member * strength + place]
                .extend(others.map(|(place, member)| (member * PLACES + place) as u16));
        }
        let has_room =
            |&place: &usize| set[place] + 1 < set.get(place + 1).copied().unwrap_or(members);
        let Some(turning) = (0..strength).find(has_room) else {
            break;
        };
        set[turning] += 1;
        set[..turning]
            .iter_mut()
            .enumerate()
            .for_each(|(place, member)| *member = place);
    }
    let mut sets = Lists::default();
    lists.iter().for_each(|list| sets.push(list));
    sets
}
