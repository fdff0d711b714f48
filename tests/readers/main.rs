//! The model readers, judged by which rows a model allows and by what their errors say.

mod baital;
mod casa;
mod ctwedge;
mod dimacs;
mod feature_models;
mod input;
mod limits;
mod pict;
mod text;

use fastca::formats::models::{Cover, ReadOptions, parse_model};
use fastca::model::Role;
use fastca::{Model, Result, Source};

fn read_with(text: &str, options: &ReadOptions) -> Result<Model> {
    parse_model(&Source::new("model", text), options)
}

fn read_covering(text: &str, cover: Cover) -> Result<Model> {
    read_with(
        text,
        &ReadOptions {
            cover: Some(cover),
            ..ReadOptions::default()
        },
    )
}

#[track_caller]
fn read(text: &str) -> Model {
    read_with(text, &ReadOptions::default()).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn assert_says(result: Result<Model>, phrases: &[&str]) {
    let message = match result {
        Ok(_) => panic!("expected an error that says {phrases:?}"),
        Err(error) => error.to_string(),
    };
    for phrase in phrases {
        assert!(message.contains(phrase), "no {phrase:?} in:\n{message}");
    }
}

#[track_caller]
fn assert_refused(text: &str, phrases: &[&str]) {
    assert_says(read_with(text, &ReadOptions::default()), phrases);
}

/// Every row over all parameters, in order.
fn all_rows(model: &Model) -> Vec<Vec<u32>> {
    model
        .parameters
        .iter()
        .fold(vec![Vec::new()], |rows, parameter| {
            let values = 0..parameter.values.len() as u32;
            let longer = |row: Vec<u32>| {
                values
                    .clone()
                    .map(move |value| [&row[..], &[value]].concat())
            };
            rows.into_iter().flat_map(longer).collect()
        })
}

/// The valid rows, each as its values with `separator` between them.
fn valid_rows(model: &Model, separator: &str) -> Vec<String> {
    let rows = all_rows(model)
        .into_iter()
        .filter(|row| model.broken_rule(row).is_none());
    let spelt = rows.map(|row| {
        let cells = model.parameters.iter().zip(row);
        let values: Vec<_> = cells
            .map(|(parameter, value)| &*parameter.values[value as usize])
            .collect();
        values.join(separator)
    });
    spelt.collect()
}

fn names(model: &Model, role: Role) -> Vec<&str> {
    let matching = model
        .parameters
        .iter()
        .filter(|parameter| parameter.role == role);
    matching.map(|parameter| &*parameter.name).collect()
}

fn rule_lines(model: &Model) -> Vec<usize> {
    model
        .rules
        .iter()
        .map(|rule| rule.place.as_ref().unwrap().line())
        .collect()
}
