//! A scene's values, ready to be written as TOML or compared with an earlier state.

use std::fmt::{self, Display, Write};

use toml_edit::Key;

/// A value to write.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Data {
    /// A number, text or short list, already in TOML's spelling.
    Atom(String),
    List(Vec<Data>),
    Table(Vec<Entry>),
}

/// One key of a table.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub key: String,
    /// None for an optional key that is not set.
    pub value: Option<Data>,
    pub role: Role,
}

/// Whether a key needs to be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Role {
    /// It does.
    Given,
    /// Reading gives this value anyway.
    Default,
    /// It stands for the defaults of the table's other keys, as a material's `preset` does.
    Shorthand,
}

impl Entry {
    pub fn given(key: &str, value: Option<Data>) -> Self {
        Self { key: key.to_owned(), value, role: Role::Given }
    }

    /// The value, unless it is the default.
    pub fn needed(&self) -> Option<&Data> {
        self.value.as_ref().filter(|_| self.role != Role::Default)
    }
}

impl Data {
    pub fn text(text: &str) -> Self {
        Self::Atom(toml_edit::Value::from(text).to_string())
    }

    /// A table's keys; none for anything else.
    pub fn entries(&self) -> &[Entry] {
        if let Self::Table(entries) = self { entries } else { &[] }
    }

    /// The keys that must be written, with their values.
    pub fn needed(&self) -> impl Iterator<Item = (Key, &Self)> {
        self.entries().iter().filter_map(|entry| Some((Key::new(&entry.key), entry.needed()?)))
    }

    /// Appends a table under a header such as `[camera]`.
    pub fn write_section(&self, header: &str, text: &mut String) {
        // Writing to a string cannot fail.
        let _ = writeln!(text, "\n{header}");
        for (key, value) in self.needed() {
            let _ = writeln!(text, "{key} = {value}");
        }
    }
}

/// On one line.
impl Display for Data {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Atom(text) => out.write_str(text),
            Self::List(items) => write!(out, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", ")),
            Self::Table(_) => {
                let pairs: Vec<_> = self.needed().map(|(key, value)| format!("{key} = {value}")).collect();
                if pairs.is_empty() { out.write_str("{}") } else { write!(out, "{{ {} }}", pairs.join(", ")) }
            }
        }
    }
}
