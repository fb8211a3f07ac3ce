//! A rough estimate of how long a picture takes on the CPU, by which the automatic back end is chosen.
//!
//! It leaves out all that changes in the course of a sequence: the camera, and what a frame of particles holds.

use super::MaterialTable;
use super::layout::{PackedLight, PackedMaterial};
use super::mipmap::texture_lookups;
use crate::assets::{Assets, LoadedModel};
use crate::scene::{Integrator, Scene};

/// Nanoseconds per ray, on one core: among a few shapes, and among particles.
const PLAIN_RAY: f64 = 5.0;
const PARTICLE_RAY: f64 = 12.0;
/// What each doubling of the shapes or triangles adds to that, beyond those that need no BVH.
const RAY_PER_LEVEL: f64 = 2.5;
const FEW_SHAPES: f64 = 16.0;
/// What looking its direction up in a sky map adds to an occlusion ray.
const SKY_MAP_LOOKUP: f64 = 30.0;
/// Nanoseconds to filter one texture at a hit, with the ray cone that sizes the filter.
const TEXTURE_LOOKUP: f64 = 16.0;
/// The share of a soft light's samples that are traced. Culling decides the rest without a ray.
const PENUMBRA_SHARE: f64 = 0.15;
/// Hits per sample, where there is glass or a mirror.
const BOUNCING_HITS: f64 = 2.0;
/// The vertices of a usual path, the nanoseconds to shade each, and how many coherent rays its scattered ones cost.
const PATH_VERTICES: f64 = 2.5;
const PATH_VERTEX: f64 = 25.0;
const SCATTERED_RAYS: f64 = 5.0;

/// Seconds on one core, right to within a few times either way.
pub fn estimate(scene: &Scene, assets: &Assets, material_table: &MaterialTable, lights: &[PackedLight]) -> f64 {
    let render = &scene.render;
    let has_particles = assets.models.iter().any(|model| model.particles().is_some());
    let shapes = scene.objects.len() as f64 + assets.models.iter().map(fixed_shapes).sum::<f64>();
    let base = if has_particles { PARTICLE_RAY } else { PLAIN_RAY };
    let per_ray = base + RAY_PER_LEVEL * (shapes / FEW_SHAPES).max(1.0).log2();

    let soft_rays = 1.0 + PENUMBRA_SHARE * f64::from(render.shadow_samples);
    let rays_to = |light: &PackedLight| match light.flags & PackedLight::AREA {
        _ if light.radius == 0.0 => 1.0,
        0 => soft_rays,
        _ => f64::from(render.shadow_samples),
    };
    let shadow_rays: f64 = lights.iter().map(rays_to).sum();
    // Under a sky map, as many rays again are importance-sampled.
    let per_ao_sample = if assets.sky.is_some() { 2.0 * (per_ray + SKY_MAP_LOOKUP) } else { per_ray };
    let textures = scene.models.iter().zip(&assets.models).map(|(model, loaded)| texture_lookups(model, loaded));
    let filtering = textures.max().unwrap_or(0).max(material_table.textures.len().min(1)) as f64 * TEXTURE_LOOKUP;
    let per_hit = (1.0 + shadow_rays) * per_ray + f64::from(render.ao_samples) * per_ao_sample + filtering;

    // Particles' materials are left out, since they depend on which types a frame has.
    let bounces = |material: &PackedMaterial| material.transparency > 0.0 || material.is_phong_mirror();
    let hits = if !has_particles && material_table.materials.iter().any(bounces) { BOUNCING_HITS } else { 1.0 };
    let per_path = PATH_VERTICES * (PATH_VERTEX + SCATTERED_RAYS * per_ray + filtering);
    let per_sample = if render.integrator == Integrator::Path { per_path } else { hits * per_hit };
    f64::from(render.width) * f64::from(render.height) * f64::from(render.samples) * per_sample * 1e-9
}

/// The triangles, points and lines of a mesh file.
fn fixed_shapes(model: &LoadedModel) -> f64 {
    let Some(file) = model.meshes() else { return 0.0 };
    let triangles = file.instances.iter().map(|instance| file.meshes[instance.mesh as usize].triangles.len() as f64);
    triangles.sum::<f64>() + (model.shapes.spheres.len() + model.shapes.rods.len()) as f64
}

#[cfg(test)]
mod tests {
    use crate::job::Source;
    use crate::job::sequence::{Motion, Sequence};

    #[test]
    fn every_frame_of_a_sequence_costs_the_same() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("growing.xyz");
        let frame = |atoms: u32| {
            format!("{atoms}\n\n{}", (0..atoms).map(|x| format!("Ar {} 0 0\n", 4 * x)).collect::<String>())
        };
        std::fs::write(&path, frame(1) + &frame(500)).unwrap();
        let opened = Source::File(path).open(&[]).unwrap();
        let motion = Motion { trajectory: true, turntable: Some(4.try_into().unwrap()) };
        let mut sequence = Sequence::new(opened.scene, opened.assets, motion, u32::MAX).unwrap();
        assert_eq!(sequence.frame(0).unwrap().packed.cost, sequence.frame(1).unwrap().packed.cost);
    }
}
