//! Trajectories and restart files in Amber's NetCDF convention, which LAMMPS, ASE and others write too.

mod header;

use glam::DVec3;
use header::{Header, Variable};

use super::arrays::{self, NumberRows};
use crate::data::particles::{Cell, NameOrigin, Naming, Particles, Unit, limits, name_beside};
use crate::import::particles::parse::bytes::ByteReader;
use crate::import::particles::{FileState, KeptRows, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

/// The variables that may hold the positions, best first. The last is in fractions of the cell.
const POSITIONS: [&str; 3] = ["coordinates", "unwrapped_coordinates", "scaled_coordinates"];
/// ASE and LAMMPS add the particles' types.
const TYPES: [&str; 2] = ["atom_types", "type"];

pub const READER: ParticleReader =
    ParticleReader::binary(ParticleFormat::NetCdf, read, header::is_classic).certain().updated_in_place();

fn read(source: &mut ByteReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    let index = state.frame;
    let header = match state.own::<Option<Header>>() {
        Some(header) => header,
        unread => unread.insert(Header::read(source)?),
    };
    let are_positions =
        |it: &&Variable| matches!(&it.dimensions[..], [atoms, axes] if atoms.length > 0 && axes.length == 3);
    let positions = POSITIONS.into_iter().find_map(|name| header.variable(name).filter(are_positions));
    let lacking = || source.damaged("this NetCDF file has no `coordinates` of atoms, as one in Amber's convention has");
    let positions = positions.ok_or_else(lacking)?;
    let count = arrays::particle_count(source, positions.dimensions[0].length.try_into().unwrap_or(i64::MAX))?;

    let in_records = || header.variables.iter().filter(|variable| variable.is_in_records);
    let has_frame = match header.records {
        _ if !positions.is_in_records => index == 0,
        Some(records) => (index as u64) < records,
        None => {
            source.seek(in_records().map(|variable| header.start_of(variable, index)).min().unwrap_or_default())?;
            !source.is_at_end()?
        }
    };
    if !has_frame {
        return Ok(None);
    }
    let end = in_records().chain([positions]).map(|it| header.start_of(it, index).saturating_add(it.size)).max();
    let mut frame = Frame { source, header, index };
    let particles =
        if request.rows == KeptRows::None { Particles::default() } else { frame.read(positions, count, request)? };
    frame.source.seek(end.unwrap_or_default())?;
    Ok(Some(arrays::kept(particles, request.rows)))
}

struct Frame<'a> {
    source: &'a mut ByteReader,
    header: &'a Header,
    index: usize,
}

impl Frame<'_> {
    fn read(&mut self, variable: &Variable, count: usize, request: &ReadRequest) -> Result<Particles, ReadError> {
        let time = self.numbers("time")?;
        let mut positions = self.rows(variable, 3)?.positions()?;
        let cell = self.cell()?;
        if variable.name == POSITIONS[2] {
            let cell = cell.ok_or_else(|| self.source.damaged("scaled coordinates need a cell with some volume"))?;
            positions.iter_mut().for_each(|position| *position = cell.origin + cell.edges * *position);
        }
        let unit = Unit::named(variable.units.trim_matches(|it: char| !it.is_alphabetic()));
        let mut particles = Particles { cell, unit, ..arrays::untyped(self.source, positions)? };
        if let Some([time]) = time {
            particles = particles.with_attribute("time", arrays::short_time(time));
        }

        let header = self.header;
        for other in header.variables.iter().filter(|it| !it.is_text && !POSITIONS.contains(&&*it.name)) {
            let is_for_atoms =
                other.dimensions.first().is_some_and(|it| it.name == "atom" && it.length == count as u64);
            let width = usize::try_from(other.size / (count * other.number.bytes) as u64).unwrap_or(usize::MAX);
            if !is_for_atoms || width == 0 {
                continue;
            }
            if width > limits::COLUMNS - particles.column_names.len() {
                return Err(self.source.damaged(format!("a frame may have at most {} columns", limits::COLUMNS)));
            }
            if width == 1 && TYPES.contains(&&*other.name) {
                // Only ASE's are atomic numbers, which the distances will show.
                particles.naming = Naming::of_numbers(&self.rows(other, 1)?.column(0)?, NameOrigin::Labels, |number| {
                    number.to_string()
                });
                continue;
            }
            let names = match (&*other.name, width) {
                ("velocities", 3) => ["vx", "vy", "vz"].map(String::from).into(),
                ("forces", 3) => ["fx", "fy", "fz"].map(String::from).into(),
                (name, _) => arrays::column_names(&name_beside(name, variable.name == POSITIONS[1]), width),
            };
            if arrays::list_columns(&mut particles, &names, request) {
                arrays::fill_columns(&mut particles, &names, self.rows(other, width)?)?;
            }
        }
        Ok(particles)
    }

    fn rows(&mut self, variable: &Variable, width: usize) -> Result<NumberRows<'_>, ReadError> {
        self.source.seek(self.header.start_of(variable, self.index))?;
        let bytes = self.source.take(usize::try_from(variable.size).unwrap_or(usize::MAX))?;
        Ok(NumberRows { bytes, number: variable.number, width, scale: variable.scale })
    }

    /// The values of a variable, if there is one of this name and size.
    fn numbers<const N: usize>(&mut self, name: &str) -> Result<Option<[f64; N]>, ReadError> {
        let header = self.header;
        let Some(variable) = header.variable(name).filter(|it| it.size == (N * it.number.bytes) as u64) else {
            return Ok(None);
        };
        Ok(self.rows(variable, 1)?.column(0)?.try_into().ok())
    }

    fn cell(&mut self) -> Result<Option<Cell>, ReadError> {
        let origin = self.numbers("cell_origin")?.map(DVec3::from).filter(|origin| origin.is_finite());
        let Some(lengths) = self.numbers("cell_lengths")? else { return Ok(None) };
        // An edge that does not repeat has a length of 0, and its angles may be 0 too.
        let angles =
            self.numbers("cell_angles")?.unwrap_or([0.0; 3]).map(|angle| if angle == 0.0 { 90.0 } else { angle });
        let cell = Cell::from_lengths_and_angles(lengths, angles);
        Ok(cell.and_then(|cell| Cell { origin: origin.unwrap_or_default(), ..cell }.scaled(1.0)))
    }
}
