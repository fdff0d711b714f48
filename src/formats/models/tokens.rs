//! Runs a grammar over a text a batch of tokens at a time. pest keeps all that it matches, so a
//! whole file at once would cost a hundred times its size before any limit could be checked.

use pest::iterators::Pairs;
use pest::{Parser, RuleType};

use super::limits;
use super::words::Text;
use crate::error::{Error, Result};

/// The tokens of a text. `batch` must match the start of any text that is not empty.
pub fn of<'a, Grammar: Parser<Rule>, Rule: RuleType>(
    text: Text<'a>,
    batch: Rule,
) -> impl Iterator<Item = Result<(Rule, Text<'a>)>> {
    let mut rest = text.as_str();
    let mut matched: Option<Pairs<'a, Rule>> = None;
    let mut open = 0_usize;
    std::iter::from_fn(move || {
        loop {
            if let Some(pair) = matched.as_mut().and_then(Iterator::next) {
                let token = text.part(pair.as_str());
                open += usize::from(&*token == "(");
                open = open.saturating_sub(usize::from(&*token == ")"));
                let checked = limits::OPEN_BRACKETS.check(open, token);
                return Some(checked.map(|()| (pair.as_rule(), token)));
            }
            let unread = Some(std::mem::take(&mut rest)).filter(|it| !it.is_empty())?;
            let Some(whole) = Grammar::parse(batch, unread).into_iter().flatten().next() else {
                let place = text.part(unread).place();
                return Some(Err(Error::Internal(format!("no token starts at {place}"))));
            };
            rest = &unread[whole.as_str().len()..];
            matched = Some(whole.into_inner());
        }
    })
}
