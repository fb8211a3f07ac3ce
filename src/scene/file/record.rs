//! Tables with fixed keys. Each lists its keys once, for reading, writing and error messages alike.

use serde_json::json;
use toml_edit::TableLike;

use super::data::{Data, Entry, Role};
use super::field::{Field, Schema};
use super::node::Node;
use crate::error::{Invalid, check};

/// A table with fixed keys.
pub(super) trait Record: Clone {
    /// Every key at its default.
    fn blank() -> Self;

    /// Values that between them take every key, where one key decides which others there are.
    fn forms() -> Vec<Self> {
        vec![Self::blank()]
    }

    /// Shows each key to `keys`, in the order in which they are written.
    fn keys(&mut self, keys: &mut Keys<'_>);

    /// The defaults for reading `table`, where one key decides the others'.
    fn start(_table: &dyn TableLike) -> Result<Self, Invalid> {
        Ok(Self::blank())
    }

    /// What [`Record::start`] will give for this value once it is written.
    fn baseline(&self) -> Self {
        Self::blank()
    }

    /// Why `key` is out of place here, if it is more than a misspelling.
    fn stray(&self, _key: &str) -> Option<String> {
        None
    }
}

/// Reads, writes or describes each key that it is shown.
pub(super) struct Keys<'a>(KeyAccess<'a>);

enum KeyAccess<'a> {
    Read { table: &'a dyn TableLike, found: usize, error: Option<Invalid> },
    Write(&'a mut Vec<(Entry, Need)>),
    Describe(&'a mut Schema),
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Optional,
    Shown,
    Required,
}

impl Keys<'_> {
    /// A key that is left out of the file at its default.
    pub fn key(&mut self, key: &str, value: &mut impl Field) {
        self.visit(key, value, Need::Optional);
    }

    /// A key that has a default, but is clearer when written.
    pub fn shown(&mut self, key: &str, value: &mut impl Field) {
        self.visit(key, value, Need::Shown);
    }

    /// A key that has no default.
    pub fn required(&mut self, key: &str, value: &mut impl Field) {
        self.visit(key, value, Need::Required);
    }

    /// A key that [`Record::start`] has read, and that only stands for the defaults of others.
    pub fn shorthand(&mut self, key: &str, schema: impl FnOnce() -> Schema, write: impl FnOnce() -> Option<Data>) {
        match &mut self.0 {
            KeyAccess::Describe(table) => table["properties"][key] = schema(),
            KeyAccess::Read { table, found, .. } => *found += usize::from(table.contains_key(key)),
            KeyAccess::Write(out) => {
                out.push((Entry { role: Role::Shorthand, ..Entry::given(key, write()) }, Need::Shown))
            }
        }
    }

    fn visit<T: Field>(&mut self, key: &str, value: &mut T, need: Need) {
        match &mut self.0 {
            KeyAccess::Write(out) => out.push((Entry::given(key, value.write()), need)),
            KeyAccess::Describe(table) => describe(table, key, value, need),
            KeyAccess::Read { table, found, error } => {
                let read = match table.get(key) {
                    Some(item) => {
                        *found += 1;
                        T::read(Node::Item(item)).map(|read| *value = read).map_err(|error| error.under(key))
                    }
                    None => check::require(need != Need::Required, key, "is missing; it has no default, so add it"),
                };
                *error = error.take().or(read.err());
            }
        }
    }
}

impl<T: Record> Field for T {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        read_onto(node, T::start)
    }

    fn write(&self) -> Option<Data> {
        Some(write_against(self, self.baseline()))
    }

    fn schema() -> Schema {
        schema_of(T::forms())
    }
}

/// A record's keys, with those marked that have the same value in `baseline`.
pub(super) fn write_against<T: Record>(record: &T, baseline: T) -> Data {
    let defaults = entries(baseline);
    let mark = |(mut entry, need): (Entry, Need)| {
        if need == Need::Optional && defaults.iter().any(|(default, _)| *default == entry) {
            entry.role = Role::Default;
        }
        entry
    };
    Data::Table(entries(record.clone()).into_iter().map(mark).collect())
}

/// The schema of a table that takes the keys of all these `forms`.
pub(super) fn schema_of(forms: impl IntoIterator<Item = impl Record>) -> Schema {
    let mut table = json!({ "type": "object", "properties": {}, "required": [], "additionalProperties": false });
    forms.into_iter().for_each(|mut form| form.keys(&mut Keys(KeyAccess::Describe(&mut table))));
    table
}

fn describe<T: Field>(table: &mut Schema, key: &str, default: &T, need: Need) {
    let mut schema = T::schema();
    if need == Need::Required {
        table["required"].as_array_mut().into_iter().for_each(|required| required.push(key.into()));
    } else if let Some(Data::Atom(spelling)) = default.write() {
        // Numbers, plain text and lists of them are spelt alike in both languages.
        spelling.parse().into_iter().for_each(|default| schema["default"] = default);
    }
    table["properties"][key] = schema;
}

/// Reads a table's keys over the defaults that `start` gives.
pub(super) fn read_onto<T: Record>(
    node: Node<'_>,
    start: impl FnOnce(&dyn TableLike) -> Result<T, Invalid>,
) -> Result<T, Invalid> {
    let table = node.table().ok_or_else(|| node.mismatch("a table"))?;
    let mut record = start(table)?;
    let mut keys = Keys(KeyAccess::Read { table, found: 0, error: None });
    record.keys(&mut keys);
    let KeyAccess::Read { found, error, .. } = keys.0 else { return Ok(record) };
    // A misspelt key comes first, since it explains a missing one.
    let unknown = if found < table.len() { unknown_key(&record, table) } else { None };
    unknown.or(error).map_or(Ok(record), Err)
}

/// Reads one key, if the table has it.
pub(super) fn peek<T>(
    table: &dyn TableLike,
    key: &str,
    read: impl FnOnce(Node<'_>) -> Result<T, Invalid>,
) -> Result<Option<T>, Invalid> {
    table.get(key).map(|item| read(Node::Item(item)).map_err(|error| error.under(key))).transpose()
}

/// The keys that `record` takes.
pub(super) fn key_names(record: impl Record) -> Vec<String> {
    entries(record).into_iter().map(|(entry, _)| entry.key).collect()
}

fn entries(mut record: impl Record) -> Vec<(Entry, Need)> {
    let mut entries = Vec::new();
    record.keys(&mut Keys(KeyAccess::Write(&mut entries)));
    entries
}

fn unknown_key(record: &impl Record, table: &dyn TableLike) -> Option<Invalid> {
    let known = key_names(record.clone());
    let (key, _) = table.iter().find(|(key, _)| !known.iter().any(|name| name == key))?;
    Some(record.stray(key).map_or_else(|| not_a_key(key, &known), |reason| Invalid::new(key, reason)))
}

/// The error for a `key` that is none of the `known` ones.
pub(super) fn not_a_key(key: &str, known: &[impl AsRef<str>]) -> Invalid {
    let names: Vec<_> = known.iter().map(AsRef::as_ref).collect();
    let cure = match check::likely(key, names.iter().copied()) {
        Some(best) => format!("did you mean `{best}`?"),
        None => format!("the keys here are {}", names.join(", ")),
    };
    Invalid::new(key, format!("is not a known key; {cure}"))
}
