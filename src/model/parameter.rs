//! Parameters, and the names of their values.

use rustc_hash::FxHashSet;

/// One input of the system under test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name, as written.
    pub name: String,
    /// Its values, as written. Never empty.
    pub values: Vec<String>,
    /// Whether it is covered and printed.
    pub role: Role,
    /// The position of the empty value that it takes where it does not apply. Combinations with
    /// that value need no covering.
    pub blank: Option<u32>,
    /// The positions of its invalid values, ascending. A row holds at most one invalid value, and
    /// then counts only for the combinations that include it.
    pub negative: Vec<u32>,
    /// Further names of its values, each with the position of its value, by ascending position.
    /// No name stands for two values.
    pub aliases: Vec<(u32, String)>,
    /// How much each value is preferred where coverage leaves a choice; empty if all are alike.
    pub weights: Vec<u32>,
    /// The positions of its usual values, the most usual first.
    pub base_choices: Vec<u32>,
}

/// What a suite owes a parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Its combinations are covered and it has a column in the output.
    #[default]
    Covered,
    /// It has a column in the output, but its combinations need no covering.
    Shown,
    /// It only serves the rules: a row is valid if some value of it satisfies them.
    Hidden,
}

impl Parameter {
    /// A covered parameter.
    pub fn new(
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            values: values.into_iter().map(Into::into).collect(),
            role: Role::Covered,
            blank: None,
            negative: Vec::new(),
            aliases: Vec::new(),
            weights: Vec::new(),
            base_choices: Vec::new(),
        }
    }

    /// The name to print for a value that has been printed `turn` times before: its own name and
    /// its aliases take turns.
    ///
    /// # Panics
    /// If there is no such value.
    pub fn printed(&self, value: u32, turn: usize) -> &str {
        let aliases = self.aliases_of(value);
        match (turn % (aliases.len() + 1)).checked_sub(1) {
            Some(alias) => &aliases[alias].1,
            None => &self.values[value as usize],
        }
    }

    /// Every name that stands for a value, with the value's position: own names, aliases, and
    /// then the invalid values without PICT's `~`, unless that is another's name.
    pub fn names(&self) -> impl Iterator<Item = (&str, u32)> {
        let own = self.values.iter().map(String::as_str).zip(0..);
        let aliases = self.aliases.iter();
        let printed = own.chain(aliases.map(|(value, name)| (name.as_str(), *value)));
        let mut taken = FxHashSet::default();
        if !self.negative.is_empty() {
            taken.extend(printed.clone().map(|(name, _)| name));
        }
        let unmarked = self.negative.iter().filter_map(move |&value| {
            let name = self.values.get(value as usize)?.strip_prefix('~')?;
            (!name.is_empty() && !taken.contains(name)).then_some((name, value))
        });
        printed.chain(unmarked)
    }

    /// The position of the value with exactly this name or alias.
    pub fn position_of(&self, name: &str) -> Option<u32> {
        let mut names = self.names();
        names.find_map(|(own, value)| (own == name).then_some(value))
    }

    /// Whether it is what PICT calls a result: a column that follows from the others.
    pub(crate) fn is_result(&self) -> bool {
        self.role == Role::Shown && self.name.starts_with('$')
    }

    pub(crate) fn is_negative(&self, value: u32) -> bool {
        self.negative.binary_search(&value).is_ok()
    }

    pub(crate) fn aliases_of(&self, value: u32) -> &[(u32, String)] {
        let start = self.aliases.partition_point(|(own, _)| *own < value);
        let rest = &self.aliases[start..];
        &rest[..rest.partition_point(|(own, _)| *own == value)]
    }
}
