//! The scene's light as the path tracer samples it: emitters under a light BVH, distant lights, and photons.

mod emitters;
pub mod layout;
mod light_bvh;
mod lookup;
pub mod photon_map;
pub mod photon_plan;
mod targets;

use std::f32::consts::PI;
use std::sync::{Arc, Weak};

use glam::Vec3;

use super::layout::{FAR, PackedLight, Sphere};
use super::{Geometry, MaterialTable, PackedScene};
use crate::error::OutOfMemory;
use crate::scene::RenderSettings;
use layout::{Emitter, LightChoice, LightNode, PathSettings};
use lookup::EmitterLookup;
use photon_map::PhotonCache;
use photon_plan::{PhotonPlan, PhotonSource};
use targets::Target;

/// A path ends after this many surfaces, even if it went straight through them all.
pub const MOST_STEPS: u32 = 512;
/// In a denoised picture, lobes are at least this wide after a diffuse bounce. Narrower ones would give fireflies.
const REGULARISED_ALPHA: f32 = 0.2;

/// Clones share all but the small list of `choices`.
#[derive(Clone, Debug)]
pub struct Lighting {
    pub settings: PathSettings,
    pub emitters: Arc<Emitters>,
    /// One for each packed light.
    pub choices: Vec<LightChoice>,
    pub photons: Arc<PhotonPlan>,
    pub photon_cache: Arc<PhotonCache>,
}

/// All that gives light from a place in the scene. Moving the camera leaves it as it is.
#[derive(Debug)]
pub struct Emitters {
    /// In the order of the BVH's leaves.
    pub list: Vec<Emitter>,
    pub nodes: Vec<LightNode>,
    pub lookup: EmitterLookup,
    /// What photons are aimed at.
    targets: Vec<Target>,
    geometry: Weak<Geometry>,
    material_table: Weak<MaterialTable>,
    /// The packed lights, without the directional ones, which may follow the camera.
    lights: Vec<Option<PackedLight>>,
}

impl Emitters {
    fn new(scene: &PackedScene) -> Result<Self, OutOfMemory> {
        let targets = targets::find(&scene.geometry, &scene.material_table);
        let mut sources = emitters::find(scene)?;
        targets::mark_photon_sources(&mut sources, &targets);
        let (list, nodes) = light_bvh::build(&sources);
        Ok(Self {
            lookup: EmitterLookup::new(&list),
            list,
            nodes,
            targets,
            geometry: Arc::downgrade(&scene.geometry),
            material_table: Arc::downgrade(&scene.material_table),
            lights: positional_lights(scene),
        })
    }

    fn serves(&self, scene: &PackedScene) -> bool {
        self.geometry.as_ptr() == Arc::as_ptr(&scene.geometry)
            && self.material_table.as_ptr() == Arc::as_ptr(&scene.material_table)
            && self.lights == positional_lights(scene)
    }

    /// The index of the emitter with this key, if it is one that light sampling knows of.
    #[inline]
    pub fn find(&self, key: [u32; 4]) -> Option<u32> {
        self.lookup.find(&self.list, key)
    }
}

fn positional_lights(scene: &PackedScene) -> Vec<Option<PackedLight>> {
    scene.packed_lights.iter().map(|light| (!light.is_directional()).then_some(*light)).collect()
}

impl Lighting {
    /// Takes over the light BVH of `earlier`, if nothing in it has changed.
    pub fn new(scene: &PackedScene, render: &RenderSettings, earlier: Option<&Self>) -> Result<Self, OutOfMemory> {
        let emitters = match earlier.filter(|earlier| earlier.emitters.serves(scene)) {
            Some(earlier) => Arc::clone(&earlier.emitters),
            None => Arc::new(Emitters::new(scene)?),
        };
        let sky_power = sky_power(scene);
        let distant_power = |light: &PackedLight| if light.is_directional() { mean(light.color) } else { 0.0 };
        let total = scene.packed_lights.iter().map(distant_power).sum::<f32>() + sky_power;
        let share = |power: f32| if power > 0.0 { power / total } else { 0.0 };
        let choose = |(light, slot): (&PackedLight, u32)| LightChoice {
            probability: share(distant_power(light)),
            emitter: emitters.find(Emitter::key_of_light(slot)).unwrap_or(Emitter::NONE),
            sends_photons: u32::from(
                light.is_directional() && !emitters.targets.is_empty() && targets::is_small(PI * light.radius.powi(2)),
            ),
            padding: 0,
        };
        let choices: Vec<_> = scene.packed_lights.iter().zip(0..).map(choose).collect();
        let settings = PathSettings {
            clamp: render.clamp.unwrap_or(FAR),
            min_alpha: if render.denoises() { REGULARISED_ALPHA } else { 0.0 },
            sky_probability: share(sky_power),
            has_distant_lights: (total > 0.0).into(),
        };
        let photons = Arc::new(PhotonPlan::new(scene, &emitters, &choices));
        Ok(Self { settings, emitters, choices, photons, photon_cache: Arc::default() })
    }

    /// The same for a layer, which makes the same choices and traces the same photons. `is_shown` takes the slot of a
    /// packed light, or none for a glowing surface.
    pub fn for_layer(&self, is_shown: impl Fn(Option<u32>) -> bool) -> Self {
        let mut photons = PhotonPlan::clone(&self.photons);
        for aim in &mut photons.aims {
            aim.is_hidden = !is_shown(match aim.source {
                PhotonSource::Directional(slot) => Some(slot),
                PhotonSource::Emitter(index) => {
                    let emitter = &self.emitters.list[index as usize];
                    emitter.has(Emitter::OF_LIGHT).then_some(emitter.source)
                }
            });
        }
        Self { photons: Arc::new(photons), photon_cache: Arc::default(), ..self.clone() }
    }
}

impl PackedScene {
    /// Whether photons carry any of its light.
    pub(crate) fn has_photons(&self) -> bool {
        self.lighting.as_ref().is_some_and(|lighting| !lighting.photons.aims.is_empty())
    }
}

/// The most irradiance, over π, that a sky map gives any surface; 0 if the map is not sampled.
fn sky_power(scene: &PackedScene) -> f32 {
    let Some(sky) = scene.sky.as_ref().filter(|sky| !sky.slots.is_empty()) else { return 0.0 };
    let brightest = sky.irradiance.texels.iter().map(|texel| mean(texel.truncate())).fold(0.0, f32::max);
    brightest * scene.uniforms.sky_intensity * scene.uniforms.sky_light
}

fn mean(color: Vec3) -> f32 {
    color.element_sum() / 3.0
}

/// The solid angle of a sphere from a point, over 2π. It is 2 from inside.
fn cap_height(sphere: Sphere, from: Vec3) -> f32 {
    let sin_squared = sphere.radius * sphere.radius / sphere.center.distance_squared(from);
    if sin_squared < 1.0 { sin_squared / (1.0 + (1.0 - sin_squared).sqrt()) } else { 2.0 }
}
