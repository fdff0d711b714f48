//! A smooth decision-DNNF circuit.
//!
//! The first nodes are the literals. Every later node is the sum of two products of earlier nodes,
//! and the last is the root. The factors of a product share no variable. The two products of a sum
//! cover the same variables and differ in one of them; a second product without factors is absent.

use num_bigint::BigInt;
use num_traits::{One, ToPrimitive, Zero};

use super::cnf::Lit;
use super::guard::{Guard, Halting, Meter};
use crate::lists::Lists;

/// Positions in the products are 32 bits wide; this leaves room to notice in time.
const MAX_FACTORS: usize = 4_000_000_000;
/// What evaluating a node takes besides the digits of its number.
const NODE_BYTES: usize = size_of::<BigInt>() + size_of::<u32>();

pub(super) struct Circuit {
    variables: u32,
    /// Two for each node that is no literal.
    products: Lists<u32>,
}

impl Circuit {
    pub fn new(variables: usize) -> Self {
        let mut circuit = Self {
            variables: variables as u32,
            products: Lists::default(),
        };
        for variable in 0..circuit.variables {
            let literal = Lit::new(variable, true);
            circuit.push(&[Self::literal(literal)], &[Self::literal(!literal)]);
        }
        circuit
    }

    pub fn literal(literal: Lit) -> u32 {
        literal.0
    }

    /// The node for a variable that may take either value.
    pub fn free(&self, variable: u32) -> u32 {
        2 * self.variables + variable
    }

    /// Adds the sum of two products.
    pub fn push(&mut self, first: &[u32], second: &[u32]) -> u32 {
        self.products.push(first);
        self.products.push(second);
        self.root()
    }

    /// How many nodes are literals.
    pub fn literals(&self) -> usize {
        2 * self.variables as usize
    }

    pub fn root(&self) -> u32 {
        (self.literals() + self.products.len() / 2 - 1) as u32
    }

    /// The nodes that are no literals, each after its factors.
    pub fn sums(&self) -> impl Iterator<Item = u32> {
        self.literals() as u32..=self.root()
    }

    pub fn products(&self, sum: u32) -> [&[u32]; 2] {
        let first = 2 * (sum - 2 * self.variables);
        [self.products.get(first), self.products.get(first + 1)]
    }

    /// With the room to evaluate it.
    pub fn bytes(&self) -> usize {
        (self.products.total() + self.products.len()) * size_of::<u32>()
            + self.root() as usize * NODE_BYTES
    }

    pub fn is_full(&self) -> bool {
        self.products.total() > MAX_FACTORS
    }

    /// The value of the root, given those of the literals.
    pub fn total(&self, mut values: Vec<BigInt>, guard: &Guard<'_>) -> Halting<BigInt> {
        let factors = |sum| self.products(sum).into_iter().flatten();
        // Numbers grow with the model, so each is dropped after its last use.
        let mut last_use = vec![0; self.root() as usize + 1];
        for sum in self.sums() {
            factors(sum).for_each(|&factor| last_use[factor as usize] = sum);
        }
        values.reserve_exact(last_use.len() - values.len());
        let bytes_of = |number: &BigInt| number.bits() as usize / 8;
        let mut bytes = self.bytes() + values.iter().map(bytes_of).sum::<usize>();
        let mut meter = Meter::default();
        for sum in self.sums() {
            let mut value = BigInt::zero();
            for product in self.products(sum).into_iter().filter(|it| !it.is_empty()) {
                // Most factors are small, and are gathered in a word first.
                let (mut large, mut small) = (BigInt::one(), 1u64);
                for factor in product.iter().map(|&factor| &values[factor as usize]) {
                    if let Some(gathered) = factor.to_u64().and_then(|it| it.checked_mul(small)) {
                        small = gathered;
                        continue;
                    }
                    large *= std::mem::replace(&mut small, 1);
                    large *= factor;
                    meter.add(50 + bytes_of(&large) * (1 + bytes_of(factor) / 64));
                    meter.check(guard, bytes)?;
                }
                value += large * small;
                meter.add(50 + 5 * product.len());
            }
            bytes += bytes_of(&value);
            values.push(value);
            meter.check(guard, bytes)?;
            for &factor in factors(sum).filter(|&&factor| last_use[factor as usize] == sum) {
                bytes -= bytes_of(&std::mem::take(&mut values[factor as usize]));
            }
        }
        Ok(values.pop().unwrap_or_default())
    }
}
