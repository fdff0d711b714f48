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
