//! At strength 2, the worth of every value to every row, so that weighing a cell is one look-up.
//!
//! A value's entry for a row is the number of the row's cells in other columns with which no other
//! row pairs it. [`PairWorths::shift`] keeps that so for each value that a row gives up or takes.

use super::space::{Part, Space};
use crate::bits::{Bits, set_of};
use crate::cover::Array;
use crate::logic::Layout;

/// The most entries, of two bytes each.
const MAX_ENTRIES: usize = 1 << 25;

pub(super) struct PairWorths<'a> {
    layout: &'a Layout,
    part: &'a Part,
    /// Row by row. There are fewer columns than this type can count.
    entries: Vec<u16>,
    /// The values that no holder of some value has, and those that several have.
    lacking: Vec<u64>,
    shared: Vec<u64>,
    holders: Vec<u32>,
}

impl<'a> PairWorths<'a> {
    /// The work of filling the table for so many rows, if the space can have one.
    pub fn work(space: &Space<'_>, rows: usize) -> Option<f64> {
        let [part] = &space.parts[..] else {
            return None;
        };
        let entries = rows * space.width();
        let fits = entries <= MAX_ENTRIES && part.columns.len() <= u16::MAX.into();
        (part.scope.strength == 2 && fits).then_some((entries * (4 + space.width() / 64)) as f64)
    }

    /// The space has [work](Self::work) for this array.
    pub fn new(space: &'a Space<'a>, array: &Array) -> Self {
        let (part, width) = (&space.parts[0], space.width());
        let mut table = Self {
            layout: space.problem.layout(),
            part,
            entries: vec![0; array.len() * width],
            lacking: set_of(width, []),
            shared: set_of(width, []),
            holders: Vec::new(),
        };
        for &value in &part.scope.values {
            table.fold(array, value);
            let mut unshared = part.values.clone();
            unshared.take_all(&table.shared);
            unshared.take(value);
            for (slot, row) in array.rows().enumerate() {
                let open = if row.has(value) {
                    &unshared
                } else {
                    &table.lacking
                };
                let count: u32 = row
                    .iter()
                    .zip(open)
                    .map(|(a, b)| (a & b).count_ones())
                    .sum();
                table.entries[slot * width + value as usize] = count as u16;
            }
        }
        table
    }

    /// By value.
    pub fn of_row(&self, slot: u32) -> &[u16] {
        let width = self.layout.values();
        &self.entries[slot as usize * width..][..width]
    }

    /// Takes note that a row has given up a value (`by` 1) or will take one (-1). Meanwhile it has
    /// none in that column. Returns the work.
    pub fn shift(&mut self, array: &Array, slot: u32, value: u32, by: i16) -> u64 {
        if !self.part.values.has(value) {
            return 0;
        }
        self.fold(array, value);
        let (width, row) = (self.layout.values(), array.row(slot));
        let mut work = 30 + (2 * self.holders.len() * (2 + row.len())) as u64;
        let mut add = |slot: u32, value: u32, by: i16| {
            let entry = &mut self.entries[slot as usize * width + value as usize];
            *entry = entry.wrapping_add_signed(by);
            work += 3;
        };
        self.lacking.ones().for_each(|other| add(slot, other, -by));
        for cell in row.common(&self.lacking) {
            let others = array.holders(cell).ones().filter(|&other| other != slot);
            others.for_each(|other| add(other, value, by));
            (self.holders.iter()).for_each(|&other| add(other, cell, by));
        }
        // What is left are the row's cells that at most one holder has.
        for (word, bits) in self.shared.iter_mut().enumerate() {
            *bits = !*bits & row[word] & self.part.values[word];
        }
        for &other in &self.holders {
            for cell in array.row(other).common(&self.shared) {
                add(other, value, by);
                add(other, cell, by);
            }
        }
        work
    }

    /// Sets `holders`, `shared` and `lacking` for a value. The last leaves out its own column.
    fn fold(&mut self, array: &Array, value: u32) {
        self.holders.clear();
        self.holders.extend(array.holders(value).ones());
        self.lacking.copy_from_slice(&self.part.values);
        self.shared.fill(0);
        for &slot in &self.holders {
            let words = self.lacking.iter_mut().zip(&mut self.shared);
            for ((lacking, shared), held) in words.zip(array.row(slot)) {
                *shared |= !*lacking & held;
                *lacking &= !held;
            }
        }
        let siblings = self.layout.range(self.layout.column(value));
        siblings.for_each(|sibling| self.lacking.take(sibling));
    }
}
