//! The top-level BVH over mesh instances. An instance costs a transform, and moving one rebuilds no mesh's BVH.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec3, Vec3, Vec3A};
use rayon::prelude::*;

use super::input::GeometryInput;
use super::{PrimitiveGroup, cached};
use crate::data::{Mesh, MeshModel};
use crate::error::OutOfMemory;
use crate::math::Aabb32;
use crate::pack::bvh::{self, BvhPrimitive};
use crate::pack::layout::PrimitiveInfo;
use crate::pack::mesh::{PackedInstance, PackedMesh};
use crate::pack::mipmap::pack_textures;

#[derive(Debug)]
pub struct Instances {
    pub group: PrimitiveGroup,
    /// In the order of `group`.
    pub placements: Vec<PackedInstance>,
    pub meshes: Vec<Arc<PackedMesh>>,
    /// Whether any mesh has a texture.
    pub has_textures: bool,
    has_bvh16s: OnceLock<()>,
}

impl Instances {
    /// Takes over whichever of the `earlier` meshes are still in use.
    pub fn new(input: &GeometryInput, origin: DVec3, earlier: &[Arc<PackedMesh>]) -> Result<Self, OutOfMemory> {
        let earlier: KnownMeshes = earlier.iter().map(|mesh| ((address(&mesh.model), mesh.index), mesh)).collect();
        let mesh_models = || input.models.iter().filter_map(|model| Some((model, model.meshes.as_ref()?)));
        let textured: HashSet<_> =
            mesh_models().filter(|(model, _)| model.shows_textures).map(|(_, data)| address(data)).collect();

        let mut meshes = Vec::new();
        let mut first_meshes = HashMap::new();
        let mut placed = Vec::new();
        for (model, data) in mesh_models() {
            if let Entry::Vacant(entry) = first_meshes.entry(address(data)) {
                entry.insert(meshes.len());
                meshes.extend(pack_meshes(data, textured.contains(&address(data)), &earlier)?);
            }
            let first_mesh = first_meshes[&address(data)];
            let packed_from_file = DAffine3::from_translation(-origin) * model.scene_from_file;
            placed.par_extend(data.instances.par_iter().enumerate().filter_map(|(index, instance)| {
                let mesh = first_mesh + instance.mesh as usize;
                let info = model.instance_info(index, meshes[mesh].mesh().material);
                PlacedInstance::new(&meshes[mesh], mesh, packed_from_file * instance.file_from_mesh, info)
            }));
        }

        let primitive = |(index, PlacedInstance { bounds, .. }): (usize, &PlacedInstance)| BvhPrimitive {
            sphere: bounds.center().extend(bounds.padded_half_size().length()).into(),
            payload: index,
        };
        let mut primitives: Vec<_> = placed.iter().enumerate().map(primitive).collect();
        // Entering a mesh costs far more than a box test, so each instance has a box of its own.
        let nodes = bvh::build(&mut primitives, 1, |primitive| placed[primitive.payload].bounds);
        Ok(Self {
            placements: primitives.iter().map(|primitive| placed[primitive.payload].instance).collect(),
            group: PrimitiveGroup::new(&primitives, nodes, |&index| placed[index].info),
            has_textures: meshes.iter().any(|mesh| mesh.has_textures()),
            meshes,
            has_bvh16s: OnceLock::new(),
        })
    }

    /// Builds the CPU's form of every mesh, in parallel.
    pub fn build_mesh_bvh16s(&self) {
        cached(&self.has_bvh16s, || self.meshes.par_iter().for_each(|mesh| _ = mesh.bvh16()));
    }

    /// The greatest `direction · p` over the points of one instance.
    pub fn support(&self, index: usize, direction: Vec3) -> f32 {
        let instance = &self.placements[index];
        self.meshes[instance.mesh as usize].support(&instance.packed_from_mesh, direction)
    }
}

/// Packed meshes, by their model's address and their index in it.
type KnownMeshes<'a> = HashMap<(usize, usize), &'a Arc<PackedMesh>>;

fn address(model: &Arc<MeshModel>) -> usize {
    Arc::as_ptr(model) as usize
}

/// All of a model's meshes. Mipmaps are built only if `shows_textures`, and BVHs only if they are not `known`.
fn pack_meshes(
    model: &Arc<MeshModel>,
    shows_textures: bool,
    known: &KnownMeshes<'_>,
) -> Result<Vec<Arc<PackedMesh>>, OutOfMemory> {
    let indices = 0..model.meshes.len();
    let kept: Option<Vec<_>> = indices.clone().map(|index| known.get(&(address(model), index)).copied()).collect();
    if let Some(kept) = &kept
        && (!shows_textures || kept.iter().any(|mesh| mesh.has_textures()))
    {
        return Ok(kept.iter().copied().cloned().collect());
    }
    let textures = if shows_textures { pack_textures(model)? } else { vec![Arc::default(); model.materials.len()] };
    // A representation that is given other colours has new meshes of the same triangles.
    let size = |mesh: &Mesh| (mesh.positions.len(), mesh.triangles.len());
    let by_size: HashMap<_, _> = known.values().map(|&packed| (size(packed.mesh()), packed)).collect();
    let pack = |index: usize| {
        let textures = Arc::clone(&textures[model.meshes[index].material as usize]);
        let mesh = &model.meshes[index];
        let twin = kept.as_ref().map(|kept| kept[index]).or_else(|| by_size.get(&size(mesh)).copied());
        Arc::new(match twin.filter(|twin| twin.has_triangles_of(mesh)) {
            Some(twin) => twin.rebound(model, index, textures),
            None => PackedMesh::new(model, index, textures),
        })
    };
    Ok(indices.into_par_iter().map(pack).collect())
}

/// An instance before it is sorted into the BVH.
struct PlacedInstance {
    instance: PackedInstance,
    bounds: Aabb32,
    info: PrimitiveInfo,
}

impl PlacedInstance {
    /// `None` if nothing of it can be seen: its triangles have no area, or it is too small for 32 bits.
    fn new(mesh: &PackedMesh, mesh_index: usize, transform: DAffine3, info: PrimitiveInfo) -> Option<Self> {
        let packed_from_mesh = transform.as_affine3a();
        let mesh_from_packed = transform.inverse().as_affine3a();
        let own = mesh.nodes.first().filter(|_| mesh_from_packed.is_finite())?.bounds;
        let supports = |sign: f32| Vec3A::from(Vec3::AXES.map(|axis| mesh.support(&packed_from_mesh, axis * sign)));
        let farthest = packed_from_mesh.matrix3.abs() * own.min.abs().max(own.max.abs());
        let magnitude = (farthest + packed_from_mesh.translation.abs()).max_element();
        Some(Self {
            instance: PackedInstance { mesh_from_packed, packed_from_mesh, mesh: mesh_index as u32, magnitude },
            bounds: Aabb32 { min: -supports(-1.0), max: supports(1.0) },
            info,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::assets::Assets;
    use crate::pack::PackedScene;
    use crate::scene::Model;
    use crate::scene::Scene;

    #[test]
    fn copies_and_moves_share_a_meshs_bvh() {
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

    #[test]
    fn replaced_textures_get_no_mipmaps_and_add_no_cost() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("card.obj");
        let card = "mtllib card.mtl\nusemtl a\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nf 1/1 2/1 3/1\n";
        std::fs::write(&path, card).unwrap();
        std::fs::write(path.with_extension("mtl"), "newmtl a\nmap_Kd card.png\n").unwrap();
        image::RgbaImage::from_pixel(4, 4, image::Rgba([255; 4])).save(path.with_extension("png")).unwrap();
        let textured = Scene { models: vec![Model::new(path)], ..Scene::default() };
        let mut replaced = textured.clone();
        replaced.models[0].material = Some("matte".into());
        let assets = Assets::load(&textured).unwrap();

        let plain = PackedScene::new(&replaced, &assets).unwrap();
        assert!(!plain.geometry.instances.has_textures);
        let restored = plain.with(&textured, &assets).unwrap();
        assert!(restored.geometry.instances.has_textures && restored.cost > plain.cost);
        assert!(restored.cast([0.2, 0.2, 1.0], DVec3::NEG_Z).is_some());
        // Replacing them again is an edit of materials alone.
        assert!(restored.with(&replaced, &assets).unwrap().shares_geometry_with(&restored));
    }
}
