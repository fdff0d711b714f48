//! CTWedge's models: typed parameters, then constraints between `#` signs.

use std::sync::Arc;

use super::boolean::Connective;
use super::declarations::{Declarations, distinct, range, unquoted};
use super::infix::Language;
use super::lexicon::{self, Token};
use super::limits;
use super::meaning::{Meaning, Operand, Operator, UnknownValues};
use super::words::Text;
use crate::error::{Result, Source};
use crate::model::{Comparison, Model, Parameter, Rule};

/// Whether the text starts as a CTWedge model does.
pub fn has_heading(text: Text<'_>) -> bool {
    if !["Model", "/"]
        .iter()
        .any(|start| text.trim_start().starts_with(start))
    {
        return false;
    }
    let tokens: Vec<_> = lexicon::tokens(text).take(3).flatten().collect();
    matches!(tokens[..], [(_, model), (lexicon::Rule::word, _), (_, next)]
        if &*model == "Model" && &*next == "Parameters")
}

pub fn read(source: &Arc<Source>, unknown: UnknownValues) -> Result<Model> {
    let text = Text::of(source);
    let mut stream = Stream {
        unread: lexicon::tokens(text),
        next: Vec::new(),
        last: text,
    };
    stream.advance(0)?;
    stream.expect("Model")?;
    stream.operand("the model's name")?;
    stream.expect("Parameters")?;
    stream.expect(":")?;
    let mut model = Model::default();
    let mut declared = Declarations::default();
    loop {
        let name = stream.operand("the name of a parameter")?;
        stream.expect(":")?;
        let values = stream.values(name, &mut model)?;
        declared.add(name, Parameter::new(&*name, values), false, &mut model)?;
        stream.skip(";")?;
        if stream.skip("Constraints")? {
            stream.expect(":")?;
            break;
        } else if stream.next.is_empty() || stream.has(0, "#") {
            break;
        }
    }
    let language = Constraints(Meaning::new(&declared, unknown.max(UnknownValues::Numbers)));
    while let Some(&(_, open)) = stream.next.first() {
        stream.expect("#")?;
        let mut tokens = Vec::new();
        while !stream.skip("#")? {
            let Some(&token) = stream.next.first() else {
                return open.fail("this constraint is never closed by a `#`");
            };
            tokens.push(token);
            stream.advance(1)?;
        }
        let whole = lexicon::evaluate(&language, &tokens, open)?;
        model.rules.push(Rule {
            expr: language.0.condition(whole)?.finish(),
            place: Some(open.through(stream.last).place()),
        });
    }
    model.warnings.extend(language.0.into_warnings());
    Ok(model)
}

struct Stream<'a, Tokens> {
    unread: Tokens,
    /// The two tokens that come next, or fewer at the end.
    next: Vec<Token<'a>>,
    /// The token taken last, at first the whole text.
    last: Text<'a>,
}

impl<'a, Tokens: Iterator<Item = Result<Token<'a>>>> Stream<'a, Tokens> {
    fn advance(&mut self, count: usize) -> Result<()> {
        self.next.drain(..count).for_each(|(_, it)| self.last = it);
        for token in self.unread.by_ref().take(2 - self.next.len()) {
            self.next.push(token?);
        }
        Ok(())
    }

    fn has(&self, ahead: usize, token: &str) -> bool {
        (self.next.get(ahead)).is_some_and(|(_, text)| &**text == token)
    }

    fn skip(&mut self, token: &str) -> Result<bool> {
        let is_next = self.has(0, token);
        self.advance(is_next.into()).map(|()| is_next)
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.skip(token)? {
            return Ok(());
        }
        self.unexpected(&format!("`{token}`"))
    }

    fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        match self.next.first() {
            Some((_, found)) => found.fail(format!("expected {wanted}, found {found}")),
            None => (self.last).fail(format!("the file ends where {wanted} should follow")),
        }
    }

    fn operand(&mut self, what: &str) -> Result<Text<'a>> {
        let Some((word, rest)) = lexicon::operand(&self.next) else {
            return self.unexpected(what);
        };
        self.advance(self.next.len() - rest.len())?;
        Ok(word.part(unquoted(word.as_str())))
    }

    fn number(&mut self) -> Result<i64> {
        self.operand("a whole number")?.integer()
    }

    fn values(&mut self, name: Text<'a>, model: &mut Model) -> Result<Vec<String>> {
        if self.skip("Boolean")? || self.skip("boolean")? {
            Ok(vec!["true".into(), "false".into()])
        } else if self.skip("{")? {
            let mut values = Vec::new();
            while !self.skip("}")? {
                values.push(self.operand("a value or `}`")?);
                limits::VALUES.check(values.len(), name)?;
                self.skip(",")?;
            }
            let values = distinct(name, values, &mut model.warnings);
            Ok(values.iter().map(|value| value.as_str().into()).collect())
        } else if self.skip("[")? {
            let least = self.number()?;
            self.expect("..")?;
            let most = self.number()?;
            self.expect("]")?;
            let has_step = !self.has(1, ":") && self.skip("step")?;
            let step = if has_step { self.number()? } else { 1 };
            range(name, least, most, step)
        } else {
            self.unexpected("`Boolean`, values in `{ }` or a range such as `[1 .. 9]`")
        }
    }
}

/// The common meaning, with CTWedge's precedence.
struct Constraints<'a, 'd>(Meaning<'a, 'd>);

impl<'a> Language<'a> for Constraints<'a, '_> {
    type Value = Operand<'a>;
    type Operator = Operator;

    fn precedence(operator: Operator) -> u8 {
        match operator {
            Operator::Connect(Connective::Iff) => {
                Self::precedence(Operator::Connect(Connective::Implies))
            }
            Operator::Connect(_) | Operator::Compare(Comparison::Equal | Comparison::Unequal) => {
                Meaning::precedence(operator)
            }
            _ => Meaning::precedence(operator) + 1,
        }
    }

    fn prefix(&self, at: Text<'a>, operand: Operand<'a>) -> Result<Operand<'a>> {
        self.0.prefix(at, operand)
    }

    fn infix(
        &self,
        operator: Operator,
        at: Text<'a>,
        left: Operand<'a>,
        right: Operand<'a>,
    ) -> Result<Operand<'a>> {
        // After a parameter, a word that is one of its values is that value.
        if let (Operator::Compare(comparison), Operand::Word(name), &Operand::Word(value)) =
            (operator, &left, &right)
            && let Some(parameter) = self.0.declared.get(name)
            && parameter.value(&value).is_some()
        {
            let condition = self.0.with_constant(parameter, comparison, value)?;
            return Ok(Operand::Condition(condition, name.through(value)));
        }
        self.0.infix(operator, at, left, right)
    }
}
