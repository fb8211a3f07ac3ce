//! HOOMD-blue's GSD files. A frame holds named chunks, and one that it lacks is as in the first frame.

mod index;
mod shapes;

use glam::DVec3;
use index::{Chunk, Index, until_zero};
use indexmap::IndexMap;

use super::arrays::{self, NumberRows};
use crate::data::particles::{BondList, Cell, IMAGE_FLAGS, NameOrigin, Naming, Particles, limits};
use crate::import::particles::parse::bytes::ByteReader;
use crate::import::particles::{FileState, KeptRows, ParticleReader, ReadError, ReadRequest};
use crate::scene::ParticleFormat;

/// The chunks of the schema that become columns.
const COLUMNS: [(&str, &[&str]); 7] = [
    ("particles/diameter", &["diameter"]),
    ("particles/mass", &["mass"]),
    ("particles/charge", &["charge"]),
    ("particles/body", &["body"]),
    ("particles/velocity", &["vx", "vy", "vz"]),
    ("particles/image", &IMAGE_FLAGS),
    ("particles/orientation", &["quatw", "quati", "quatj", "quatk"]),
];
/// Starts the name of a chunk that a logger wrote for each particle.
const LOGGED: &str = "log/particles/";

pub const READER: ParticleReader =
    ParticleReader::binary(ParticleFormat::Gsd, read, |start| start.starts_with(&index::MAGIC))
        .certain()
        .listing_bonds()
        .updated_in_place();

#[derive(Default)]
struct Remembered {
    index: Option<Index>,
    types: Option<KnownTypes>,
}

/// Most frames have the first frame's types, which are then read once.
struct KnownTypes {
    /// Where the chunks of their names and ids start.
    starts: [Option<u64>; 2],
    naming: Naming,
}

fn read(source: &mut ByteReader, state: &mut FileState, request: &ReadRequest) -> Result<Option<Particles>, ReadError> {
    let number = state.frame;
    let Remembered { index, types } = state.own();
    let index = match index {
        Some(index) => index,
        unread => unread.insert(Index::read(source)?),
    };
    if !index.has_frame(number) {
        return Ok(None);
    }
    let end = index.chunks(number).map(|(_, chunk)| chunk.start.saturating_add(chunk.size())).max().unwrap_or_default();
    let mut particles = Particles::default();
    if request.rows != KeptRows::None {
        let chunks = index.chunks(0).chain(index.chunks(number)).collect();
        particles = Frame { source, chunks, number }.read(types, request)?;
    }
    source.seek(end)?;
    Ok(Some(arrays::kept(particles, request.rows)))
}

struct Frame<'a> {
    source: &'a mut ByteReader,
    /// Its own, and those of the first frame that it lacks.
    chunks: IndexMap<&'a str, Chunk>,
    number: usize,
}

impl Frame<'_> {
    fn read(&mut self, types: &mut Option<KnownTypes>, request: &ReadRequest) -> Result<Particles, ReadError> {
        let count = self.first_number("particles/N")?.unwrap_or(0.0);
        let count = arrays::particle_count(self.source, count as i64)?;
        let positions = match self.of_shape("particles/position", count, 3) {
            Some(chunk) => self.rows(chunk)?.positions()?,
            // A value at its default is not written, and only a lone particle can be at the origin.
            None if count <= 1 => vec![DVec3::ZERO; count],
            None => return Err(self.damaged(format!("counts {count} particles, and has no positions for so many"))),
        };
        let mut particles = arrays::untyped(self.source, positions)?;
        particles.cell = self.cell()?;
        let mut names = self.texts("particles/types")?;
        names.extend(names.is_empty().then(|| "A".to_owned()));
        particles.naming = self.naming(&names, count, types)?;
        self.read_shapes(&names, &mut particles)?;
        self.read_columns(&mut particles, request)?;
        if request.bonds {
            particles.bonds = Some(BondList::of_topology(self.bonds(count)?, count));
        }
        let step = self.first_number("configuration/step")?.unwrap_or(0.0);
        Ok(particles.with_attribute("timestep", step))
    }

    fn damaged(&self, fault: String) -> ReadError {
        self.source.damaged(format!("frame {} {fault}", self.number))
    }

    /// A chunk of the first frame does not apply to one with another number of particles.
    fn of_shape(&self, name: &str, rows: usize, width: usize) -> Option<Chunk> {
        self.chunks.get(name).copied().filter(|chunk| chunk.rows == rows as u64 && chunk.width as usize == width)
    }

    fn rows(&mut self, chunk: Chunk) -> Result<NumberRows<'_>, ReadError> {
        self.source.seek(chunk.start)?;
        let bytes = self.source.take(usize::try_from(chunk.size()).unwrap_or(usize::MAX))?;
        Ok(NumberRows { bytes, number: chunk.number, width: (chunk.width as usize).max(1), scale: 1.0 })
    }

    /// All the numbers of a chunk, row after row.
    fn numbers(&mut self, name: &str) -> Result<Vec<f64>, ReadError> {
        let Some(&chunk) = self.chunks.get(name) else { return Ok(Vec::new()) };
        Ok(NumberRows { width: 1, ..self.rows(chunk)? }.column(0)?)
    }

    fn first_number(&mut self, name: &str) -> Result<Option<f64>, ReadError> {
        Ok(self.numbers(name)?.first().copied())
    }

    fn texts(&mut self, name: &str) -> Result<Vec<String>, ReadError> {
        let Some(&chunk) = self.chunks.get(name) else { return Ok(Vec::new()) };
        if chunk.rows > limits::TYPES as u64 {
            return Err(self.damaged(format!("has more than the limit of {} types of particle", limits::TYPES)));
        }
        let rows = self.rows(chunk)?;
        Ok(rows.bytes.chunks(rows.width * rows.number.bytes).map(until_zero).collect())
    }

    /// The box is centred on the origin, and its tilts are fractions of its lengths.
    fn cell(&mut self) -> Result<Option<Cell>, ReadError> {
        let [x, y, z, xy, xz, yz] = self.numbers("configuration/box")?[..] else { return Ok(None) };
        let z = if self.first_number("configuration/dimensions")? == Some(2.0) { 0.0 } else { z };
        let edges = [DVec3::X * x, DVec3::new(xy, 1.0, 0.0) * y, DVec3::new(xz, yz, 1.0) * z];
        Ok(Cell::from_file(edges.iter().sum::<DVec3>() / -2.0, edges, [true; 3]))
    }

    fn naming(&mut self, names: &[String], count: usize, known: &mut Option<KnownTypes>) -> Result<Naming, ReadError> {
        let ids = self.of_shape("particles/typeid", count, 1);
        let starts = [self.chunks.get("particles/types").copied(), ids].map(|chunk| Some(chunk?.start));
        if let Some(known) = known.as_ref().filter(|it| it.starts == starts && it.naming.codes.len() == count) {
            return Ok(known.naming.clone());
        }
        let ids = match ids {
            Some(chunk) => self.rows(chunk)?.column(0)?,
            None => vec![0.0; count],
        };
        if let Some(id) = ids.iter().find(|&&id| !(0.0..names.len() as f64).contains(&id)) {
            return Err(self.damaged(format!("has a particle of type {id}, and names only {} types", names.len())));
        }
        let naming = Naming::of_numbers(&ids, NameOrigin::Labels, |id| names[id as usize].clone());
        Ok(known.insert(KnownTypes { starts, naming }).naming.clone())
    }

    fn read_shapes(&mut self, names: &[String], particles: &mut Particles) -> Result<(), ReadError> {
        let chunk =
            ["particles/type_shapes", "log/particles/type_shapes"].into_iter().find(|it| self.chunks.contains_key(it));
        for (name, json) in names.iter().zip(self.texts(chunk.unwrap_or_default())?) {
            match shapes::parse(&json) {
                Ok(shape) => particles.shapes.extend(shape.map(|shape| (name.clone(), shape))),
                Err(fault) => {
                    particles.remarks.push(format!("the shape of type {name:?} {fault}; it is drawn as a sphere"))
                }
            }
        }
        Ok(())
    }

    fn read_columns(&mut self, particles: &mut Particles, request: &ReadRequest) -> Result<(), ReadError> {
        let count = particles.positions.len();
        let mut tables = Vec::new();
        for (name, columns) in COLUMNS {
            let names = Vec::from_iter(columns.iter().map(|&name| name.to_owned()));
            tables.extend(self.of_shape(name, count, columns.len()).map(|chunk| (names, chunk)));
        }
        let mut columns = 0;
        for (name, &chunk) in self.chunks.iter().filter(|(_, chunk)| chunk.rows == count as u64) {
            if let Some(name) = name.strip_prefix(LOGGED).filter(|name| !name.ends_with("type_shapes")) {
                columns += u64::from(chunk.width);
                if columns > limits::COLUMNS as u64 {
                    return Err(self.damaged(format!("has more than the limit of {} columns", limits::COLUMNS)));
                }
                tables.push((arrays::column_names(name, chunk.width as usize), chunk));
            }
        }
        for (names, chunk) in tables {
            if arrays::list_columns(particles, &names, request) {
                arrays::fill_columns(particles, &names, self.rows(chunk)?)?;
            }
        }
        Ok(())
    }

    fn bonds(&mut self, particles: usize) -> Result<Vec<[u32; 2]>, ReadError> {
        let count = self.first_number("bonds/N")?.unwrap_or(0.0);
        if self.of_shape("bonds/group", count as usize, 2).is_none() {
            return Ok(Vec::new());
        }
        let ends = self.numbers("bonds/group")?;
        if let Some(end) = ends.iter().find(|&&end| !(0.0..particles as f64).contains(&end)) {
            return Err(self.damaged(format!("has a bond to particle {end}, and only {particles} particles")));
        }
        Ok(ends.as_chunks().0.iter().map(|pair| pair.map(|end| end as u32)).collect())
    }
}
