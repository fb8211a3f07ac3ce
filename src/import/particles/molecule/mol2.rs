//! Tripos MOL2 files, with SYBYL's atom types or a force field's. Each molecule is a frame.

use super::connection_table::{ConnectionTable, expected, whole_number};
use crate::data::particles::{BondOrder, Cell, Element, NameField, NameOrigin, Particles};
use crate::import::detect::text_start::TextStart;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::table::{RowField, RowLayout};
use crate::import::particles::parse::words::{number, text, words};
use crate::import::particles::{FileState, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

pub const READER: ParticleReader = ParticleReader::text(ParticleFormat::Mol2, read, is_mol2).listing_bonds();

const SECTION_MARK: &[u8] = b"@<TRIPOS>";

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Molecule,
    Atoms,
    Bonds,
    Cell,
    Other,
}

impl Section {
    /// The section that a row starts, if it starts one.
    fn started_by(row: &[u8]) -> Option<Self> {
        let (mark, name) =
            Some(row.trim_ascii()).filter(|row| row.starts_with(b"@"))?.split_at_checked(SECTION_MARK.len())?;
        let known =
            [("MOLECULE", Self::Molecule), ("ATOM", Self::Atoms), ("BOND", Self::Bonds), ("CRYSIN", Self::Cell)];
        let section = || known.into_iter().find(|(known, _)| name.eq_ignore_ascii_case(known.as_bytes()));
        mark.eq_ignore_ascii_case(SECTION_MARK).then(|| section().map_or(Self::Other, |(_, section)| section))
    }
}

fn is_mol2(start: &TextStart<'_>) -> bool {
    start.has_statement("@<TRIPOS>MOLECULE")
}

fn starts_molecule(line: Line<'_>) -> bool {
    Section::started_by(line.bytes) == Some(Section::Molecule)
}

fn is_remark(line: Line<'_>) -> bool {
    matches!(line.bytes.trim_ascii_start(), [] | [b'#', ..])
}

fn read(source: &mut LineReader, _: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    while let Some(line) = source.line_unless(starts_molecule)? {
        if Section::started_by(line.bytes) == Some(Section::Atoms) {
            return Err(line.error("\"@<TRIPOS>MOLECULE\" must come before the atoms"));
        }
    }
    let Some(first_line) = source.line()?.map(|line| line.number) else { return Ok(None) };
    let name = text(source.required_line()?.bytes.trim_ascii());
    let (atoms, bonds) = counts(source)?;

    let layout = layout(request);
    let mut table = ConnectionTable::new(&layout, request.rows);
    let mut section = Section::Other;
    let mut cell = None;
    loop {
        let start = source.position();
        let Some(line) = source.line()? else { break };
        match (Section::started_by(line.bytes), section) {
            (Some(Section::Molecule), _) => {
                source.seek(start)?;
                break;
            }
            (Some(next), _) => section = next,
            _ if is_remark(line) => {}
            (_, Section::Atoms) => table.push_atom(line, || {
                atom(line.bytes).ok_or_else(|| expected("an atom's number, name, x, y, z and type", line.bytes))
            })?,
            (_, Section::Bonds) => table.push_bond(line, || {
                bond(line.bytes).ok_or_else(|| expected("a bond's number, two atoms and type", line.bytes))
            })?,
            (_, Section::Cell) => cell = cell.or_else(|| read_cell(line.bytes)),
            _ => {}
        }
    }
    let bonds = bonds.unwrap_or(table.bond_count);
    if (table.atom_count < atoms || table.bond_count < bonds) && source.peek()?.is_none() {
        return Err(source.cut_short());
    }
    if [table.atom_count, table.bond_count] != [atoms, bonds] {
        let found = format!("{} atoms and {} bonds", table.atom_count, table.bond_count);
        return Err(ReadError::malformed(
            first_line,
            format!("the molecule has {found}, and announces {atoms} and {bonds}"),
        ));
    }
    let mut particles = table.finish(NameOrigin::Residues, first_line)?;
    particles.cell = cell;
    particles.attributes.extend((!name.is_empty()).then(|| ("name".to_owned(), name)));
    Ok(Some(particles))
}

/// The numbers of atoms and, if it is given, of bonds.
fn counts(source: &mut LineReader) -> Result<(usize, Option<usize>), ReadError> {
    while source.line_unless(|line| !is_remark(line))?.is_some() {}
    let line = source.required_line()?;
    let mut counts = words(line.bytes).map(whole_number);
    let atoms =
        counts.next().flatten().ok_or_else(|| line.error(expected("the numbers of atoms and bonds", line.bytes)))?;
    Ok((atoms, counts.next().flatten()))
}

fn layout(request: &ReadRequest) -> RowLayout {
    let label = |name: &str| RowField::Label(name.to_owned());
    let keys = [NameField::Name, NameField::Residue, NameField::Symbol].map(RowField::Key);
    let columns = [
        RowField::Optional("id"),
        label("name"),
        label("atom_type"),
        label("residue"),
        RowField::Optional("residue_id"),
        RowField::Optional("charge"),
    ];
    RowLayout::new(keys.into_iter().chain((0..3).map(RowField::Axis)).chain(columns), request)
}

/// An atom's number, and its fields in the order of [`layout`].
fn atom(row: &[u8]) -> Option<(usize, [&[u8]; 12])> {
    let mut rest = words(row);
    let [id, name, x, y, z, kind, group_id, group, charge] = std::array::from_fn(|_| rest.next().unwrap_or_default());
    let (residue, residue_id) = residue(group, group_id);
    let fields = [name, residue, symbol(kind), x, y, z, id, name, kind, residue, residue_id, charge];
    whole_number(id).filter(|_| !kind.is_empty()).map(|number| (number, fields))
}

/// The element that a type states. Amber's `CA` and `NA` state none, and the atom's name then decides.
fn symbol(kind: &[u8]) -> &[u8] {
    let letters = &kind[..kind.iter().take_while(|byte| byte.is_ascii_alphabetic()).count()];
    match letters {
        b"LP" | b"Du" => b"EP",
        // GAFF's types are in lower case, and its `ca` is an aromatic carbon.
        b"cl" | b"br" => letters,
        [b'a'..=b'z', ..] => &letters[..1],
        [_] | [_, b'a'..=b'z'] if Element::from_symbol(letters).is_some() => letters,
        _ if kind.get(letters.len()) == Some(&b'.') => letters,
        _ => b"",
    }
}

/// A residue's name and number. A substructure's name mostly holds both, as in `ALA12`.
fn residue<'a>(name: &'a [u8], id: &'a [u8]) -> (&'a [u8], &'a [u8]) {
    let letters = name.iter().take_while(|byte| byte.is_ascii_alphabetic()).count();
    let length = match name.strip_suffix(id) {
        _ if name.starts_with(b"TIP") && name.len() == 4 => name.len(),
        Some(start) if start.len() == letters => letters,
        _ => name.len().min(3),
    };
    let (start, end) = name.split_at(length);
    if number(end).is_some() { (start, end) } else { (name, id) }
}

fn bond(row: &[u8]) -> Option<([usize; 2], Option<BondOrder>)> {
    let mut rest = words(row).skip(1);
    let atoms = [whole_number(rest.next()?)?, whole_number(rest.next()?)?];
    let order = match rest.next()? {
        b"2" => Some(BondOrder::Double),
        b"3" => Some(BondOrder::Triple),
        kind if kind.eq_ignore_ascii_case(b"ar") => Some(BondOrder::Aromatic),
        kind if kind.eq_ignore_ascii_case(b"nc") => None,
        _ => Some(BondOrder::Single),
    };
    Some((atoms, order))
}

fn read_cell(row: &[u8]) -> Option<Cell> {
    let mut values = words(row).map(number);
    let [a, b, c, alpha, beta, gamma] = std::array::from_fn(|_| values.next().flatten());
    Cell::from_lengths_and_angles([a?, b?, c?], [alpha?, beta?, gamma?])
}
