//! Brings one table or value of a document up to date, and leaves alone whatever has not changed.

use std::collections::HashMap;

use toml_edit::{Array, ArrayOfTables, Item, Table, TableLike, Value};

use super::align::align;
use crate::scene::file::data::{Data, Entry, Role};

/// Collects the comments that belong to no deleted table in particular.
#[derive(Default)]
pub(super) struct Merge {
    /// Each with the position of the table that it stood above.
    pub orphans: Vec<(isize, String)>,
}

impl Merge {
    /// `table` reads as `old`; afterwards it reads as `new`.
    pub fn table(&mut self, table: &mut dyn TableLike, old: &[Entry], new: &[Entry]) {
        let [old_keys, new_keys] = [old, new].map(|entries| {
            let set = entries.iter().filter(|entry| entry.value.is_some());
            set.map(|entry| (&*entry.key, entry)).collect::<HashMap<_, _>>()
        });
        // Once a shorthand changes, the keys that it stood for must be written out.
        let shorthand = new.iter().find(|entry| entry.role == Role::Shorthand);
        let rebased = shorthand.is_some_and(|entry| table.contains_key(&entry.key) && !old.contains(entry));
        for entry in old.iter().filter(|entry| !new_keys.contains_key(&*entry.key)) {
            table.remove(&entry.key).iter().for_each(|item| self.bury(item));
        }
        for entry in new {
            let Some(value) = &entry.value else { continue };
            let before = old_keys.get(&*entry.key);
            let was = before.and_then(|before| before.value.as_ref());
            if let Some(item) = table.get_mut(&entry.key) {
                self.item(item, was, value);
                continue;
            }
            let needed = match (entry.role, before) {
                (Role::Shorthand, _) => false,
                (role, None) => role == Role::Given,
                (role, _) if rebased => role == Role::Given,
                (role, Some(before)) => was != Some(value) || (role == Role::Given && before.role == Role::Default),
            };
            if needed {
                insert(table, &entry.key, to_value(value));
            }
        }
    }

    /// `item` reads as `old`; afterwards it reads as `new`.
    pub fn item(&mut self, item: &mut Item, old: Option<&Data>, new: &Data) {
        match (old, new) {
            _ if old == Some(new) => {}
            (Some(Data::Table(old)), Data::Table(new)) if item.is_table_like() => {
                item.as_table_like_mut().into_iter().for_each(|table| self.table(table, old, new));
            }
            (Some(Data::List(old)), Data::List(new)) if !new.is_empty() => {
                self.list(item, &Vec::from_iter(old), &Vec::from_iter(new));
            }
            _ => {
                let mut value = to_value(new);
                self.bury(item);
                if let Some(earlier) = item.as_value() {
                    *value.decor_mut() = earlier.decor().clone();
                }
                *item = value.into();
            }
        }
    }

    /// `item` is a list that reads as `old`; afterwards it reads as `new`.
    pub fn list(&mut self, item: &mut Item, old: &[&Data], new: &[&Data]) {
        let mut earlier: Vec<Item> = match item {
            Item::Value(Value::Array(values)) if !values.is_empty() => {
                values.iter().cloned().map(Item::Value).collect()
            }
            _ => std::mem::take(item).into_array_of_tables().into_iter().flatten().map(Item::Table).collect(),
        };
        let update = |(source, new): (Option<usize>, &&Data)| {
            let Some((slot, old)) = source.and_then(|index| Some((earlier.get_mut(index)?, old[index]))) else {
                return to_value(new).into();
            };
            self.item(slot, Some(old), new);
            std::mem::take(slot)
        };
        let items: Vec<Item> = align(old, new).into_iter().zip(new).map(update).collect();
        earlier.iter().for_each(|item| self.bury(item));
        match item.as_array_mut() {
            Some(values) => refill(values, items),
            None if new.iter().all(|data| matches!(data, Data::Table(_))) => {
                *item = items.into_iter().filter_map(|item| item.into_table().ok()).collect::<ArrayOfTables>().into();
            }
            None => *item = items.into_iter().filter_map(|item| item.into_value().ok()).collect::<Array>().into(),
        }
    }

    /// A deleted table takes along the comment right above it, but not one that a blank line sets apart.
    fn bury(&mut self, item: &Item) {
        for table in item.as_table().into_iter().chain(item.as_array_of_tables().into_iter().flatten()) {
            let above = comment_above(table);
            let apart = above.rfind("\n\n").map(|end| &above[..=end]).filter(|apart| apart.contains('#'));
            self.orphans.extend(table.position().zip(apart.map(str::to_owned)));
        }
    }
}

/// The comments and blank lines above a table's header.
pub(super) fn comment_above(table: &Table) -> &str {
    table.decor().prefix().and_then(|prefix| prefix.as_str()).unwrap_or("\n")
}

/// Gives a list in brackets new values. New ones are indented as the last one was.
fn refill(values: &mut Array, items: Vec<Item>) {
    let last = values.iter().last().and_then(|value| value.decor().prefix()?.as_str());
    let indent = last.and_then(|prefix| Some(prefix[prefix.rfind('\n')?..].to_owned()));
    values.clear();
    for mut value in items.into_iter().filter_map(|item| item.into_value().ok()) {
        if let (None, Some(indent)) = (value.decor().prefix(), &indent) {
            value.decor_mut().set_prefix(indent);
        }
        values.push_formatted(value);
    }
}

fn insert(table: &mut dyn TableLike, key: &str, mut value: Value) {
    // In braces, the space before the closing one belongs to the last value.
    if let Some(last) = table.iter_mut().last().and_then(|(_, item)| item.as_value_mut())
        && last.decor().suffix().and_then(|suffix| suffix.as_str()) == Some(" ")
    {
        last.decor_mut().set_suffix("");
        value.decor_mut().set_suffix(" ");
    }
    table.insert(key, value.into());
}

pub(super) fn to_value(data: &Data) -> Value {
    let text = data.to_string();
    // Data is spelt as TOML, so the other case cannot arise.
    let mut value = text.parse().unwrap_or_else(|_| Value::from(text));
    value.decor_mut().clear();
    value
}
