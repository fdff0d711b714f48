//! Evaluating rules on 64 rows at a time.

use super::{Expr, Model};

const ROWS: usize = u64::BITS as usize;

impl Model {
    /// For each row over all parameters, the position of the first rule that it breaks, of those
    /// for which `counts` is true.
    pub(crate) fn broken_rules<Row: AsRef<[u32]>>(
        &self,
        rows: impl IntoIterator<Item = Row>,
        counts: impl Fn(usize) -> bool,
    ) -> Vec<Option<usize>> {
        let sizes = self
            .parameters
            .iter()
            .map(|parameter| parameter.values.len());
        let mut batch = Batch {
            rows: Vec::with_capacity(ROWS),
            holders: sizes.map(|size| vec![0; size]).collect(),
        };
        let mut rows = rows.into_iter().peekable();
        let mut broken = Vec::new();
        while rows.peek().is_some() {
            batch.load(rows.by_ref().take(ROWS));
            let first = broken.len();
            broken.resize(first + batch.rows.len(), None);
            let mut unbroken = !0 >> (ROWS - batch.rows.len());
            for (position, rule) in self.rules.iter().enumerate().filter(|&(at, _)| counts(at)) {
                let failing = unbroken & !batch.meeting(&rule.expr);
                unbroken &= !failing;
                for row in crate::bits::ones_of([failing]) {
                    broken[first + row as usize] = Some(position);
                }
            }
        }
        broken
    }

    /// Fails unless every row meets every rule as it was written.
    pub(crate) fn confirm_rows<Row: AsRef<[u32]>>(
        &self,
        rows: impl IntoIterator<Item = Row>,
    ) -> crate::Result<()> {
        match self
            .broken_rules(rows, |_| true)
            .into_iter()
            .flatten()
            .next()
        {
            Some(rule) => Err(crate::Error::Internal(format!(
                "a row breaks rule {}",
                rule + 1
            ))),
            None => Ok(()),
        }
    }
}

struct Batch<Row> {
    rows: Vec<Row>,
    /// By parameter and value: a bit for each row that holds it.
    holders: Vec<Vec<u64>>,
}

impl<Row: AsRef<[u32]>> Batch<Row> {
    fn load(&mut self, rows: impl Iterator<Item = Row>) {
        self.rows.clear();
        self.rows.extend(rows);
        for (parameter, holders) in self.holders.iter_mut().enumerate() {
            holders.fill(0);
            for (bit, row) in self.rows.iter().enumerate() {
                holders[row.as_ref()[parameter] as usize] |= 1 << bit;
            }
        }
    }

    /// A bit for each row that meets the condition. Bits past the last row mean nothing.
    fn meeting(&self, expr: &Expr) -> u64 {
        match expr {
            Expr::Is(parameter, value) => self.holders[*parameter][*value as usize],
            Expr::Not(inner) => !self.meeting(inner),
            Expr::All(parts) => parts
                .iter()
                .fold(!0, |rows, part| rows & self.meeting(part)),
            Expr::Any(parts) => parts.iter().fold(0, |rows, part| rows | self.meeting(part)),
            Expr::Iff(left, right) => !(self.meeting(left) ^ self.meeting(right)),
            Expr::AtMost(..) | Expr::Compare(..) => {
                let rows = self.rows.iter().enumerate();
                rows.map(|(bit, row)| u64::from(expr.holds(row.as_ref())) << bit)
                    .sum()
            }
        }
    }
}
