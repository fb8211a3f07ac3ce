//! Mesh files (glTF, OBJ, PLY and STL), read into plain data.

mod colors;
mod draft;
mod gltf;
mod images;
pub mod limits;
mod marks;
mod named_files;
mod normals;
mod obj;
mod ply;
mod polygon;
mod stl;
mod surface;
mod tangents;
mod text;

use std::path::{Path, PathBuf};

pub use crate::data::{
    AlphaMode, Filter, Image, Mesh, MeshInstance, MeshMaterial, MeshModel, Texture, Textures, Volume, Wrap,
};
pub use crate::error::{AssetProblem, MeshError, MeshFileError};
use named_files::NamedFiles;

use crate::io::{self, Input, SharedStorage};
pub use crate::scene::{AssetRoot, MeshFormat};

/// The fewest vertices or triangles that are worth a thread.
const BATCH: usize = 1 << 13;

impl MeshModel {
    /// Reads the mesh file at `path`, and those of the files that it names which `root` allows.
    pub fn load(
        storage: &SharedStorage,
        path: &Path,
        format: MeshFormat,
        root: &AssetRoot,
    ) -> Result<Self, MeshFileError> {
        let input = Input::open(storage, path).map_err(|error| unreadable(path, error))?;
        load(&input, format, root).map(|file| file.model)
    }

    /// Reads the bytes of a mesh file that names no other file.
    ///
    /// ```
    /// use raylume::data::MeshModel;
    /// use raylume::scene::MeshFormat;
    ///
    /// let square = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
    /// assert_eq!(MeshModel::read(square, MeshFormat::Obj)?.triangle_count(), 2);
    /// # Ok::<(), raylume::error::MeshError>(())
    /// ```
    pub fn read(bytes: &[u8], format: MeshFormat) -> Result<Self, MeshError> {
        read(bytes, format, &NamedFiles::default())
    }
}

/// A mesh file, read.
pub(crate) struct MeshFile {
    pub model: MeshModel,
    /// The other files that were read or looked for.
    pub named_paths: Vec<PathBuf>,
}

pub(crate) fn load(input: &Input, format: MeshFormat, root: &AssetRoot) -> Result<MeshFile, MeshFileError> {
    let path = input.path();
    let named_files = NamedFiles::beside(input, root);
    let bytes = input.bytes().and_then(|bytes| bytes.whole_in_parallel(limits::FILE_BYTES));
    let bytes = bytes.map_err(|error| unreadable(path, error))?;
    let model = read(&bytes, format, &named_files).map_err(|cause| MeshFileError { path: path.to_owned(), cause })?;
    Ok(MeshFile { model, named_paths: named_files.into_sought() })
}

fn read(bytes: &[u8], format: MeshFormat, named_files: &NamedFiles) -> Result<MeshModel, MeshError> {
    let draft = match format {
        MeshFormat::Gltf => gltf::read(&io::utf8(bytes), named_files),
        MeshFormat::Obj => obj::read(&io::utf8(bytes), named_files),
        MeshFormat::Ply => ply::read(&io::utf8(bytes), named_files),
        MeshFormat::Stl => stl::read(bytes),
    };
    draft?.finish()
}

fn unreadable(path: &Path, error: std::io::Error) -> MeshFileError {
    MeshFileError { path: path.to_owned(), cause: MeshError::Unreadable(error.into()) }
}
