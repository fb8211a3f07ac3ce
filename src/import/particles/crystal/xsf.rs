//! XCrySDen's structure files, XSF and its animated form AXSF.
//!
//! Every column is read whatever was asked for, so that no single row is ever asked for again.

use glam::{DMat3, DVec3};

use super::vasp::read_edges;
use crate::data::particles::{Cell, Element, NameField, NameOrigin, Particles, limits};
use crate::import::detect::text_start::TextStart;
use crate::import::particles::parse::lines::{Line, LineReader};
use crate::import::particles::parse::table::{RowField, RowLayout, Table, particle_count};
use crate::import::particles::parse::words::{number, quoted, text, words};
use crate::import::particles::volume::xsf_grid;
use crate::import::particles::{FileState, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

pub const READER: ParticleReader = ParticleReader::text(ParticleFormat::Xsf, read, is_xsf).with_trailer();

/// By the number of edges along which they repeat.
const DIMENSIONS: [&str; 4] = ["MOLECULE", "POLYMER", "SLAB", "CRYSTAL"];
const FORCES: [&str; 3] = ["fx", "fy", "fz"];

fn is_xsf(start: &TextStart<'_>) -> bool {
    let is_only = |line: &str, keywords: &[&str]| {
        let word = line.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter.is_whitespace());
        keywords.iter().any(|keyword| word.eq_ignore_ascii_case(keyword))
    };
    let first = start.first_statement();
    let opens = is_only(first, &DIMENSIONS) || is_only(first, &["ANIMSTEPS", "ATOMS", "DIM-GROUP", "PRIMVEC"]);
    let has_atoms = || start.statements.iter().any(|line| is_only(line, &["ATOMS", "PRIMCOORD"]));
    (opens || first == "BEGIN_INFO") && has_atoms() || start.has_statement("BEGIN_BLOCK_DATAGRID")
}

/// What the first frame says that holds for the others.
#[derive(Clone, Copy, Debug, Default)]
struct Lattice {
    dimensions: Option<usize>,
    edges: Option<DMat3>,
    /// The atoms are those of the primitive cell. An `ATOMS` section then only repeats them.
    has_primitive_atoms: bool,
}

fn read(source: &mut LineReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    let mut lattice = if state.is_first { Lattice::default() } else { *state.own() };
    let mut atoms = None;
    let mut grids = Vec::new();
    let mut remarks = Vec::new();
    let mut has_grids = false;
    let mut has_begun = false;
    let mut edges_line = 0;
    while skip_comments(source)? {
        let start = source.position();
        let line = source.required_line()?;
        let Some(keyword) = keyword(line) else {
            return Err(line.error(format!("expected a keyword, found {}", quoted(line.bytes))));
        };
        let holds_atoms = keyword == "PRIMCOORD" || keyword == "ATOMS" && !lattice.has_primitive_atoms;
        if atoms.is_some() && (holds_atoms || keyword == "PRIMVEC" && lattice.edges.is_some()) {
            source.seek(start)?;
            break;
        }
        has_begun = true;
        match keyword.as_str() {
            "PRIMCOORD" => {
                skip_comments(source)?;
                let count = particle_count(source.required_line()?)?;
                atoms = Some(read_atoms(source, Some(count), request)?);
                lattice.has_primitive_atoms = true;
            }
            "ATOMS" if holds_atoms => atoms = Some(read_atoms(source, None, request)?),
            "PRIMVEC" => {
                edges_line = start.line;
                lattice.edges = Some(read_edges(source)?);
            }
            "DIM-GROUP" => {
                let first = words(source.nonblank_line()?.bytes).next().and_then(number);
                lattice.dimensions = first.map(|dimensions| dimensions as usize);
            }
            "BEGIN_INFO" => skip_through(source, "END_INFO")?,
            "BEGIN_BLOCK_DATAGRID_3D" | "BEGIN_BLOCK_DATAGRID3D" => {
                xsf_grid::read_block(source, request, &mut grids)?;
                has_grids = true;
            }
            _ if keyword.starts_with("BEGIN_BLOCK") => {
                remarks.push(format!("the block at line {} is no three-dimensional grid, and is left out", start.line));
                skip_through(source, "END_BLOCK")?;
            }
            _ => {
                lattice.dimensions = DIMENSIONS.iter().position(|name| *name == keyword).or(lattice.dimensions);
                while skip_comments(source)? && source.line_unless(is_keyword)?.is_some() {}
            }
        }
    }
    let atoms = atoms.or_else(|| has_grids.then(|| Particles { is_in_angstrom: true, ..Particles::default() }));
    let Some(mut particles) = atoms else { return if has_begun { Err(source.cut_short()) } else { Ok(None) } };
    particles.grids = grids;
    particles.remarks.extend(remarks);
    if state.is_first {
        *state.own() = lattice;
        state.first_count = particles.positions.len();
    }
    // An `ATOMS` section states no count, so only the first frame shows that the last is cut short.
    if source.peek()?.is_none() && (source.is_truncated || particles.positions.len() < state.first_count) {
        return Err(source.cut_short());
    }
    if let Some(edges) = lattice.edges {
        let periodic = [0, 1, 2].map(|axis| axis < lattice.dimensions.unwrap_or(3));
        let cell = Cell::from_file(DVec3::ZERO, [0, 1, 2].map(|axis| edges.col(axis)), periodic);
        particles.cell = Some(cell.ok_or_else(|| ReadError::malformed(edges_line, "the vectors make no cell"))?);
        particles.is_crystal = periodic[0];
    }
    Ok(Some(particles))
}

/// Passes over blank lines and comments, and tells whether anything follows.
fn skip_comments(source: &mut LineReader) -> Result<bool, ReadError> {
    let is_statement = |line: Line<'_>| !matches!(line.bytes.trim_ascii_start(), [] | [b'#', ..]);
    while source.line_unless(is_statement)?.is_some() {}
    Ok(source.peek()?.is_some())
}

/// Keywords are longer than any element's symbol, and no position follows them.
fn is_keyword(line: Line<'_>) -> bool {
    let mut words = words(line.bytes);
    words.next().is_some_and(|word| word.len() > 3 && word[0].is_ascii_alphabetic()) && words.nth(2).is_none()
}

fn keyword(line: Line<'_>) -> Option<String> {
    words(line.bytes).next().filter(|_| is_keyword(line)).map(|word| text(word).to_uppercase())
}

fn skip_through(source: &mut LineReader, end: &str) -> Result<(), ReadError> {
    while !keyword(source.required_line()?).is_some_and(|keyword| keyword.starts_with(end)) {}
    Ok(())
}

/// Reads so many atoms, or else all until the next keyword.
fn read_atoms(source: &mut LineReader, count: Option<usize>, request: &ReadRequest) -> Result<Particles, ReadError> {
    let forces = FORCES.map(|name| RowField::Required(name.to_owned()));
    let fields = [RowField::Key(NameField::Label)].into_iter().chain((0..3).map(RowField::Axis)).chain(forces);
    let layout = RowLayout::new(fields, request);
    let mut table = Table::new(&layout);
    let mut has_forces = false;
    let mut rows = 0;
    while Some(rows) != count && skip_comments(source)? {
        let Some(line) = source.line_unless(is_keyword)? else { break };
        let mut values = [&b"0"[..]; 7];
        let found = words(line.bytes).take_while(|word| word[0] != b'#').zip(&mut values);
        let found = found.map(|(word, value)| *value = word).count();
        if found != 4 && found != 7 {
            let message = format!("expected an element, a position and perhaps a force, found {}", quoted(line.bytes));
            return Err(line.error(message));
        }
        if rows == limits::PARTICLES {
            return Err(line.error(format!("a frame may hold at most {rows} particles")));
        }
        has_forces |= found == 7;
        values[0] = symbol(values[0]);
        rows += 1;
        table.make_room(rows, limits::PARTICLES)?;
        table.push(values.into_iter()).map_err(|message| line.error(message))?;
    }
    if let Some(count) = count.filter(|&count| rows < count) {
        let cut_short = source.cut_short();
        let too_few = |line: Line<'_>| line.error(format!("expected {count} atoms, and only {rows} came before this"));
        return Err(source.peek()?.map_or(cut_short, too_few));
    }
    let mut particles = table.into_particles(NameOrigin::Symbols);
    if !has_forces {
        particles.columns.clear();
        particles.column_names.clear();
    }
    particles.is_in_angstrom = true;
    Ok(particles)
}

/// An atom is given by its symbol or its number. Numbers that are no element's stand for dummy atoms.
fn symbol(word: &[u8]) -> &[u8] {
    let Some(number) = number(word) else { return word };
    Element::from_number(number as usize).filter(|element| element.is_natural()).map_or("X", Element::symbol).as_bytes()
}
