//! The one random number generator, chosen because it repeats on every platform.

use rand::Rng as _;

pub(crate) type Rng = rand_xoshiro::Xoshiro256PlusPlus;

/// A number below `bound`. One multiplication; the bias is at most `bound` in 2^32.
#[inline(always)]
pub(crate) fn below(rng: &mut Rng, bound: usize) -> usize {
    ((u64::from(rng.next_u32()) * bound as u64) >> 32) as usize
}
