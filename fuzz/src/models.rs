//! A target for each model format. What is read must be sound, and keep its meaning when written.

use std::sync::Arc;

use fastca::count::{Question, Weights};
use fastca::formats::decode;
use fastca::formats::models::{
    CasaConstraints, Cover, ModelFormat, PictOptions, ReadOptions, add_constraints, parse_model,
    write_model,
};
use fastca::{Model, Source, explain};

use crate::{SHOP, accepted, file_of};

/// Parts an input into a model and its second file.
const FORM_FEED: u8 = 12;
/// A larger model is not written, since that rightly takes long.
const MOST_WRITTEN_VALUES: usize = 300;

/// Also gives the last line to the readers of rules in code, of `--why` and of `--weight`.
pub fn fastca(data: &[u8]) {
    let options = ReadOptions {
        base_choice: data.len().is_multiple_of(13),
        ..options(data, ModelFormat::Fastca)
    };
    read(data, &options);
    let text = String::from_utf8_lossy(data);
    let line = text.lines().last().unwrap_or_default();
    let mut model = SHOP.clone();
    if accepted(add_constraints(&mut model, [line])).is_some() {
        write(&model, ModelFormat::Pict);
    }
    accepted(explain::parse_cells(&SHOP, line));
    accepted(Weights::default().set_named(&SHOP, line));
}

/// The second file holds seed rows.
pub fn pict(data: &[u8]) {
    let (model, seeds) = two_files(data);
    let mut options = options(data, ModelFormat::Pict);
    options.seed_rows = seeds.map(file_of);
    if data.len().is_multiple_of(13) {
        options.pict = PictOptions {
            case_sensitive: true,
            value_separator: ' ',
            alias_separator: 'é',
            negative_prefix: '-',
        };
    }
    read(model, &options);
}

pub fn casa(data: &[u8]) {
    let (model, constraints) = two_files(data);
    let mut options = options(data, ModelFormat::Casa);
    options.constraints = constraints
        .map(file_of)
        .map_or(CasaConstraints::None, CasaConstraints::File);
    read(model, &options);
}

/// Also reads the weights and the kind of count.
pub fn dimacs(data: &[u8]) {
    if let Some((model, source)) = read(data, &options(data, ModelFormat::Dimacs)) {
        accepted(Question::new(model, &source));
    }
}

pub fn ctwedge(data: &[u8]) {
    read(data, &options(data, ModelFormat::Ctwedge));
}

pub fn clafer(data: &[u8]) {
    read(data, &options(data, ModelFormat::Clafer));
}

pub fn smt(data: &[u8]) {
    read(data, &options(data, ModelFormat::Smt));
}

pub fn featureide(data: &[u8]) {
    read(data, &options(data, ModelFormat::FeatureIde));
}

pub fn uvl(data: &[u8]) {
    read(data, &options(data, ModelFormat::Uvl));
}

fn two_files(data: &[u8]) -> (&[u8], Option<&[u8]>) {
    let mut files = data.splitn(2, |&byte| byte == FORM_FEED);
    (files.next().unwrap_or(data), files.next())
}

fn options(data: &[u8], format: ModelFormat) -> ReadOptions {
    let length = data.len();
    ReadOptions {
        format: (!length.is_multiple_of(5)).then_some(format),
        allow_unknown_values: length.is_multiple_of(3),
        cover: match length % 31 {
            0..10 => Some(Cover::All),
            10 => Some(Cover::Concrete),
            11 => Some(Cover::Leaves),
            _ => None,
        },
        ..ReadOptions::default()
    }
}

fn read(data: &[u8], options: &ReadOptions) -> Option<(Model, Arc<Source>)> {
    let source = accepted(decode("model", data))?;
    let model = accepted(parse_model(&source, options))?;
    for warning in model.warnings.iter().take(3) {
        assert!(!warning.to_string().is_empty());
    }
    // A writer validates the model before all else.
    use ModelFormat::{Casa, Dimacs, Fastca, Pict};
    write(&model, [Fastca, Pict, Dimacs, Casa][data.len() % 4]);
    Some((model, source))
}

fn write(model: &Model, format: ModelFormat) {
    let values: usize = model.parameters.iter().map(|it| it.values.len()).sum();
    if values > MOST_WRITTEN_VALUES {
        return;
    }
    let result = write_model(model, format);
    if let Err(error) = &result {
        let message = error.to_string();
        let unsound = [
            "rule ",
            "required row ",
            "group ",
            "the parameter ",
            "a sub-model ",
        ];
        assert!(
            !unsound.iter().any(|it| message.starts_with(it)),
            "{message}"
        );
    }
    let is_text = matches!(format, ModelFormat::Fastca | ModelFormat::Pict);
    if let Some(written) = accepted(result).filter(|_| is_text) {
        let options = ReadOptions {
            format: Some(format),
            ..ReadOptions::default()
        };
        let again = parse_model(&Source::new("written", &written.text), &options).unwrap();
        assert!(agree(model, &again), "{}", written.text);
    }
}

/// Whether the two allow the same of a few rows. Either may order its names differently.
fn agree(model: &Model, again: &Model) -> bool {
    let mut state = 1_u32;
    let mut below = |count: usize| {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 16) % count as u32
    };
    (0..8).all(|_| {
        let sizes = model.parameters.iter().map(|it| it.values.len());
        let row: Vec<u32> = sizes.map(&mut below).collect();
        let theirs = again.parameters.iter().map(|parameter| {
            let mut cells = model.parameters.iter().zip(&row);
            let (own, &value) = cells.find(|(own, _)| own.name == parameter.name)?;
            let name = &own.values[value as usize];
            match own.negative.contains(&value) {
                true => parameter.position_of(&format!("~{name}")),
                false => None,
            }
            .or_else(|| parameter.position_of(name))
        });
        let theirs: Vec<u32> = theirs.collect::<Option<_>>().expect("a name was lost");
        model.broken_rule(&row).is_none() == again.broken_rule(&theirs).is_none()
    })
}
