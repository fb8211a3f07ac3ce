//! LAMMPS data files: one configuration, with its bonds. The atoms are put in the order of their ids, as a binary
//! trajectory has them.

mod header;
mod styles;

use std::collections::HashMap;

use header::Header;

use super::opened_if_flat;
use crate::data::particles::{BondList, NameOrigin, Particles, limits};
use crate::import::detect::text_start::TextStart;
use crate::import::particles::parse::lines::LineReader;
use crate::import::particles::parse::table::{RowField, RowLayout, Table};
use crate::import::particles::parse::words::{number, quoted, text, words};
use crate::import::particles::simulation::arrays;
use crate::import::particles::{FileState, KeptRows, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

/// How much of the Atoms section is looked at to tell its style.
const SAMPLE_BYTES: usize = 1 << 19;
const VELOCITIES: [&str; 3] = ["vx", "vy", "vz"];
const ELLIPSOIDS: [&str; 7] = ["shapex", "shapey", "shapez", "quatw", "quati", "quatj", "quatk"];

/// Data files go by any name, even `.lammps` and `.xyz`.
pub const READER: ParticleReader =
    ParticleReader::text(ParticleFormat::LammpsData, read, is_data).certain().listing_bonds();

fn is_data(start: &TextStart<'_>) -> bool {
    let header = || start.lines.iter().skip(1).take_while(|line| !is_section_title(line.as_bytes()));
    let has_count_of = |what: &[&str]| {
        header().any(|line| {
            let mut words = words(without_comment(line.as_bytes()));
            words.next().and_then(number).is_some()
                && words.map(|word| text(word).to_lowercase()).eq(what.iter().copied())
        })
    };
    start.text.starts_with("LAMMPS data file") || has_count_of(&["atoms"]) && has_count_of(&["atom", "types"])
}

fn without_comment(line: &[u8]) -> &[u8] {
    &line[..memchr::memchr(b'#', line).unwrap_or(line.len())]
}

/// A row may start with a type's label, but a number follows that.
fn is_section_title(line: &[u8]) -> bool {
    let is_word = |word: &[u8]| word.iter().all(u8::is_ascii_alphabetic);
    line.trim_ascii_start().first().is_some_and(u8::is_ascii_alphabetic) && words(without_comment(line)).all(is_word)
}

fn read(source: &mut LineReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    if !state.is_first || source.peek()?.is_none() {
        return Ok(None);
    }
    let header = Header::read(source)?;
    if header.atoms == 0 {
        return Ok(None);
    }
    let mut file = DataFile { source, header, request, atoms: None, types: Types::default(), sections: Vec::new() };
    while file.read_section()? {}
    Ok(Some(arrays::kept(file.finish()?, request.rows)))
}

/// What the file says of its atom types. The keys are types as the file spells them.
#[derive(Default)]
struct Types {
    labels: HashMap<String, String>,
    masses: HashMap<String, f64>,
    /// The comments beside the masses, where programs put the types' names.
    names: HashMap<String, String>,
}

struct DataFile<'a> {
    source: &'a mut LineReader,
    header: Header,
    request: &'a ReadRequest,
    atoms: Option<Particles>,
    types: Types,
    /// The titles so far, in lower case.
    sections: Vec<String>,
}

impl DataFile<'_> {
    /// Tells whether there was one.
    fn read_section(&mut self) -> Result<bool, ReadError> {
        self.skip_comments()?;
        let Some(line) = self.source.line()? else { return Ok(false) };
        if !is_section_title(line.bytes) {
            let found = quoted(line.bytes);
            return Err(line.error(format!("expected a section's title, found {found}; the header counts fewer rows")));
        }
        let title_line = line.number;
        let bare = without_comment(line.bytes);
        let comment = text(line.bytes.get(bare.len() + 1..).unwrap_or_default());
        let title = Vec::from_iter(words(bare).map(text)).join(" ").to_lowercase();
        let is_of_atoms = ["atoms", "velocities", "bonds", "ellipsoids"].contains(&&*title);
        if is_of_atoms && self.sections.contains(&title) {
            return Err(line.error(format!("this is a second section of {title}")));
        }
        self.skip_comments()?;
        match &*title {
            "atoms" => self.read_atoms(&comment, title_line)?,
            "velocities" => self.read_values_of_atoms("atoms", &VELOCITIES, title_line)?,
            "ellipsoids" => self.read_values_of_atoms("ellipsoids", &ELLIPSOIDS, title_line)?,
            "bonds" => self.read_bonds(title_line)?,
            "masses" | "atom type labels" => self.read_types(title == "masses")?,
            "angles" | "dihedrals" | "impropers" => drop(self.read_numbers(&title, 0, &[], KeptRows::None)?),
            _ => while self.source.line_unless(|line| is_section_title(line.bytes))?.is_some() {},
        }
        self.sections.extend(is_of_atoms.then_some(title));
        Ok(true)
    }

    fn skip_comments(&mut self) -> Result<(), ReadError> {
        while self.source.line_unless(|line| words(without_comment(line.bytes)).next().is_some())?.is_some() {}
        Ok(())
    }

    /// Reads as many rows as the header counts of `what`.
    fn read_table(
        &mut self,
        what: &str,
        skipped: usize,
        layout: &RowLayout,
        rows: KeptRows,
    ) -> Result<Particles, ReadError> {
        let count = self.header.count(what).unwrap_or(0);
        let mut table = Table::new(layout);
        table.read(self.source, count, rows, |table, row| {
            let too_few = || format!("the section ends before the {count} {what} that the header announces");
            let pushed = table.push(words(without_comment(row)).skip(skipped));
            pushed.map_err(|message| if is_section_title(row) { too_few() } else { message })
        })?;
        Ok(table.into_particles(NameOrigin::TypeIds))
    }

    /// The columns of these names, which follow `skipped` others.
    fn read_numbers(
        &mut self,
        what: &str,
        skipped: usize,
        names: &[&str],
        rows: KeptRows,
    ) -> Result<Particles, ReadError> {
        let fields = names.iter().map(|&name| RowField::Required(name.to_owned()));
        self.read_table(what, skipped, &RowLayout::new(fields, self.request), rows)
    }

    fn read_atoms(&mut self, comment: &str, line: u64) -> Result<(), ReadError> {
        if self.source.peek()?.is_none_or(|row| row.is_unterminated && self.header.atoms > 1) {
            return Err(self.source.cut_short());
        }
        let fields = styles::fields(&self.header, comment, &self.source.look_ahead(SAMPLE_BYTES)?);
        let layout = RowLayout::new(fields.map_err(|message| ReadError::malformed(line, message))?, self.request);
        let atoms = self.read_table("atoms", 0, &layout, KeptRows::All)?.sorted_by_id();
        // A file whose atoms need no ids may give them all 0.
        let mut neighbors = atoms.numbers("id").unwrap_or_default().windows(2);
        if let Some(pair) = neighbors.find(|pair| pair[0] == pair[1] && pair[0] != 0.0) {
            return Err(ReadError::malformed(line, format!("two atoms have the id {}", pair[0])));
        }
        self.atoms = Some(atoms);
        Ok(())
    }

    /// The row of the atom with each of these ids.
    fn rows_of(&self, ids: Option<&[f64]>, line: u64) -> Result<Vec<u32>, ReadError> {
        let known = self.atoms.as_ref().and_then(|atoms| atoms.numbers("id"));
        let known =
            known.ok_or_else(|| ReadError::malformed(line, "this section must come after the Atoms section"))?;
        let row = |&id: &f64| {
            let usual = Some((id as usize).wrapping_sub(1)).filter(|&row| known.get(row) == Some(&id));
            let row = usual.or_else(|| known.binary_search_by(|other| other.total_cmp(&id)).ok());
            let absent =
                || ReadError::malformed(line, format!("this section names atom {id}, and no atom has that id"));
            row.map(|row| row as u32).ok_or_else(absent)
        };
        ids.unwrap_or_default().iter().map(row).collect()
    }

    /// A section whose rows are an atom's id and its values. An atom without a row has zeros.
    fn read_values_of_atoms(&mut self, what: &str, names: &[&str], line: u64) -> Result<(), ReadError> {
        let is_wanted = names.iter().any(|name| self.request.includes(name));
        let rows = if is_wanted { KeptRows::All } else { KeptRows::None };
        let section = self.read_numbers(what, 0, &[&["id"], names].concat(), rows)?;
        let rows = self.rows_of(section.numbers("id"), line)?;
        let Some(atoms) = &mut self.atoms else { return Ok(()) };
        for &name in names {
            if !is_wanted {
                atoms.column_names.push(name.to_owned());
                continue;
            }
            let mut values = vec![0.0; atoms.positions.len()];
            rows.iter()
                .zip(section.numbers(name).unwrap_or_default())
                .for_each(|(&row, &value)| values[row as usize] = value);
            atoms.push_numbers(name, values);
        }
        Ok(())
    }

    fn read_bonds(&mut self, line: u64) -> Result<(), ReadError> {
        let names = ["a bond's first atom", "a bond's second atom"];
        let rows = if self.request.bonds { KeptRows::All } else { KeptRows::None };
        let section = self.read_numbers("bonds", 2, &names, rows)?;
        let [first, second] = names.map(|name| self.rows_of(section.numbers(name), line));
        let pairs = first?.into_iter().zip(second?).map(|(a, b)| [a, b]);
        if let Some(atoms) = self.atoms.as_mut().filter(|_| self.request.bonds) {
            atoms.bonds = Some(BondList::of_topology(pairs.collect(), atoms.positions.len()));
        }
        Ok(())
    }

    fn read_types(&mut self, are_masses: bool) -> Result<(), ReadError> {
        while let Some(line) = self.source.line_unless(|line| is_section_title(line.bytes))? {
            let row = without_comment(line.bytes);
            let mut values = words(row);
            let Some(key) = values.next().map(text) else { continue };
            let malformed = |what: &str| line.error(format!("expected a type and its {what}, found {}", quoted(row)));
            if self.types.masses.len().max(self.types.labels.len()) >= limits::TYPES {
                return Err(line.error(format!("a frame may have at most {} types of particle", limits::TYPES)));
            }
            if !are_masses {
                self.types.labels.insert(key, text(values.next().ok_or_else(|| malformed("label"))?));
                continue;
            }
            let mut comment = words(line.bytes.get(row.len() + 1..).unwrap_or_default());
            if let (Some(name), None) = (comment.next(), comment.next()) {
                self.types.names.insert(key.clone(), text(name));
            }
            self.types.masses.insert(key, values.next().and_then(number).ok_or_else(|| malformed("mass"))?);
        }
        Ok(())
    }

    fn finish(self) -> Result<Particles, ReadError> {
        let is_missing = |what: &&str| self.header.count(what) > Some(0) && !self.sections.iter().any(|it| it == what);
        if let Some(what) = ["atoms", "bonds", "ellipsoids"].into_iter().find(is_missing) {
            let message = format!("the header announces {what}, and the file ends without their section");
            return Err(ReadError::malformed(self.source.position().line - 1, message));
        }
        let mut atoms = self.atoms.filter(|_| !self.source.is_truncated).ok_or_else(|| self.source.cut_short())?;
        self.types.apply_to(&mut atoms);
        if self.request.bonds && atoms.bonds.is_none() {
            atoms.bonds = Some(BondList::of_topology(Vec::new(), atoms.positions.len()));
        }
        atoms.cell = self.header.cell().map(|cell| opened_if_flat(cell, &atoms.positions));
        atoms.unit = self.header.unit();
        Ok(atoms.with_attribute("title", self.header.title))
    }
}

impl Types {
    /// Gives the atoms their types' labels, names and masses.
    fn apply_to(&self, atoms: &mut Particles) {
        let numbers: HashMap<&String, &String> = self.labels.iter().map(|(number, label)| (label, number)).collect();
        let mut masses = Vec::new();
        for kind in &mut atoms.naming.kinds {
            let label = self.labels.get(&kind.name).unwrap_or(&kind.name).clone();
            let spellings = [&label, numbers.get(&label).copied().unwrap_or(&label)];
            masses.push(spellings.iter().find_map(|&key| self.masses.get(key)).copied());
            let name = self.names.get(&label).filter(|_| self.labels.is_empty());
            kind.name.clone_from(name.unwrap_or(&label));
            kind.label = Some(label);
        }
        // Real masses tell elements better than a force field's names do, in which `ne` is a nitrogen.
        let has_real_masses = masses.iter().flatten().any(|mass| mass.fract() != 0.0);
        if !has_real_masses && atoms.naming.kinds.iter().all(|kind| kind.name.parse::<u64>().is_err()) {
            atoms.naming.origin = NameOrigin::Labels;
        }
        if let Some(masses) =
            masses.into_iter().collect::<Option<Vec<f64>>>().filter(|_| atoms.column("mass").is_none())
        {
            let of_atoms = atoms.naming.codes.iter().map(|&code| masses[code as usize]).collect();
            atoms.push_numbers("mass", of_atoms);
        }
    }
}
