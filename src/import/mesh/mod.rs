//! Mesh files (glTF, OBJ, PLY and STL), read into plain data.

mod colors;
mod draft;
mod gltf;
mod images;
pub mod limits;
mod marks;
mod normals;
mod obj;
mod ply;
mod polygon;
mod resolver;
mod stl;
mod surface;
mod tangents;
mod text;

use std::path::{Path, PathBuf};

pub use crate::data::{
    AlphaMode, Filter, Image, Mesh, MeshInstance, MeshMaterial, MeshModel, Texture, Textures, Volume, Wrap,
};
pub use crate::error::{AssetProblem, MeshError, MeshFileError};
pub use resolver::{FolderResolver, Resolver};

use crate::io::{self, Input};
pub use crate::scene::{AssetRoot, MeshFormat};

/// The fewest vertices or triangles that are worth a thread.
const BATCH: usize = 1 << 13;

/// Reads the mesh file at `path`, and those of the files that it names which `root` allows.
pub fn load(path: &Path, format: MeshFormat, root: &AssetRoot) -> Result<MeshModel, MeshFileError> {
    let unreadable =
        |error| MeshFileError { path: path.to_owned(), cause: MeshError::Unreadable(AssetProblem::from(error)) };
    load_and_list(&Input::open(path).map_err(unreadable)?, format, root).map(|(model, _)| model)
}

/// [`load`], with the other files that were read or looked for.
pub(crate) fn load_and_list(
    input: &Input,
    format: MeshFormat,
    root: &AssetRoot,
) -> Result<(MeshModel, Vec<PathBuf>), MeshFileError> {
    let path = input.path();
    let folders = FolderResolver::beside(path, root);
    let bytes = input.bytes().and_then(|bytes| bytes.whole(limits::FILE_BYTES));
    let bytes = bytes.map_err(|error| MeshError::Unreadable(error.into()));
    let model = bytes.and_then(|bytes| read(&bytes, format, &folders));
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
        MeshFormat::Gltf => gltf::read(&io::utf8(bytes), resolver),
        MeshFormat::Obj => obj::read(&io::utf8(bytes), resolver),
        MeshFormat::Ply => ply::read(&io::utf8(bytes), resolver),
        MeshFormat::Stl => stl::read(bytes),
    };
    draft?.finish()
}
