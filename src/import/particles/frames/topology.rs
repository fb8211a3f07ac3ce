//! Gives each frame of a trajectory the names, residues and bonds of another file.

use super::ParticleInput;
use crate::data::particles::{NameOrigin, Naming, Particles, changes_with_time};
use crate::error::{DataError, Error};
use crate::import::particles::{KeptRows, ReadRequest, Trajectory};
use crate::io::{Input, memory};
use crate::scene::ParticleFormat;

/// What to read of either file, so that their rows can be matched.
pub fn whole_request(request: &ReadRequest) -> ReadRequest {
    let mut whole = ReadRequest { rows: KeptRows::All, ..request.clone() };
    whole.columns.insert("id".to_owned());
    whole
}

/// LAMMPS writes its atoms in any order, and knows them by their ids alone.
fn is_ordered_by_id(format: ParticleFormat) -> bool {
    matches!(format, ParticleFormat::Lammps | ParticleFormat::LammpsData | ParticleFormat::NetCdf)
}

/// The first frame of any particle file, less what changes with time.
#[derive(Debug)]
pub struct Topology {
    file: Trajectory,
    /// What has been read, with no positions, and what was asked for then.
    known: Option<(Particles, ReadRequest)>,
    changes: u64,
}

impl Topology {
    pub fn open(input: Input, format: ParticleFormat) -> Result<Self, DataError> {
        Ok(Self { file: Trajectory::open(input, format)?, known: None, changes: 0 })
    }

    pub fn lists_bonds(&self) -> bool {
        self.file.lists_bonds()
    }

    pub fn changes(&self) -> u64 {
        self.changes
    }

    /// Tells whether the topology may have changed.
    pub fn refresh(&mut self) -> Result<bool, Error> {
        let has_changed = self.file.refresh()?;
        self.changes += u64::from(has_changed);
        self.known.take_if(|_| has_changed);
        Ok(has_changed)
    }

    /// A copy of the topology, with at least what `request` asks for.
    fn read(&mut self, request: &ReadRequest) -> Result<Particles, Error> {
        let known = match self.known.take().filter(|(_, earlier)| earlier.covers(request)) {
            Some(known) => known,
            None => {
                let mut particles = self.file.read(0, request)?;
                if is_ordered_by_id(self.file.format) {
                    particles = particles.sorted_by_id();
                }
                particles.positions = Vec::new();
                particles.remove_columns(changes_with_time);
                (particles, request.clone())
            }
        };
        let (particles, _) = self.known.insert(known);
        memory::claim(particles.naming.codes.len() * (particles.columns.len() + 1) * size_of::<f64>(), "the topology")?;
        Ok(particles.clone())
    }

    /// Joins the topology to frame `index` of `source`. Where both have a column, the frame's counts.
    pub fn join(
        &mut self,
        frame: Particles,
        source: &ParticleInput,
        index: usize,
        request: &ReadRequest,
    ) -> Result<Particles, Error> {
        let mut topology = self.read(request)?;
        let frame = if is_ordered_by_id(source.format) { frame.sorted_by_id() } else { frame };
        let has_ids = is_ordered_by_id(source.format) && is_ordered_by_id(self.file.format);
        if let Some(mismatch) = mismatch(&frame, &topology, has_ids) {
            let message = format!("frame {index} does not match the topology {}: {mismatch}", self.file.path.display());
            return Err(DataError::new(&source.path, None, message).into());
        }

        topology.remove_columns(|name| frame.column_names.iter().any(|own| own.eq_ignore_ascii_case(name)));
        topology.columns.extend(frame.columns);
        topology.column_names.extend(frame.column_names);
        topology.shapes.extend(frame.shapes);
        topology.remarks.extend(frame.remarks);
        // A DCD file has the unit of the program that wrote it, which a LAMMPS topology may state.
        let stated_unit = topology.unit.filter(|_| is_ordered_by_id(self.file.format) && !frame.is_in_angstrom);
        let unit = frame.unit.or(stated_unit);
        let has_own_bonds = frame.bonds.as_ref().is_some_and(|list| !list.pairs.is_empty());
        let has_topology_bonds = topology.bonds.as_ref().is_some_and(|list| !list.pairs.is_empty());
        Ok(Particles {
            positions: frame.positions,
            naming: if is_more_telling(&frame.naming, &topology.naming) { frame.naming } else { topology.naming },
            bonds: if has_own_bonds && !has_topology_bonds { frame.bonds } else { topology.bonds.or(frame.bonds) },
            colors: frame.colors.or(topology.colors),
            cell: frame.cell,
            unit,
            is_in_angstrom: frame.is_in_angstrom || unit.is_none() && topology.is_in_angstrom,
            is_crystal: frame.is_crystal,
            grids: frame.grids,
            attributes: frame.attributes,
            ..topology
        })
    }
}

/// A frame's own types count where the topology has only numbers for them, since types can change in a run.
fn is_more_telling(frame: &Naming, topology: &Naming) -> bool {
    let is_untyped = frame.origin == NameOrigin::TypeIds && frame.kinds == Naming::untyped(1).kinds;
    !is_untyped
        && topology.origin == NameOrigin::TypeIds
        && topology.kinds.iter().all(|kind| kind.name.parse::<u64>().is_ok())
}

/// Why the topology is not the frame's, if it is not.
fn mismatch(frame: &Particles, topology: &Particles, has_ids: bool) -> Option<String> {
    let found = frame.positions.len();
    let expected = topology.naming.codes.len();
    if found != expected {
        let cause =
            if found < expected { "; a trajectory of some of the atoms needs a topology of just those" } else { "" };
        return Some(format!("it has {found} particles, and the topology has {expected}{cause}"));
    }
    let mut ids = frame.numbers("id").filter(|_| has_ids)?.iter().zip(topology.numbers("id")?);
    let (found, expected) = ids.find(|(found, expected)| found != expected)?;
    Some(format!("it has an atom with the id {found} where the topology has {expected}"))
}
