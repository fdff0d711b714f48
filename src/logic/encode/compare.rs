//! From a comparison of terms to clauses.
//!
//! Going down from the comparison, the results of each part fall into *kinds*: those that the rest
//! cannot tell apart. Under `a + b + c <= 10`, all sums of `a` and `b` above 10 are of one kind.
//! A helper then holds only the kind of a part.
//!
//! Kinds are *ordered* if a lower one is fine wherever a higher one is. The helper is then a ladder
//! of two-valued columns that may stand higher than the part does. A cell can change within that
//! slack with no helper to mend, and propagation alone finds the bounds on the other cells.

use super::table::{Source, Table};
use super::{Clause, Cnf, Encoder, Helpers, Sized};
use crate::logic::formula::Literal;
use crate::model::{Comparison, Term};

/// A column is replaced by a helper for its kinds if that saves at least this many clauses.
const WORTH_A_HELPER: usize = 500;

/// The kinds of a table's results.
struct Kinds {
    of_result: Vec<u32>,
    count: usize,
    are_ordered: bool,
}

impl Kinds {
    /// Sorts the rows of a matrix into kinds. Gives the matrix with a column for each.
    fn of_rows(cells: &[u32], rows: usize, may_be_ordered: bool) -> (Self, Vec<u32>) {
        let width = cells.len() / rows;
        let mut sorted: Vec<(&[u32], usize)> = cells.chunks(width).zip(0..).collect();
        sorted.sort_unstable();
        let (mut distinct, mut of_result) = (Vec::new(), vec![0; rows]);
        for (row, position) in sorted {
            if distinct.last() != Some(&row) {
                distinct.push(row);
            }
            of_result[position] = distinct.len() as u32 - 1;
        }
        let rises = |pair: &[&[u32]]| pair[0].iter().zip(pair[1]).all(|(low, high)| low <= high);
        let kinds = Self {
            of_result,
            count: distinct.len(),
            are_ordered: may_be_ordered && distinct.windows(2).all(rises),
        };
        let turned = (0..width).flat_map(|at| distinct.iter().map(move |row| row[at]));
        (kinds, turned.collect())
    }
}

/// How a row shows the kind of a part.
enum Dial {
    /// For each kind but the first, the value that says "at least this kind".
    Ladder(Vec<u32>),
    /// For each kind, the values of one column that mean it.
    Values(Vec<Vec<u32>>),
}

impl Dial {
    fn kinds(&self) -> usize {
        match self {
            Self::Ladder(rungs) => rungs.len() + 1,
            Self::Values(values) => values.len(),
        }
    }

    /// The values that show a kind.
    fn signs(&self, kind: usize) -> &[u32] {
        match self {
            Self::Ladder(rungs) => &rungs[kind.saturating_sub(1)..kind],
            Self::Values(values) => &values[kind],
        }
    }
}

/// One of the two parts of a table.
struct Side {
    dial: Dial,
    is_ordered: bool,
}

impl Side {
    /// The values that call for a kind's clauses; `None` stands for every row. The first of ordered
    /// kinds is the best that can happen, so its clauses can bind always, and then propagate.
    fn conditions(&self, kind: usize) -> impl Iterator<Item = Option<u32>> {
        let is_sure = kind == 0 && (self.is_ordered || self.dial.kinds() == 1);
        let signs = if is_sure { &[] } else { self.dial.signs(kind) };
        signs
            .iter()
            .copied()
            .map(Some)
            .chain(is_sure.then_some(None))
    }

    /// A lower kind whose clauses bind wherever those of this one do.
    fn below(&self, kind: usize) -> Option<usize> {
        match self.dial {
            Dial::Ladder(_) => kind.checked_sub(1),
            Dial::Values(_) => (self.is_ordered && kind > 0).then_some(0),
        }
    }
}

/// The two parts of a table, and the table's kind for each two of their kinds.
struct Meeting {
    left: Side,
    right: Side,
    cells: Vec<u32>,
    /// Whether the table's kinds are ordered, so that nothing need be said of the first.
    is_ordered: bool,
}

impl Meeting {
    fn at(&self, left: usize, right: usize) -> u32 {
        self.cells[left * self.right.dial.kinds() + right]
    }

    /// Calls `act` with values of the two parts and the kind that they make, except where a lower
    /// kind says as much.
    fn for_each_case(&self, mut act: impl FnMut([Option<u32>; 2], usize)) {
        for left in 0..self.left.dial.kinds() {
            for right in 0..self.right.dial.kinds() {
                let kind = self.at(left, right);
                if (self.is_ordered && kind == 0)
                    || self
                        .left
                        .below(left)
                        .is_some_and(|it| self.at(it, right) == kind)
                    || self
                        .right
                        .below(right)
                        .is_some_and(|it| self.at(left, it) == kind)
                {
                    continue;
                }
                for first in self.left.conditions(left) {
                    (self.right.conditions(right))
                        .for_each(|second| act([first, second], kind as usize));
                }
            }
        }
    }
}

impl Encoder {
    /// Clauses that can be satisfied exactly when the comparison has this truth.
    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        terms: [&Term; 2],
        truth: bool,
    ) -> Sized<Cnf> {
        let table = Table::of_comparison(comparison, terms, truth)?;
        if let [only] = table.results[..] {
            return Ok(if only == Table::MET {
                Vec::new()
            } else {
                vec![Vec::new()]
            });
        }
        let fails = |&result| u32::from(result != Table::MET);
        let verdicts = Kinds {
            of_result: table.results.iter().map(fails).collect(),
            count: 2,
            are_ordered: true,
        };
        let Source::Pair(parts) = &table.source else {
            let fitting = self.dial(&table, &verdicts, 0)?;
            return Ok(self.single(fitting.signs(0).iter().copied().map(Literal::is).collect()));
        };
        let meeting = self.meeting(&table, parts, &verdicts, false)?;
        if let (Dial::Values(left), Dial::Values(right)) = (&meeting.left.dial, &meeting.right.dial)
        {
            return self.partners(left, right, &meeting);
        }
        let mut cnf = Vec::new();
        meeting.for_each_case(|signs, _| cnf.extend(self.single(denials(signs).collect())));
        Ok(cnf)
    }

    /// For each value on the left, that the right has one that goes with it.
    fn partners(&self, left: &[Vec<u32>], right: &[Vec<u32>], meeting: &Meeting) -> Sized<Cnf> {
        let column = self.layout.range(self.layout.column(left[0][0]));
        let (mut cnf, mut literals) = (Vec::new(), 0);
        for (kind, values) in left.iter().enumerate() {
            let fitting = (0..right.len()).filter(|&other| meeting.at(kind, other) == 0);
            let mut partners: Clause = (fitting.flat_map(|other| &right[other]))
                .map(|&value| Literal::is(value))
                .collect();
            if !self.layout.normalize(&mut partners) {
                continue;
            }
            // One clause for the whole kind also leaves its values twins.
            let conditions: Vec<Clause> = if (values.len() - 1) * partners.len() > column.len() {
                let others = column
                    .clone()
                    .filter(|value| values.binary_search(value).is_err());
                vec![others.map(Literal::is).collect()]
            } else {
                values
                    .iter()
                    .map(|&value| vec![Literal::is_not(value)])
                    .collect()
            };
            for condition in conditions {
                literals += condition.len() + partners.len();
                self.room_for(literals)?;
                cnf.extend(self.single([&condition[..], &partners].concat()));
            }
        }
        Ok(cnf)
    }

    /// Makes rows show the kinds of a table. `uses` is how many clauses each sign will stand in.
    fn dial(&mut self, table: &Table, kinds: &Kinds, uses: usize) -> Sized<Dial> {
        match &table.source {
            Source::Column(column) if kinds.count > 1 => {
                self.column_dial(*column, table, kinds, uses)
            }
            Source::Pair(parts) if kinds.count > 1 => {
                let meeting = self.meeting(table, parts, kinds, true)?;
                self.helper_dial(&meeting, kinds.count)
            }
            _ => Ok(Dial::Ladder(Vec::new())),
        }
    }

    fn column_dial(
        &mut self,
        column: u32,
        table: &Table,
        kinds: &Kinds,
        uses: usize,
    ) -> Sized<Dial> {
        let mut values = vec![Vec::new(); kinds.count];
        for (value, &outcome) in self.layout.range(column).zip(&table.outcomes) {
            values[kinds.of_result[outcome as usize] as usize].push(value);
        }
        let size = table.outcomes.len();
        if 2 * kinds.count > size || (size - kinds.count) * uses < WORTH_A_HELPER {
            return Ok(Dial::Values(values));
        }
        let helper = self.layout.push(kinds.count);
        for (sign, values) in self.layout.range(helper).zip(&mut values) {
            let meant = std::mem::replace(values, vec![sign])
                .into_iter()
                .map(Literal::is);
            self.emit(&mut meant.chain([Literal::is_not(sign)]).collect());
        }
        self.room_for(0).map(|()| Dial::Values(values))
    }

    /// `is_inner` says that the meeting will take a clause for each two signs.
    fn meeting(
        &mut self,
        table: &Table,
        [left, right]: &[Table; 2],
        kinds: &Kinds,
        is_inner: bool,
    ) -> Sized<Meeting> {
        let may_be_ordered = kinds.are_ordered && self.helpers == Helpers::Loose;
        let kind = |&outcome: &u32| kinds.of_result[outcome as usize];
        let cells: Vec<u32> = table.outcomes.iter().map(kind).collect();
        let (left_kinds, cells) = Kinds::of_rows(&cells, left.results.len(), may_be_ordered);
        let (right_kinds, cells) = Kinds::of_rows(&cells, right.results.len(), may_be_ordered);
        let uses = |other: &Kinds| if is_inner { other.count } else { 0 };
        Ok(Meeting {
            left: Side {
                dial: self.dial(left, &left_kinds, uses(&right_kinds))?,
                is_ordered: left_kinds.are_ordered,
            },
            right: Side {
                dial: self.dial(right, &right_kinds, uses(&left_kinds))?,
                is_ordered: right_kinds.are_ordered,
            },
            cells,
            is_ordered: kinds.are_ordered,
        })
    }

    /// New columns that show the kind that two parts make.
    fn helper_dial(&mut self, meeting: &Meeting, kinds: usize) -> Sized<Dial> {
        let mut clauses = kinds;
        meeting.for_each_case(|_, _| clauses += 1);
        let dial = if meeting.is_ordered {
            let columns: Vec<u32> = (1..kinds).map(|_| self.layout.push(2)).collect();
            let rung = |&column: &u32| self.layout.value(column as usize, 1);
            let rungs: Vec<u32> = columns.iter().map(rung).collect();
            for pair in rungs.windows(2) {
                self.emit(&mut vec![Literal::is(pair[0]), Literal::is_not(pair[1])]);
            }
            Dial::Ladder(rungs)
        } else {
            let column = self.layout.push(kinds);
            Dial::Values(self.layout.range(column).map(|value| vec![value]).collect())
        };
        self.room_for(3 * clauses)?;
        let mut clause = Vec::new();
        meeting.for_each_case(|signs, kind| {
            clause.clear();
            clause.extend(denials(signs).chain(dial.signs(kind).iter().copied().map(Literal::is)));
            self.emit(&mut clause);
        });
        Ok(dial)
    }
}

fn denials(signs: [Option<u32>; 2]) -> impl Iterator<Item = Literal> {
    signs.into_iter().flatten().map(Literal::is_not)
}
