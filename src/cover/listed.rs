//! Tracks tuples one by one: required patterns, and tuples that a fold skips but that an audit
//! found to be at risk after all.

use rustc_hash::FxHashSet;

use super::ledger::Id;
use super::{Array, Holders, Ledger};
use crate::bits::Bits;
use crate::lists::Lists;
use crate::logic::Tuple;

/// A listed tuple as one of its values sees it.
#[derive(Clone, Copy)]
struct Entry {
    /// Two of its other values, or one twice: most rows fail here without a look at the tuple.
    partners: [u32; 2],
    tuple: u32,
}

#[derive(Clone)]
pub(super) struct Listed {
    /// Each in ascending order.
    tuples: Lists<u32>,
    /// By tuple: its number in the ledger and its own weight.
    accounts: Vec<(u32, i32)>,
    known: FxHashSet<Tuple>,
    /// By value. Tuples of one value have no entry.
    entries: Vec<Vec<Entry>>,
    /// By value: the tuple of that value alone.
    singles: Vec<Option<u32>>,
    matching: Vec<u32>,
}

impl Listed {
    pub fn new(values: usize) -> Self {
        Self {
            tuples: Lists::default(),
            accounts: Vec::new(),
            known: FxHashSet::default(),
            entries: vec![Vec::new(); values],
            singles: vec![None; values],
            matching: Vec::new(),
        }
    }

    pub fn tuples(&self) -> &Lists<u32> {
        &self.tuples
    }

    /// Starts to track a possible tuple, unless it is empty or tracked here already.
    pub fn add(&mut self, tuple: &[u32], weight: i32, array: &Array, ledger: &mut Ledger<'_>) {
        let mut tuple = Tuple::from_slice(tuple);
        tuple.sort_unstable();
        if tuple.is_empty() || !self.known.insert(tuple.clone()) {
            return;
        }
        let (position, number) = (self.tuples.len() as u32, ledger.reserve(1));
        self.tuples.push(&tuple);
        self.accounts.push((number, weight));
        for &value in &tuple {
            let mut others = tuple.iter().copied().filter(|&other| other != value);
            match others.next() {
                Some(first) => self.entries[value as usize].push(Entry {
                    partners: [first, others.next().unwrap_or(first)],
                    tuple: position,
                }),
                None => self.singles[value as usize] = Some(position),
            }
        }
        match array.count(&tuple) {
            Holders::None => ledger.open_gap(&tuple, Id::Numbered(number), weight),
            Holders::One(slot) => ledger.credit(slot, &tuple, weight),
            Holders::Many => {}
        }
    }

    /// Books a value that a row has just lost or is about to gain. Returns the work done.
    pub fn toggle(
        &mut self,
        array: &Array,
        slot: u32,
        value: u32,
        gained: bool,
        ledger: &mut Ledger<'_>,
    ) -> u64 {
        let (row, entries) = (array.row(slot), &self.entries[value as usize]);
        if self.matching.len() < entries.len() {
            self.matching.resize(entries.len(), 0);
        }
        let mut found = 0;
        for entry in entries {
            self.matching[found] = entry.tuple;
            found += usize::from(row.has(entry.partners[0]) & row.has(entry.partners[1]));
        }
        for &position in self.matching[..found]
            .iter()
            .chain(&self.singles[value as usize])
        {
            let tuple = self.tuples.get(position);
            if tuple.len() <= 3 || tuple.iter().all(|&other| other == value || row.has(other)) {
                let others = array.count(tuple);
                if others != Holders::Many {
                    let (number, weight) = self.accounts[position as usize];
                    ledger.book(slot, gained, others, tuple, Id::Numbered(number), weight);
                }
            }
        }
        (entries.len() + found * (20 + 3 * array.blocks())) as u64
    }
}
