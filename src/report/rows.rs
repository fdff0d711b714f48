//! The table of rows. A large one shows its first page, and a script turns the pages.

use serde_json::json;

use super::measure::Measures;
use super::{Report, escaped, grouped, percentage};

/// A table of up to this many cells is written out whole.
const MAX_PLAIN_CELLS: usize = 20_000;
const PAGE_ROWS: usize = 100;
const PAGE_COLUMNS: usize = 50;
/// The most cells that the page carries, at about two bytes each.
const MAX_CELLS: usize = 5_000_000;

pub(super) fn section(report: &Report, measures: &Measures) -> String {
    let rows = &report.suite.rows;
    let columns: Vec<_> = report.model.columns().map(|(_, column)| column).collect();
    let carried = rows.len().min(MAX_CELLS / (columns.len() + 4));
    let note = |&covered: &u128| match (measures.possible(), measures.is_estimated) {
        (Some(all), false) => percentage(covered, all),
        (Some(all), true) => format!("≈ {:.1}%", 100.0 * covered as f64 / all.max(1) as f64),
        (None, false) => grouped(covered),
        (None, true) => format!("≈ {}", grouped(covered)),
    };
    let mut notes: Vec<String> = measures.covered[..carried].iter().map(note).collect();
    for invalid in measures
        .verdict
        .invalid_rows
        .iter()
        .filter(|invalid| invalid.row < carried)
    {
        notes[invalid.row] = "invalid".into();
    }
    let is_paged = rows.len() * columns.len() > MAX_PLAIN_CELLS;
    let (height, width) = if is_paged {
        (PAGE_ROWS, PAGE_COLUMNS)
    } else {
        (rows.len(), columns.len())
    };
    let cells = |tag: &str, texts: &mut dyn Iterator<Item = &str>| {
        let cells = texts
            .take(width)
            .map(|text| format!("<{tag}>{}</{tag}>", escaped(text)));
        cells.collect::<Vec<_>>().concat()
    };
    let header = cells("th", &mut columns.iter().map(|column| column.name.as_str()));
    let printed = report.model.printed(report.suite).zip(&notes).take(height);
    let lines = (1..).zip(printed).map(|(number, (row, note))| {
        let class = if note == "invalid" {
            r#" class="invalid""#
        } else {
            ""
        };
        format!(
            "<tr{class}><th>{number}</th><td>{note}</td>{}</tr>\n",
            cells("td", &mut row.into_iter())
        )
    });
    let table = format!(
        "<div class=\"scroll\"><table id=\"rows\"><thead><tr><th>Row</th><th>Covered so far</th>{header}</tr></thead>\n<tbody>{}</tbody></table></div>",
        lines.collect::<Vec<_>>().concat()
    );
    if !is_paged {
        return format!("<section><h2>Rows</h2>\n{table}</section>\n");
    }
    let packed = |row: &Vec<u32>| row.iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
    let data = json!({
        "names": columns.iter().map(|column| &column.name).collect::<Vec<_>>(),
        "values": columns.iter().map(|column| &column.values).collect::<Vec<_>>(),
        "rows": rows[..carried].iter().map(packed).collect::<Vec<_>>(),
        "notes": notes,
        "height": PAGE_ROWS,
        "width": PAGE_COLUMNS,
    });
    let cut = if carried < rows.len() {
        format!(
            r#"<p class="note">Only the first {} rows fit in this page.</p>"#,
            grouped(carried)
        )
    } else {
        String::new()
    };
    format!(
        r#"<section><h2>Rows</h2>{cut}
<noscript><p class="note">Without scripts, only the first {PAGE_ROWS} rows and {PAGE_COLUMNS} parameters are shown.</p></noscript>
<p class="pager"><label>Rows <select id="row-page"></select></label> <label>Parameters <select id="column-page"></select></label>
<label>whose name holds <input id="filter" type="search"></label></p>
{table}
<script type="application/json" id="suite">{}</script>
<script>{}</script></section>
"#,
        data.to_string().replace('<', "\\u003c"),
        include_str!("pager.js")
    )
}
