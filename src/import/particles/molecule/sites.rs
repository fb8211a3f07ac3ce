//! What PDB and mmCIF files have in common.

use super::pdb::Serial;
use crate::data::particles::{NameField, NameOrigin, Particles, limits};
use crate::import::particles::parse::lines::{Chunk, Line, LineReader};
use crate::import::particles::parse::table::{RowField, RowLayout, Table};
use crate::import::particles::{FileState, KeptRows, ReadError};

/// After this many atoms in a row, the next lines are likely to be atoms too.
const MIN_RUN: usize = 64;
/// How many lines are then tried for each atom of the run, which bounds the work that a wrong guess wastes.
const GUESS: usize = 4;

pub const SITE_FIELDS: usize = 13;
/// One atom's fields, in the order of [`fields`] from the symbol on. The last is mmCIF's subchain.
pub type Site<'a> = [&'a [u8]; SITE_FIELDS];

pub fn fields() -> impl Iterator<Item = RowField> {
    let label = |name: &str| RowField::Label(name.to_owned());
    let fields = [
        RowField::Key(NameField::Name),
        RowField::Key(NameField::Residue),
        RowField::Key(NameField::Symbol),
        RowField::Axis(0),
        RowField::Axis(1),
        RowField::Axis(2),
        RowField::Optional("id"),
        label("name"),
        label("residue"),
        RowField::Optional("residue_id"),
        label("chain"),
        label("altloc"),
        RowField::Optional("occupancy"),
        RowField::Optional("b_factor"),
    ];
    fields.into_iter()
}

/// A site's values for the [`fields`].
#[inline]
pub fn row(site: Site<'_>) -> impl Iterator<Item = &[u8]> {
    let [_, _, _, _, _, name, residue, ..] = site;
    [name, residue].into_iter().chain(site)
}

/// The atoms of a model, whose number is not known ahead.
pub struct Sites<'a> {
    layout: &'a RowLayout,
    table: Table<'a>,
    rows: KeptRows,
    pub count: usize,
    /// The count at which the latest run of ordinary lines began.
    run_start: usize,
    /// Where bonds are wanted of a PDB file: each atom's serial number, and whether it is a HETATM.
    pub serials: Vec<(Serial, bool)>,
}

impl<'a> Sites<'a> {
    pub fn new(layout: &'a RowLayout, rows: KeptRows) -> Self {
        Self { layout, table: Table::new(layout), rows, count: 0, run_start: 0, serials: Vec::new() }
    }

    /// Within a long run of ordinary lines, takes as many as it can on all threads. The caller reads the rest.
    ///
    /// `take` is given a scratch value, and tells whether the line was an ordinary one. An error is left for the caller
    /// to meet again.
    pub fn take_run<S: Default>(
        &mut self,
        source: &mut LineReader,
        state: &FileState,
        take: impl Fn(&mut Self, &mut S, Line<'_>) -> Result<bool, ReadError> + Sync,
    ) -> Result<(), ReadError> {
        let Self { layout, rows, .. } = *self;
        let parse = |chunk: Chunk<'_>| {
            let mut part = Self::new(layout, rows);
            let mut scratch = S::default();
            for line in chunk.lines() {
                match if line.is_unterminated { Ok(false) } else { take(&mut part, &mut scratch, line) } {
                    Ok(true) => {}
                    Ok(false) => return (part, Some(chunk.position_of(line))),
                    Err(_) => return (Self::new(layout, rows), Some(chunk.start)),
                }
            }
            (part, None)
        };
        let mut parsed = Vec::new();
        while let Some(lines) = self.likely_lines(state) {
            let append = || parsed.drain(..).for_each(|part| self.table.append(part));
            let mut parts = source.parse(lines, parse, append)?.into_iter().peekable();
            let mut stop = parts.peek().is_none().then(|| source.position());
            while stop.is_none()
                && let Some((part, end)) = parts.next()
            {
                self.count += part.count;
                self.serials.extend(part.serials);
                parsed.push(part.table);
                stop = end;
            }
            if let Some(stop) = stop {
                source.seek(stop)?;
                self.run_start = self.count;
            }
            self.table.make_room(if rows == KeptRows::All { self.count } else { 0 }, limits::PARTICLES)?;
        }
        parsed.into_iter().for_each(|part| self.table.append(part));
        Ok(())
    }

    /// How many lines are worth trying at once, if any are. A model is mostly as long as the first.
    fn likely_lines(&self, state: &FileState) -> Option<usize> {
        let run = self.count - self.run_start;
        let end = if self.count <= state.first_count { state.first_count } else { limits::PARTICLES };
        let lines = (run * GUESS).min(end.saturating_sub(self.count));
        (run >= MIN_RUN && lines >= MIN_RUN && !matches!(self.rows, KeptRows::One(_))).then_some(lines)
    }

    pub fn push<'f>(&mut self, site: impl FnOnce() -> Site<'f>) -> Result<(), String> {
        self.push_with(|table| table.push(row(site())))
    }

    /// Counts an atom, and lets `push` add its row if that is wanted.
    #[inline]
    pub fn push_with(&mut self, push: impl FnOnce(&mut Table<'a>) -> Result<(), String>) -> Result<(), String> {
        let is_wanted = self.rows.includes(self.count);
        self.count += 1;
        if self.count > limits::PARTICLES {
            return Err(format!("a frame may hold at most {} particles", limits::PARTICLES));
        }
        if is_wanted { push(&mut self.table) } else { Ok(()) }
    }

    /// Claims the memory for one more atom.
    pub fn make_room(&mut self) -> Result<(), ReadError> {
        Ok(self.table.make_room(self.count + 1, limits::PARTICLES)?)
    }

    /// A model with no mark at its end is whole if it is as long as the first.
    pub fn finish(
        self,
        source: &LineReader,
        is_closed: bool,
        state: &mut FileState,
    ) -> Result<Option<Particles>, ReadError> {
        if self.count == 0 {
            return Ok(None);
        }
        if state.is_first {
            state.first_count = self.count;
        }
        if !is_closed && (source.is_truncated || self.count < state.first_count) {
            return Err(source.cut_short());
        }
        Ok(Some(self.into_particles()))
    }

    pub fn into_particles(self) -> Particles {
        Particles { is_in_angstrom: true, ..self.table.into_particles(NameOrigin::Residues) }
    }
}
