//! A scene with all that is needed to trace it.

use crate::assets::Assets;
use crate::error::Error;
use crate::math::Aabb;
use crate::pack::PackedScene;
use crate::scene::{Model, Scene};

/// A scene with its data and its BVHs, at the size of the finished picture.
#[derive(Debug)]
pub struct Stage {
    /// What is traced.
    pub scene: Scene,
    /// Its models.
    pub assets: Assets,
    /// Its packed form.
    pub packed: PackedScene,
    /// The box around each model's shapes, in its file's coordinates.
    file_bounds: Vec<Option<Aabb>>,
}

impl Stage {
    /// Takes from `earlier` all that still holds.
    pub(in crate::viewer) fn new(scene: Scene, assets: Assets, earlier: Option<&Self>) -> Result<Self, Error> {
        let packed = match earlier {
            Some(earlier) => earlier.packed.with(&scene, &assets)?,
            None => PackedScene::new(&scene, &assets)?,
        };
        let file_bounds = match earlier.filter(|earlier| earlier.packed.shares_geometry_with(&packed)) {
            Some(earlier) => earlier.file_bounds.clone(),
            None => assets.models.iter().map(file_bounds).collect(),
        };
        Ok(Self { scene, assets, packed, file_bounds })
    }

    /// The box around one of the models, if it were placed as `model` says.
    pub(in crate::viewer) fn model_bounds(&self, index: usize, model: &Model) -> Option<Aabb> {
        let bounds = (*self.file_bounds.get(index)?)?;
        Some(bounds.transformed(model.scene_from_file()))
    }
}

fn file_bounds(model: &crate::assets::LoadedModel) -> Option<Aabb> {
    if let Some(meshes) = model.meshes() {
        return Some(meshes.bounds);
    }
    let ball = |sphere: &glam::Vec4| [-sphere.w, sphere.w].map(|reach| (sphere.truncate() + reach).as_dvec3());
    let bulk = model.shapes.spheres.iter().enumerate().filter(|(index, _)| !model.shapes.strays.has_sphere(*index));
    let spheres = Aabb::from_iter(bulk.flat_map(|(_, sphere)| ball(sphere)).map(|corner| corner + model.shapes.origin));
    model.drawn_meshes().map_or(spheres, |meshes| meshes.bounds.union(spheres)).non_empty()
}
