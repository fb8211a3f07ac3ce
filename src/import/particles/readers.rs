//! How a particle format is recognised and read.
//!
//! To add one, give [`ParticleFormat`] its name, write its `READER` in a file of its own, and list that in its folder's
//! `READERS`. Frames, compression, topologies, elements and styles then work as for any other.

use super::parse::bytes::ByteReader;
use super::parse::lines::LineReader;
use super::{FileState, ReadError, ReadRequest, crystal, molecule, simulation, volume};
use crate::data::Particles;
use crate::import::detect::text_start::TextStart;
use crate::scene::ParticleFormat;

/// Among signatures of equal [`Strength`], the first that a file has decides.
const FAMILIES: &[&[ParticleReader]] = &[simulation::READERS, molecule::READERS, crystal::READERS, volume::READERS];

const _: () = {
    let mut readers = 0;
    let mut family = 0;
    while family < FAMILIES.len() {
        readers += FAMILIES[family].len();
        family += 1;
    }
    assert!(readers == ParticleFormat::ALL.len(), "every format needs one reader");
};

/// Reads the next frame, unless the file has no more.
pub(super) type ReadFrame<Source> =
    fn(&mut Source, &mut FileState, &ReadRequest) -> Result<Option<Particles>, ReadError>;

/// A format's function for reading, and its signature, which tells whether a file starts as the format's files do.
#[derive(Clone, Copy, Debug)]
pub(super) enum Encoding {
    Text { read: ReadFrame<LineReader>, signature: fn(&TextStart<'_>) -> bool },
    Binary { read: ReadFrame<ByteReader>, signature: fn(&[u8]) -> bool },
}

/// How much a signature proves.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    /// It overrules the file's name.
    Certain,
    /// It counts where the name tells nothing.
    Likely,
    /// It counts where no other signature does.
    Weak,
}

/// How one format is recognised and read.
#[derive(Clone, Copy, Debug)]
pub struct ParticleReader {
    format: ParticleFormat,
    pub(super) encoding: Encoding,
    strength: Strength,
    pub(super) lists_bonds: bool,
    pub(super) has_trailer: bool,
    pub(super) has_column_header: bool,
    pub(super) has_positions: bool,
    pub(super) is_updated_in_place: bool,
}

impl ParticleReader {
    pub(super) const fn text(
        format: ParticleFormat,
        read: ReadFrame<LineReader>,
        signature: fn(&TextStart<'_>) -> bool,
    ) -> Self {
        Self::new(format, Encoding::Text { read, signature })
    }

    pub(super) const fn binary(
        format: ParticleFormat,
        read: ReadFrame<ByteReader>,
        signature: fn(&[u8]) -> bool,
    ) -> Self {
        Self::new(format, Encoding::Binary { read, signature })
    }

    const fn new(format: ParticleFormat, encoding: Encoding) -> Self {
        let strength = Strength::Likely;
        Self {
            format,
            encoding,
            strength,
            lists_bonds: false,
            has_trailer: false,
            has_column_header: false,
            has_positions: true,
            is_updated_in_place: false,
        }
    }

    /// The signature overrules a file's name.
    pub const fn certain(self) -> Self {
        Self { strength: Strength::Certain, ..self }
    }

    /// The signature is tried after all others.
    pub const fn weak(self) -> Self {
        Self { strength: Strength::Weak, ..self }
    }

    /// The format can list bonds. With a trailer, they may follow the last frame.
    pub const fn listing_bonds(self) -> Self {
        Self { lists_bonds: true, ..self }
    }

    /// Records that belong to no frame may follow the last frame.
    pub const fn with_trailer(self) -> Self {
        Self { has_trailer: true, ..self }
    }

    /// A frame's header names all its columns, so it may show that the particles have no names or masses.
    pub const fn with_column_header(self) -> Self {
        Self { has_column_header: true, ..self }
    }

    /// The format is only of use as a topology.
    pub const fn without_positions(self) -> Self {
        Self { has_positions: false, ..self }
    }

    /// A writer changes the header or an index as it adds frames. The reader must find any frame by its index alone.
    pub const fn updated_in_place(self) -> Self {
        Self { is_updated_in_place: true, ..self }
    }

    pub fn of(format: ParticleFormat) -> Self {
        readers().find(|reader| reader.format == format).expect("every format has a reader")
    }
}

fn readers() -> impl Iterator<Item = ParticleReader> {
    FAMILIES.iter().copied().flatten().copied()
}

/// The first format with a signature of this strength that a file's start has, as it is stored or as text.
pub fn format_by_contents(bytes: &[u8], text: &TextStart<'_>, strength: Strength) -> Option<ParticleFormat> {
    let matches = |reader: &ParticleReader| match reader.encoding {
        Encoding::Text { signature, .. } => signature(text),
        Encoding::Binary { signature, .. } => signature(bytes),
    };
    readers().filter(|reader| reader.strength == strength).find(matches).map(|reader| reader.format)
}
