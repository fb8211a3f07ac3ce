//! The top level over meshes: an instance costs a transform, and moving one builds no mesh's tree again.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::input::GeometryInput;
use super::{PrimitiveGroup, cached};
use crate::error::OutOfMemory;
use crate::math::Aabb32;
use crate::pack::bvh::{self, BvhPrimitive};
use crate::pack::mesh::{PackedInstance, PackedMesh};
use crate::pack::mipmap::pack_textures;

#[derive(Debug)]
pub struct Instances {
    pub group: PrimitiveGroup,
    /// In the order of `group`.
    pub placements: Vec<PackedInstance>,
    pub meshes: Vec<Arc<PackedMesh>>,
    /// Whether any mesh has one.
    pub has_textures: bool,
    widened: OnceLock<()>,
}

impl Instances {
    /// Takes over whichever of the `earlier` meshes are still in use.
    pub fn new(input: &GeometryInput, origin: DVec3, earlier: &[Arc<PackedMesh>]) -> Result<Self, OutOfMemory> {
        let known: HashMap<_, _> =
            earlier.iter().map(|mesh| ((Arc::as_ptr(&mesh.model) as usize, mesh.index), mesh)).collect();
        let (mut meshes, mut first_meshes, mut placed) = (Vec::new(), HashMap::new(), Vec::new());
        for model in &input.models {
            let Some(data) = &model.meshes else { continue };
            let address = Arc::as_ptr(data) as usize;
            if let Entry::Vacant(entry) = first_meshes.entry(address) {
                entry.insert(meshes.len());
                let indices = 0..data.meshes.len();
                let kept: Option<Vec<_>> = indices.clone().map(|index| known.get(&(address, index))).collect();
                if let Some(kept) = kept {
                    meshes.extend(kept.into_iter().map(|&mesh| Arc::clone(mesh)));
                } else {
                    let textures = pack_textures(data)?;
                    let pack = |index| Arc::new(PackedMesh::new(data, index, &textures));
                    meshes.par_extend(indices.into_par_iter().map(pack));
                }
            }
            let first_mesh = first_meshes[&address];
            let packed_from_file = DAffine3::from_translation(-origin) * model.scene_from_file;
            placed.par_extend(data.instances.par_iter().enumerate().filter_map(|(index, instance)| {
                let mesh = first_mesh + instance.mesh as usize;
                let (placement, bounds) = place(&meshes[mesh], mesh, packed_from_file * instance.file_from_mesh)?;
                Some((placement, bounds, model.instance_info(index, meshes[mesh].mesh().material)))
            }));
        }

        let ball = |bounds: &Aabb32| bounds.center().extend(bounds.padded_half_size().length()).into();
        let mut items: Vec<_> = placed
            .iter()
            .enumerate()
            .map(|(payload, (_, bounds, _))| BvhPrimitive { ball: ball(bounds), payload })
            .collect();
        // Entering a mesh costs far more than a box test, so each instance has a box of its own.
        let nodes = bvh::build(&mut items, 1, |item| placed[item.payload].1);
        let placements = items.iter().map(|item| placed[item.payload].0).collect();
        Ok(Self {
            group: PrimitiveGroup::new(&items, nodes, |&index| placed[index].2),
            placements,
            has_textures: meshes.iter().any(|mesh| mesh.has_textures()),
            meshes,
            widened: OnceLock::new(),
        })
    }

    /// Puts every mesh into the CPU's form.
    pub fn build_mesh_bvh16s(&self) {
        cached(&self.widened, || self.meshes.par_iter().for_each(|mesh| _ = mesh.bvh16()));
    }

    /// The greatest `direction · p` over the points of one instance.
    pub fn reach_along(&self, index: usize, direction: Vec3) -> f32 {
        let instance = &self.placements[index];
        self.meshes[instance.mesh as usize].reach_along(&instance.packed_from_mesh, direction)
    }
}

/// `None` if nothing of it can be seen: its triangles have no area, or it is too small for 32 bits.
fn place(mesh: &PackedMesh, index: usize, transform: DAffine3) -> Option<(PackedInstance, Aabb32)> {
    let (packed_from_mesh, mesh_from_packed) = (transform.as_affine3a(), transform.inverse().as_affine3a());
    let own = mesh.nodes.first().filter(|_| mesh_from_packed.is_finite())?.bounds;
    let reaches = |sign: f32| Vec3A::from(Vec3::AXES.map(|axis| mesh.reach_along(&packed_from_mesh, axis * sign)));
    let extent = packed_from_mesh.matrix3.abs() * own.min.abs().max(own.max.abs()) + packed_from_mesh.translation.abs();
    let instance =
        PackedInstance { mesh_from_packed, packed_from_mesh, mesh: index as u32, magnitude: extent.max_element() };
    Some((instance, Aabb32 { min: -reaches(-1.0), max: reaches(1.0) }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::Assets;
    use crate::pack::PackedScene;
    use crate::scene::Model;
    use crate::scene::Scene;

    #[test]
    fn copies_and_moves_share_a_meshs_tree() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("triangle.obj");
        std::fs::write(&path, "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n").unwrap();
        let mut scene = Scene { models: vec![Model::new(path); 2], ..Scene::default() };
        let mut assets = Assets::load(&scene).unwrap();
        let before = PackedScene::new(&scene, &assets).unwrap();
        scene.models[1].translate.x = 5.0;
        assets.update(&scene).unwrap();
        let after = before.with(&scene, &assets).unwrap();
        let [old, new] = [&before, &after].map(|packed| &packed.geometry.instances);
        assert_eq!((new.meshes.len(), new.placements.len()), (1, 2));
        assert!(Arc::ptr_eq(&old.meshes[0], &new.meshes[0]) && after.cast([5.2, 0.2, 1.0], DVec3::NEG_Z).is_some());
    }
}
