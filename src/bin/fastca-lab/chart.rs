//! What the plots share. They have no background, and can be read on a light page and a dark one.

use std::ops::Range;

use plotters::prelude::*;

/// Blue and orange come first, since colour-blind readers can tell them apart.
pub const COLOURS: [RGBColor; 4] = [
    RGBColor(47, 129, 247),
    RGBColor(219, 109, 40),
    RGBColor(26, 158, 119),
    RGBColor(191, 96, 196),
];
/// The grey that stands out equally from white and from black.
pub const INK: RGBColor = RGBColor(122, 128, 136);

pub fn font(size: u32) -> TextStyle<'static> {
    ("sans-serif", size).into_font().color(&INK)
}

/// The powers of ten round some positive numbers.
pub fn decades(numbers: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    let exponents = numbers.map(|it| it.log10().floor() as i32);
    let (least, most) = (exponents.clone().min(), exponents.max());
    // An axis that starts exactly at a power loses that label to rounding.
    0.99 * 10f64.powi(least.unwrap_or(0))..10f64.powi(most.unwrap_or(0) + 1)
}

/// A number on an axis, without the noise of its last digits.
pub fn tick(number: f64) -> String {
    (number as f32).to_string()
}
