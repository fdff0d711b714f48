//! Suite files: what is written reads back, and so does what people and spreadsheets save.

use fastca::formats::suites::{OldCell, SuiteFormat, parse_old_suite, parse_suite, write_suite};
use fastca::model::{Parameter, Role};
use fastca::{Model, Suite};
use proptest::collection::{btree_map, btree_set, vec};
use proptest::prelude::*;

fn model_of(parameters: impl IntoIterator<Item = Parameter>) -> Model {
    Model {
        parameters: parameters.into_iter().collect(),
        ..Model::default()
    }
}

fn model() -> Model {
    model_of([
        Parameter::new("os", ["linux", "mac os"]),
        Parameter {
            role: Role::Hidden,
            ..Parameter::new("helper", ["0", "1"])
        },
        Parameter::new("perl", ["5.8", "5.10"]),
        Parameter::new("tls", ["false", "true"]),
    ])
}

fn suite() -> Suite {
    Suite {
        rows: vec![vec![0, 1, 1], vec![1, 0, 0]],
    }
}

fn written(model: &Model, suite: &Suite, format: SuiteFormat) -> Vec<u8> {
    let mut bytes = Vec::new();
    write_suite(&mut bytes, model, suite, format).unwrap();
    bytes
}

fn refusal(text: &str) -> String {
    one_line(&parse_suite("s", text.as_bytes(), &model()).unwrap_err())
}

/// An error as `file:line: message (help)`.
fn one_line(error: &fastca::Error) -> String {
    let fastca::Error::Input(diagnostic) = error else {
        panic!("not an error in the input: {error}")
    };
    let place = diagnostic.place.as_ref().map(|place| format!("{place}: "));
    let help = diagnostic.help.as_ref().map(|help| format!(" ({help})"));
    place.unwrap_or_default() + &diagnostic.message + &help.unwrap_or_default()
}

#[test]
fn each_format_has_its_layout() {
    let text = |format| String::from_utf8(written(&model(), &suite(), format)).unwrap();
    assert_eq!(
        text(SuiteFormat::Text),
        "Parameters:\nos: [linux, \"mac os\"]\nperl: [5.8, 5.10]\ntls: [false, true]\n\
         Configurations:\n1st   linux 5.10 true\n2nd   \"mac os\" 5.8 false\n\
         Found Covering Array of size : 2\n"
    );
    let csv = "os,perl,tls\nlinux,5.10,true\nmac os,5.8,false\n";
    assert_eq!(text(SuiteFormat::Csv), csv);
    assert_eq!(text(SuiteFormat::Tsv), csv.replace(',', "\t"));
    assert_eq!(
        text(SuiteFormat::Markdown),
        "| os | perl | tls |\n| --- | --- | --- |\n| linux | 5.10 | true |\n| mac os | 5.8 | false |\n"
    );
    let one = r#"{"os":"linux","perl":"5.10","tls":"true"}"#;
    let two = r#"{"os":"mac os","perl":"5.8","tls":"false"}"#;
    assert_eq!(
        text(SuiteFormat::Json),
        format!("[\n  {one},\n  {two}\n]\n")
    );
    let matrix = format!("{{\"include\":[{one},{two}]}}\n");
    assert_eq!(text(SuiteFormat::Github), matrix);
}

#[test]
fn files_as_people_save_them_give_the_same_suite() {
    for text in [
        "\u{feff}os;perl;tls\r\nlinux;5.10;TRUE\r\n;;\r\nmac os;5.8;FALSE\r\n",
        "Release tests, os and perl\n\ntls\tos\tperl\n1\tlinux\t5.10\n\n0\tmac os\t5.8",
        "sep=;\nID;OS;Perl;TLS;notes\n1;linux;5.10;true;\"two\nlines\"\n2;mac os;5.8;false\n",
        "os, perl, tls,,\rlinux, 5.10 , true,,\r\"mac os\",5.8,false,,\r",
        "# Plan\n\nos | perl | tls\n:--|--:|---\nlinux | 5.10 | true\nmac os | 5.8 | false\n\nDone.",
        r#"[{"tls": true, "os": "linux", "perl": 5.10}, {"os": "mac os", "perl": 5.8, "tls": 0}]"#,
        // FastCA's own output, which does not quote.
        "Total steps : 9\n\nprinting solution...\nParameters:\nos: [linux, mac os]\n\
         perl: [5.8, 5.10]\ntls: [false, true]\n\nConfigurations:\n\
         1st  linux 5.10 true\n2nd  mac os 5.8 false\n",
    ] {
        let file = parse_suite("s", text.as_bytes(), &model());
        assert_eq!(file.expect(text).suite, suite(), "{text}");
    }
}

#[test]
fn rows_know_their_lines_and_other_columns_are_named() {
    let text = "Title\r\nid,os,perl,tls\r\n\r\n1,linux,5.10,true\r\n2,mac os,5.8,false";
    let file = parse_suite("s", text.as_bytes(), &model()).unwrap();
    let places: Vec<_> = file.places.iter().map(ToString::to_string).collect();
    assert_eq!(places, ["s:4", "s:5"]);
    assert_eq!(file.other_columns, ["id"]);
}

#[test]
fn faults_are_named_with_their_place() {
    for (text, expected) in [
        (
            "os,perl,tls\n\nlinus,5.8,true",
            "s:3: `linus` is not a value of `os` (did you mean `linux`?)",
        ),
        (
            "os,perl,tls\nlinux,5.1,true",
            "s:2: `5.1` is not a value of `perl` (the model spells it `5.10`",
        ),
        (
            "os,perl,tls\nlinux,5.8",
            "s:2: this row has no value for `tls`",
        ),
        (
            "os,perl,tls\nlinux,5,8,true",
            "s:2: this row has 4 cells, the header 3",
        ),
        (
            "Title\nos;pearl;tls\n",
            "s:2: the suite has no column for `perl` (if `pearl` is meant",
        ),
        (
            "os,perl,tls,os\n",
            "s:1: more than one column is named `os`",
        ),
        ("linux,5.8,true\n", "s has no header"),
        ("", "s has no header"),
        (
            "os,perl,tls,note\nlinux,5.8,true,\"oops\nlinux,5.10,true,\n",
            "s:2: a quote is never closed",
        ),
        (
            "[\n{\"os\": \"linux\"}]",
            "s:2: the suite has no column for `perl`, `tls`",
        ),
        ("[{\"os\": \"linux\",\n\"perl\" 5}]", "s:2: expected `:`"),
        (
            "Parameters:\nos: [linux]\nperl: [5.8]\ntls: [true]\nConfigurations:\nlinux 5.8 true",
            "s:6: expected a row",
        ),
    ] {
        let message = refusal(text);
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn unquoted_words_that_group_in_two_ways_are_refused() {
    let model = model_of([
        Parameter::new("p", ["a", "a b"]),
        Parameter::new("q", ["b c", "c"]),
    ]);
    let text = "Parameters:\np: [a, a b]\nq: [b c, c]\nConfigurations:\n1st  a b c\n";
    let error = parse_suite("s", text.as_bytes(), &model).unwrap_err();
    assert!(one_line(&error).starts_with("s:5: the words"), "{error}");
}

/// Models whose names and values are full of what the formats give a meaning to.
fn awkward_model() -> impl Strategy<Value = Model> {
    let text = |least| format!("[-aA1é =+@(|!'\",;:#&*_<`\\[\\]\\\\\t\n]{{{least},4}}");
    let text = |least| proptest::string::string_regex(&text(least)).unwrap();
    let names = text(1).prop_map(|name| name + "n");
    btree_map(names, btree_set(text(0), 1..4), 1..4).prop_map(|parameters| {
        let parameters = parameters.into_iter();
        model_of(parameters.map(|(name, values)| Parameter::new(name, values)))
    })
}

proptest! {
    #![proptest_config(crate::random::seeded())]

    #[test]
    fn what_is_written_reads_back(model in awkward_model(), height in 0..4_u32) {
        let row = |row| model.parameters.iter().map(|p| row % p.values.len() as u32).collect();
        let suite = Suite { rows: (0..height).map(row).collect() };
        for &format in SuiteFormat::ALL {
            let bytes = written(&model, &suite, format);
            let read = parse_suite("s", &bytes, &model).map(|file| file.suite);
            let read = read.map_err(|error| error.to_string());
            prop_assert_eq!(read, Ok(suite.clone()), "{:?}", String::from_utf8_lossy(&bytes));
        }
    }

    #[test]
    fn damaged_files_give_rows_of_the_model_or_an_error(
        format in proptest::sample::select(SuiteFormat::ALL),
        damage in vec((any::<prop::sample::Index>(), proptest::sample::select(&b"\"|,\n\r []{}\\0\xc3"[..])), 1..4),
    ) {
        let mut bytes = written(&model(), &suite(), format);
        for (position, byte) in damage {
            *position.get_mut(&mut bytes) = byte;
        }
        match parse_suite("s", &bytes, &model()) {
            Ok(file) => prop_assert!(file.suite.rows.iter().flatten().all(|&value| value < 2)),
            Err(error) => prop_assert!(one_line(&error).starts_with('s'), "{error}"),
        }
    }
}

/// The old suite after an update that keeps its rows, gives every open cell its last value, and
/// adds the row `mac os, 5.8, false` if asked.
fn updated(bytes: &[u8], adds_row: bool, format: Option<SuiteFormat>) -> Vec<u8> {
    let old = parse_old_suite("s", bytes, &model()).unwrap();
    let filled = |row: &Vec<OldCell>| row.iter().map(|cell| cell.value().unwrap_or(1)).collect();
    let added = adds_row.then(|| vec![1, 0, 0]);
    let rows = old.rows.iter().map(filled).chain(added).collect();
    let origins: Vec<_> = (0..old.rows.len()).map(Some).collect();
    let (mut out, format) = (Vec::new(), format.unwrap_or(old.format));
    let written = old.write(&mut out, &model(), &Suite { rows }, &origins, format);
    written.map(|()| out).unwrap()
}

#[test]
fn an_old_suite_is_read_as_far_as_it_fits() {
    let text = "os\nid;tls;os;pearl\n1;;linux;5.8\n2;TRUE;beos;5.8\n";
    let old = parse_old_suite("s", text.as_bytes(), &model()).unwrap();
    let (unknown, empty) = (OldCell::Unknown("beos".into()), || OldCell::Empty);
    assert_eq!(old.rows[0], [OldCell::Value(0), empty(), empty()]);
    assert_eq!(old.rows[1], [unknown, empty(), OldCell::Value(1)]);
    assert_eq!(old.places[1].to_string(), "s:4");
    assert_eq!(old.new_columns, [1]);
    assert_eq!(old.other_columns, ["id", "pearl"]);
    assert!(old.warnings[0].to_string().contains("if `pearl` is meant"));
    for (doubtful, expected) in [
        ("a,b\n1,2\n", "s has no header"),
        (r#"[{"a": 1}]"#, "s:1: the suite has no column for"),
        (
            "os,perl\nlinux,5.1\n",
            "s:2: `5.1` is not a value of `perl` (if `5.10` is meant",
        ),
        (
            "os,perl\nMacOS,5.8\n",
            "s:2: `MacOS` is not a value of `os` (if `mac os` is meant",
        ),
        (
            "os,perl,tls\nlinux,5.8,\nTotal,,1 test\n",
            "s:3: this row holds no value",
        ),
    ] {
        let message = one_line(&parse_old_suite("s", doubtful.as_bytes(), &model()).unwrap_err());
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn an_updated_file_keeps_what_its_owner_added() {
    for (old, new) in [
        (
            "\u{feff}Plan;;\r\nid;TLS;os;note\r\n7;TRUE;linux;\"a;b\"\r\n",
            "\u{feff}Plan;;\r\nid;TLS;os;perl;note\r\n7;TRUE;linux;5.10;\"a;b\"\r\n;false;mac os;5.8;\r\n",
        ),
        (
            "# Plan\n\n|n|perl|tls|\n|-|-|-|\n|1|5.8|true|\n\n|who|\n|-|\n|me|\n",
            "# Plan\n\n| n | os | perl | tls |\n| --- | --- | --- | --- |\n| 1 | mac os | 5.8 | true |\n\
             |  | mac os | 5.8 | false |\n\n|who|\n|-|\n|me|\n",
        ),
        (
            r#"{"include": [{"os": "linux", "perl": 5.10, "env": {"A": 1}, "x": null}], "n": [1]}"#,
            r#"{"include": [{"os":"linux","perl":5.10,"tls":"true","env":{"A": 1},"x":null},{"os":"mac os","perl":"5.8","tls":"false"}], "n": [1]}"#,
        ),
    ] {
        assert_eq!(
            String::from_utf8(updated(old.as_bytes(), true, None)).unwrap(),
            new
        );
    }
}

#[test]
fn other_columns_survive_every_format_and_no_change_changes_nothing() {
    let csv =
        ",tls,note,os,perl,note\n1,true,\"=a, \"\"b\"\"\n|c\",linux,5.10,\n2,false,,mac os,5.8,x\n";
    for &format in SuiteFormat::ALL {
        let bytes = updated(csv.as_bytes(), false, Some(format));
        assert_eq!(updated(&bytes, false, None), bytes, "{format:?}");
        let back = String::from_utf8(updated(&bytes, false, Some(SuiteFormat::Csv))).unwrap();
        assert_eq!(back.replace("'=", "="), csv, "{format:?}");
    }
}

#[test]
fn a_blank_reads_back_from_every_format_and_from_a_missing_key() {
    let conditional = |name| Parameter {
        blank: Some(1),
        ..Parameter::new(name, ["x", ""])
    };
    let model = model_of([
        conditional("a"),
        Parameter::new("on", ["no", "yes"]),
        conditional("b"),
    ]);
    let rows = vec![vec![1, 0, 1], vec![0, 1, 0]];
    let suite = Suite { rows };
    let sparse = br#"[{"on": "no", "a": null}, {"on": "yes", "a": "x", "b": "x"}]"#.to_vec();
    let files = SuiteFormat::ALL
        .iter()
        .map(|&format| written(&model, &suite, format));
    for bytes in files.chain([sparse]) {
        assert_eq!(parse_suite("s", &bytes, &model).unwrap().suite, suite);
        let old = parse_old_suite("s", &bytes, &model).unwrap();
        assert!(old.is_unchanged_in(&suite, &[Some(0), Some(1)]));
    }
}

/// A workbook as a person would keep it: a cover sheet, a title, and cells that are not text.
fn typed_workbook() -> Vec<u8> {
    use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "os").unwrap();
    let sheet = workbook.add_worksheet().set_name("Tests").unwrap();
    sheet.write(0, 0, "Release 2").unwrap();
    sheet
        .write_row(2, 1, ["os", "perl", "tls", "due", "cost"])
        .unwrap();
    sheet.write_column(3, 1, ["linux", "mac os"]).unwrap();
    sheet.write_column(3, 2, [5.1, 5.8]).unwrap();
    sheet.write_column(3, 3, [true, false]).unwrap();
    let day = ExcelDateTime::from_ymd(2024, 2, 1).unwrap();
    let format = Format::new().set_num_format("d/m/yy");
    sheet.write_with_format(3, 4, &day, &format).unwrap();
    sheet.write(3, 5, 0.1 + 0.2).unwrap();
    workbook.save_to_buffer().unwrap()
}

#[test]
fn a_workbook_is_read_as_a_spreadsheet_saves_it() {
    let file = parse_suite("s", &typed_workbook(), &model()).unwrap();
    assert_eq!(file.suite, suite());
    assert_eq!(file.places[1].to_string(), "s[Tests]:5");
    let again = updated(&typed_workbook(), true, None);
    assert_eq!(
        String::from_utf8(updated(&again, false, Some(SuiteFormat::Json)))
            .unwrap()
            .lines()
            .nth(1),
        Some(r#"  {"os":"linux","perl":"5.10","tls":"true","due":"2024-02-01","cost":0.3},"#)
    );

    let mut twins = model();
    twins.parameters[2].values.push("5.1".into());
    let message = one_line(&parse_suite("s", &typed_workbook(), &twins).unwrap_err());
    assert!(message.starts_with("s[Tests]:4: the number 5.1 under `perl` could be any of"));
}

#[test]
fn a_workbook_holds_text_and_no_time_of_writing() {
    use calamine::{Data, Reader, Xlsx};
    let values = [
        "5.10",
        "=1+1",
        "true",
        "007",
        "<r><t>a</t></r>",
        "_x0041_",
        " \r\u{1}",
    ];
    let model = model_of([Parameter::new("p", values)]);
    let rows = (0..values.len() as u32).map(|value| vec![value]).collect();
    let bytes = written(&model, &Suite { rows }, SuiteFormat::Xlsx);
    let mut workbook = Xlsx::new(std::io::Cursor::new(bytes)).unwrap();
    let cells = workbook.worksheet_range("Suite").unwrap();
    let cells: Vec<_> = cells.rows().skip(1).map(|row| row[0].clone()).collect();
    assert_eq!(cells, values.map(|value| Data::String(value.into())));
    assert!(format!("{:?}", workbook.workbook_properties()).contains("2000-01-01"));
}

#[test]
fn a_workbook_that_unpacks_to_more_than_the_limit_or_than_it_says_is_refused() {
    for (size, expected) in [
        (1_u32 << 30, "larger than the limit"),
        (9, "cannot be read"),
    ] {
        let mut bytes = written(&model(), &suite(), SuiteFormat::Xlsx);
        for at in 0..bytes.len() {
            if bytes[at..].starts_with(b"PK\x01\x02") {
                bytes[at + 24..at + 28].copy_from_slice(&size.to_le_bytes());
            }
        }
        let message = one_line(&parse_suite("s", &bytes, &model()).unwrap_err());
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn aliases_take_turns_and_read_back_as_their_value() {
    let model = model_of([Parameter {
        aliases: vec![(1, "osx".into())],
        ..Parameter::new("os", ["linux", "mac"])
    }]);
    let rows = vec![vec![1], vec![0], vec![1], vec![1]];
    let suite = Suite { rows };
    assert_eq!(
        written(&model, &suite, SuiteFormat::Csv),
        b"os\nmac\nlinux\nosx\nmac\n"
    );
    for &format in SuiteFormat::ALL {
        let file = parse_suite("s", &written(&model, &suite, format), &model);
        assert_eq!(file.unwrap().suite, suite);
    }
}

#[test]
fn cells_of_any_width_come_back_as_they_were() {
    let sizes = [1, 2, 3, 1000, 5, 4, 257, 2, 64, 65, 300, 9, 700];
    let parameter = |(at, size): (usize, u32)| {
        Parameter::new(format!("p{at}"), (0..size).map(|it| it.to_string()))
    };
    let model = model_of(sizes.into_iter().enumerate().map(parameter));
    let rows = (0..300_u32).map(|row| sizes.map(|size| row * 997 % size).to_vec());
    let suite = Suite {
        rows: rows.collect(),
    };
    let bytes = written(&model, &suite, SuiteFormat::Csv);
    let file = parse_suite("s", &bytes, &model).unwrap();
    assert_eq!(file.suite, suite);
    assert_eq!(file.places[0].text(), ["0"; 13].join(","));
    let origins: Vec<_> = (0..300).map(Some).collect();
    let old = parse_old_suite("s", &bytes, &model).unwrap();
    assert!(old.is_unchanged_in(&suite, &origins));
}

#[test]
fn a_workbook_that_could_not_be_read_back_is_not_written() {
    let switches =
        |count| model_of((0..count).map(|at| Parameter::new(format!("p{at}"), ["0", "1"])));
    assert!(SuiteFormat::Xlsx.room(&switches(16_385)).is_err());
    assert!(SuiteFormat::Csv.room(&switches(16_385)).is_ok());
    let wordy = model_of([Parameter::new("p", ["x".repeat(32_768)])]);
    assert!(SuiteFormat::Xlsx.room(&wordy).is_err());
    let model = switches(1);
    let rows = vec![vec![0]; SuiteFormat::Xlsx.room(&model).unwrap() + 1];
    let refusal = write_suite(&mut Vec::new(), &model, &Suite { rows }, SuiteFormat::Xlsx);
    assert_eq!(
        refusal.unwrap_err().kind(),
        std::io::ErrorKind::FileTooLarge
    );
}
