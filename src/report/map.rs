//! The coverage of pairs, parameter by parameter. In a large model neighbours share a square.

use std::ops::Range;

use super::{escaped, grouped, percentage};
use crate::bits::{BitMatrix, Bits, set_of};
use crate::error::{Error, Result, shortened};
use crate::logic::{Cancel, Problem};
use crate::model::Model;

/// The most squares along a side, which keeps each large enough to point at.
const MAX_SIDE: usize = 50;
/// Lengths in pixels.
const MAP_WIDTH: usize = 800;
const MAX_SQUARE: usize = 52;
const LETTER_WIDTH: usize = 7;
const LABEL_LETTERS: usize = 22;
/// From this size a square has room for a number.
const NUMBERED_SQUARE: usize = 28;

#[derive(Clone, Copy, Default)]
struct Square {
    possible: u64,
    covered: u64,
    /// The number of the last row that brought a new pair.
    last_row: usize,
}

pub(super) struct PairMap {
    parameters: Vec<usize>,
    /// How many parameters share a row or column of squares.
    per_band: usize,
    /// Each band's squares up to the diagonal.
    squares: Vec<Vec<Square>>,
}

impl PairMap {
    pub fn new(model: &Model) -> Self {
        let parameters: Vec<usize> = model.covered().collect();
        let per_band = parameters.len().div_ceil(MAX_SIDE).max(1);
        let bands = 1..=parameters.len().div_ceil(per_band);
        Self {
            parameters,
            per_band,
            squares: bands.map(|count| vec![Square::default(); count]).collect(),
        }
    }

    /// Adds the pairs of one part of the model, given its rows with their positions in the suite.
    /// A part with an invalid value has only the pairs that include it.
    pub fn add(
        &mut self,
        model: &Model,
        problem: &Problem,
        invalid: Option<(usize, u32)>,
        (positions, rows): (&[usize], &BitMatrix),
        cancel: Cancel<'_>,
    ) -> Result<()> {
        let (layout, conflicts) = (problem.layout(), &problem.rules.conflicts);
        let mut band_of = vec![0; layout.values()];
        let mut owed = set_of(layout.values(), []);
        for (index, &parameter) in self.parameters.iter().enumerate() {
            for (value, position) in layout.range(parameter as u32).zip(0..) {
                band_of[value as usize] = index / self.per_band;
                if Some(position) != model.parameters[parameter].blank && !conflicts.is_dead(value)
                {
                    owed.add(value);
                }
            }
        }
        let invalid = invalid.map(|(parameter, position)| layout.value(parameter, position));
        let firsts = owed
            .ones()
            .filter(|&value| invalid.is_none_or(|only| only == value));
        let holders = rows.transposed(layout.values(), rows.len());
        let mut later = owed.clone();
        for first in firsts {
            if cancel() {
                return Err(Error::Cancelled);
            }
            later.take(first);
            let mut open = later.clone();
            open.take_all(conflicts.of(first));
            let bands = |second: u32| {
                let (ours, theirs) = (band_of[first as usize], band_of[second as usize]);
                (ours.max(theirs), ours.min(theirs))
            };
            let mut uncovered = open.size();
            for (down, across) in open.ones().map(bands) {
                self.squares[down][across].possible += 1;
            }
            for slot in holders.set(first).ones() {
                if uncovered == 0 {
                    break;
                }
                let (position, row) = (positions[slot as usize], rows.set(slot));
                for (down, across) in open.common(row).map(bands) {
                    let square = &mut self.squares[down][across];
                    square.covered += 1;
                    uncovered -= 1;
                    square.last_row = square.last_row.max(position + 1);
                }
                open.take_all(row);
            }
        }
        Ok(())
    }

    /// Nothing if the model has no pair.
    pub fn html(&self, model: &Model, rows: usize, strength: usize) -> String {
        if self.parameters.len() < 2 {
            return String::new();
        }
        // A parameter makes no pair with itself, so the diagonal is left out.
        let skipped = usize::from(self.per_band == 1);
        let bands = self.squares.len() - skipped;
        let size = (MAP_WIDTH / bands).min(MAX_SQUARE);
        let labels = (0..self.squares.len())
            .map(|band| shortened(&self.name(model, self.members(band).start), LABEL_LETTERS));
        let labels: Vec<String> = labels.collect();
        let margin = 12
            + LETTER_WIDTH
                * labels
                    .iter()
                    .map(|label| label.chars().count())
                    .max()
                    .unwrap_or(0);
        let mut parts = Vec::new();
        for line in 0..bands {
            let (down, middle) = (line + skipped, line * size + size / 2 + 4);
            parts.push(format!(
                r#"<text class="end" x="{}" y="{middle}">{}</text><text class="end" transform="translate({} {}) rotate(-60)">{}</text>"#,
                margin - 6, escaped(&labels[down]), margin + middle, bands * size + 8, escaped(&labels[line])
            ));
            for across in 0..=line {
                let corner = (margin + across * size, line * size);
                parts.push(self.square(model, (down, across), corner, size, rows));
            }
        }
        let breadth = margin + bands * size + 8;
        let sharing = match self.per_band {
            1 => String::new(),
            count => format!(
                " Each line stands for {count} neighbouring parameters and is named for the first."
            ),
        };
        let optional = if strength == 1 {
            " Strength 1 does not ask for them."
        } else {
            ""
        };
        format!(
            r#"<section><h2>Pairs, parameter by parameter</h2>
<p class="note">A square holds the possible pairs of values of two parameters; point at it for the counts.{optional}{sharing}</p>
<p class="legend"><span><i class="full ramp"></i>All covered, by the row shown: darker is later</span>
<span><i class="gap ramp"></i>Some missing (−n): darker is more</span><span><i class="none"></i>No pair is possible</span></p>
<svg class="map" width="{breadth}" viewBox="0 0 {breadth} {breadth}" role="img" aria-label="Coverage of pairs for each two parameters">{}</svg></section>
"#,
            parts.concat()
        )
    }

    fn square(
        &self,
        model: &Model,
        (down, across): (usize, usize),
        (x, y): (usize, usize),
        size: usize,
        rows: usize,
    ) -> String {
        let Square {
            possible,
            covered,
            last_row,
        } = self.squares[down][across];
        let (class, depth, number, state) = if possible == 0 {
            ("none", 1.0, String::new(), "no pair is possible".to_owned())
        } else if covered == possible {
            let state = format!("all {} covered by row {last_row}", grouped(possible));
            (
                "full",
                last_row as f64 / rows as f64,
                last_row.to_string(),
                state,
            )
        } else {
            let (missing, share) = (
                possible - covered,
                percentage(covered.into(), possible.into()),
            );
            let state = format!(
                "{} of {} covered ({share})",
                grouped(covered),
                grouped(possible)
            );
            // Even one gap among thousands must stand out.
            (
                "gap",
                0.45 + 0.55 * missing as f64 / possible as f64,
                format!("−{missing}"),
                state,
            )
        };
        let names = [across, down].map(|band| {
            let members = self.members(band);
            match members.len() {
                1 => self.name(model, members.start),
                _ => format!(
                    "{} … {}",
                    self.name(model, members.start),
                    self.name(model, members.end - 1)
                ),
            }
        });
        let (inner, opacity) = (size - 1, 0.1 + 0.9 * depth);
        let rectangle = format!(
            r#"<rect class="{class}" x="{x}" y="{y}" width="{inner}" height="{inner}" fill-opacity="{opacity:.2}"><title>{}: {state}</title></rect>"#,
            escaped(&names.join(" × "))
        );
        if size < NUMBERED_SQUARE || number.chars().count() * LETTER_WIDTH > size {
            return rectangle;
        }
        format!(
            r#"{rectangle}<text class="inside" x="{}" y="{}">{number}</text>"#,
            x + size / 2,
            y + size / 2 + 4
        )
    }

    fn members(&self, band: usize) -> Range<usize> {
        band * self.per_band..self.parameters.len().min((band + 1) * self.per_band)
    }

    fn name(&self, model: &Model, index: usize) -> String {
        shortened(
            &model.parameters[self.parameters[index]].name,
            2 * LABEL_LETTERS,
        )
    }
}
