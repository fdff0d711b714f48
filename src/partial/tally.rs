//! Counting by a full scan: the tuples that an array covers, or all that are possible.

use super::space::{Part, Space};
use crate::bits::Bits;
use crate::cover::{Array, Scanner, Sink};
use crate::error::{Error, Result};
use crate::logic::{Cancel, Oracle};

/// A number of tuples.
pub(crate) struct Tally {
    pub total: u64,
    /// Those that hold each value, if that was asked for.
    pub by_value: Vec<f64>,
}

impl Space<'_> {
    /// The tuples that an array covers, and with `GAPS` the possible ones that it does not.
    pub fn tally<const BY_VALUE: bool, const GAPS: bool>(
        &self,
        array: &Array,
        cancel: Cancel<'_>,
    ) -> Result<Tally> {
        self.tally_of::<BY_VALUE, GAPS>(self.parts.iter(), array, cancel)
    }

    /// The same within some of the parts.
    pub(super) fn tally_of<'a, const BY_VALUE: bool, const GAPS: bool>(
        &self,
        parts: impl Iterator<Item = &'a Part>,
        array: &Array,
        cancel: Cancel<'_>,
    ) -> Result<Tally> {
        let mut counter = [Counter::<BY_VALUE, GAPS> {
            oracle: Oracle::new(self.problem, cancel),
            earlier: Vec::new(),
            total: 0,
            by_value: vec![0; if BY_VALUE { self.width() } else { 0 }],
            cancel,
            error: None,
        }];
        for part in parts {
            counter[0].earlier = part.earlier.iter().map(|&at| &self.parts[at]).collect();
            Scanner::new(&self.problem.rules, array, &part.scope).scan(array, &mut counter);
        }
        let [counter] = counter;
        match counter.error {
            Some(error) => Err(error),
            None => Ok(Tally {
                total: counter.total,
                by_value: counter.by_value.into_iter().map(|it| it as f64).collect(),
            }),
        }
    }
}

struct Counter<'a, const BY_VALUE: bool, const GAPS: bool> {
    oracle: Oracle<'a>,
    /// The parts whose tuples do not count again.
    earlier: Vec<&'a Part>,
    total: u64,
    by_value: Vec<u64>,
    cancel: Cancel<'a>,
    error: Option<Error>,
}

impl<const BY_VALUE: bool, const GAPS: bool> Counter<'_, BY_VALUE, GAPS> {
    #[inline(always)]
    fn add(&mut self, prefix: &[u32], bits: &[u64], values: &[u32]) {
        let count = bits.size() as u64;
        self.total += count;
        if BY_VALUE {
            (prefix.iter()).for_each(|&value| self.by_value[value as usize] += count);
            (bits.ones()).for_each(|bit| self.by_value[values[bit as usize] as usize] += 1);
        }
    }

    fn add_unshared(&mut self, prefix: &[u32], bits: &[u64], values: &[u32]) {
        let mut own = smallvec::SmallVec::<[u64; 8]>::from_slice(bits);
        for other in self.earlier.iter().filter(|it| it.includes(prefix)) {
            let shared = (bits.ones()).filter(|&bit| other.values.has(values[bit as usize]));
            shared.for_each(|bit| own.take(bit));
        }
        self.add(prefix, &own, values);
    }
}

impl<const BY_VALUE: bool, const GAPS: bool> Sink for Counter<'_, BY_VALUE, GAPS> {
    const WANTS_SOLE: bool = false;
    const WANTS_HELD: bool = true;
    const WANTS_GAPS: bool = GAPS;

    fn gap(&mut self, tuple: &[u32]) {
        if self.is_possible(tuple) {
            self.held(&tuple[1..], &[1], tuple);
        }
    }

    #[inline(always)]
    fn held(&mut self, prefix: &[u32], bits: &[u64], values: &[u32]) {
        if self.earlier.is_empty() {
            self.add(prefix, bits, values);
        } else {
            self.add_unshared(prefix, bits, values);
        }
    }

    fn is_possible(&mut self, prefix: &[u32]) -> bool {
        GAPS && self.oracle.allows(prefix).unwrap_or_else(|error| {
            self.error = Some(error);
            false
        })
    }

    fn is_done(&mut self) -> bool {
        if self.error.is_none() && (self.cancel)() {
            self.error = Some(Error::Cancelled);
        }
        self.error.is_some()
    }
}
