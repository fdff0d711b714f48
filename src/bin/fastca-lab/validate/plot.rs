//! The scatter plot: a point for each formula, coloured by its answer.

use plotters::prelude::*;

use super::trial::{Row, Verdict};
use crate::Result;
use crate::chart::{COLOURS, INK, decades, font, tick};

/// Two panels, with fastca's time under model reduction up the side of both.
pub fn scatter(rows: &[Row]) -> Result<String> {
    let across: [fn(&Row) -> f64; 2] = [|row| row.batsat_median_ms, |row| row.unreduced_median_ms];
    let names = ["batsat, CPU ms", "fastca, unreduced, CPU ms"];
    let up = |row: &Row| row.reduced_median_ms;
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, (1000, 480)).into_drawing_area();

        for ((panel, across), name) in canvas.split_evenly((1, 2)).iter().zip(across).zip(names) {
            let (width, height) = (
                decades(rows.iter().map(across)),
                decades(rows.iter().map(up)),
            );
            let mut chart = ChartBuilder::on(panel)
                .margin(20)
                .x_label_area_size(45)
                .y_label_area_size(60)
                .build_cartesian_2d(width.log_scale(), height.log_scale())?;
            let label = |&time: &f64| tick(time);
            (chart.configure_mesh().light_line_style(TRANSPARENT))
                .bold_line_style(INK.mix(0.2))
                .axis_style(INK)
                .label_style(font(15))
                .x_label_formatter(&label)
                .y_label_formatter(&label)
                .x_desc(name)
                .y_desc("fastca, reduced, CPU ms")
                .draw()?;
            for ((verdict, answer), colour) in Verdict::ANSWERS.into_iter().zip(COLOURS) {
                let own = rows.iter().filter(|row| row.batsat_verdict == verdict);
                let dot = |row| Circle::new((across(row), up(row)), 2, colour.mix(0.5).filled());
                (chart.draw_series(own.map(dot))?.label(answer))
                    .legend(move |place| Circle::new(place, 4, colour.filled()));
            }
            (chart.configure_series_labels())
                .position(SeriesLabelPosition::UpperLeft)
                .label_font(font(15))
                .draw()?;
        }
        canvas.present()?;
    }
    Ok(svg)
}
