//! Reads mesh files into a [`MeshModel`]. `readers.rs` has the table of formats.

mod colors;
mod gltf;
mod images;
mod limits;
mod named_files;
mod obj;
mod origin;
mod ply;
mod polygon;
mod polygon_soup;
mod readers;
mod smoothing;
mod stl;
mod text;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use crate::data::mesh::BATCH;
use crate::data::{Camera, Image, MeshModel, check};
use crate::error::{DataError, Error, IN_MEMORY, MeshError};
use crate::math::Aabb;
use named_files::NamedFiles;
pub(super) use readers::Reader;

use crate::import::detect;
use crate::io::{Input, SharedStorage};
use crate::scene::{AssetRoot, Format, MeshFormat};

impl MeshModel {
    /// Reads the mesh file at `path`, and those of the files that it names which `root` allows.
    ///
    /// `format` is a name such as `obj`. Without one, the file's name or contents tell.
    pub fn load(storage: &SharedStorage, path: &Path, format: Option<&str>, root: &AssetRoot) -> Result<Self, Error> {
        let input = Input::open(storage, path).map_err(|error| unreadable(path, error))?;
        let format = match format {
            Some(name) => Format::require(name)?,
            None => detect::format(&input)?,
        };
        load(&input, of_meshes(format, path)?, root, None).map(|file| file.model)
    }

    /// Reads the bytes of a mesh file that names no other file.
    ///
    /// ```
    /// use raylume::data::MeshModel;
    ///
    /// let square = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
    /// assert_eq!(MeshModel::read(square, "obj")?.triangle_count(), 2);
    /// # Ok::<(), raylume::Error>(())
    /// ```
    pub fn read(bytes: &[u8], format: &str) -> Result<Self, Error> {
        let path = Path::new(IN_MEMORY);
        let format = of_meshes(Format::require(format)?, path)?;
        read(bytes, format, &NamedFiles::default(), None).map_err(|cause| cause.in_file(path))
    }
}

fn of_meshes(format: Format, path: &Path) -> Result<MeshFormat, DataError> {
    let Format::Mesh(format) = format else {
        return Err(DataError::new(path, None, format!("{} is not a format of meshes", format.name())));
    };
    Ok(format)
}

/// A mesh file, read.
pub(crate) struct MeshFile {
    pub model: MeshModel,
    /// The other files that were read or looked for.
    pub named_paths: Vec<PathBuf>,
}

/// `variant` names one of a glTF file's sets of materials. If the file has none of that name, it has no effect.
pub(crate) fn load(
    input: &Input,
    format: MeshFormat,
    root: &AssetRoot,
    variant: Option<&str>,
) -> Result<MeshFile, Error> {
    let path = input.path();
    let named_files = NamedFiles::beside(input, root);
    let bytes = input.bytes().and_then(|bytes| bytes.whole_in_parallel(limits::FILE_BYTES));
    let bytes = bytes.map_err(|error| unreadable(path, error))?;
    let model = read(&bytes, format, &named_files, variant).map_err(|cause| cause.in_file(path))?;
    Ok(MeshFile { model, named_paths: named_files.into_sought() })
}

/// Reads an image file that a scene's material names.
pub(crate) fn load_image(input: &Input) -> Result<Image, Error> {
    let path = input.path();
    let bytes = input.bytes().and_then(|bytes| bytes.whole(limits::FILE_BYTES));
    let bytes = bytes.map_err(|error| unreadable(path, error))?;
    let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    images::decode(name, &bytes).map_err(|cause| cause.in_file(path))
}

fn read(
    bytes: &[u8],
    format: MeshFormat,
    named_files: &NamedFiles,
    variant: Option<&str>,
) -> Result<MeshModel, MeshError> {
    let builder = match format {
        MeshFormat::Gltf => gltf::read_variant(bytes, named_files, variant),
        _ => (Reader::of(format).read)(bytes, named_files),
    };
    let mut model = builder?.build()?;
    model.cameras.iter_mut().for_each(|camera| aim_at(camera, model.bounds));
    let mut seen = BTreeSet::new();
    model.warnings.retain(|warning| seen.insert(warning.clone()));
    Ok(model)
}

/// A file's camera has a direction but no target. This slides the target along the line of sight to the model's depth,
/// where focus and orbiting belong.
fn aim_at(camera: &mut Camera, bounds: Aabb) {
    if let (Some(position), Some(target)) = (camera.position, &mut camera.target) {
        let forward = (*target - position).normalize_or_zero();
        let depth = forward.dot(bounds.center() - position).max(bounds.diagonal() / 10.0);
        if let Ok(moved) = check::position(position + forward * depth)
            && depth > position.length() * 1e-9
        {
            *target = moved;
        }
    }
}

fn unreadable(path: &Path, error: std::io::Error) -> Error {
    MeshError::Unreadable(error.into()).in_file(path)
}
