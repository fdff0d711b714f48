//! Finds the header of a suite: the first record that names the most columns. It may stand under
//! a title, under any separator, and in any of a file's sheets or tables.

use super::columns::Columns;
use super::limits::MAX_TITLE;
use super::record::{Record, Splitter, offset_of};
use super::window::Window;
use super::{SuiteFormat, delimited, json, markdown, text};
use crate::error::{Diagnostic, Error, Place, Result};

/// A header that names most columns ends the search once so many bytes have shown no better one.
pub(super) const NEAR: usize = 64 << 10;

/// The best header of one way to see a table in a file.
pub(super) struct Candidate<T> {
    pub named: usize,
    pub header: Record,
    /// Sheets and pipe tables are tables of their own, while separators are views of one table.
    pub is_separate: bool,
    pub at: T,
}

/// The first candidate that names the most columns.
///
/// # Errors
/// If it and another that names as many are tables of their own.
pub(super) fn choose<T>(
    candidates: impl Iterator<Item = Candidate<T>>,
    columns: &Columns,
    place_of: impl Fn(&T) -> Place,
) -> Result<Option<Candidate<T>>> {
    let (mut best, mut rival) = (None::<Candidate<T>>, None);
    for candidate in candidates {
        match &best {
            Some(best) if candidate.named <= best.named => {
                if candidate.named == best.named && candidate.is_separate && best.is_separate {
                    rival.get_or_insert(candidate.at);
                }
            }
            _ if candidate.named == columns.len() && !candidate.is_separate => {
                return Ok(Some(candidate));
            }
            _ => (best, rival) = (Some(candidate), None),
        }
    }
    match (best, rival) {
        (Some(best), Some(rival)) => Err(second_suite(&place_of(&best.at), place_of(&rival))),
        (best, _) => Ok(best),
    }
}

fn second_suite(first: &Place, second: Place) -> Error {
    let message = format!("here starts a second suite, after that at {first}");
    let help = "join the two, or keep each in a file of its own";
    Diagnostic::new(message).at(second).help(help).into()
}

/// The start of a table in a text.
pub(super) struct Opening<'t> {
    pub format: SuiteFormat,
    pub delimiter: Option<u8>,
    pub header: Record,
    /// The header as it was written. Empty only for an empty JSON list.
    pub written: &'t str,
    /// What precedes the table, and what follows its header.
    pub before: &'t str,
    pub rest: &'t str,
    pub splitter: Box<dyn Splitter>,
}

pub(super) fn open<'t>(window: &'t Window, columns: &Columns) -> Result<Option<Opening<'t>>> {
    let head = window.rest();
    let json_fault = match json::is_json(head).then(|| json::open(window, columns)) {
        Some(Ok(opening)) => return Ok(Some(opening)),
        Some(Err(fault)) => Some(fault),
        None => None,
    };
    if let Some(opening) = text::open(head).map_err(|fault| window.error(fault))? {
        return Ok(Some(opening));
    }
    let find = |reach| {
        let candidates = views(head, columns).filter_map(|it| it.best(columns, reach));
        choose(candidates, columns, |(_, written)| window.place_of(written))
    };
    let found = match find(NEAR)? {
        Some(found) if columns.is_most(found.named) => Some(found),
        _ => find(window.reach)?,
    };
    // A header may open as JSON does, but only a full one is no accident.
    let is_full = found.as_ref().is_some_and(|it| it.named == columns.len());
    if let Some(fault) = json_fault.filter(|_| !is_full) {
        return Err(window.error(fault));
    }
    Ok(found.map(|Candidate { header, at, .. }| {
        let (view, written) = at;
        let (mut splitter, mut rest) = (view.splitter(), view.text);
        // Once more, to bring the splitter to the end of the header.
        while let Ok(Some(title)) = splitter.split(&mut rest, &mut Record::default())
            && title.as_ptr() < written.as_ptr()
        {}
        Opening {
            format: view.format,
            delimiter: view.delimiter,
            header,
            written,
            before: &head[..offset_of(head, written)],
            rest,
            splitter,
        }
    }))
}

/// Refuses a pipe table in the rest that could be the suite as well as the one that was read. Only
/// a file that is longer than the window can get this far with one.
pub(super) fn refuse_later_table(
    window: &Window,
    columns: &Columns,
    (header, place): (&Record, &Place),
) -> Result<()> {
    let (rest, named) = (window.rest(), columns.named_by(header));
    let mut later = pipe_tables(rest).filter_map(|view| view.best(columns, NEAR));
    match later.find(|candidate| candidate.named >= named) {
        Some(rival) => Err(second_suite(place, window.place_of(rival.at.1))),
        None => Ok(()),
    }
}

/// One way to see a table in a text.
#[derive(Clone, Copy)]
struct View<'t> {
    format: SuiteFormat,
    delimiter: Option<u8>,
    /// From the table's start on.
    text: &'t str,
}

fn views<'t>(text: &'t str, columns: &Columns) -> impl Iterator<Item = View<'t>> {
    // A lone column has no separator, and may hold any of them.
    let none = (columns.len() == 1).then_some(None);
    let delimiters = none.into_iter().chain(b",;\t".map(Some));
    let separated = delimiters.map(move |delimiter| View {
        format: match delimiter {
            Some(b'\t') => SuiteFormat::Tsv,
            _ => SuiteFormat::Csv,
        },
        delimiter,
        text,
    });
    separated.chain(pipe_tables(text))
}

fn pipe_tables(text: &str) -> impl Iterator<Item = View<'_>> {
    markdown::tables(text).map(|text| View {
        format: SuiteFormat::Markdown,
        delimiter: None,
        text,
    })
}

impl<'t> View<'t> {
    fn splitter(self) -> Box<dyn Splitter> {
        match self.format {
            SuiteFormat::Markdown => Box::new(markdown::Rows::default()),
            _ => Box::new(delimited::Rows::new(self.delimiter)),
        }
    }

    /// The best header among the records that start within `reach` bytes, as it was written.
    fn best(self, columns: &Columns, reach: usize) -> Option<Candidate<(Self, &'t str)>> {
        let (mut splitter, mut rest) = (self.splitter(), self.text);
        let (mut best, mut most, mut record) = (None, 0, Record::default());
        for _ in 0..=MAX_TITLE {
            record.clear();
            let Ok(Some(written)) = splitter.split(&mut rest, &mut record) else {
                break;
            };
            let named = columns.named_by(&record);
            if named > most {
                most = named;
                best = Some(Candidate {
                    named,
                    header: record.clone(),
                    is_separate: self.format == SuiteFormat::Markdown,
                    at: (self, written),
                });
            }
            if most == columns.len() || offset_of(self.text, rest) > reach {
                break;
            }
        }
        best
    }
}
