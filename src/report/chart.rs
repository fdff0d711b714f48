//! Line charts, as SVG.

/// The drawing, and the plot within it, in pixels.
const WIDTH: f64 = 520.0;
const HEIGHT: f64 = 270.0;
const LEFT: f64 = 58.0;
const RIGHT: f64 = WIDTH - 22.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 42.0;
/// An axis has about this many ticks.
const TICKS: f64 = 5.0;
/// Up to this many points of a line get a dot that tells its figures.
const MAX_DOTS: usize = 60;

pub(super) struct Axis {
    start: f64,
    end: f64,
    step: f64,
    unit: &'static str,
}

impl Axis {
    /// From a round number up to another, in steps of at least `finest`.
    pub fn new(least: f64, most: f64, finest: f64, unit: &'static str) -> Self {
        let rough = ((most - least) / TICKS).max(finest);
        let power = libm::pow(10.0, libm::floor(libm::log10(rough)));
        let mut steps = [1.0, 2.0, 5.0].into_iter().map(|digit| digit * power);
        let step = steps.find(|&step| step >= rough).unwrap_or(10.0 * power);
        let start = (least / step).floor() * step;
        Self {
            start,
            end: ((most / step).ceil() * step).max(start + step),
            step,
            unit,
        }
    }

    fn place(&self, value: f64, from: f64, to: f64) -> f64 {
        from + (to - from) * (value - self.start) / (self.end - self.start)
    }

    fn ticks(&self) -> impl Iterator<Item = (f64, String)> {
        let count = ((self.end - self.start) / self.step).round() as u32;
        let decimals = (-libm::floor(libm::log10(self.step))).max(0.0) as usize;
        (0..=count).map(move |tick| {
            let value = self.start + f64::from(tick) * self.step;
            let label = if value >= 1e6 && self.start == 0.0 {
                format!("{value:.1e}")
            } else {
                format!("{value:.decimals$}{}", self.unit)
            };
            (value, label)
        })
    }
}

pub(super) struct Line<'a> {
    pub class: &'static str,
    pub points: Vec<(f64, f64)>,
    /// Whether a value holds until the next point.
    pub is_stepped: bool,
    /// What to say of the point at a position.
    pub describe: &'a dyn Fn(usize) -> String,
}

pub(super) fn chart(caption: &str, across: &Axis, up: &Axis, lines: &[Line]) -> String {
    let x = |value| across.place(value, LEFT, RIGHT);
    let y = |value| up.place(value, BOTTOM, TOP);
    let mut parts = vec![format!(
        r#"<svg class="chart" viewBox="0 0 {WIDTH} {HEIGHT}" role="img" aria-label="A line against {caption}">"#
    )];
    parts.extend(up.ticks().map(|(value, label)| {
        let y = y(value);
        format!(r#"<path class="grid" d="M{LEFT} {y:.1}H{RIGHT}"/><text class="end" x="{}" y="{:.1}">{label}</text>"#, LEFT - 8.0, y + 4.0)
    }));
    let below = |x: f64, y: f64, label: &str| {
        format!(r#"<text class="middle" x="{x:.1}" y="{y}">{label}</text>"#)
    };
    parts.extend(
        across
            .ticks()
            .map(|(value, label)| below(x(value), BOTTOM + 18.0, &label)),
    );
    parts.push(below(f64::midpoint(LEFT, RIGHT), HEIGHT - 4.0, caption));
    for Line {
        class,
        points,
        is_stepped,
        describe,
    } in lines
    {
        let placed = points.iter().map(|&(across, up)| (x(across), y(up)));
        let mut moves: Vec<String> = (placed.clone().enumerate())
            .map(|(position, (x, y))| match (position, is_stepped) {
                (0, _) => format!("M{x:.0} {y:.0}"),
                (_, true) => format!("H{x:.0}V{y:.0}"),
                (_, false) => format!("L{x:.0} {y:.0}"),
            })
            .collect();
        // Whole pixels keep a line through a million rows short.
        moves.dedup();
        parts.push(format!(
            r#"<path class="line {class}" d="{}"/>"#,
            moves.concat()
        ));
        let every = points.len().div_ceil(MAX_DOTS);
        let dots = placed
            .enumerate()
            .filter(|(position, _)| position % every == 0 || position + 1 == points.len());
        parts.extend(dots.map(|(position, (x, y))| {
            format!(r#"<circle class="{class}" cx="{x:.0}" cy="{y:.0}" r="2.5"><title>{}</title></circle>"#, describe(position))
        }));
    }
    parts.concat() + "</svg>"
}
