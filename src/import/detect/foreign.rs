//! Well-known formats that we cannot read, so that an error can name them.

use std::path::Path;

use crate::scene::format::extension;

pub struct Foreign {
    /// The format's name, with its article.
    pub name: &'static str,
    pub cure: &'static str,
    extensions: &'static [&'static str],
    /// Bytes at an offset, which no file that we read has there.
    signature: Option<(usize, &'static [u8])>,
    /// Text near its start, which other files may hold too.
    phrase: Option<&'static str>,
}

const TRAJECTORY: &str = "convert it to PDB, GRO, XTC or extended XYZ, as MDAnalysis or OVITO can";
const STRUCTURE: &str = "convert it to extended XYZ or PDB, as ASE or Open Babel can";
const MESH: &str = "export it as glTF, OBJ, PLY or STL, as Blender or MeshLab can";
const SOLID: &str = "export a mesh as glTF, OBJ or STL, as FreeCAD can";
const ARCHIVE: &str = "unpack it, and name the file inside";
const PICTURE: &str = "of pictures, only a .png that carries a scene opens, and HDR or EXR as `sky.map`";

const fn named(name: &'static str, extensions: &'static [&'static str], cure: &'static str) -> Foreign {
    Foreign { name, cure, extensions, signature: None, phrase: None }
}

impl Foreign {
    const fn signed(self, offset: usize, bytes: &'static [u8]) -> Self {
        Self { signature: Some((offset, bytes)), ..self }
    }

    const fn saying(self, phrase: &'static str) -> Self {
        Self { phrase: Some(phrase), ..self }
    }
}

const FORMATS: &[Foreign] = &[
    named("a GROMACS run input", &["tpr"], TRAJECTORY),
    named("an Amber coordinate file in text", &["inpcrd", "rst7", "mdcrd"], TRAJECTORY),
    named("an HDF5 or NetCDF-4 file", &["h5", "h5md", "hdf5"], TRAJECTORY).signed(0, b"\x89HDF\r\n"),
    named("an ASE trajectory", &["traj"], STRUCTURE).signed(0, b"- of Ulm"),
    named("a VASP log", &["outcar"], "name the run's CONTCAR or XDATCAR"),
    named("an MMTF file", &["mmtf"], "use the entry's mmCIF file"),
    named("an FBX model", &["fbx"], MESH).signed(0, b"Kaydara FBX Binary"),
    named("a Blender file", &["blend"], MESH).signed(0, b"BLENDER-"),
    named("a USD scene", &["usd", "usda", "usdc", "usdz"], MESH).signed(0, b"PXR-USDC"),
    named("a COLLADA model", &["dae"], MESH),
    named("a 3MF model", &["3mf"], MESH),
    named("a 3D Studio model", &["3ds", "max"], MESH),
    named("an Alembic file", &["abc"], MESH),
    named("a VRML or X3D model", &["wrl", "vrml", "x3d"], MESH),
    named("an OFF mesh", &["off"], MESH).saying("OFF\n"),
    named("a Draco mesh", &["drc"], MESH),
    named("a VTK file", &["vtk", "vtp", "vtu", "vti"], "export it as PLY or glTF, as ParaView can")
        .signed(0, b"# vtk DataFile"),
    named("a point cloud in LAS, E57 or PCD", &["las", "laz", "e57", "pcd"], "export it as PLY, as CloudCompare can"),
    named("a file of Gaussian splats", &["splat", "ksplat", "spz"], "export it as PLY"),
    named("a STEP model", &["step", "stp"], SOLID).signed(0, b"ISO-10303-21"),
    named("an IGES model", &["iges", "igs"], SOLID),
    named("a CAD drawing or model", &["dxf", "dwg", "3dm", "skp", "sldprt", "fcstd"], SOLID),
    named("an OBJ file's material library", &["mtl"], "name the .obj file"),
    named("a pointer of Git LFS", &[], "fetch the file itself with `git lfs pull`")
        .signed(0, b"version https://git-lfs"),
    named("a web page", &["html", "htm"], "download the file itself").signed(0, b"<!DOCTYPE html"),
    named("a ZIP archive", &["zip"], ARCHIVE).signed(0, b"PK\x03\x04"),
    named("a tar archive", &["tar", "tgz"], ARCHIVE).signed(257, b"ustar"),
    named("a 7-Zip or RAR archive", &["7z", "rar"], ARCHIVE),
    named("a PNG picture", &["png"], PICTURE).signed(0, b"\x89PNG\r\n"),
    named("a picture", &["jpg", "jpeg", "webp", "tif", "tiff", "gif", "bmp", "hdr", "exr"], PICTURE),
];

pub fn by_name(path: &Path) -> Option<&'static Foreign> {
    let extension = extension(path);
    FORMATS.iter().find(|format| format.extensions.contains(&&*extension))
}

/// Names the format by weaker signs, for a file that no reader took: a phrase, or a name such as `OUTCAR_relaxed`.
pub fn by_likeness(path: &Path, head: &[u8]) -> Option<&'static Foreign> {
    const TELLING_LETTERS: usize = 6;
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let begins_name = |word: &&str| word.len() >= TELLING_LETTERS && name.starts_with(word);
    let is_in_head = |phrase: &str| memchr::memmem::find(head, phrase.as_bytes()).is_some();
    FORMATS.iter().find(|format| format.extensions.iter().any(begins_name) || format.phrase.is_some_and(is_in_head))
}

pub fn by_signature(head: &[u8]) -> Option<&'static Foreign> {
    let is_signed = |(offset, bytes)| head.get(offset..).is_some_and(|rest: &[u8]| rest.starts_with(bytes));
    FORMATS.iter().find(|format| format.signature.is_some_and(is_signed))
}
