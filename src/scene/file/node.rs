//! One view of TOML's several ways to spell a table or a list.

use std::ops::Range;

use toml_edit::{Item, Table, TableLike, Value};

use crate::error::Invalid;

/// A parsed value, table or list.
#[derive(Clone, Copy)]
pub(crate) enum Node<'a> {
    Item(&'a Item),
    Table(&'a Table),
    Value(&'a Value),
}

impl<'a> Node<'a> {
    pub fn value(self) -> Option<&'a Value> {
        match self {
            Self::Item(item) => item.as_value(),
            Self::Table(_) => None,
            Self::Value(value) => Some(value),
        }
    }

    pub fn text(self) -> Option<&'a str> {
        self.value()?.as_str()
    }

    pub fn table(self) -> Option<&'a dyn TableLike> {
        match self {
            Self::Item(item) => item.as_table_like(),
            Self::Table(table) => Some(table),
            Self::Value(value) => value.as_inline_table().map(|table| table as _),
        }
    }

    pub fn list(self) -> Option<Box<dyn Iterator<Item = Self> + 'a>> {
        match self {
            Self::Item(Item::ArrayOfTables(tables)) => Some(Box::new(tables.iter().map(Self::Table))),
            _ => Some(Box::new(self.value()?.as_array()?.iter().map(Self::Value))),
        }
    }

    /// A table's value by key, or a list's by index.
    pub fn child(self, key: &str) -> Option<Self> {
        match self.table() {
            Some(table) => table.get(key).map(Self::Item),
            None => self.list()?.nth(key.parse().ok()?),
        }
    }

    pub fn span(self) -> Option<Range<usize>> {
        match self {
            Self::Item(item) => item.span(),
            Self::Table(table) => table.span(),
            Self::Value(value) => value.span(),
        }
    }

    /// The error for finding this where `wanted`, such as "a number", belongs.
    pub fn mismatch(self, wanted: &str) -> Invalid {
        refuse(format!("must be {wanted}, not {}", self.describe()))
    }

    fn describe(self) -> String {
        match (self.value(), self.list()) {
            (Some(Value::String(text)), _) => format!("the text {:?}", text.value()),
            (Some(Value::Integer(number)), _) => number.value().to_string(),
            (Some(Value::Float(number)), _) => format!("{:?}", number.value()),
            (Some(Value::Boolean(truth)), _) => truth.value().to_string(),
            (Some(Value::Datetime(_)), _) => "a date".to_owned(),
            (None, Some(_)) => "a list of tables; use single brackets".to_owned(),
            (_, Some(list)) => format!("a list of {}", list.count()),
            _ => "a table".to_owned(),
        }
    }
}

/// An error about the value being read. Its callers add the path as it rises.
pub(crate) fn refuse(reason: impl Into<String>) -> Invalid {
    Invalid { path: Vec::new(), reason: reason.into() }
}
