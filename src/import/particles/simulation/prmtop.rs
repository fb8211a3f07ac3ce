//! Amber's topologies: names, residues, masses and bonds, but no positions.

use std::collections::HashMap;

use crate::data::particles::{BondList, Element, NameField, NameOrigin, Particles, limits};
use crate::import::detect::text_start::{TextStart, starts_with};
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::table::{RowField, RowLayout, Table};
use crate::import::particles::parse::words::{integer, number, quoted, text};
use crate::import::particles::{FileState, ParticleReader, ReadError, ReadRequest};
use crate::io::memory;
use crate::scene::ParticleFormat;

/// The sections that are read.
const FLAGS: [&str; 11] = [
    "POINTERS",
    "ATOM_NAME",
    "ATOMIC_NUMBER",
    "AMBER_ATOM_TYPE",
    "MASS",
    "CHARGE",
    "RESIDUE_LABEL",
    "RESIDUE_POINTER",
    "RESIDUE_CHAINID",
    "BONDS_INC_HYDROGEN",
    "BONDS_WITHOUT_HYDROGEN",
];
/// Where POINTERS counts things.
const ATOMS: usize = 0;
const BONDS_WITH_HYDROGEN: usize = 2;
const OTHER_BONDS: usize = 3;
const RESIDUES: usize = 11;
/// Amber's charges include the root of Coulomb's constant.
const UNITS_PER_ELEMENTARY_CHARGE: f64 = 18.2223;
/// Amber's own lines have 80 columns.
const MAX_LINE_COLUMNS: usize = 256;

pub const READER: ParticleReader =
    ParticleReader::text(ParticleFormat::Prmtop, read, is_prmtop).listing_bonds().without_positions();

fn is_prmtop(start: &TextStart<'_>) -> bool {
    ["%VERSION", "%FLAG"].iter().any(|mark| starts_with(start.first_statement(), mark))
        && start.has_statement("%FORMAT(")
}

/// Values of one width, with nothing between them.
struct Section {
    flag: &'static str,
    line: u64,
    width: usize,
    bytes: Vec<u8>,
}

impl Section {
    /// Reads what follows a `%FLAG` line.
    fn read(source: &mut LineReader, flag: &'static str) -> Result<Self, ReadError> {
        let mut format = source.nonblank_line()?;
        while starts_with(&text(format.bytes), "%COMMENT") {
            format = source.nonblank_line()?;
        }
        let expected =
            || format.error(format!("expected a format such as %FORMAT(10I8), found {}", quoted(format.bytes)));
        let (per_line, width) = parse_format(&text(format.bytes)).ok_or_else(expected)?;
        let mut section = Self { flag, line: format.number, width, bytes: Vec::new() };
        while let Some(line) = source.line_unless(is_flag)? {
            let values = line.bytes.trim_ascii_end();
            if !values.is_empty() && !values.starts_with(b"%") {
                if values.len() > per_line * width {
                    return Err(line.error(format!("the line is longer than its {per_line} values of {width} columns")));
                }
                // Names at a line's end may have lost their padding.
                let end = section.bytes.len() + values.len().next_multiple_of(width);
                memory::reserve(&mut section.bytes, values.len() + width, "the topology")?;
                section.bytes.extend(values);
                section.bytes.resize(end, b' ');
            }
        }
        Ok(section)
    }

    fn error(&self, message: String) -> ReadError {
        ReadError::malformed(self.line, format!("the section {} {message}", self.flag))
    }

    /// The first `count` values.
    fn values(&self, count: usize) -> Result<impl Iterator<Item = &[u8]> + Clone, ReadError> {
        let values = self.bytes.chunks(self.width);
        if values.len() < count {
            return Err(
                self.error(format!("has {} values where {count} are needed; is the file cut short?", values.len()))
            );
        }
        Ok(values.take(count).map(<[u8]>::trim_ascii))
    }

    fn parsed<T>(&self, count: usize, parse: impl Fn(&[u8]) -> Option<T>) -> Result<Vec<T>, ReadError> {
        self.values(count)?
            .map(|value| parse(value).ok_or_else(|| self.error(format!("cannot hold {}", quoted(value)))))
            .collect()
    }
}

fn is_flag(line: Line<'_>) -> bool {
    line.bytes.get(..5).is_some_and(|start| start.eq_ignore_ascii_case(b"%FLAG"))
}

/// The values in a line and their width, from a format such as `%FORMAT(5E16.8)`.
fn parse_format(line: &str) -> Option<(usize, usize)> {
    let (per_line, rest) = line.split_once('(')?.1.split_once(|letter: char| letter.is_ascii_alphabetic())?;
    let per_line: usize = if per_line.is_empty() { 1 } else { per_line.trim_matches([' ', '(']).parse().ok()? };
    let width: usize = rest.split(['.', ')']).next()?.trim().parse().ok()?;
    (1..=MAX_LINE_COLUMNS).contains(&per_line.checked_mul(width)?).then_some((per_line, width))
}

struct Sections {
    by_flag: HashMap<&'static str, Section>,
    last_line: u64,
}

impl Sections {
    fn required(&self, flag: &str) -> Result<&Section, ReadError> {
        self.by_flag
            .get(flag)
            .ok_or_else(|| ReadError::malformed(self.last_line, format!("the file ends without a %FLAG {flag}")))
    }
}

fn read(source: &mut LineReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    if !state.is_first {
        return Ok(None);
    }
    let mut by_flag = HashMap::new();
    while let Some(line) = source.line()? {
        let is_named = |flag: &&str| line.bytes[5..].trim_ascii().eq_ignore_ascii_case(flag.as_bytes());
        if let Some(flag) = is_flag(line).then(|| FLAGS.into_iter().find(is_named)).flatten() {
            by_flag.insert(flag, Section::read(source, flag)?);
        }
    }
    if source.is_truncated {
        return Err(source.cut_short());
    }
    let sections = Sections { by_flag, last_line: source.position().line - 1 };
    let counts = sections
        .required("POINTERS")?
        .parsed(RESIDUES + 1, |value| integer(value).filter(|&it| it <= limits::PARTICLES))?;
    let mut particles = atoms(&sections, counts[ATOMS], counts[RESIDUES], request)?;
    if request.bonds {
        let mut pairs = bonds(sections.required("BONDS_INC_HYDROGEN")?, counts[BONDS_WITH_HYDROGEN], counts[ATOMS])?;
        pairs.extend(bonds(sections.required("BONDS_WITHOUT_HYDROGEN")?, counts[OTHER_BONDS], counts[ATOMS])?);
        particles.bonds = Some(BondList::of_topology(pairs, counts[ATOMS]));
    }
    Ok(Some(particles))
}

fn atoms(sections: &Sections, count: usize, residues: usize, request: &ReadRequest) -> Result<Particles, ReadError> {
    let names = sections.required("ATOM_NAME")?.values(count)?;
    let optional = |flag: &str, count: usize| sections.by_flag.get(flag).and_then(|section| section.values(count).ok());
    let mut atomic_numbers = optional("ATOMIC_NUMBER", count).into_iter().flatten();
    let mut atom_types = optional("AMBER_ATOM_TYPE", count).into_iter().flatten();
    let chains = optional("RESIDUE_CHAINID", residues).map(Vec::from_iter);
    let residue_names = Vec::from_iter(sections.required("RESIDUE_LABEL")?.values(residues)?);
    let pointers = sections.required("RESIDUE_POINTER")?;
    let starts = pointers.parsed(residues, integer)?;
    if starts.first() != Some(&1) || !starts.is_sorted() {
        return Err(pointers.error("must count up from 1".to_owned()));
    }

    let keys = [NameField::Name, NameField::Residue, NameField::Symbol].map(RowField::Key);
    let labels = ["name", "residue", "atom_type"].into_iter().chain(chains.is_some().then_some("chain"));
    let layout = RowLayout::new(keys.into_iter().chain(labels.map(|name| RowField::Label(name.to_owned()))), request);
    let mut table = Table::new(&layout);
    table.make_room(count, count)?;
    let mut residue_ids = Vec::with_capacity(count);
    let mut residue = 0;
    for (atom, name) in (1..).zip(names) {
        residue += starts[residue + 1..].iter().take_while(|&&start| start <= atom).count();
        let element = atomic_numbers.next().and_then(integer).and_then(Element::from_number);
        let symbol = element.map_or("", Element::symbol).as_bytes();
        let chain = chains.as_ref().map_or(&[][..], |chains| chains[residue]);
        let residue_name = residue_names[residue];
        let row = [name, residue_name, symbol, name, residue_name, atom_types.next().unwrap_or_default(), chain];
        table.push(row.into_iter()).map_err(|message| pointers.error(message))?;
        residue_ids.push(residue as f64 + 1.0);
    }
    let mut particles = table.into_particles(NameOrigin::Residues);
    particles.is_in_angstrom = true;
    particles.push_numbers("residue_id", residue_ids);
    if let Some(masses) = sections.by_flag.get("MASS") {
        particles.push_numbers("mass", masses.parsed(count, number)?);
    }
    if let Some(charges) = sections.by_flag.get("CHARGE") {
        particles
            .push_numbers("charge", charges.parsed(count, |value| Some(number(value)? / UNITS_PER_ELEMENTARY_CHARGE))?);
    }
    Ok(particles)
}

/// A bond is two atoms and a type. An atom is given as three times its index.
fn bonds(section: &Section, count: usize, atoms: usize) -> Result<Vec<[u32; 2]>, ReadError> {
    let values = section.parsed(3 * count, integer)?;
    let atom = |value: usize| {
        let absent = || section.error(format!("holds {value}, which stands for none of the {atoms} atoms"));
        (value.is_multiple_of(3) && value / 3 < atoms).then_some((value / 3) as u32).ok_or_else(absent)
    };
    values.as_chunks().0.iter().map(|&[a, b, _]| Ok([atom(a)?, atom(b)?])).collect()
}
