//! Files that are longer than the window, which is made small here.

use super::*;
use crate::formats::suites::write_suite;
use crate::model::{Model, Parameter, Suite};

const HEIGHT: usize = 3000;

fn model() -> Model {
    let long = "é\" |".repeat(30);
    Model::new([
        Parameter::new("a", ["x", &long]),
        Parameter::new("b", ["0", "1", "2"]),
    ])
}

fn written(format: SuiteFormat) -> String {
    let rows = (0..HEIGHT as u32).map(|row| vec![row % 2, row % 3]);
    let (suite, mut bytes) = (
        Suite {
            rows: rows.collect(),
        },
        Vec::new(),
    );
    write_suite(&mut bytes, &model(), &suite, format).unwrap();
    String::from_utf8(bytes).unwrap()
}

/// The line and the first two cells of each row.
type Rows = Vec<(usize, [String; 2])>;

fn read(input: impl Read) -> Result<(Rows, Frame)> {
    let model = model();
    let mut columns = Columns::new(&model);
    columns.max_row_bytes = header::NEAR + 1000;
    let mut rows = Vec::new();
    let frame = Reader::open("s", input, &columns)?.read(|row, _| {
        rows.push((
            row.line,
            [0, 1].map(|at| row.record.cell(at).text.to_owned()),
        ));
        Ok(())
    })?;
    Ok((rows, frame))
}

fn refusal(input: impl Read) -> String {
    read(input).err().unwrap().to_string()
}

#[test]
fn every_row_is_read_with_its_line() {
    use SuiteFormat::{Csv, Github, Json, Markdown, Text, Tsv};
    let values = model().parameters.swap_remove(0).values;
    let first_lines = [
        (Text, 5),
        (Csv, 2),
        (Tsv, 2),
        (Json, 2),
        (Markdown, 3),
        (Github, 1),
    ];
    for (format, first) in first_lines {
        let text = written(format).replace('\n', "\r\n");
        let expected = (0..HEIGHT).map(|row| {
            let line = if format == Github { first } else { first + row };
            (line, [values[row % 2].clone(), (row % 3).to_string()])
        });
        let (rows, frame) = read(text.as_bytes()).unwrap();
        assert_eq!(frame.format, format);
        assert!(rows.into_iter().eq(expected), "{format:?}");
    }
}

#[test]
fn a_late_fault_has_its_place() {
    let line = HEIGHT + 2;
    let csv = written(SuiteFormat::Csv);
    for (end, cause) in [
        (&b"x,\xff"[..], "not UTF-8"),
        (b"x,1,1", "3 cells"),
        (b"\"x\n", "never closed"),
    ] {
        let message = refusal(csv.as_bytes().chain(end));
        assert!(
            message.contains(cause) && message.contains(&format!("s:{line}:")),
            "{message}"
        );
    }
    let json = written(SuiteFormat::Json);
    assert!(refusal(json.trim_end().trim_end_matches(']').as_bytes()).contains("ends before"));
    let page = written(SuiteFormat::Markdown) + "\nMore:\n\n|b|a|\n|-|-|\n";
    assert!(refusal(page.as_bytes()).contains("a second suite"));
}

#[test]
fn a_late_key_adds_a_column_unless_it_is_a_parameter() {
    let with = |key: &str| written(SuiteFormat::Json).replace("}\n]", &format!(",\"{key}\":1}}]"));
    let (_, frame) = read(with("note").as_bytes()).unwrap();
    assert_eq!(frame.other_columns(), ["note"]);
    assert!(refusal(with("B").as_bytes()).contains("comes too late"));
}

#[test]
fn an_endless_row_or_gap_is_refused() {
    for start in [
        "a,b\nx,0\n",
        "|a|b|\n|x|0|\n",
        "Parameters:\na: [x]\nConfigurations:\n1st ",
    ] {
        for byte in *b"x\n" {
            let message = refusal(start.as_bytes().chain(std::io::repeat(byte)));
            assert!(message.contains("no row ends within"), "{message}");
        }
    }
}
