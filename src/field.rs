//! Finite fields as tables. An element's digits in base p are its polynomial's coefficients.

/// The tables are quadratic in the order.
const MAX_ORDER: usize = 1024;

/// The smallest prime that divides `number`, which is at least 2.
pub(crate) fn least_factor(number: usize) -> usize {
    (2..=number.isqrt())
        .find(|&d| number.is_multiple_of(d))
        .unwrap_or(number)
}

/// Whether [`Field::new`] takes this order.
pub(crate) fn is_order(order: usize) -> bool {
    (2..=MAX_ORDER).contains(&order) && {
        let prime = least_factor(order);
        prime.pow(order.ilog(prime)) == order
    }
}

/// The orders of fields from `least` upwards.
pub(crate) fn orders_from(least: usize) -> impl Iterator<Item = usize> {
    (least..=MAX_ORDER).filter(|&order| is_order(order))
}

/// The `count` lowest digits of `number`, least significant first.
pub(crate) fn digits(mut number: usize, base: usize, count: usize) -> impl Iterator<Item = usize> {
    (0..count).map(move |_| {
        let digit = number % base;
        number /= base;
        digit
    })
}

pub(crate) struct Field {
    pub order: usize,
    sums: Vec<u16>,
    products: Vec<u16>,
    /// The powers of a primitive element.
    powers: Vec<usize>,
}

impl Field {
    pub fn new(order: usize) -> Self {
        debug_assert!(is_order(order));
        let prime = least_factor(order);
        let mut sums = vec![0; order * order];
        for a in 0..order {
            for b in 0..order {
                let high = usize::from(sums[a / prime * order + b / prime]);
                sums[a * order + b] = (high * prime + (a + b) % prime) as u16;
            }
        }
        let add = |a: usize, b: usize| usize::from(sums[a * order + b]);
        // Try each rule "x^degree = tail" until the powers of x reach every non-zero element.
        let top = order / prime;
        let powers = (1..order)
            .map(|tail| {
                let times_x = |&a: &usize| {
                    let next = (0..a / top).fold(a % top * prime, |sum, _| add(sum, tail));
                    (next != 1).then_some(next)
                };
                std::iter::successors(Some(1), times_x)
                    .take(order)
                    .collect::<Vec<_>>()
            })
            .find(|powers| powers.len() == order - 1)
            .expect("every finite field has a primitive polynomial");
        let mut products = vec![0; order * order];
        for (i, a) in powers.iter().enumerate() {
            for (j, b) in powers.iter().enumerate() {
                products[a * order + b] = powers[(i + j) % (order - 1)] as u16;
            }
        }
        Self {
            order,
            sums,
            products,
            powers,
        }
    }

    #[inline]
    pub fn add(&self, a: usize, b: usize) -> usize {
        usize::from(self.sums[a * self.order + b])
    }

    #[inline]
    pub fn mul(&self, a: usize, b: usize) -> usize {
        usize::from(self.products[a * self.order + b])
    }

    #[inline]
    pub fn neg(&self, a: usize) -> usize {
        if self.order.is_multiple_of(2) {
            a
        } else {
            self.mul(a, self.powers[self.order / 2])
        }
    }

    /// A power of the primitive element.
    pub fn power(&self, exponent: usize) -> usize {
        self.powers[exponent % (self.order - 1)]
    }

    #[inline]
    pub fn dot(&self, a: &[usize], b: &[usize]) -> usize {
        a.iter()
            .zip(b)
            .fold(0, |sum, (&a, &b)| self.add(sum, self.mul(a, b)))
    }

    /// Elements whose sums give the whole field.
    pub fn basis(&self) -> impl Iterator<Item = usize> {
        let prime = least_factor(self.order);
        (0..self.order.ilog(prime)).map(move |place| prime.pow(place))
    }

    /// The dot products with `columns` of the vectors with these numbers, a row for each.
    pub fn span(
        &self,
        columns: &[impl AsRef<[usize]>],
        dimension: usize,
        numbers: std::ops::Range<usize>,
    ) -> Vec<Vec<u32>> {
        numbers
            .map(|number| {
                let vector: Vec<_> = digits(number, self.order, dimension).collect();
                columns
                    .iter()
                    .map(|column| self.dot(&vector, column.as_ref()) as u32)
                    .collect()
            })
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tables_obey_the_field_laws() {
        for order in orders_from(2).take_while(|&order| order <= 32) {
            let f = Field::new(order);
            for a in 0..order {
                assert_eq!(f.add(a, f.neg(a)), 0);
                assert_eq!((0..order).any(|b| f.mul(a, b) == 1), a != 0);
                for (b, c) in (0..order * order).map(|n| (n / order, n % order)) {
                    assert_eq!(f.mul(a, f.add(b, c)), f.add(f.mul(a, b), f.mul(a, c)));
                }
            }
        }
    }
}
