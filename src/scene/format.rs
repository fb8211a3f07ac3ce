//! The formats of data files, by name and extension. Their readers are in `import`.

use std::path::Path;

use super::particles::named;
use crate::error::Invalid;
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

/// Declares formats. After its name, each may have other extensions (`or`), and words of a file's name (`files`).
macro_rules! formats {
    ($(#[$doc:meta])* $type:ident {
        $($(#[$about:meta])* $value:ident = $name:literal $(or [$($alias:literal),+])? $(files [$($word:literal),+])?,)+
    }) => {
        named! { $(#[$doc])* #[non_exhaustive] $type { $($(#[$about])* $value = $name,)+ } }

        impl $type {
            fn other_names(self) -> OtherNames {
                match self {
                    $(Self::$value => OtherNames { extensions: &[$($($alias),+)?], words: &[$($($word),+)?] },)+
                }
            }
        }
    };
}

/// What tells a format in a file's name, besides the format's own name. All are in lower case.
struct OtherNames {
    extensions: &'static [&'static str],
    /// These count anywhere in the name, as in `CONTCAR.relaxed`, if the extension tells nothing.
    words: &'static [&'static str],
}

formats! {
    /// A kind of particle file.
    ParticleFormat {
        /// XYZ and extended XYZ.
        Xyz = "xyz" or ["extxyz", "exyz", "txyz", "arc"],
        /// A LAMMPS text dump.
        Lammps = "lammps" or ["lammpstrj", "dump", "lammps-dump"],
        /// The Protein Data Bank's fixed columns.
        Pdb = "pdb" or ["ent"],
        /// AutoDock's PDB, with charges and types.
        Pdbqt = "pdbqt",
        /// APBS's PDB, with charges and radii.
        Pqr = "pqr",
        /// MDL's MOL and SDF.
        Sdf = "sdf" or ["sd", "mol", "mdl"],
        /// Tripos MOL2.
        Mol2 = "mol2" or ["ml2", "sy2"],
        /// PDBx/mmCIF.
        Mmcif = "mmcif",
        /// BinaryCIF.
        Bcif = "bcif",
        /// The CIF of a small molecule's or a mineral's crystal.
        Cif = "cif",
        /// VASP's POSCAR and CONTCAR.
        Poscar = "poscar" or ["vasp", "contcar"] files ["poscar", "contcar"],
        /// VASP's trajectory.
        Xdatcar = "xdatcar" files ["xdatcar"],
        /// XCrySDen's XSF and AXSF.
        Xsf = "xsf" or ["axsf"],
        /// VASP's volumes.
        Chgcar = "chgcar" or ["chg", "parchg", "aeccar", "locpot", "elfcar"] files ["chgcar", "parchg", "aeccar", "locpot", "elfcar"],
        /// A Gaussian cube file.
        Cube = "cube" or ["cub"],
        /// An MRC or CCP4 map.
        Mrc = "mrc" or ["ccp4", "map"],
        /// GROMACS coordinates.
        Gro = "gro",
        /// GROMACS's compressed trajectory.
        Xtc = "xtc",
        /// GROMACS's full-precision trajectory.
        Trr = "trr",
        /// The trajectory of CHARMM, NAMD and others.
        Dcd = "dcd",
        /// A trajectory or restart file in Amber's NetCDF convention.
        NetCdf = "netcdf" or ["nc", "ncdf", "ncrst"],
        /// HOOMD-blue's trajectory.
        Gsd = "gsd",
        /// A LAMMPS data file.
        LammpsData = "lammps-data" or ["lmp"],
        /// The topology of CHARMM and NAMD.
        Psf = "psf",
        /// Amber's topology.
        Prmtop = "prmtop" or ["parm7"],
    }
}

formats! {
    /// A kind of mesh file.
    MeshFormat {
        /// glTF 2.0, as JSON or binary.
        Gltf = "gltf" or ["glb"],
        /// Wavefront OBJ, with its MTL files.
        Obj = "obj",
        /// PLY, as text or binary.
        Ply = "ply",
        /// STL, as text or binary.
        Stl = "stl",
    }
}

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
        let is_named = |known: &str| known.eq_ignore_ascii_case(name);
        Self::all()
            .find(|format| is_named(format.name()) || format.other_names().extensions.iter().any(|it| is_named(it)))
    }

    /// [`Format::named`], with an error for the key `format`.
    pub(crate) fn require(name: &str) -> Result<Self, Invalid> {
        Self::named(name).ok_or_else(|| Invalid::unknown_name("format", "format", name, Self::all().map(Self::name)))
    }

    /// The format that a file's name implies, whether or not it is compressed.
    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = extension(path);
        // The Protein Data Bank numbers its biological assemblies .pdb1, .pdb2 and so on.
        let by_numbered_extension = || Self::named(extension.trim_end_matches(|letter: char| letter.is_ascii_digit()));
        let by_word = || {
            let name = path.file_name()?.to_string_lossy().to_lowercase();
            let mut words = name.split(|letter: char| !letter.is_alphabetic());
            words.find_map(|word| Self::all().find(|format| format.other_names().words.contains(&word)))
        };
        Self::named(&extension).or_else(by_numbered_extension).or_else(by_word)
    }

    fn other_names(self) -> OtherNames {
        match self {
            Self::Particles(format) => format.other_names(),
            Self::Mesh(format) => format.other_names(),
        }
    }

    /// Every format's name, for a message.
    pub(crate) fn listed() -> String {
        Vec::from_iter(Self::all().map(Self::name)).join(", ")
    }
}

/// The last part of a file's name that is no compressor's, in lower case. A name with no dot is its own extension.
pub(crate) fn extension(path: &Path) -> String {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    name.rsplit('.').find(|part| !SUFFIXES.contains(part)).unwrap_or_default().to_owned()
}
