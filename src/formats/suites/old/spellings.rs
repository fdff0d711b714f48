//! The cells of an old suite that its values do not tell: those of other columns, and values that
//! are spelled in another way than the model's.

use crate::error::Diagnostic;
use crate::formats::suites::limits::out_of_memory;
use crate::formats::suites::record::{Cell, Kind};

#[derive(Clone, Debug, Default)]
pub(super) struct Spellings {
    text: String,
    /// Each cell's end in the text, and its position in its row.
    cells: Vec<(usize, u32, Kind)>,
    /// Each row's end in the cells.
    rows: Vec<usize>,
}

impl Spellings {
    pub fn push(&mut self, position: usize, Cell { text, kind }: Cell) -> Result<(), Diagnostic> {
        self.text.try_reserve(text.len()).map_err(out_of_memory)?;
        self.cells.try_reserve(1).map_err(out_of_memory)?;
        self.text.push_str(text);
        self.cells.push((self.text.len(), position as u32, kind));
        Ok(())
    }

    pub fn end_row(&mut self) -> Result<(), Diagnostic> {
        self.rows.try_reserve(1).map_err(out_of_memory)?;
        self.rows.push(self.cells.len());
        Ok(())
    }

    /// Puts a row's cells at their positions, and `None` elsewhere.
    pub fn spread<'a>(&'a self, row: usize, cells: &mut [Option<Cell<'a>>]) {
        cells.fill(None);
        let first = row.checked_sub(1).map_or(0, |before| self.rows[before]);
        let mut start = first.checked_sub(1).map_or(0, |at| self.cells[at].0);
        for &(end, position, kind) in &self.cells[first..self.rows[row]] {
            let text = &self.text[std::mem::replace(&mut start, end)..end];
            cells[position as usize] = Some(Cell { text, kind });
        }
    }

    /// For each of so many positions, whether some row has text there.
    pub fn filled(&self, width: usize) -> Vec<bool> {
        let (mut filled, mut start) = (vec![false; width], 0);
        for &(end, position, _) in &self.cells {
            filled[position as usize] |= std::mem::replace(&mut start, end) < end;
        }
        filled
    }
}
