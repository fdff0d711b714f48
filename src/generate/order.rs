//! Puts the rows that hold the patterns first and the others by their use, so that every prefix is
//! a good smaller suite.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::shrink::Piece;
use crate::bits::{BitMatrix, set_of};
use crate::cover::Array;
use crate::error::{Error, Result};
use crate::logic::Layout;
use crate::model::{Model, Pattern};
use crate::partial::{curve, matrix_of, useful_order};

/// A row over all parameters.
pub(super) struct Row {
    pub values: Vec<u32>,
    /// The position of its piece.
    pub piece: usize,
    /// The first of the model's patterns that it is there to hold.
    pub pattern: Option<usize>,
    /// About how many combinations it adds to the rows before it. Only reckoned where there are
    /// several pieces to compare.
    pub gain: u64,
}

/// The pieces' arrays as one list: the rows that hold the patterns, in the patterns' order, and
/// then the others.
pub(super) fn restore<'a>(
    model: &Model,
    pieces: &[Piece<'_>],
    arrays: impl IntoIterator<Item = &'a BitMatrix>,
) -> Vec<Row> {
    let mut rows = Vec::new();
    for (piece, (Piece { part, problem }, array)) in pieces.iter().zip(arrays).enumerate() {
        let first = rows.len();
        rows.extend(array.iter().map(|row| Row {
            values: problem.restore(row, model.parameters.len()),
            piece,
            pattern: None,
            gain: 0,
        }));
        if part.patterns.is_empty() {
            continue;
        }
        let own = &mut rows[first..];
        let index = Index::of(model, own.iter());
        for &at in &part.patterns {
            // A row that already leads will do.
            let holder = index.holder(&model.patterns[at], |row| own[row].pattern.is_some());
            if let Some(row) = holder {
                own[row].pattern.get_or_insert(at);
            }
        }
    }
    rows.sort_by_key(|row| row.pattern.unwrap_or(usize::MAX));
    rows
}

/// Whether each pattern is held by one of the leading rows of its own piece.
pub(super) fn holds_patterns(model: &Model, pieces: &[Piece<'_>], rows: &[Row]) -> bool {
    let leading = rows.iter().take_while(|row| row.pattern.is_some());
    pieces
        .iter()
        .enumerate()
        .all(|(piece, Piece { part, .. })| {
            let index = Index::of(model, leading.clone().filter(|row| row.piece == piece));
            let is_held = |&at: &usize| index.holder(&model.patterns[at], |_| true).is_some();
            part.patterns.iter().all(is_held)
        })
}

/// Finds the rows that hold a pattern 512 at a time: an update has as many patterns as rows.
struct Index {
    layout: Layout,
    array: Array,
    /// Each row as its values, with the first position that has it.
    whole: FxHashMap<Vec<u32>, usize>,
}

impl Index {
    fn of<'a>(model: &Model, rows: impl Iterator<Item = &'a Row>) -> Self {
        let layout = Layout::new(model.parameters.iter().map(|it| it.values.len()));
        let mut matrix = BitMatrix::new(0, layout.values());
        let mut whole = FxHashMap::default();
        for (position, row) in rows.enumerate() {
            let cells = row.values.iter().enumerate();
            let values: Vec<u32> = cells.map(|(at, &value)| layout.value(at, value)).collect();
            matrix.push(&set_of(layout.values(), values.iter().copied()));
            whole.entry(values).or_insert(position);
        }
        let array = Array::with_rows(layout.values(), matrix, 0);
        Self {
            layout,
            array,
            whole,
        }
    }

    /// The first preferred row that holds the pattern, or else the first that does.
    fn holder(&self, pattern: &Pattern, is_preferred: impl Fn(usize) -> bool) -> Option<usize> {
        let cells = pattern.cells.iter();
        let mut values: Vec<u32> = cells.map(|&(at, it)| self.layout.value(at, it)).collect();
        values.sort_unstable();
        if let Some(&row) = self.whole.get(&values) {
            return Some(row);
        }
        // An update numbers its rows in the last parameters, which rule out most rows at once.
        values.reverse();
        let choose = |rows: &mut dyn Iterator<Item = u32>| {
            let mut rows = rows.map(|row| row as usize).peekable();
            let first = rows.peek().copied();
            rows.find(|&row| is_preferred(row)).or(first)
        };
        if values.is_empty() {
            choose(&mut (0..self.array.len() as u32))
        } else {
            choose(&mut self.array.slots_with(&values))
        }
    }
}

/// Sorts the rows that hold no pattern, most useful first.
pub(super) fn sort_by_use(pieces: &[Piece<'_>], rows: Vec<Row>) -> Result<Vec<Row>> {
    let mut groups: Vec<Vec<Row>> = pieces.iter().map(|_| Vec::new()).collect();
    rows.into_iter().for_each(|row| groups[row.piece].push(row));
    let mut sorted = Vec::new();
    for (piece, own) in pieces.iter().zip(groups) {
        let leading = own.partition_point(|row| row.pattern.is_some());
        let matrix = matrix(piece, &own)?;
        let order = useful_order(&piece.problem, &matrix, leading);
        let mut own: Vec<Option<Row>> = own.into_iter().map(Some).collect();
        let first = sorted.len();
        sorted.extend(order.iter().filter_map(|&at| own[at].take()));
        if pieces.len() > 1 {
            let ordered = order.iter().map(|&at| matrix.set(at as u32));
            let ordered = matrix_of(piece.problem.layout().values(), ordered);
            note_gains(piece, &ordered, &mut sorted[first..])?;
        }
    }
    sorted.sort_by_key(|row| (row.pattern.unwrap_or(usize::MAX), Reverse(row.gain)));
    Ok(sorted)
}

/// Gains fall along the rows that hold no pattern, so sorting by them keeps a piece's order.
fn note_gains(piece: &Piece<'_>, matrix: &BitMatrix, rows: &mut [Row]) -> Result<()> {
    let (mut before, mut least) = (0, u64::MAX);
    let curve = curve(&piece.problem, matrix, &|| false)?;
    for (row, covered) in rows.iter_mut().zip(curve.covered) {
        let covered = covered + u64::from(piece.part.is_combination);
        row.gain = least.min(covered - before);
        before = covered;
        if row.pattern.is_none() {
            least = row.gain;
        }
    }
    Ok(())
}

/// The rows in the piece's numbering, without the helpers, which no combination includes.
pub(super) fn matrix<'a>(
    piece: &Piece<'_>,
    rows: impl IntoIterator<Item = &'a Row>,
) -> Result<BitMatrix> {
    let width = piece.problem.layout().values();
    let mut matrix = BitMatrix::new(0, width);
    for row in rows {
        let cells: Vec<_> = row.values.iter().copied().enumerate().collect();
        let values = piece.problem.translate(&cells);
        let values = values.ok_or_else(|| Error::Internal("a row holds a dead value".into()))?;
        matrix.push(&set_of(width, values));
    }
    Ok(matrix)
}
