//! How large and how costly a complete array would be, told without building one.

use super::space::{Part, Space};

/// A complete array costs about this many scans before it is worth having.
const SCANS_PER_ARRAY: f64 = 30.0;
/// The work and the rows up to which one is cheap. It is then the best start for fewer rows too.
const CHEAP: (f64, f64) = (3e8, 1000.0);
/// So is a longer one, up to this many times the rows that are wanted.
const NEAR: f64 = 4.0;
/// With `k` columns of `v` values, known arrays have about `(t - 1) log_v(k)` times `v^t` rows. This
/// share of that is below the best of them.
const CAUTION: f64 = 0.25;
/// Where scans are costly, random rows are the quicker way to a coverage up to this many times the
/// likely size of a complete array.
const PATIENCE: f64 = 8.0;

#[derive(Clone, Copy, Default)]
pub(crate) struct Outlook {
    /// No complete array is smaller.
    pub least_rows: usize,
    /// A search is unlikely to find a smaller one.
    likely_rows: f64,
    /// The work of the scans that it takes.
    pub work: f64,
}

impl Outlook {
    pub fn of(space: &Space<'_>) -> Self {
        let wide_bans = space.problem.may_have_wide_bans();
        let sizes = space
            .parts
            .iter()
            .map(|part| space.rows_for(part, &wide_bans));
        let (least, likely_rows) = sizes.fold((1.0_f64, 1.0_f64), |most, own| {
            (most.0.max(own.0), most.1.max(own.1))
        });
        Self {
            least_rows: least as usize,
            likely_rows,
            work: SCANS_PER_ARRAY * space.scan_work(),
        }
    }

    /// That of two arrays that share no row.
    pub fn plus(self, other: Self) -> Self {
        Self {
            least_rows: self.least_rows.saturating_add(other.least_rows),
            likely_rows: self.likely_rows + other.likely_rows,
            work: self.work + other.work,
        }
    }

    /// Whether a complete array is worth building by a job that gives at most so many rows.
    pub fn suits(self, rows: usize) -> bool {
        let is_near = self.likely_rows <= CHEAP.1.max(NEAR * rows as f64);
        self.likely_rows <= rows as f64 || (self.work <= CHEAP.0 && is_near)
    }

    /// The number of random rows past which a complete array is the quicker way to a coverage.
    pub fn most_random_rows(self) -> usize {
        (self.likely_rows * if self.work <= CHEAP.0 { 1.0 } else { PATIENCE }) as usize
    }
}

impl Space<'_> {
    /// The least and the likely rows of a part's complete array, by its largest columns.
    fn rows_for(&self, part: &Part, wide_bans: &[bool]) -> (f64, f64) {
        let strength = part.scope.strength;
        let mut columns: Vec<&[u32]> = part.columns.iter().collect();
        columns.sort_by_key(|values| {
            let is_constrained = self.problem.rules.is_constrained(self.column_of(values));
            (std::cmp::Reverse(values.len()), is_constrained)
        });
        let (mut least, mut likely) = (1.0, 1.0);
        for cluster in self.clusters(columns[..strength].iter().copied()) {
            let certain = match cluster[..] {
                [first, second, ..] => self.pairs_among(&[first, second].concat()).max(1.0),
                _ => cluster[0].len() as f64,
            };
            least *= certain;
            // Pairs say nothing of a rule such as a sum, which may leave no more than that.
            let component = self.problem.components[self.column_of(cluster[0]) as usize];
            if cluster.len() > 2 && wide_bans[component as usize] {
                likely *= certain;
                continue;
            }
            for (at, values) in cluster.iter().enumerate() {
                likely *= values.len() as f64;
                for other in &cluster[..at] {
                    let pairs = self.pairs_among(&[*values, other].concat());
                    likely *= pairs / (values.len() * other.len()) as f64;
                }
            }
        }
        let size = columns[strength - 1].len().max(2);
        let peers = columns[strength..].iter().filter(|it| it.len() >= size);
        let depth = libm::log(1.0 + peers.count() as f64) / libm::log(size as f64);
        let growth = (CAUTION * (strength - 1) as f64 * depth).max(1.0);
        (least, (likely * growth).max(least))
    }
}
