//! The columns that extended XYZ declares.

use super::columns::XyzColumns;
use crate::data::particles::{NameField, NameOrigin, limits};
use crate::import::particles::parse::table::RowField;

/// From triples such as `species:S:1:pos:R:3`. A vector's columns are `name[1]`, `name[2]` and so on.
pub fn columns(properties: &str) -> Result<XyzColumns, String> {
    let parts: Vec<&str> = properties.trim_end_matches(':').split(':').collect();
    let malformed = || "Properties must be name:type:count triples, as in species:S:1:pos:R:3".to_owned();
    let (triples, []) = parts.as_chunks::<3>() else { return Err(malformed()) };
    let find = |names: &[&str], count: &str| {
        names.iter().find_map(|name| triples.iter().position(|it| it[0].eq_ignore_ascii_case(name) && it[2] == count))
    };
    let position = find(&["pos", "position", "positions"], "3").ok_or("Properties has no pos:R:3")?;
    let species = find(&["species", "element", "Z", "numbers", "atomic_numbers", "symbols", "type", "atom_types"], "1");
    let origin = match species.map(|index| triples[index].map(str::to_lowercase)) {
        Some([name, ..]) if ["z", "numbers", "atomic_numbers"].contains(&&*name) => NameOrigin::AtomicNumbers,
        Some([name, kind, _]) if kind == "s" || !name.contains("type") => NameOrigin::Labels,
        _ => NameOrigin::TypeIds,
    };
    let mut fields = Vec::new();
    for (index, [name, kind, count]) in triples.iter().enumerate() {
        let count: usize = count.parse().map_err(|_| malformed())?;
        if count.saturating_add(fields.len()) > limits::COLUMNS {
            return Err(format!("a frame may have at most {} columns", limits::COLUMNS));
        }
        let field = match kind.to_ascii_uppercase().as_str() {
            "R" | "I" => RowField::Number,
            "S" | "L" => RowField::Label,
            _ => return Err(malformed()),
        };
        match count {
            _ if index == position => fields.extend((0..3).map(RowField::Axis)),
            _ if Some(index) == species => fields.push(RowField::Key(NameField::Label)),
            1 if name.eq_ignore_ascii_case("type") => fields.push(field("type_id".to_owned())),
            1 => fields.push(field((*name).to_owned())),
            _ => fields.extend((1..=count).map(|component| field(format!("{name}[{component}]")))),
        }
    }
    let may_quote = fields.iter().any(|field| matches!(field, RowField::Label(_)));
    Ok(XyzColumns { may_quote, ..XyzColumns::new(fields, origin) })
}
