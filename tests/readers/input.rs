//! What all formats share: encodings, detection and options.

use fastca::formats::decode;
use fastca::formats::models::{CasaConstraints, ModelFormat};
use proptest::prelude::*;

use super::baital::{CLAFER, SMT};
use super::ctwedge::CTWEDGE;
use super::feature_models::{UVL, XML};
use super::pict::PICT;
use super::*;

const TEXT: &str = "[Parameter]\ngröße(enum): klein, groß\nn(int): 1, 2\n[Constraint]\n\
    größe=\"groß\" => n * 2 > (3) || !(n != -1 + 2)\n[Relation]\nR: (n, 1)\n[Test Set]\nn\n2\n";
const CNF: &str = "c 1 größe\nc 2$ n bool\nc ind 1 2 0\np cnf 2 1\n-1 2 0\n";
const MODELS: [&str; 8] = [TEXT, CNF, XML, UVL, PICT, CTWEDGE, SMT, CLAFER];

#[test]
fn marks_and_line_ends_make_no_difference() {
    for text in MODELS {
        let clean = read(text);
        let windows = format!("\u{feff}{}", text.replace('\n', " \r\n"));
        let utf16 = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            utf16,
            windows.into_bytes(),
            text.replace('\n', "\r").into_bytes(),
        ] {
            let model =
                parse_model(&decode("model", &bytes).unwrap(), &ReadOptions::default()).unwrap();
            assert_eq!(model.parameters, clean.parameters);
            assert_eq!(valid_rows(&model, ""), valid_rows(&clean, ""));
            assert_eq!(rule_lines(&model), rule_lines(&clean));
        }
    }
}

#[test]
fn other_encodings_are_refused_with_the_place() {
    let message = |bytes| decode("model", bytes).unwrap_err().to_string();
    assert!(message(b"[Parameter]\ngr\xf6\xdfe: 1").contains("model:2:3"));
    assert!(message(b"[\0P\0").contains("save the file as UTF-8"));
}

#[test]
fn what_is_no_model_is_refused() {
    assert_refused("a shopping list", &["not a model"]);
    assert_refused(" \n", &["is empty"]);
}

#[test]
fn a_given_format_overrides_detection() {
    let options = ReadOptions {
        format: Some(ModelFormat::Dimacs),
        ..ReadOptions::default()
    };
    assert_says(
        read_with(TEXT, &options),
        &["expected the number of a variable"],
    );
}

#[test]
fn options_without_meaning_are_refused() {
    assert_says(
        read_covering(TEXT, Cover::Concrete),
        &["--cover concrete", "FastCA/ACTS"],
    );
    assert_says(
        read_covering(CNF, Cover::Leaves),
        &["--cover leaves", "DIMACS"],
    );
    let options = ReadOptions {
        constraints: CasaConstraints::None,
        ..ReadOptions::default()
    };
    assert_says(read_with(TEXT, &options), &["--no-constraints", "CASA"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_damaged_model_is_read_or_blamed_on_the_input(
        text in prop::sample::select(&MODELS[..]),
        edits in prop::collection::vec((any::<prop::sample::Index>(), 0..6_usize, "[ -~\n\r\té\u{a0}]{0,2}"), 1..4),
    ) {
        let mut letters: Vec<char> = text.chars().collect();
        for (at, length, new) in edits {
            let start = at.index(letters.len());
            letters.splice(start..letters.len().min(start + length), new.chars());
        }
        match read_with(&String::from_iter(letters), &ReadOptions::default()) {
            Ok(model) => prop_assert!(model.parameters.iter().all(|parameter| !parameter.values.is_empty())),
            Err(fastca::Error::Input(message)) => prop_assert!(!message.to_string().is_empty()),
            Err(other) => prop_assert!(false, "{other}"),
        }
    }
}
