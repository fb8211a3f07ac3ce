//! From a ray's hit to the atom behind it.

use super::RayHit;
use crate::assets::{Assets, ParticleModel, PickedAtom, ShapeIndex};
use crate::pack::Part;
use crate::scene::Scene;

impl Assets {
    /// The atom that was hit: its sphere, the nearer end of a bond, or its part of a cartoon or a surface.
    ///
    /// `hit` is from `scene` as these assets pack it. The answer is the atom's model, and its
    /// [row](ParticleModel::values) there.
    pub fn atom_at(&self, scene: &Scene, hit: &RayHit) -> Option<(&ParticleModel, usize)> {
        let (model, picked) = self.pick(scene, hit)?;
        Some((self.models[model].particles()?, picked.particle))
    }

    /// The index of the model that was hit, and its atom.
    pub(crate) fn pick(&self, scene: &Scene, hit: &RayHit) -> Option<(usize, PickedAtom)> {
        let (model, shape) = match hit.part {
            Part::ModelSphere { model, sphere } => (model, ShapeIndex::Sphere(sphere)),
            Part::ModelRod { model, rod } => (model, ShapeIndex::Rod(rod)),
            Part::ModelMesh { model, instance } => (model, ShapeIndex::MeshInstance(instance)),
            Part::Object(_) => return None,
        };
        let point = scene.models.get(model)?.scene_from_file().inverse().transform_point3(hit.point);
        Some((model, self.models.get(model)?.particles()?.pick(shape, point)?))
    }
}
