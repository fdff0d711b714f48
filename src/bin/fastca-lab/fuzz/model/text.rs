//! A model as FastCA text, or in PICT's language.

use std::fmt;

use super::rule::{Link, Order, Rule, Term};
use super::{Cell, Group, MARK, Model};

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (lines, comment) = if self.is_pict {
            (self.pict_lines(), "#")
        } else {
            (self.fastca_lines(), "--")
        };
        let json = serde_json::to_string(self).map_err(|_| fmt::Error)?;
        writeln!(out, "{}\n{comment}{MARK}{json}", lines.join("\n"))
    }
}

fn names(columns: impl IntoIterator<Item = usize>) -> String {
    let names: Vec<String> = columns.into_iter().map(|at| format!("p{at}")).collect();
    names.join(", ")
}

impl Model {
    /// The values as they are declared and printed.
    pub fn values(&self, at: usize) -> Vec<String> {
        let is_marked = |value| self.is_pict && self.parameters[at].is_invalid(value);
        let printed =
            |value| ["", "~"][usize::from(is_marked(value))].to_owned() + &self.name((at, value));
        (0..self.parameters[at].size).map(printed).collect()
    }

    /// A value or the blank, as a rule or a required row names it.
    fn name(&self, (at, value): Cell) -> String {
        let parameter = &self.parameters[at];
        match parameter.numbers.get(value) {
            Some(number) => number.to_string(),
            None if value == parameter.size => "\"\"".into(),
            None => format!("v{value}"),
        }
    }

    fn fastca_lines(&self) -> Vec<String> {
        let declared = |at: usize| {
            let (parameter, values) = (&self.parameters[at], self.values(at));
            let kind = ["int", "enum"][usize::from(parameter.numbers.is_empty())];
            let (valid, invalid) = values.split_at(parameter.size - parameter.invalid);
            let lists = [valid.join(", "), invalid.join(", ")].join("; ");
            format!("p{at} ({kind}): {}", lists.trim_end_matches("; "))
        };
        let related = |(number, Group { columns, strength }): (usize, &Group)| {
            format!("R{number}: ({}, {strength})", names(columns.clone()))
        };
        let required = |pattern: &Vec<Cell>| {
            let mut cells = vec!["*".to_owned(); self.columns];
            (pattern.iter()).for_each(|&cell| cells[cell.0] = self.name(cell));
            cells.join(", ")
        };
        let applies = |(at, condition)| format!("p{at}: {}", self.rule(condition));
        let header = self.patterns.first().map(|_| names(0..self.columns));
        let tests = header.into_iter().chain(self.patterns.iter().map(required));
        let hidden = self.columns..self.parameters.len();
        let sections: [(&str, Vec<String>); 6] = [
            ("Parameter", (0..self.columns).map(declared).collect()),
            ("Auxiliar", hidden.map(declared).collect()),
            ("Condition", self.conditions().map(applies).collect()),
            (
                "Constraint",
                self.rules.iter().map(|it| self.rule(it)).collect(),
            ),
            ("Relation", (1..).zip(&self.groups).map(related).collect()),
            ("Test Set", tests.collect()),
        ];
        let filled = sections.iter().filter(|(_, lines)| !lines.is_empty());
        (filled.map(|(title, lines)| format!("[{title}]\n{}\n", lines.join("\n")))).collect()
    }

    fn pict_lines(&self) -> Vec<String> {
        let declared = |at: usize| {
            let order = self.parameters[at].order.map(|it| format!(" @ {it}"));
            format!(
                "p{at}{}: {}",
                order.unwrap_or_default(),
                self.values(at).join(", ")
            )
        };
        let sub_model =
            |it: &Group| format!("{{ {} }} @ {}", names(it.columns.clone()), it.strength);
        let constraint = |rule: &Rule| match rule {
            Rule::Join(Link::Implies, parts) => {
                format!("IF {} THEN {};", self.rule(&parts[0]), self.rule(&parts[1]))
            }
            _ => self.rule(rule) + ";",
        };
        ((0..self.columns).map(declared))
            .chain(self.groups.iter().map(sub_model))
            .chain(self.rules.iter().map(constraint))
            .collect()
    }

    fn rule(&self, rule: &Rule) -> String {
        let sign = |order: Order| match order {
            Order::Unequal if self.is_pict => "<>",
            _ => ["<", "<=", ">=", ">", "=", "!="][order as usize],
        };
        match rule {
            &Rule::Is {
                parameter,
                value,
                is_so,
            } => {
                let is_quoted = self.is_pict && self.parameters[parameter].numbers.is_empty();
                let quote = if is_quoted { "\"" } else { "" };
                let sign = sign(if is_so { Order::Equal } else { Order::Unequal });
                let (left, right) = (
                    self.term(&Term::Parameter(parameter)),
                    self.name((parameter, value)),
                );
                format!("{left} {sign} {quote}{right}{quote}")
            }
            Rule::Compare(order, [left, right]) => {
                format!("{} {} {}", self.term(left), sign(*order), self.term(right))
            }
            Rule::Not(inner) if self.is_pict => format!("NOT ({})", self.rule(inner)),
            Rule::Not(inner) => format!("!({})", self.rule(inner)),
            Rule::Join(link, parts) => {
                let [left, right] = parts.each_ref().map(|it| format!("({})", self.rule(it)));
                match link {
                    _ if !self.is_pict => {
                        format!("{left} {} {right}", ["&&", "||", "=>", "="][*link as usize])
                    }
                    Link::And => format!("{left} AND {right}"),
                    Link::Or => format!("{left} OR {right}"),
                    Link::Implies => format!("NOT {left} OR {right}"),
                    Link::Agree => format!("{left} AND {right} OR NOT {left} AND NOT {right}"),
                }
            }
        }
    }

    fn term(&self, term: &Term) -> String {
        match term {
            Term::Number(number) => number.to_string(),
            Term::Parameter(at) if self.is_pict => format!("[p{at}]"),
            Term::Parameter(at) => format!("p{at}"),
            Term::Apply(operation, terms) => {
                let [left, right] = terms.each_ref().map(|term| match term {
                    Term::Apply(..) => format!("({})", self.term(term)),
                    _ => self.term(term),
                });
                format!(
                    "{left} {} {right}",
                    ["+", "-", "*", "/", "%"][*operation as usize]
                )
            }
        }
    }
}
