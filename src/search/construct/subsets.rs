//! Sets of columns, numbered in colexicographic order.

/// The number of ways to choose `size` of `count` things, saturating.
pub(super) fn binomial(count: usize, size: usize) -> usize {
    if size > count {
        return 0;
    }
    (0..size)
        .try_fold(1_usize, |ways, i| {
            Some(ways.checked_mul(count - i)? / (i + 1))
        })
        .unwrap_or(usize::MAX)
}

/// Calls `visit` with every ascending set of `size` numbers below `count`, in order of rank.
#[inline]
pub(super) fn for_each(count: usize, size: usize, mut visit: impl FnMut(&[usize])) {
    let mut set: Vec<_> = (0..size).chain([count]).collect();
    loop {
        visit(&set[..size]);
        let Some(place) = (0..size).find(|&i| set[i] + 1 < set[i + 1]) else {
            return;
        };
        set[place] += 1;
        for (i, member) in set[..place].iter_mut().enumerate() {
            *member = i;
        }
    }
}

/// Turns sets into their ranks and back.
pub(super) struct Ranks {
    /// What each number adds to the rank at each place of an ascending set.
    terms: Vec<Vec<usize>>,
}

impl Ranks {
    pub fn new(count: usize, size: usize) -> Self {
        let at_place = |place| (0..count).map(|n| binomial(n, place + 1)).collect();
        Self {
            terms: (0..size).map(at_place).collect(),
        }
    }

    #[inline]
    pub fn term(&self, place: usize, member: usize) -> usize {
        self.terms[place][member]
    }

    pub fn rank(&self, ascending: &[usize]) -> usize {
        ascending
            .iter()
            .enumerate()
            .map(|(place, &member)| self.term(place, member))
            .sum()
    }

    pub fn set(&self, mut rank: usize) -> [usize; super::MAX_SEARCHED_STRENGTH] {
        let mut set = [0; super::MAX_SEARCHED_STRENGTH];
        for (place, terms) in self.terms.iter().enumerate().rev() {
            set[place] = terms.partition_point(|&term| term <= rank) - 1;
            rank -= terms[set[place]];
        }
        set
    }
}

/// A walk over the sets that hold one column.
#[derive(Clone, Copy)]
pub(super) struct Walk {
    column: usize,
    /// How many other members are still to choose, downwards from below `end`.
    pub missing: usize,
    end: usize,
    /// What the members chosen so far add to the rank.
    pub rank: usize,
}

impl Walk {
    /// The sets of `size` numbers below `end` that hold `column`.
    pub fn new(size: usize, column: usize, end: usize) -> Self {
        Self {
            column,
            missing: size - 1,
            end,
            rank: 0,
        }
    }

    /// Calls `visit` with each next member and the walk that follows from it.
    #[inline(always)]
    pub fn branch(self, ranks: &Ranks, mut visit: impl FnMut(usize, Self)) {
        let Self {
            column,
            missing,
            end,
            rank,
        } = self;
        let next = |end, rank| Self {
            column,
            missing: missing - 1,
            end,
            rank,
        };
        // The column takes its place in the rank when the walk passes it, or at the end.
        let passed = rank
            + if end > column {
                ranks.term(missing, column)
            } else {
                0
            };
        for member in missing - 1..end.min(column) {
            visit(
                member,
                next(member, passed + ranks.term(missing - 1, member)),
            );
        }
        let last = if missing == 1 { column } else { 0 };
        for member in missing.max(column + 1)..end {
            visit(
                member,
                next(member, rank + last + ranks.term(missing, member)),
            );
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sets_come_in_order_of_rank() {
        let ranks = Ranks::new(9, 4);
        let mut next = 0;
        for_each(9, 4, |set| {
            assert_eq!(ranks.rank(set), next);
            assert_eq!(&ranks.set(next)[..4], set);
            next += 1;
        });
        assert_eq!(next, 126);
    }
}
