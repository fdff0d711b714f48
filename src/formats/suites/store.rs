//! Rows as they are kept until a file has ended: in so few bits that an endless file meets its
//! limit before it fills the memory.

use super::limits::out_of_memory;
use super::reader::Row;
use crate::error::{Diagnostic, Place, Source};

/// The places of rows quote them until so many bytes have been quoted.
const QUOTED_BYTES: usize = 16 << 20;

pub(super) struct Store {
    /// The bits of a cell, by column.
    widths: Vec<u32>,
    /// Cells from the low bits up, each within one word.
    words: Vec<u64>,
    /// How many bits of the last word are taken.
    taken: u32,
    lines: Vec<u32>,
    quoted: String,
    quote_ends: Vec<u32>,
}

impl Store {
    /// For rows whose cells are below these sizes.
    pub fn new(sizes: impl Iterator<Item = usize>) -> Self {
        let width = |size: usize| size.max(2).next_power_of_two().trailing_zeros();
        Self {
            widths: sizes.map(width).collect(),
            words: Vec::new(),
            taken: u64::BITS,
            lines: Vec::new(),
            quoted: String::new(),
            quote_ends: Vec::new(),
        }
    }

    pub fn push(&mut self, cells: &[u32], row: &Row) -> Result<(), Diagnostic> {
        self.words.try_reserve(cells.len()).map_err(out_of_memory)?;
        self.lines.try_reserve(1).map_err(out_of_memory)?;
        for (&cell, &width) in cells.iter().zip(&self.widths) {
            match self.words.last_mut() {
                Some(word) if self.taken + width <= u64::BITS => {
                    *word |= u64::from(cell) << self.taken;
                    self.taken += width;
                }
                _ => {
                    self.words.push(cell.into());
                    self.taken = width;
                }
            }
        }
        self.lines.push(row.line.try_into().unwrap_or(u32::MAX));
        if self.quoted.len() < QUOTED_BYTES {
            self.quoted.extend([row.written, "\n"]);
            self.quote_ends.push(self.quoted.len() as u32 - 1);
        }
        Ok(())
    }

    pub fn rows(&self) -> impl Iterator<Item = Vec<u32>> {
        let (mut next, mut word, mut taken) = (0, 0, u64::BITS);
        self.lines.iter().map(move |_| {
            let cell = |&width: &u32| {
                if taken + width > u64::BITS {
                    (word, taken) = (self.words[next], 0);
                    next += 1;
                }
                taken += width;
                (word >> (taken - width) & !(!0 << width)) as u32
            };
            self.widths.iter().map(cell).collect()
        })
    }

    pub fn into_places(self, file_name: &str) -> Vec<Place> {
        let source = Source::new(file_name, self.quoted);
        let (mut ends, mut start) = (self.quote_ends.into_iter(), 0);
        let place = |line: u32| {
            let end = ends.next().map(|end| end as usize);
            let span = start..end.unwrap_or(start);
            start = end.map_or(start, |end| end + 1);
            source.place(span).on_line(line as usize)
        };
        self.lines.into_iter().map(place).collect()
    }
}
