//! Changes to single keys, made to the parsed file before it is read.

use std::str::FromStr;

use toml_edit::{Array, ArrayOfTables, InlineTable, Item, Key, Table, TableLike, Value};

use super::data::Data;
use super::field::Field;
use super::keys::light::keys_of_type;
use super::keys::material::takes_key;
use super::keys::object::BLANK_SHAPES;
use super::node::Node;
use crate::error::{Error, Invalid};
use crate::scene::{Light, Material, MaterialKind};

/// More steps than any key's path has.
const LONGEST_PATH: usize = 16;

/// A new value for one key of a scene file, parsed from `KEY=VALUE` as in `lights.0.intensity=2`.
///
/// The value is TOML, and anything else is taken as text. The index one past a list's end adds an entry.
#[derive(Clone, Debug)]
pub struct Override {
    option: String,
    path: Vec<String>,
    value: Value,
    /// The value as it was typed, for a key that wants text which happens to look like a number.
    typed: String,
}

impl FromStr for Override {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let option = text.to_owned();
        let fail = |reason: &str| Error::Option { option: option.clone(), reason: reason.to_owned() };
        let (key, typed) = text.split_once('=').ok_or_else(|| fail("write KEY=VALUE, as in lights.0.intensity=2"))?;
        let keys = Key::parse(key).ok().filter(|keys| keys.len() <= LONGEST_PATH);
        let keys = keys.ok_or_else(|| fail("a key is names and indices joined by dots, as in lights.0.intensity"))?;
        let typed = typed.trim();
        let value = match typed.parse() {
            Ok(value) => value,
            Err(_) if typed.starts_with(['[', '{']) && !starts_with_placeholder(typed) => {
                return Err(fail("the value is not valid TOML; close each bracket, and put text within it in quotes"));
            }
            Err(_) => numbers(typed).unwrap_or_else(|| typed.into()),
        };
        Ok(Self { option, path: keys.into_iter().map(String::from).collect(), value, typed: typed.to_owned() })
    }
}

/// As the label `{time} ps` does, which is no attempt at a table.
fn starts_with_placeholder(text: &str) -> bool {
    let inside = text.strip_prefix('{').and_then(|rest| rest.split_once('}'));
    inside.is_some_and(|(name, _)| !name.is_empty() && !name.contains(['=', ':', ',']))
}

/// Numbers as people type them at a prompt and TOML does not: `.5`, or `1,2,3` for a list.
fn numbers(text: &str) -> Option<Value> {
    let numbers = text.split(',').map(|part| part.trim().parse().ok()).collect::<Option<Vec<f64>>>()?;
    Some(if let [number] = numbers[..] { number.into() } else { numbers.into_iter().collect() })
}

impl Override {
    /// Has errors name `option`, such as the flag that the user typed, in place of the override's own text.
    #[must_use]
    pub fn standing_for(self, option: impl Into<String>) -> Self {
        Self { option: option.into(), ..self }
    }

    /// Replaces the scene's lights by these.
    pub(crate) fn listing(lights: &[Light]) -> Result<Self, Error> {
        format!("lights={}", Data::List(lights.iter().filter_map(Field::write).collect())).parse()
    }

    /// For a scene with no text: makes an error about a key name the override that most likely caused it.
    pub(crate) fn blame(overrides: &[Self], error: Error) -> Error {
        let Error::Invalid(invalid) = &error else { return error };
        match Self::culprit(overrides, invalid).map(|index| &overrides[index]) {
            Some(change) if change.path.first() == invalid.path.first() => change.error(invalid),
            _ => error,
        }
    }

    pub(crate) fn path(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }

    /// Whether it sets the value at `key`, or a table or list that holds it.
    pub(super) fn replaces(&self, key: &[String]) -> bool {
        key.starts_with(&self.path)
    }

    /// The same for another entry of the list that its path starts with.
    pub(super) fn for_entry(&self, index: usize) -> Self {
        let mut moved = self.clone();
        moved.path.iter_mut().skip(1).take(1).for_each(|step| *step = index.to_string());
        moved
    }

    /// The same with its value as text, unless it is text already.
    pub(super) fn as_text(&self) -> Option<Self> {
        let plain = !(self.value.is_str() || self.value.is_inline_table());
        plain.then(|| Self { value: self.typed.as_str().into(), ..self.clone() })
    }

    pub(super) fn error(&self, reason: impl ToString) -> Error {
        Error::Option { option: self.option.clone(), reason: reason.to_string() }
    }

    /// The index of the override that most likely caused `error`: the last of those whose key is nearest to it.
    pub(super) fn culprit(overrides: &[Self], error: &Invalid) -> Option<usize> {
        let shared = |change: &Self| change.path.iter().zip(&error.path).take_while(|(a, b)| a == b).count();
        (0..overrides.len()).max_by_key(|&index| shared(&overrides[index]))
    }

    pub(super) fn apply(&self, root: &mut Table) -> Result<(), Error> {
        let path = self.path();
        self.make_way(root, &path).and_then(|()| set(root, &path, self.value.clone())).map_err(|why| self.error(why))
    }

    /// Removes what the new value replaces, and spells out what it changes a part of.
    fn make_way(&self, root: &mut Table, path: &[&str]) -> Result<(), String> {
        // A sky that lit the scene as a map goes on lighting it as a colour.
        if matches!(path, ["sky", "color" | "top" | "bottom", ..]) && get(root, &["sky", "map"]).is_some() {
            retain(root, &["sky"], |key| !matches!(key, "map" | "rotation" | "intensity"));
            set(root, &["sky", "light"], get(root, &["sky", "light"]).and_then(to_value).unwrap_or(1.into()))?;
        }
        match *path {
            ["sky", "map"] => retain(root, &["sky"], |key| !matches!(key, "color" | "top" | "bottom")),
            ["sky", "color"] => retain(root, &["sky"], |key| !matches!(key, "top" | "bottom")),
            ["sky", "top" | "bottom", ..] => {
                if let Some(color) = get(root, &["sky", "color"]).and_then(to_value) {
                    retain(root, &["sky"], |key| key != "color");
                    set(root, &["sky", "top"], color.clone())?;
                    set(root, &["sky", "bottom"], color)?;
                }
            }
            ["camera", "position"] => retain(root, &["camera"], |key| !matches!(key, "direction" | "from_model")),
            ["camera", "from_model"] => {
                retain(root, &["camera"], |key| !matches!(key, "position" | "target" | "direction"));
            }
            ["camera", "direction"] => retain(root, &["camera"], |key| !matches!(key, "position" | "from_model")),
            ["camera", "orthographic"] => retain(root, &["camera"], |key| key != "ortho_height"),
            ["lights", index, "type"] => {
                if let Some(keys) = self.value.as_str().and_then(keys_of_type) {
                    retain(root, &["lights", index], |key| keys.iter().any(|known| known == key));
                }
            }
            ["materials", name, _, ..] => {
                let material = named_material(root, name);
                let material =
                    material.ok_or(format!("there is no material \"{name}\"; `materials.{name}={{}}` adds one"))?;
                set(root, &path[..2], material)?;
            }
            _ => {}
        }
        // What `true` or `false` has switched takes settings as a table.
        if let [table @ .., _] = path
            && matches!(table, [.., "legend" | "outline" | "scale_bar"])
            && get(root, table).is_some_and(|node| bool::read(node).is_ok())
        {
            set(root, table, InlineTable::new().into())?;
        }
        // Changing a part of an object's named material gives that object a copy of its own.
        if let Some(end) = path[..path.len() - 1].iter().rposition(|step| *step == "material")
            && let Some(material) = get(root, &path[..=end]).and_then(|node| named_material(root, node.text()?))
        {
            set(root, &path[..=end], material)?;
        }
        if let [material @ .., "kind"] = path
            && let Ok(kind) = MaterialKind::read(Node::Value(&self.value))
        {
            retain(root, material, |key| takes_key(kind, key));
        }
        Ok(())
    }
}

fn named_material(root: &Table, name: &str) -> Option<Value> {
    let preset = || Material::preset(name).map(|_| InlineTable::from_iter([("preset", name)]).into());
    get(root, &["materials", name]).and_then(to_value).or_else(preset)
}

fn to_value(node: Node<'_>) -> Option<Value> {
    if let Node::Item(item) = node { item.clone().into_value().ok() } else { node.value().cloned() }
}

fn get<'a>(root: &'a Table, path: &[&str]) -> Option<Node<'a>> {
    path.iter().try_fold(Node::Table(root), |node, step| node.child(step))
}

/// Keeps only some keys of the table at `path`, if there is one.
fn retain(root: &mut Table, path: &[&str], keep: impl Fn(&str) -> bool) {
    if get(root, path).is_some()
        && let Ok(Parent::Table(table)) = descend(root, path)
    {
        let doomed: Vec<_> = table.iter().map(|(key, _)| key.to_owned()).filter(|key| !keep(key)).collect();
        doomed.iter().for_each(|key| drop(table.remove(key)));
    }
}

fn set(root: &mut Table, path: &[&str], value: Value) -> Result<(), String> {
    let Some((last, parents)) = path.split_last() else { return Ok(()) };
    match descend(root, parents)? {
        Parent::Table(table) => drop(table.insert(last, value.into())),
        Parent::Values(values) => match index(parents, last, values.len())? {
            end if end == values.len() => values.push(value),
            index => drop(values.replace(index, value)),
        },
        Parent::Tables(tables) => {
            let entry = entry(tables, parents, last)?;
            let Value::InlineTable(table) = value else {
                return Err("the value must be a table, in braces".to_owned());
            };
            // Refilled and not replaced, so that it keeps its place among the objects.
            entry.clear();
            entry.extend(table);
        }
    }
    Ok(())
}

/// Something that holds values.
enum Parent<'a> {
    Table(&'a mut dyn TableLike),
    Tables(&'a mut ArrayOfTables),
    Values(&'a mut Array),
}

/// Walks down `path`, and makes the tables and lists that are missing on the way.
fn descend<'a>(root: &'a mut Table, path: &[&str]) -> Result<Parent<'a>, String> {
    let mut parent = Parent::Table(root);
    for (depth, step) in path.iter().enumerate() {
        let value = match parent {
            Parent::Table(table) => match table.entry(step).or_insert_with(|| empty(&path[..=depth]).into()) {
                Item::Value(value) => value,
                Item::ArrayOfTables(tables) => {
                    parent = Parent::Tables(tables);
                    continue;
                }
                item => {
                    parent = Parent::Table(item.as_table_like_mut().ok_or("there is no such table")?);
                    continue;
                }
            },
            Parent::Tables(tables) => {
                parent = Parent::Table(entry(tables, &path[..depth], step)?);
                continue;
            }
            Parent::Values(values) => {
                let index = index(&path[..depth], step, values.len())?;
                values.extend((index == values.len()).then(InlineTable::new));
                values.get_mut(index).ok_or("there is no such entry")?
            }
        };
        parent = match value {
            Value::InlineTable(table) => Parent::Table(table),
            Value::Array(values) => Parent::Values(values),
            _ => return Err(format!("`{}` has no parts; set it as a whole", path[..=depth].join("."))),
        };
    }
    Ok(parent)
}

fn entry<'a>(tables: &'a mut ArrayOfTables, list: &[&str], step: &str) -> Result<&'a mut Table, String> {
    let index = index(list, step, tables.len())?;
    tables.extend((index == tables.len()).then(Table::new));
    Ok(tables.get_mut(index).ok_or("there is no such entry")?)
}

/// What a missing key starts as.
fn empty(path: &[&str]) -> Value {
    let is_list = match *path {
        ["lights" | "models"] | ["models", _, "filters" | "slices"] => true,
        [table] => BLANK_SHAPES.iter().any(|shape| shape.table() == table),
        _ => false,
    };
    if is_list { Array::new().into() } else { InlineTable::new().into() }
}

fn index(list: &[&str], step: &str, length: usize) -> Result<usize, String> {
    let list = list.join(".");
    match step.parse() {
        Ok(index) if index <= length => Ok(index),
        Ok(_) => Err(format!("`{list}` has a length of {length}, and indices start at 0; `{list}.{length}` adds one")),
        Err(_) => Err(format!("`{list}` is a list, so an index comes next, as in `{list}.0.{step}`")),
    }
}
