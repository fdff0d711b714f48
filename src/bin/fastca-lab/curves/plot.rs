//! The plot: a panel for each model, with rows against CPU seconds.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::{Point, by_instance, by_tool};
use crate::Result;
use crate::chart::{COLOURS, INK, decades, font, tick};

/// In pixels. Four panels fill the width of a page on GitHub.
const PANEL: (u32, u32) = (215, 250);
/// The legend needs the width of the fewest.
const PANELS_ACROSS: (usize, usize) = (3, 4);
const LEGEND_HEIGHT: u32 = 28;
const FONT_SIZE: u32 = 15;
/// Generous for a character of that font.
const LETTER_WIDTH: i32 = 7;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// `limit` is the CPU time after which a run was ended.
pub fn panels(points: &[Point], limit: u64) -> Result<String> {
    let instances: Vec<&[Point]> = by_instance(points).collect();
    let across = instances.len().clamp(PANELS_ACROSS.0, PANELS_ACROSS.1);
    let down = instances.len().div_ceil(across);
    let size = (
        PANEL.0 * across as u32,
        PANEL.1 * down as u32 + LEGEND_HEIGHT,
    );
    let times = points.iter().filter_map(|it| Some(it.place()?.0));
    let longest = times.clone().fold(0.0, f64::max);
    let Range { start, end } = decades(times);
    // The last decade would be nearly empty after a run just over a power of ten.
    let times = start..end.min(2.0 * longest).max(10.0 * start);
    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        let (top, rest) = canvas.split_vertically(LEGEND_HEIGHT);
        legend(&top, instances[0])?;
        for (area, own) in rest.split_evenly((down, across)).iter().zip(instances) {
            panel(area, own, times.clone(), limit)?;
        }
        canvas.present()?;
    }
    Ok(svg)
}

fn colour(tool: usize) -> RGBColor {
    COLOURS[tool % COLOURS.len()]
}

/// Each tool has a shape as well as a colour.
fn mark(area: &Area<'_>, tool: usize, (x, y): (i32, i32)) -> Result<()> {
    let style = colour(tool).filled();
    match tool % 3 {
        0 => area.draw(&Circle::new((x, y), 3, style))?,
        1 => area.draw(&Rectangle::new([(x - 3, y - 3), (x + 3, y + 3)], style))?,
        _ => area.draw(&TriangleMarker::new((x, y), 5, style))?,
    }
    Ok(())
}

fn legend(area: &Area<'_>, points: &[Point]) -> Result<()> {
    let style = font(FONT_SIZE).pos(Pos::new(HPos::Left, VPos::Center));
    let (mut x, y) = (50, LEGEND_HEIGHT as i32 / 2);
    for (tool, own) in by_tool(points).enumerate() {
        mark(area, tool, (x, y))?;
        area.draw_text(&own[0].tool, &style, (x + 10, y))?;
        x += 35 + LETTER_WIDTH * own[0].tool.chars().count() as i32;
    }
    area.draw(&DashedPathElement::new([(x, y), (x + 20, y)], 4, 3, INK))?;
    Ok(area.draw_text("smallest published size", &style, (x + 26, y))?)
}

fn panel(area: &Area<'_>, points: &[Point], times: Range<f64>, limit: u64) -> Result<()> {
    let Point {
        instance,
        strength,
        record_size,
        ..
    } = &points[0];
    let sizes = points.iter().filter_map(|it| it.size).chain([*record_size]);
    let [least, most] = [sizes.clone().min(), sizes.max()].map(|it| it.unwrap_or(0) as f64);
    // Notes stand above the highest point.
    let lacking: Vec<_> = (by_tool(points).enumerate())
        .filter(|(_, own)| own.iter().all(|it| it.size.is_none()))
        .collect();
    let margin = 0.06 * (most - least).max(10.0);
    let top = most + margin * (1 + 2 * lacking.len()) as f64;
    let mut chart = ChartBuilder::on(area)
        .caption(
            format!("{instance}, strength {strength}"),
            font(FONT_SIZE + 1),
        )
        .margin_right(10)
        .margin_left(2)
        .x_label_area_size(38)
        .y_label_area_size(48)
        .build_cartesian_2d(times.clone().log_scale(), least - margin..top)?;
    (chart.configure_mesh().light_line_style(TRANSPARENT))
        .bold_line_style(INK.mix(0.2))
        .axis_style(INK)
        .set_all_tick_mark_size(3)
        .label_style(font(FONT_SIZE - 1))
        .x_labels(6)
        .y_labels(6)
        .x_label_formatter(&|&it| tick(it))
        .y_label_formatter(&|&it| tick(it))
        .x_desc("CPU seconds")
        .y_desc("rows")
        .draw()?;
    let record = [times.start, times.end].map(|time| (time, *record_size as f64));
    chart.draw_series(DashedLineSeries::new(record, 4, 3, INK.into()))?;
    let inside = |place: &(f64, f64)| {
        let ((x, y), (left, top)) = (chart.backend_coord(place), area.get_base_pixel());
        (x - left, y - top)
    };
    for (tool, own) in by_tool(points).enumerate() {
        let places = own.iter().filter_map(Point::place);
        let mut line: Vec<_> = (places.map(|(time, size)| inside(&(time, size as f64)))).collect();
        line.sort_unstable();
        area.draw(&PathElement::new(
            line.clone(),
            colour(tool).stroke_width(2),
        ))?;
        line.into_iter().try_for_each(|it| mark(area, tool, it))?;
    }
    let (right, top) = inside(&(times.end, top));
    for (line, (tool, own)) in (0..).zip(lacking) {
        let cause = if own.iter().all(|it| it.is_late) {
            format!("none in {limit} s")
        } else {
            "failed".into()
        };
        let colour = colour(tool);
        let style = (font(FONT_SIZE - 1).color(&colour)).pos(Pos::new(HPos::Right, VPos::Top));
        let place = (right, top + 3 + line * FONT_SIZE as i32);
        area.draw_text(&format!("{}: {cause}", own[0].tool), &style, place)?;
    }
    Ok(())
}
