//! The page beside the plot: how soon each tool reaches the size of the best peer.

use super::{Arguments, FASTCA, Point, by_instance, by_tool};
use crate::support::{self, escaped};

const HEADER: &str = "\
| Model | Record | Best peer | Tool | Fewest rows | CPU seconds for those | CPU seconds to equal the best peer |
|---|--:|--:|---|--:|--:|--:|";

pub fn page(points: &[Point], arguments: &Arguments) -> String {
    let name = escaped(&arguments.name);
    format!(
        "# Size against time

![Rows against CPU seconds, for each model](<{name}.svg>)

{}

Each point is a run of its own at strength {}, whose array passed `fastca check`. A time is that of
the quickest run that gave so few rows. [{name}.csv](<{name}.csv>) has every run.

- Seed: {}. Limits of each run: {} CPU seconds and {} MiB.
- Hardware: {}.
",
        table(points, points),
        arguments.strength,
        arguments.seed,
        arguments.limits.seconds(),
        arguments.limits.memory,
        support::hardware(),
    )
}

/// The best peer is looked for among `rivals`.
pub fn table(points: &[Point], rivals: &[Point]) -> String {
    let mut lines = vec![HEADER.to_owned()];
    for own in by_instance(points).flat_map(by_tool) {
        let Point {
            instance,
            record_size,
            tool,
            ..
        } = &own[0];
        let peers = (rivals.iter()).filter(|it| it.instance == *instance && it.tool != FASTCA);
        let target = peers.filter_map(|it| it.size).min();
        let fewest = own.iter().filter_map(|it| it.size).min();
        let rows = |size: Option<usize>| size.map_or("none".into(), |it| it.to_string());
        let time_to = |size: Option<usize>| {
            let reached = own
                .iter()
                .filter_map(Point::place)
                .filter(|it| Some(it.1) <= size);
            let quickest = reached.map(|it| it.0).min_by(f64::total_cmp);
            let lack = size.map_or("n/a", |_| "not reached");
            quickest.map_or(lack.into(), |seconds| format!("{seconds:.2}"))
        };
        lines.push(format!(
            "| {} | {record_size} | {} | {} | {} | {} | {} |",
            escaped(instance),
            rows(target),
            escaped(tool),
            rows(fewest),
            time_to(fewest),
            time_to(target),
        ));
    }
    lines.join("\n")
}
