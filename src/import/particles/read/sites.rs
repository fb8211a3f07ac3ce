//! What PDB and mmCIF files have in common.

use super::table::{Field, Layout, Table, take_labels};
use super::text::Text;
use super::{Context, Fault, Rows, Want, species};
use crate::import::particles::frame::Frame;
use crate::import::particles::limits;

/// One atom's fields, in the order of [`layout`].
pub type Site<'a> = [&'a [u8]; 12];

pub fn layout(want: &Want) -> Layout {
    let label = |name: &str| Field::Label(name.to_owned());
    let fields = [
        Field::Key("type"),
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
    table: Table<'a>,
    rows: Rows,
    pub count: usize,
}

impl<'a> Sites<'a> {
    pub fn new(layout: &'a Layout, want: &Want) -> Self {
        Self { table: Table::new(layout), rows: want.rows, count: 0 }
    }

    pub fn push<'f>(&mut self, site: impl FnOnce() -> Site<'f>) -> Result<(), String> {
        let is_wanted = self.rows == Rows::All || self.rows == Rows::One(self.count);
        self.count += 1;
        if self.count > limits::PARTICLES {
            return Err(format!("a frame may hold at most {} particles", limits::PARTICLES));
        }
        if is_wanted { self.table.push(site().into_iter()) } else { Ok(()) }
    }

    /// A model with no mark at its end is whole if it is as long as the first.
    pub fn finish(self, source: &Text, is_closed: bool, context: &mut Context) -> Result<Option<Frame>, Fault> {
        if self.count == 0 {
            return Ok(None);
        }
        if context.is_first {
            context.first_count = self.count;
        }
        if !is_closed && (source.is_truncated || self.count < context.first_count) {
            return Err(source.cut_short());
        }
        let mut frame = self.table.into_frame();
        let types = take_labels(&mut frame, "type");
        species::set_types(&mut frame, types, false);
        Ok(Some(Frame { is_in_angstrom: true, ..frame }))
    }
}
