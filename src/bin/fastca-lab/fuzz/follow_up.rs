//! What is asked of fastca once it has given a right array: to check a damaged copy, and then to
//! update one, to resume, or to give a part. Each answer is held against the tally.

use std::path::Path;

use rand::{RngExt, SeedableRng};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::array::{Amount, Demands, Row};
use super::model::Cell;
use super::verdict::{Judged, Kind, Pass, exit_code};
use crate::process::Output;
use crate::product::Checked;
use crate::support::{self, Rng};

pub const SUITE: &str = "given.csv";
pub const ARRAY: &str = "array.csv";
pub const SUMMARY: &str = "summary.json";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FollowUp {
    Check,
    Update,
    Resume,
    MaxRows,
    Coverage,
}

/// A follow-up with its input.
pub struct Task {
    follow_up: FollowUp,
    /// The suite that it is given, in which a cell may be empty.
    rows: Vec<Vec<Option<usize>>>,
    /// The column that this suite lacks.
    dropped: Option<usize>,
    /// Rows, or per cent.
    pub limit: usize,
    pub steps: usize,
    /// The size of a complete array.
    complete: usize,
}

/// What is read of the summary of `generate`.
#[derive(Deserialize)]
struct Claims {
    rows: usize,
    lower_bound: usize,
    complete: bool,
    covered: Option<u128>,
    possible: Option<u128>,
}

impl FollowUp {
    pub const ALL: [Self; 5] = [
        Self::Check,
        Self::Update,
        Self::Resume,
        Self::MaxRows,
        Self::Coverage,
    ];

    /// Its name, and the flags that it adds.
    pub fn command(self) -> (&'static str, &'static str) {
        match self {
            Self::Check => ("check", "{SUITE}"),
            Self::Update => ("update", "--update {SUITE}"),
            Self::Resume => ("resume", "--resume {SUITE}"),
            Self::MaxRows => ("max-rows", "--max-rows {LIMIT}"),
            Self::Coverage => ("coverage", "--coverage {LIMIT}"),
        }
    }

    /// Nothing unless the seed picks it. Every seed picks `check`, and one of the others.
    pub fn task(self, demands: &Demands<'_>, array: &[Row], seed: u64) -> Option<Task> {
        let rng = &mut Rng::seed_from_u64(seed);
        if ![Self::Check, Self::ALL[rng.random_range(1..Self::ALL.len())]].contains(&self) {
            return None;
        }
        let filled = |row: &Row| row.iter().copied().map(Some).collect();
        let mut task = Task {
            follow_up: self,
            rows: array.iter().map(filled).collect(),
            dropped: None,
            limit: 0,
            steps: [0, 10, 100, 300][rng.random_range(0..4)],
            complete: array.len(),
        };
        let least = demands.patterns.len();
        match self {
            Self::Check => task.damage(demands, rng),
            Self::Update => {
                task.damage(demands, rng);
                task.empty_cells(demands, rng);
            }
            Self::Resume => task
                .rows
                .extend_from_within(rng.random_range(0..array.len())..),
            Self::MaxRows => task.limit = rng.random_range(least..=least.max(array.len()) + 1),
            Self::Coverage => {
                task.limit = [rng.random_range(0..=100), 99][rng.random_range(0..4) / 3];
            }
        }
        Some(task)
    }
}

impl Task {
    /// Drops some rows, and changes some cells.
    fn damage(&mut self, demands: &Demands<'_>, rng: &mut Rng) {
        let count = self.rows.len();
        for _ in 0..[0, 1, 2, count / 2][rng.random_range(0..4)].min(count - 1) {
            self.rows.remove(rng.random_range(0..self.rows.len()));
        }
        for _ in 0..[0, 1, 3, count][rng.random_range(0..4)] {
            let row = rng.random_range(0..self.rows.len());
            let at = rng.random_range(0..demands.columns.len());
            self.rows[row][at] = Some(rng.random_range(0..demands.columns[at].states));
        }
    }

    /// The first column stays, since a row without any value is refused.
    fn empty_cells(&mut self, demands: &Demands<'_>, rng: &mut Rng) {
        let share = [0.0, 0.1][rng.random_range(0..2)];
        self.dropped = Some(rng.random_range(0..2 * demands.columns.len())).filter(|&at| at > 0);
        for (at, column) in demands.columns.iter().enumerate().skip(1) {
            // In a conditional column an empty cell is the blank.
            let share = if column.may_be_blank() { 0.0 } else { share };
            for row in &mut self.rows {
                row[at].take_if(|_| self.dropped == Some(at) || rng.random_bool(share));
            }
        }
    }

    /// The suite that it is given, as CSV.
    pub fn suite(&self, demands: &Demands<'_>) -> Option<String> {
        let columns = &demands.columns;
        let line = |cell: &dyn Fn(usize) -> String| {
            let kept = (0..columns.len()).filter(|&at| Some(at) != self.dropped);
            kept.map(cell).collect::<Vec<_>>().join(",") + "\n"
        };
        let rows = (self.rows.iter())
            .map(|row| line(&|at| row[at].map_or("", |it| columns[at].text(it)).into()));
        let header = line(&|at| columns[at].name.clone());
        let is_given = self.follow_up.command().1.contains("{SUITE}");
        is_given.then(|| [header].into_iter().chain(rows).collect())
    }

    /// `folder` holds what the run wrote.
    pub fn judge(&self, demands: &mut Demands<'_>, output: &Output, folder: &Path) -> Judged<Pass> {
        if self.follow_up == FollowUp::Check {
            let code = exit_code(output, &[0, 1])?;
            return self.judge_check(demands, code, &json(&folder.join(SUMMARY))?);
        }
        exit_code(output, &[0])?;
        let rows = demands.read(&text(&folder.join(ARRAY))?)?;
        let claims: Claims = json(&folder.join(SUMMARY))?;
        agrees("rows", claims.rows as u128, rows.len().into())?;
        let smallest = match self.follow_up {
            FollowUp::Update => rows.len(),
            _ => self.complete,
        };
        if claims.lower_bound > smallest {
            let bound = claims.lower_bound;
            return Err(Kind::FalseBound.because(format!("{bound}, but {smallest} rows will do")));
        }
        let most_rows = match self.follow_up {
            FollowUp::MaxRows => self.limit,
            FollowUp::Resume => self.rows.len(),
            _ => usize::MAX,
        };
        if rows.len() > most_rows {
            return Err(Kind::LimitBroken.because(format!("{} rows for {most_rows}", rows.len())));
        }
        match self.follow_up {
            FollowUp::Update => self.judge_edits(demands, &rows)?,
            FollowUp::Resume => {}
            _ => return self.judge_part(demands, &rows, &claims),
        }
        demands.check(&rows).map(|()| Pass::Complete)
    }

    fn judge_check(&self, demands: &mut Demands<'_>, code: i32, checked: &Checked) -> Judged<Pass> {
        let rows: Vec<Row> = (self
            .rows
            .iter()
            .map(|row| row.iter().flatten().copied().collect()))
        .collect();
        let tally = demands.tally(&rows);
        let (invalid, absent) = (tally.invalid_rows.len(), tally.absent_patterns.len());
        agrees("rows", checked.rows as u128, rows.len().into())?;
        agrees("invalid rows", checked.invalid_rows as u128, invalid.into())?;
        agrees(
            "absent rows",
            checked.absent_required_rows as u128,
            absent.into(),
        )?;
        agrees("covered", checked.covered, tally.covered)?;
        agrees("missing", checked.missing, tally.missing)?;
        let is_faulty = invalid + absent > 0 || tally.missing.most > 0;
        agrees("exit code", code as u128, usize::from(is_faulty).into())?;
        Ok(Pass::ReportTrue)
    }

    fn judge_part(&self, demands: &mut Demands<'_>, rows: &[Row], claims: &Claims) -> Judged<Pass> {
        let tally = demands.check_sound(rows)?;
        let is_complete = usize::from(tally.missing.most == 0);
        agrees("complete", claims.complete.into(), is_complete.into())?;
        if !claims.complete {
            let [covered, possible] =
                [claims.covered, claims.possible].map(Option::unwrap_or_default);
            agrees("covered", covered, tally.covered)?;
            agrees("missing", possible.saturating_sub(covered), tally.missing)?;
            if self.follow_up == FollowUp::Coverage && 100 * covered < self.limit as u128 * possible
            {
                let detail = format!("{covered} of {possible} for {} per cent", self.limit);
                return Err(Kind::LimitBroken.because(detail));
            }
        }
        Ok(Pass::ReportTrue)
    }

    /// Each old row must keep its place, and its cells if it can. If it cannot, as few as possible
    /// may change, which is checked where brute force reaches and no value is special.
    fn judge_edits(&self, demands: &mut Demands<'_>, rows: &[Row]) -> Judged<()> {
        let is_plain = demands.judge.invalid.is_empty()
            && !(demands.columns.iter()).any(super::instance::Column::may_be_blank);
        for (at, old) in self.rows.iter().enumerate() {
            let cells: Vec<Cell> = (0..old.len())
                .filter_map(|at| Some((at, old[at]?)))
                .collect();
            let changes = |row: &Row| cells.iter().filter(|&&(at, it)| row[at] != it).count();
            let made = rows.get(at).map_or(usize::MAX, changes);
            let needed = match demands.judge.rows() {
                _ if made == 0 || made == usize::MAX || demands.judge.extends(&cells) => 0,
                Some(valid) if is_plain => valid.iter().map(changes).min().unwrap_or(0),
                _ => made,
            };
            if made > needed {
                let detail = format!("row {} changed, in more than {needed} cells", at + 1);
                return Err(Kind::NeedlessEdit.because(detail));
            }
        }
        Ok(())
    }
}

impl From<usize> for Amount {
    fn from(exact: usize) -> Self {
        Self {
            least: exact as u128,
            most: exact as u128,
        }
    }
}

fn agrees(what: &str, claimed: u128, Amount { least, most }: Amount) -> Judged<()> {
    if (least..=most).contains(&claimed) {
        return Ok(());
    }
    let range = (most > least).then(|| format!(" to {most}"));
    let range = range.unwrap_or_default();
    Err(Kind::FalseReport.because(format!("{what}: {claimed} in place of {least}{range}")))
}

pub fn text(path: &Path) -> Judged<String> {
    let name = support::file_name(path);
    support::read(path).map_err(|_| Kind::NoAnswer.because(format!("{name} cannot be read")))
}

pub fn json<T: DeserializeOwned>(path: &Path) -> Judged<T> {
    serde_json::from_str(&text(path)?).map_err(|error| Kind::NoAnswer.because(error))
}
