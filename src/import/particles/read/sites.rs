//! What PDB and mmCIF files have in common.

use super::pdb::Serial;
use super::table::{Field, Layout, Table};
use super::text::{Line, Piece, Text};
use super::{Context, Fault, Rows, Want};
use crate::import::particles::limits;
use crate::import::particles::species::{Clue, Origin, Reading};

/// After this many atoms in a row, the next lines are likely to be atoms too.
const LEAST_RUN: usize = 64;
/// How many lines are then tried for each atom of the run, which bounds the work that a wrong guess wastes.
const GUESS: usize = 4;

/// One atom's fields, in the order of [`layout`] from the symbol on.
pub type Site<'a> = [&'a [u8]; 12];

pub fn layout(want: &Want) -> Layout {
    let label = |name: &str| Field::Label(name.to_owned());
    let fields = [
        Field::Key(Clue::Name),
        Field::Key(Clue::Residue),
        Field::Key(Clue::Symbol),
        Field::Axis(0),
        Field::Axis(1),
        Field::Axis(2),
        Field::Loose("id"),
        label("name"),
        label("residue"),
        Field::Loose("residue_id"),
        label("chain"),
        label("altloc"),
        Field::Loose("occupancy"),
        Field::Loose("b_factor"),
    ];
    Layout::new(fields, want)
}

/// The atoms of a model, whose number is not known ahead.
pub struct Sites<'a> {
    layout: &'a Layout,
    table: Table<'a>,
    rows: Rows,
    pub count: usize,
    /// The count at which the latest run of ordinary lines began.
    run_start: usize,
    /// Where bonds are wanted of a PDB file: each atom's serial number, and whether it is a HETATM.
    pub serials: Vec<(Serial, bool)>,
}

impl<'a> Sites<'a> {
    pub fn new(layout: &'a Layout, rows: Rows) -> Self {
        Self { layout, table: Table::new(layout), rows, count: 0, run_start: 0, serials: Vec::new() }
    }

    /// Within a long run of ordinary lines, takes as many as it can on all threads. The caller reads the rest.
    ///
    /// `take` is given a scratch value, and tells whether the line was an ordinary one. A fault is left for the caller
    /// to meet again.
    pub fn take_run<S: Default>(
        &mut self,
        source: &mut Text,
        context: &Context,
        take: impl Fn(&mut Self, &mut S, Line<'_>) -> Result<bool, Fault> + Sync,
    ) -> Result<(), Fault> {
        let (layout, rows) = (self.layout, self.rows);
        let parse = |piece: Piece<'_>| {
            let (mut part, mut scratch) = (Self::new(layout, rows), S::default());
            for line in piece.lines() {
                match if line.is_open { Ok(false) } else { take(&mut part, &mut scratch, line) } {
                    Ok(true) => {}
                    Ok(false) => return (part, Some(piece.place_of(line))),
                    Err(_) => return (Self::new(layout, rows), Some(piece.start)),
                }
            }
            (part, None)
        };
        let mut parsed = Vec::new();
        while let Some(lines) = self.likely_lines(context) {
            let append = || parsed.drain(..).for_each(|part| self.table.append(part));
            let mut parts = source.parse(lines, parse, append)?.into_iter().peekable();
            let mut stop = parts.peek().is_none().then(|| source.place());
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
            self.table.make_room(if rows == Rows::All { self.count } else { 0 }, limits::PARTICLES)?;
        }
        parsed.into_iter().for_each(|part| self.table.append(part));
        Ok(())
    }

    /// How many lines are worth trying at once, if any are. A model is mostly as long as the first.
    fn likely_lines(&self, context: &Context) -> Option<usize> {
        let run = self.count - self.run_start;
        let end = if self.count <= context.first_count { context.first_count } else { limits::PARTICLES };
        let lines = (run * GUESS).min(end.saturating_sub(self.count));
        (run >= LEAST_RUN && lines >= LEAST_RUN && !matches!(self.rows, Rows::One(_))).then_some(lines)
    }

    pub fn push<'f>(&mut self, site: impl FnOnce() -> Site<'f>) -> Result<(), String> {
        let is_wanted = self.rows == Rows::All || self.rows == Rows::One(self.count);
        self.count += 1;
        if self.count > limits::PARTICLES {
            return Err(format!("a frame may hold at most {} particles", limits::PARTICLES));
        }
        if !is_wanted {
            return Ok(());
        }
        let [symbol, x, y, z, id, name, residue, residue_id, chain, altloc, occupancy, b_factor] = site();
        let row = [name, residue, symbol, x, y, z, id, name, residue, residue_id, chain, altloc, occupancy, b_factor];
        self.table.push(row.iter().copied())
    }

    /// A model with no mark at its end is whole if it is as long as the first.
    pub fn finish(self, source: &Text, is_closed: bool, context: &mut Context) -> Result<Option<Reading>, Fault> {
        if self.count == 0 {
            return Ok(None);
        }
        if context.is_first {
            context.first_count = self.count;
        }
        if !is_closed && (source.is_truncated || self.count < context.first_count) {
            return Err(source.cut_short());
        }
        let mut reading = self.table.into_reading(Origin::Residues);
        reading.frame.is_in_angstrom = true;
        Ok(Some(reading))
    }
}
