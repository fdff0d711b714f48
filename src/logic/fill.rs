//! Giving cells random values.

use rand::seq::SliceRandom;

use crate::logic::{Draft, Layout};
use crate::random::{Rng, below};

/// Gives each column a random value, as far as the rules and the draft's bans allow.
pub(crate) fn fill_at_random(layout: &Layout, draft: &mut Draft<'_>, rng: &mut Rng) {
    let columns = (0..layout.columns() as u32).map(|column| layout.range(column));
    let mut wishes: Vec<u32> = columns
        .map(|range| range.start + below(rng, range.len()) as u32)
        .collect();
    wishes.shuffle(rng);
    draft.wish(wishes, rng);
}
