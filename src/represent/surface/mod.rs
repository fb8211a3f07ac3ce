//! Surfaces where a field crosses a level: the isosurfaces of volumes, and the surfaces of molecules.
//!
//! Both sample their field block by block, and hand each block to the one mesher in `marching_cubes`.

mod cases;
pub(crate) mod isosurface;
mod lattice;
pub(crate) mod levels;
mod marching_cubes;
pub(super) mod solvent_excluded;

use super::DrawnMesh;
use crate::data::mesh::limits;
use crate::error::{Error, check};
use crate::io::memory;
use crate::math::parallel;

/// Meshes the `blocks` on all threads, and joins their patches in order. `key` is blamed for too many triangles.
pub(super) fn joined<Block: Send>(
    key: &str,
    blocks: Vec<Block>,
    patch: impl Fn(Block) -> DrawnMesh + Sync,
) -> Result<DrawnMesh, Error> {
    let too_many = format!("makes a surface of more than {} triangles, which is the limit", limits::TRIANGLES);
    let mut mesh = DrawnMesh::default();
    parallel::in_order(blocks.into_iter(), patch, |patch| {
        check::require(mesh.triangles.len() + patch.triangles.len() <= limits::TRIANGLES, key, &too_many)?;
        memory::reserve(&mut mesh.triangles, patch.triangles.len(), "the surface")?;
        memory::reserve(&mut mesh.positions, patch.positions.len(), "the surface")?;
        memory::reserve(&mut mesh.normals, patch.normals.len(), "the surface")?;
        let first = mesh.positions.len() as u32;
        mesh.triangles.extend(patch.triangles.iter().map(|corners| corners.map(|corner| corner + first)));
        mesh.positions.extend(patch.positions);
        mesh.normals.extend(patch.normals);
        mesh.swatches.extend(patch.swatches);
        Ok::<_, Error>(())
    })?;
    Ok(mesh)
}
