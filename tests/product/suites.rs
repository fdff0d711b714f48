//! Suite files: what is written reads back, and so does what people and spreadsheets save.

use fastca::formats::suites::{SuiteFormat, parse_suite, write_suite};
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
