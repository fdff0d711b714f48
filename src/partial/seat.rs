//! Fitting the required patterns into a given number of rows.

use std::fmt;

use rand::seq::SliceRandom;

use crate::bits::{BitMatrix, Bits, set_of};
use crate::error::{Diagnostic, Error, Result};
use crate::logic::fill::fill_at_random;
use crate::logic::{Cancel, Draft, Oracle, Problem};
use crate::random::{Rng, below};

/// How many placements may be taken back before the search starts afresh in another order.
const RETREATS: usize = 3000;
/// How many orders are tried.
const ORDERS: usize = 30;

/// The required patterns were not fitted into the rows allowed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Crowded {
    pub rows: usize,
    /// Whether no way exists, rather than none was found.
    pub is_proven: bool,
}

/// A result that needs the patterns to fit.
pub(crate) type Seated<T> = std::result::Result<T, Crowded>;

impl fmt::Display for Crowded {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rows, plural) = (self.rows, if self.rows == 1 { "" } else { "s" });
        if self.is_proven {
            write!(out, "the required rows do not fit in {rows} row{plural}")
        } else {
            write!(
                out,
                "found no way to fit the required rows in {rows} row{plural}"
            )
        }
    }
}

impl From<Crowded> for Error {
    fn from(crowded: Crowded) -> Self {
        Self::Crowded(Box::new(
            Diagnostic::new(crowded.to_string()).help("allow more rows, or require fewer"),
        ))
    }
}

/// At most `rows` valid rows that hold all patterns, with random values in their free cells.
pub(crate) fn seat_patterns(
    problem: &Problem,
    rows: usize,
    rng: &mut Rng,
    cancel: Cancel<'_>,
) -> Result<Seated<BitMatrix>> {
    let layout = problem.layout();
    let mut seating = Seating {
        problem,
        oracle: Oracle::new(problem, cancel),
        order: (0..problem.patterns.len()).collect(),
        seats: Vec::new(),
        most: rows,
    };
    seating.order.shuffle(rng);
    (seating.order).sort_by_key(|&pattern| std::cmp::Reverse(problem.patterns[pattern].len()));
    let mut fits = None;
    for _ in 0..ORDERS {
        fits = fits.map_or_else(|| seating.search(rng, cancel), |known| Ok(Some(known)))?;
    }
    if fits != Some(true) {
        let is_proven = fits.is_some();
        return Ok(Err(Crowded { rows, is_proven }));
    }
    let mut seated = BitMatrix::new(0, layout.values());
    let mut draft = Draft::new(&problem.rules, &problem.valid_row);
    for values in &seating.seats {
        let row = seating.oracle.row_with(values)?;
        draft.load(row.ok_or_else(|| Error::Internal("seated patterns have no row".into()))?);
        (values.iter()).for_each(|&value| draft.ban(problem.rules.conflicts.of(value)));
        fill_at_random(layout, &mut draft, rng);
        seated.push(draft.row());
    }
    Ok(Ok(seated))
}

struct Seating<'a> {
    problem: &'a Problem,
    oracle: Oracle<'a>,
    order: Vec<usize>,
    /// For each row in use, the values of its patterns, end to end.
    seats: Vec<Vec<u32>>,
    most: usize,
}

/// Where a pattern sits. It tries the rows in use from a random one on, and then a new row.
struct Placement {
    in_use: usize,
    offset: usize,
    tried: usize,
}

impl Placement {
    fn seat(&self) -> usize {
        if self.tried < self.in_use {
            (self.offset + self.tried) % self.in_use
        } else {
            self.in_use
        }
    }
}

impl Seating<'_> {
    /// Whether the patterns fit, if backtracking in the present order settles that.
    fn search(&mut self, rng: &mut Rng, cancel: Cancel<'_>) -> Result<Option<bool>> {
        self.seats.clear();
        let mut trail: Vec<Placement> = Vec::new();
        let (mut resumed, mut retreats, mut deepest) = (None, 0, 0);
        while let Some(&pattern) = self.order.get(trail.len()) {
            if cancel() {
                return Err(Error::Cancelled);
            }
            let in_use = self.seats.len();
            let mut placement = resumed.take().unwrap_or_else(|| Placement {
                in_use,
                offset: below(rng, in_use),
                tried: 0,
            });
            if self.place(pattern, &mut placement)? {
                trail.push(placement);
                continue;
            }
            deepest = deepest.max(trail.len());
            let Some(mut last) = trail.pop() else {
                return Ok(Some(false));
            };
            retreats += 1;
            if retreats > RETREATS {
                // The pattern that never found a seat goes first next time.
                self.order[..=deepest].rotate_right(1);
                return Ok(None);
            }
            let seat = &mut self.seats[last.seat()];
            seat.truncate(seat.len() - self.problem.patterns[self.order[trail.len()]].len());
            self.seats.truncate(last.in_use);
            last.tried += 1;
            resumed = Some(last);
        }
        Ok(Some(true))
    }

    /// Seats a pattern in the next row that has room for it.
    fn place(&mut self, pattern: usize, placement: &mut Placement) -> Result<bool> {
        let values = &self.problem.patterns[pattern];
        let mut banned = set_of(self.problem.layout().values(), []);
        self.problem.rules.conflicts.of_all(values, &mut banned);
        while placement.tried < placement.in_use {
            let seat = &mut self.seats[placement.seat()];
            if !seat.iter().any(|&value| banned.has(value)) {
                seat.extend_from_slice(values);
                if self.oracle.row_with(seat)?.is_some() {
                    return Ok(true);
                }
                seat.truncate(seat.len() - values.len());
            }
            placement.tried += 1;
        }
        let opens_row = placement.tried == placement.in_use && placement.in_use < self.most;
        if opens_row {
            self.seats.push(values.to_vec());
        }
        Ok(opens_row)
    }
}
