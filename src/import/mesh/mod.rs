//! Mesh files (glTF, OBJ, PLY and STL), read into plain data.

mod draft;
mod error;
mod gltf;
mod images;
pub mod limits;
mod marks;
mod model;
mod normals;
mod obj;
pub(super) mod placed;
mod ply;
mod polygon;
mod resolver;
pub(super) mod stage;
mod stl;
mod surface;
mod tangents;
mod text;

use std::path::{Path, PathBuf};

pub use error::{AssetProblem, MeshError, MeshFileError};
pub use model::{
    AlphaMode, Filter, Image, Mesh, MeshInstance, MeshMaterial, MeshModel, Texture, Textures, Volume, Wrap,
};
pub use resolver::{FolderResolver, Resolver};

pub use crate::scene::AssetRoot;

/// The fewest vertices or triangles that are worth a thread.
const BATCH: usize = 1 << 13;

/// A kind of mesh file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MeshFormat {
    /// glTF 2.0, as JSON or binary.
    Gltf,
    /// Wavefront OBJ, with its MTL files.
    Obj,
    /// PLY, as text or binary.
    Ply,
    /// STL, as text or binary.
    Stl,
}

impl MeshFormat {
    /// The file name extensions, in lower case.
    pub const EXTENSIONS: [(&str, Self); 5] =
        [("gltf", Self::Gltf), ("glb", Self::Gltf), ("obj", Self::Obj), ("ply", Self::Ply), ("stl", Self::Stl)];

    /// The format that a file's name implies, if it is a mesh's.
    pub fn from_path(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::EXTENSIONS.into_iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, format)| format)
    }
}

/// Reads the mesh file at `path`, and those of the files that it names which `root` allows.
pub fn load(path: &Path, format: MeshFormat, root: &AssetRoot) -> Result<MeshModel, MeshFileError> {
    load_and_list(path, format, root).map(|(model, _)| model)
}

/// [`load`], with the other files that were read or looked for.
pub(super) fn load_and_list(
    path: &Path,
    format: MeshFormat,
    root: &AssetRoot,
) -> Result<(MeshModel, Vec<PathBuf>), MeshFileError> {
    let folders = FolderResolver::beside(path, root);
    let model =
        resolver::read_model(path).map_err(MeshError::Unreadable).and_then(|bytes| read(&bytes, format, &folders));
    Ok((model.map_err(|cause| MeshFileError { path: path.to_owned(), cause })?, folders.into_sought()))
}

/// Reads a mesh file from memory. Any other file that it names comes from `resolver`.
///
/// ```
/// use raylume::import::mesh::{self, FolderResolver, MeshFormat};
///
/// let square = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
/// let model = mesh::read(square, MeshFormat::Obj, &FolderResolver::none())?;
/// assert_eq!(model.triangle_count(), 2);
/// # Ok::<(), mesh::MeshError>(())
/// ```
pub fn read(bytes: &[u8], format: MeshFormat, resolver: &dyn Resolver) -> Result<MeshModel, MeshError> {
    let draft = match format {
        MeshFormat::Gltf => gltf::read(bytes, resolver),
        MeshFormat::Obj => obj::read(bytes, resolver),
        MeshFormat::Ply => ply::read(bytes, resolver),
        MeshFormat::Stl => stl::read(bytes),
    };
    draft?.finish()
}
