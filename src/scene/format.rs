//! The formats of data files, by name and extension. Their readers are in `import`.

use std::path::Path;

use super::particles::named;
use crate::io::SUFFIXES;

/// A kind of data file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Atoms or other particles.
    Particles(ParticleFormat),
    /// Triangles, lines or points.
    Mesh(MeshFormat),
}

named! {
    /// A kind of particle file.
    #[non_exhaustive]
    ParticleFormat {
        /// XYZ and extended XYZ.
        Xyz = "xyz",
        /// A LAMMPS text dump.
        Lammps = "lammps",
        /// The Protein Data Bank's fixed columns.
        Pdb = "pdb",
        /// PDBx/mmCIF.
        Mmcif = "mmcif",
        /// GROMACS coordinates.
        Gro = "gro",
    }
}

named! {
    /// A kind of mesh file.
    #[non_exhaustive]
    MeshFormat {
        /// glTF 2.0, as JSON or binary.
        Gltf = "gltf",
        /// Wavefront OBJ, with its MTL files.
        Obj = "obj",
        /// PLY, as text or binary.
        Ply = "ply",
        /// STL, as text or binary.
        Stl = "stl",
    }
}

/// The extensions and other names of formats, besides their own.
const ALIASES: [(&str, Format); 11] = [
    ("extxyz", Format::Particles(ParticleFormat::Xyz)),
    ("exyz", Format::Particles(ParticleFormat::Xyz)),
    ("txyz", Format::Particles(ParticleFormat::Xyz)),
    ("arc", Format::Particles(ParticleFormat::Xyz)),
    ("lammpstrj", Format::Particles(ParticleFormat::Lammps)),
    ("dump", Format::Particles(ParticleFormat::Lammps)),
    ("lammps-dump", Format::Particles(ParticleFormat::Lammps)),
    ("ent", Format::Particles(ParticleFormat::Pdb)),
    ("pdbqt", Format::Particles(ParticleFormat::Pdb)),
    ("cif", Format::Particles(ParticleFormat::Mmcif)),
    ("glb", Format::Mesh(MeshFormat::Gltf)),
];

impl Format {
    /// Every format.
    pub fn all() -> impl Iterator<Item = Self> + Clone {
        ParticleFormat::ALL.map(Self::Particles).into_iter().chain(MeshFormat::ALL.map(Self::Mesh))
    }

    /// As a scene file spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Particles(format) => format.name(),
            Self::Mesh(format) => format.name(),
        }
    }

    /// By its name or one of its extensions, in either letter case.
    pub fn named(name: &str) -> Option<Self> {
        let mut names = Self::all().map(|format| (format.name(), format)).chain(ALIASES);
        names.find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, format)| format)
    }

    /// The format that a file's name implies, whether or not it is compressed.
    pub fn from_path(path: &Path) -> Option<Self> {
        // The Protein Data Bank numbers its biological assemblies .pdb1, .pdb2 and so on.
        Self::named(extension(path).trim_end_matches(|letter: char| letter.is_ascii_digit()))
    }

    /// Every format's name, for a message.
    pub(crate) fn listed() -> String {
        Vec::from_iter(Self::all().map(Self::name)).join(", ")
    }
}

impl MeshFormat {
    /// The format that a file's name implies, if it is a mesh's.
    pub fn from_path(path: &Path) -> Option<Self> {
        if let Some(Format::Mesh(format)) = Format::from_path(path) { Some(format) } else { None }
    }
}

/// The last part of a file's name that is no compressor's, in lower case. A name with no dot is its own extension.
pub(crate) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.rsplit('.').find(|part| !SUFFIXES.contains(part)).unwrap_or_default().to_owned()
}
