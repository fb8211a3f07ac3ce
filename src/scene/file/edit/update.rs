//! Applies the differences between two scenes to a TOML document, section by section.

use std::collections::HashMap;

use rayon::prelude::*;
use toml_edit::{DocumentMut, Item, Table};

use super::align::common_ends;
use super::merge::{Merge, comment_above, to_value};
use crate::scene::file::data::{Data, Entry};
use crate::scene::file::field::Field;
use crate::scene::file::keys::object::BLANK_SHAPES;
use crate::scene::file::keys::root;
use crate::scene::{Object, Scene};

/// `text`, which reads as `old`, changed as little as can be to read as `new`.
pub(crate) fn update(text: &str, old: &Scene, new: &Scene) -> Option<String> {
    let unix_text = text.replace("\r\n", "\n");
    // A list in brackets cannot hold objects that alternate with another kind's, so a second try gives it headers.
    let tries = [false, true].into_iter().filter_map(|headers| Some(edit(unix_text.parse().ok()?, old, new, headers)));
    let updated = tries.into_iter().find(|updated| Scene::from_toml(updated).is_ok_and(|read| read == *new))?;
    Some(if text.contains("\r\n") { updated.replace('\n', "\r\n") } else { updated })
}

fn edit(mut document: DocumentMut, old: &Scene, new: &Scene, force_headers: bool) -> String {
    let mut merge = Merge::default();
    let old_sections = root::sections(old);
    let new_sections = root::sections(new);
    for (old, new) in old_sections.iter().zip(&new_sections).filter(|(old, new)| old != new) {
        update_section(&mut merge, &mut document, old, new);
    }
    for name in BLANK_SHAPES.map(|shape| shape.table()) {
        let objects = changed_objects(name, old, new);
        let [old, new] = objects.each_ref().map(Vec::from_iter);
        if force_headers && let Some(item) = document.remove(name) {
            document.insert(name, item.into_array_of_tables().map_or_else(|item| item, Item::from));
        }
        if old != new {
            merge.list(document.entry(name).or_insert(Item::None), &old, &new);
        }
    }
    tidy_keys(&mut document);
    rehome(&mut document, merge.orphans);
    arrange(&mut document, new);
    document.to_string()
}

/// The entries of one shape's table, before and after. Those at either end that stay the same are left blank.
fn changed_objects(table: &str, old: &Scene, new: &Scene) -> [Vec<Data>; 2] {
    let [old, new] =
        [old, new].map(|scene| Vec::from_iter(scene.objects.iter().filter(|it| it.shape.table() == table)));
    let (head, tail) = common_ends(&old, &new);
    [old, new].map(|objects| {
        let changed = head..objects.len() - tail;
        let write = |(index, object): (usize, &&Object)| changed.contains(&index).then(|| object.write()).flatten();
        objects.par_iter().enumerate().map(write).map(|data| data.unwrap_or(Data::Table(Vec::new()))).collect()
    })
}

fn update_section(merge: &mut Merge, document: &mut Table, old: &Entry, new: &Entry) {
    let key = &*new.key;
    match (&old.value, &new.value) {
        (old, Some(Data::List(items))) if !items.is_empty() => {
            let old = if let Some(Data::List(items)) = old { Vec::from_iter(items) } else { Vec::new() };
            merge.list(document.entry(key).or_insert(Item::None), &old, &Vec::from_iter(items));
        }
        (_, Some(table @ Data::Table(_))) if !document.contains_key(key) => {
            document.insert(key, Item::from(to_value(table)).into_table().map_or_else(|item| item, Item::from));
        }
        _ => merge.table(document, std::slice::from_ref(old), std::slice::from_ref(new)),
    }
    // A new material gets a header of its own, unless the file keeps them all under one.
    if let ("materials", Some(materials)) = (key, document.get_mut(key).and_then(Item::as_table_mut))
        && (materials.is_implicit() || materials.position().is_none())
        && !materials.is_dotted()
    {
        materials.set_implicit(true);
        for (_, material) in materials.iter_mut() {
            *material = std::mem::take(material).into_table().map_or_else(|item| item, Item::from);
        }
    }
}

/// Spaces each key whose value has gone from a header to an equals sign, or back.
fn tidy_keys(table: &mut Table) {
    for (mut key, item) in table.iter_mut() {
        let tight = key.leaf_decor().suffix().and_then(|suffix| suffix.as_str()) == Some("");
        match item {
            Item::Value(value) if tight && value.decor().prefix().is_none() => key.leaf_decor_mut().clear(),
            Item::Table(table) => tidy_keys(table),
            Item::ArrayOfTables(tables) => {
                // What stood above a list in brackets now stands above its first header.
                let above =
                    key.leaf_decor().prefix().and_then(|prefix| prefix.as_str()).filter(|text| text.contains('#'));
                if let (Some(above), Some(first)) = (above, tables.get_mut(0)) {
                    first.decor_mut().set_prefix(format!("\n{}", above.trim_start()));
                }
                key.leaf_decor_mut().clear();
                tables.iter_mut().for_each(tidy_keys);
            }
            _ => {}
        }
    }
}

/// Calls `visit` on every table below `table`.
fn each_table(table: &mut Table, visit: &mut impl FnMut(&mut Table)) {
    for (_, item) in table.iter_mut() {
        let tables: Vec<_> = match item {
            Item::Table(table) => vec![table],
            Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
            _ => continue,
        };
        for table in tables {
            visit(table);
            each_table(table, visit);
        }
    }
}

/// Puts each comment that has lost its table above the next one.
fn rehome(document: &mut DocumentMut, mut orphans: Vec<(isize, String)>) {
    let mut positions = Vec::new();
    each_table(document, &mut |table| positions.extend(table.position()));
    positions.sort_unstable();
    orphans.sort_unstable();
    let mut homes = HashMap::<_, String>::new();
    for (position, comment) in orphans {
        *homes.entry(positions.get(positions.partition_point(|other| *other < position)).copied()).or_default() +=
            &comment;
    }
    if let Some(comment) = homes.get(&None) {
        document.set_trailing(format!("{comment}{}", document.trailing().as_str().unwrap_or_default()));
    }
    each_table(document, &mut |table| {
        if let Some(comment) = table.position().and_then(|position| homes.get(&Some(position))) {
            let above = format!("{comment}{}", comment_above(table));
            table.decor_mut().set_prefix(above);
        }
    });
}

/// Orders the headers: old ones stay, and a new or moved entry of a list follows its predecessor.
fn arrange(document: &mut Table, scene: &Scene) {
    // Spread the positions out, to make room between them.
    let room = (scene.objects.len() + scene.models.len() + scene.lights.count() + 2) as isize;
    let mut end = 0;
    each_table(document, &mut |table| {
        table.set_position(table.position().map(|position| position * room));
        end = end.max(table.position().unwrap_or_default());
    });
    // With no key above it, the first header's comment is the whole file's, so nothing may go before it.
    let mut last = if document.get_values().is_empty() { end } else { 0 };
    for name in ["camera", "render", "sky"] {
        if let Some(table) = document.get_mut(name).and_then(Item::as_table_mut) {
            last = table.position().unwrap_or(last);
            table.set_position(Some(last));
        }
    }
    let objects: Vec<_> = scene.objects.iter().map(|object| object.shape.table()).collect();
    for order in [vec!["lights"; scene.lights.count()], vec!["models"; scene.models.len()], objects] {
        end = end.max(sequence(document, &order, end));
    }
}

/// Makes the positions rise along `order`, which names the list of each entry in turn. Returns the last position.
fn sequence(document: &mut Table, order: &[&str], end: isize) -> isize {
    let mut counts = HashMap::new();
    let places: Vec<_> =
        order.iter().map(|name| (*name, *counts.entry(name).and_modify(|n| *n += 1).or_insert(0))).collect();
    let first_kept =
        places.iter().find_map(|&(name, index)| document.get(name)?.as_array_of_tables()?.get(index)?.position());
    let mut last = first_kept.map_or(end, |position| position - order.len() as isize);
    for (name, index) in places {
        let tables = document.get_mut(name).and_then(Item::as_array_of_tables_mut);
        let Some(table) = tables.and_then(|tables| tables.get_mut(index)) else { continue };
        last = table.position().unwrap_or_default().max(last + 1);
        table.set_position(Some(last));
        // With no position, a table follows its parent.
        each_table(table, &mut |part| part.set_position(None));
    }
    last
}
