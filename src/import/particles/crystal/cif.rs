//! The CIF files of small molecules and minerals: a cell, a space group, and the sites of the asymmetric unit.
//!
//! Their syntax is mmCIF's, and so is the function that finds their blocks. Every column is read whatever was asked for.

use std::f64::consts::PI;

use glam::{DAffine3, DMat3, DVec3};

use super::space_group::{self, MAX_OPERATORS, Setting, hall, operator};
use super::unit_cell::{self, Image, Site};
use crate::data::particles::{
    Column, ColumnValues, Element, Labels, NameField, NameOrigin, Naming, ParticleKind, Particles, limits,
};
use crate::import::detect::text_start::{TextStart, starts_with};
use crate::import::particles::molecule::mmcif::{self, ItemColumn, Items};
use crate::import::particles::parse::words::{quoted, text};
use crate::import::particles::{ParticleReader, ReadError};
use crate::io::memory;
use crate::scene::ParticleFormat;

pub const READER: ParticleReader =
    ParticleReader::text(ParticleFormat::Cif, mmcif::read, is_crystal).certain().with_trailer();

const FRACTIONAL: [&str; 3] = ["atom_site_fract_x", "atom_site_fract_y", "atom_site_fract_z"];
const CARTESIAN: [&str; 3] = ["atom_site_cartn_x", "atom_site_cartn_y", "atom_site_cartn_z"];
const OPERATORS: [&str; 4] = [
    "space_group_symop_operation_xyz",
    "symmetry_equiv_pos_as_xyz",
    "space_group_symop_magn_operation_xyz",
    "space_group_symop_magn_operation",
];
const HALL_SYMBOLS: [&str; 2] = ["space_group_name_hall", "symmetry_space_group_name_hall"];
/// The Hermann-Mauguin symbols, and then the numbers.
const NAMES: [&str; 6] = [
    "space_group_name_h-m_alt",
    "space_group_name_h-m_full",
    "symmetry_space_group_name_h-m",
    "space_group_name_h-m_ref",
    "space_group_it_number",
    "symmetry_int_tables_number",
];
/// The largest coordinate. It is far above any real one, and leaves the place within a cell exact.
const MAX_COORDINATE: f64 = 1e6;

pub fn is_crystal(start: &TextStart<'_>) -> bool {
    let has_own_tags = ["_cell_length_a", "_atom_site_fract_x", "_atom_site_label", "_atom_site.fract_x"];
    starts_with(start.first_statement(), "data_")
        && has_own_tags.iter().any(|tag| start.has_statement(tag))
        && !start.has_statement("_atom_site.cartn_x")
}

/// Whether a block lists the sites of a crystal.
pub fn has_sites(items: &Items) -> bool {
    [FRACTIONAL[0], CARTESIAN[0]].iter().any(|tag| items.column(tag).len() > 0)
}

/// The distinct atoms of one unit cell.
pub fn structure(items: &Items) -> Result<Particles, ReadError> {
    let is_fractional = items.column(FRACTIONAL[0]).len() > 0;
    let tags = if is_fractional { FRACTIONAL } else { CARTESIAN };
    let first = items.column(tags[0]);
    if let Some(tag) = tags.iter().find(|tag| items.column(tag).len() != first.len()) {
        first.check()?;
        return Err(first.error(0, format!("each site needs a value for _{tag}")));
    }
    let cell = items.cell();
    if is_fractional && cell.is_none() {
        return Err(items
            .cell_error()
            .unwrap_or_else(|| first.error(0, "the sites need a cell, from _cell_length_a on")));
    }
    let edges = cell.map_or(DMat3::IDENTITY, |cell| cell.edges);
    let mut particles = Particles { cell, is_in_angstrom: true, is_crystal: cell.is_some(), ..Particles::default() };
    let to_fractional = if is_fractional { DMat3::IDENTITY } else { edges.inverse() };
    let (rows, sites) = sites(items, tags, to_fractional, &mut particles.remarks)?;
    let images = match cell {
        Some(_) => unit_cell::fill(&sites, &operators(items, &sites, edges, &mut particles)?, edges)?,
        None => sites.iter().enumerate().map(|(site, own)| Image { site, fractional: own.fractional }).collect(),
    };
    if images.len() > limits::PARTICLES {
        return Err(first.error(0, format!("a frame may hold at most {} particles", limits::PARTICLES)));
    }
    memory::claim(images.len() * 2 * size_of::<DVec3>(), "the atoms of the unit cell")?;
    particles.positions = images.iter().map(|image| edges * image.fractional).collect();
    particles.naming = naming(items, &rows, &sites, &images);
    particles.columns = columns(items, &rows, &sites, &images);
    particles.column_names = particles.columns.iter().map(|column| column.name.clone()).collect();
    let formula = items.first_of(&["chemical_formula_sum"]).map(|column| text(column.get(0)));
    particles.attributes.extend(formula.map(|formula| ("formula".to_owned(), formula)));
    Ok(particles)
}

/// The sites that have a place, and their rows.
fn sites(
    items: &Items,
    tags: [&str; 3],
    to_fractional: DMat3,
    remarks: &mut Vec<String>,
) -> Result<(Vec<usize>, Vec<Site>), ReadError> {
    let coordinates = tags.map(|tag| items.column(tag));
    coordinates[0].check()?;
    let [labels, symbols, occupancies, flags] =
        ["label", "type_symbol", "occupancy", "calc_flag"].map(|name| items.column(&format!("atom_site_{name}")));
    let in_formula = elements_in_formula(items);
    let has_place = |&row: &usize| flags.get(row) != b"dum" && coordinates.iter().all(|it| !it.get(row).is_empty());
    let rows = Vec::from_iter((0..coordinates[0].len()).filter(has_place));
    if rows.len() < coordinates[0].len() {
        remarks.push(format!("sites that have no coordinates are left out: {}", coordinates[0].len() - rows.len()));
    }
    let site = |&row: &usize| {
        let coordinate = |axis: usize| {
            let value = coordinates[axis].required_number(row)?;
            let too_large = || coordinates[axis].error(row, format!("a coordinate may be at most {MAX_COORDINATE:e}"));
            (value.abs() <= MAX_COORDINATE).then_some(value).ok_or_else(too_large)
        };
        let stated = Element::from_symbol(letters(symbols.get(row)));
        let element =
            stated.or_else(|| [symbols, labels].iter().find_map(|it| element_of_label(it.get(row), &in_formula)));
        Ok(Site {
            fractional: to_fractional * DVec3::new(coordinate(0)?, coordinate(1)?, coordinate(2)?),
            element,
            occupancy: if occupancies.get(row).is_empty() { 1.0 } else { occupancies.required_number(row)? },
        })
    };
    let sites = rows.iter().map(site).collect::<Result<_, ReadError>>()?;
    Ok((rows, sites))
}

/// The run of letters that a name starts with.
fn letters(name: &[u8]) -> &[u8] {
    name.split(|byte| !byte.is_ascii_alphabetic()).next().unwrap_or_default()
}

fn elements_in_formula(items: &Items) -> Vec<Element> {
    let types = items.column("atom_type_symbol");
    let formula = items.column("chemical_formula_sum").get(0).split(|byte| !byte.is_ascii_alphabetic());
    let symbols = formula.chain((0..types.len()).map(|row| letters(types.get(row))));
    let mut elements = Vec::from_iter(symbols.filter_map(Element::from_symbol));
    elements.sort_by_key(|element| element.number());
    elements.dedup();
    elements
}

/// `Ca1` is calcium, and so is `CA1` unless the formula has carbon and no calcium. Mineralogists call water `Wat`.
fn element_of_label(label: &[u8], in_formula: &[Element]) -> Option<Element> {
    let letters = letters(label);
    if letters.get(..3).is_some_and(|start| start.eq_ignore_ascii_case(b"wat")) {
        return Element::from_symbol(b"O");
    }
    let readings = [2, 1].map(|length| Element::from_symbol(letters.get(..length)?).filter(|it| it.is_natural()));
    let listed = readings.into_iter().flatten().find(|element| in_formula.contains(element));
    listed.or(readings[0]).or(readings[1])
}

/// From the block's own list, or else from the best name that it gives its space group.
fn operators(
    items: &Items,
    sites: &[Site],
    edges: DMat3,
    particles: &mut Particles,
) -> Result<Vec<DAffine3>, ReadError> {
    let name = items.first_of(&NAMES).or_else(|| items.first_of(&HALL_SYMBOLS));
    particles.attributes.extend(name.map(|name| ("space_group".to_owned(), text(name.get(0).trim_ascii()))));
    if let Some(listed) = items.first_of(&OPERATORS) {
        let operators = listed_operators(listed)?;
        let Some(centerings) = items.first_of(&["space_group_symop_magn_centering_xyz"]) else { return Ok(operators) };
        let all = operator::group(&[operators, listed_operators(centerings)?].concat(), MAX_OPERATORS);
        return all.ok_or_else(|| listed.error(0, "the symmetry operators make no group"));
    }
    let Some(name) = name else {
        particles.remarks.push("the file names no space group, so only the sites that it lists are drawn".to_owned());
        return Ok(vec![DAffine3::IDENTITY]);
    };
    if let Some(operators) = items.first_of(&HALL_SYMBOLS).and_then(|symbol| hall::operators(&text(symbol.get(0)))) {
        return Ok(operators);
    }
    // A number cannot stand in for a symbol that is not understood, which may be of another setting.
    let angles = [0, 1, 2].map(|axis| edges.col((axis + 1) % 3).angle_between(edges.col((axis + 2) % 3)).to_degrees());
    let mut settings = space_group::settings(&text(name.get(0)), angles);
    let origin = items.column("space_group_it_coordinate_system_code").get(0);
    if let Some(&stated) = settings.iter().find(|setting| origin.starts_with(setting.choice.as_bytes())) {
        settings = vec![stated];
    }
    let with_operators = |setting: &&'static Setting| Some((*setting, hall::operators(setting.hall)?));
    let clearance =
        |operators: &[DAffine3]| if settings.len() > 1 { unit_cell::clearance(sites, operators, edges) } else { 0.0 };
    let best = settings.iter().filter_map(with_operators).max_by(|a, b| clearance(&a.1).total_cmp(&clearance(&b.1)));
    let Some((setting, operators)) = best else {
        let message = format!("no space group is called {}; list its symmetry operators", quoted(name.get(0)));
        return Err(name.error(0, message));
    };
    if settings.len() > 1 {
        let Setting { name, choice, .. } = setting;
        let remark = format!(
            "the file does not say which origin of {name} it uses; choice {choice} keeps the atoms further apart"
        );
        particles.remarks.push(format!("{remark}, and is taken"));
    }
    Ok(operators)
}

fn listed_operators(column: &ItemColumn) -> Result<Vec<DAffine3>, ReadError> {
    column.check()?;
    if column.len() > MAX_OPERATORS {
        return Err(column.error(0, format!("a crystal may have at most {MAX_OPERATORS} symmetry operators")));
    }
    let parse = |row: usize| {
        let found =
            || format!("expected a symmetry operator such as '-x, y+1/2, z', found {}", quoted(column.get(row)));
        operator::parse(column.get(row), false).ok_or_else(|| column.error(row, found()))
    };
    (0..column.len()).map(parse).collect()
}

/// A site's type is its element, or failing that its label.
fn naming(items: &Items, rows: &[usize], sites: &[Site], images: &[Image]) -> Naming {
    let origin = NameOrigin::Symbols;
    let [symbols, labels] = ["atom_site_type_symbol", "atom_site_label"].map(|tag| items.column(tag));
    let mut names = indexmap::IndexSet::new();
    let code = |(&row, site): (&usize, &Site)| {
        let written = if symbols.get(row).is_empty() { labels.get(row) } else { symbols.get(row) };
        let name = match site.element {
            Some(element) if letters(written) != b"D" => element.symbol().as_bytes(),
            _ if letters(written).is_empty() => b"X",
            _ => letters(written),
        };
        names.insert_full(name).0 as u32
    };
    let codes = Vec::from_iter(rows.iter().zip(sites).map(code));
    let kinds = names.into_iter().map(|name| ParticleKind::new([(NameField::Label, text(name))], origin)).collect();
    Naming { origin, kinds, codes: images.iter().map(|image| codes[image.site]).collect() }
}

/// The columns have the names that they have for a protein.
fn columns(items: &Items, rows: &[usize], sites: &[Site], images: &[Image]) -> Vec<Column> {
    let labels = |tag: &str| {
        let column = Some(items.column(tag)).filter(|column| rows.iter().any(|&row| !column.get(row).is_empty()))?;
        let names = rows.iter().map(|&row| text(column.get(row))).collect();
        Some(ColumnValues::Labels(Labels::new(names, images.iter().map(|image| image.site as u32).collect())))
    };
    let of_images = |of_sites: Vec<f64>| ColumnValues::Numbers(images.iter().map(|it| of_sites[it.site]).collect());
    let numbers = |tag: &str, factor: f64| {
        let column = Some(items.column(tag)).filter(|column| column.len() > 0)?;
        Some(of_images(rows.iter().map(|&row| column.number(row).unwrap_or(f64::NAN) * factor).collect()))
    };
    let b_factor =
        numbers("atom_site_b_iso_or_equiv", 1.0).or_else(|| numbers("atom_site_u_iso_or_equiv", 8.0 * PI * PI));
    let all = [
        ("name", labels("atom_site_label")),
        ("altloc", labels("atom_site_disorder_group")),
        ("occupancy", Some(of_images(sites.iter().map(|site| site.occupancy).collect()))),
        ("b_factor", b_factor),
        ("charge", numbers("atom_site_charge", 1.0)),
    ];
    all.into_iter().filter_map(|(name, values)| Some(Column { name: name.to_owned(), values: values? })).collect()
}
