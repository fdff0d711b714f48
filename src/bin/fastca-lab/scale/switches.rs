//! Models of two-valued parameters: the same clauses in each format, and a feature tree.

use rand::RngExt;

use crate::cnf::Cnf;
use crate::support::Rng;

#[derive(Clone, Copy)]
pub enum Syntax {
    Fastca,
    Pict,
    Ctwedge,
    Casa,
    Dimacs,
    FeatureIde,
    Uvl,
    Smt,
    Clafer,
}

/// How a format with names writes a model. `@` stands for a switch's number, or for a clause.
struct Spelling {
    head: &'static str,
    switch: &'static str,
    middle: &'static str,
    clause: &'static str,
    /// A switch that is on, one that is off, and what stands between two of them.
    terms: [&'static str; 3],
    tail: &'static str,
}

impl Syntax {
    pub const ALL: [Self; 9] = [
        Self::Fastca,
        Self::Pict,
        Self::Ctwedge,
        Self::Casa,
        Self::Dimacs,
        Self::FeatureIde,
        Self::Uvl,
        Self::Smt,
        Self::Clafer,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Fastca => "fastca-text",
            Self::Pict => "pict-text",
            Self::Ctwedge => "ctwedge",
            Self::Casa => "casa",
            Self::Dimacs => "dimacs",
            Self::FeatureIde => "featureide",
            Self::Uvl => "uvl",
            Self::Smt => "smt",
            Self::Clafer => "clafer",
        }
    }

    /// So many switches, and twice as many random clauses, which leave many rows valid.
    pub fn files(self, switches: usize, rng: &mut Rng) -> Vec<(String, String)> {
        let cnf = Cnf::random(switches as i32, 2 * switches, 3, rng);
        let spelling = |head, switch, middle, clause, terms, tail| Spelling {
            head,
            switch,
            middle,
            clause,
            terms,
            tail,
        };
        let infix = ["s@", "!s@", " || "];
        let spelling = match self {
            Self::Casa => return casa(&cnf),
            Self::Dimacs => return vec![("model.cnf".into(), cnf.to_string())],
            Self::Fastca => {
                let switch = "s@ (boolean): true, false";
                spelling("[Parameter]", switch, "[Constraint]", "@", infix, "")
            }
            Self::Pict => {
                let terms = ["[s@] = \"on\"", "[s@] <> \"on\"", " OR "];
                spelling("", "s@: on, off", "", "@;", terms, "")
            }
            Self::Ctwedge => {
                let head = "Model Panel\nParameters:";
                spelling(head, "s@: Boolean", "Constraints:", "# @ #", infix, "")
            }
            Self::FeatureIde => spelling(
                "<featureModel><struct><and name=\"Panel\" abstract=\"true\">",
                "<feature name=\"s@\"/>",
                "</and></struct><constraints>",
                "<rule><disj>@</disj></rule>",
                ["<var>s@</var>", "<not><var>s@</var></not>", ""],
                "</constraints></featureModel>",
            ),
            Self::Uvl => {
                let (head, terms) = ("features\n\tPanel\n\t\toptional", ["s@", "!s@", " | "]);
                spelling(head, "\t\t\ts@", "constraints", "\t@", terms, "")
            }
            Self::Smt => {
                let (switch, terms) = ("(declare-fun s@ () Bool)", ["s@", "(not s@)", " "]);
                spelling("", switch, "", "(assert (or @))", terms, "")
            }
            Self::Clafer => {
                let terms = ["s@", "not s@", " || "];
                spelling("abstract Panel", "  s@", "Cp : Panel", "[@]", terms, "")
            }
        };
        vec![("model.txt".into(), spelling.text(&cnf))]
    }
}

impl Spelling {
    fn text(&self, cnf: &Cnf) -> String {
        let numbered = |form: &str, number: i32| form.replace('@', &number.to_string());
        let clause = |clause: &Vec<i32>| {
            let term = |&it: &i32| numbered(self.terms[usize::from(it < 0)], it.abs());
            let terms: Vec<String> = clause.iter().map(term).collect();
            self.clause.replace('@', &terms.join(self.terms[2]))
        };
        let mut lines = vec![self.head.to_owned()];
        lines.extend((1..=cnf.variables).map(|number| numbered(self.switch, number)));
        lines.push(self.middle.into());
        lines.extend(cnf.clauses.iter().map(clause));
        lines.join("\n") + "\n" + self.tail
    }
}

fn casa(cnf: &Cnf) -> Vec<(String, String)> {
    let sizes = "2 ".repeat(cnf.variables as usize);
    let mut clauses = vec![cnf.clauses.len().to_string()];
    for clause in &cnf.clauses {
        let term = |&it: &i32| format!("- {}", 2 * (it.abs() - 1) + i32::from(it < 0));
        let terms: Vec<String> = clause.iter().map(term).collect();
        clauses.extend([clause.len().to_string(), terms.join(" ")]);
    }
    let model = format!("2\n{}\n{sizes}\n", cnf.variables);
    vec![
        ("model.model".into(), model),
        ("model.constraints".into(), clauses.join("\n")),
    ]
}

/// A tree in UVL, with a rule between nearby features for every tenth of them.
pub fn feature_tree(features: usize, rng: &mut Rng) -> String {
    const KINDS: [&str; 5] = ["optional", "optional", "or", "alternative", "mandatory"];
    let mut lines = vec!["features".to_owned()];
    // Features still to write, each with its depth and the size of its subtree.
    let mut open = vec![(1, features)];
    let mut optional_leaves = Vec::new();
    let mut kind_at = vec!["mandatory"; 2 * features + 2];
    for number in 0..features {
        let (depth, size) = open.pop().expect("the sizes add up");
        lines.push(format!("{}f{number}", "\t".repeat(depth)));
        if size == 1 {
            optional_leaves.extend((kind_at[depth] == "optional").then_some(number));
            continue;
        }
        kind_at[depth + 2] = KINDS[rng.random_range(0..if number == 0 { 1 } else { KINDS.len() })];
        lines.push(format!("{}{}", "\t".repeat(depth + 1), kind_at[depth + 2]));
        let children = rng.random_range(2..=6).min(size - 1);
        let share = |child| (depth + 2, (size - 1 + child) / children);
        open.extend((0..children).map(share));
    }
    let pairs = optional_leaves.windows(4).step_by(2).take(features / 10);
    let rules: Vec<String> = (pairs.map(|it| format!("\tf{} => f{}", it[0], it[3]))).collect();
    lines.extend(rules.first().map(|_| "constraints".into()));
    [lines, rules].concat().join("\n") + "\n"
}
