//! Pictures of what each pixel's centre sees: its depth, normal or number.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::RayHit;
use crate::error::Error;
use crate::film::{Band, Sink};
use crate::math::linear_from_srgb;
use crate::pack::layout::PackedMaterial;
use crate::pack::{PackedScene, Part, Ray};

const BAND_PIXELS: u32 = 1 << 18;
/// Odd, so that no two of the first 2²⁴ numbers get the same colour.
const ID_SCRAMBLE: u32 = 0x9e_3779;
/// How far beyond a shadow catcher a ray starts again, as a share of its distance, and how many it may pass.
const CLEARANCE: f64 = 1e-4;
const MOST_CATCHERS: usize = 8;

/// A fact about the first visible surface at each pixel's centre. Where there is none, all four channels are 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aov {
    /// The distance along the camera's axis, in the scene's units.
    Depth,
    /// The unit normal in the scene's axes, turned to face the camera.
    Normal,
    /// A number from 1: the scene's objects in order, then each model's spheres, rods and meshes.
    Id,
}

/// How an [`Aov`] is put into pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AovCoding {
    /// The values themselves, for a file of floats.
    Exact,
    /// Colours for an 8-bit sRGB file: near is white, a normal's −1 to 1 is 0 to 255, and each number has a colour.
    Shown,
}

impl Aov {
    /// What the names of its files call it.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Depth => "depth",
            Self::Normal => "normal",
            Self::Id => "id",
        }
    }

    /// Casts one ray a pixel on the CPU, and hands the picture to `sink` in bands, from the top down.
    pub fn stream(self, scene: &PackedScene, coding: AovCoding, sink: &mut Sink<'_>) -> Result<(), Error> {
        let [width, height] = scene.size();
        let (rows, mut pixels) = ((BAND_PIXELS / width).max(1), Vec::new());
        for top in (0..height).step_by(rows as usize) {
            pixels.resize((rows.min(height - top) * width) as usize, [0.0; 4]);
            pixels.par_chunks_mut(width as usize).enumerate().for_each(|(row, pixels)| {
                let ray = |x: u32| scene.view().ray(f64::from(x) + 0.5, f64::from(top) + row as f64 + 0.5);
                for (pixel, hit) in
                    pixels.iter_mut().zip(first_shown(scene, (0..width).map(ray).collect(), MOST_CATCHERS))
                {
                    *pixel = hit.map_or([0.0; 4], |hit| self.color(scene, &hit, coding).extend(1.0).to_array());
                }
            });
            sink(Band { top, width, pixels: &pixels })?;
        }
        Ok(())
    }

    fn color(self, scene: &PackedScene, hit: &RayHit, coding: AovCoding) -> Vec3 {
        let depth = || (hit.point - scene.view().eye).dot(scene.view().forward);
        let id = || scene.geometry.input.id(hit.part) + 1;
        let shown = match (self, coding) {
            (Self::Depth, AovCoding::Exact) => return Vec3::splat(depth() as f32),
            (Self::Normal, AovCoding::Exact) => return hit.normal.as_vec3(),
            (Self::Id, AovCoding::Exact) => return Vec3::splat(id() as f32),
            (Self::Depth, AovCoding::Shown) => DVec3::splat(nearness(scene, depth())),
            (Self::Normal, AovCoding::Shown) => hit.normal * 0.5 + 0.5,
            (Self::Id, AovCoding::Shown) => {
                let [_, color @ ..] = id().wrapping_mul(ID_SCRAMBLE).to_be_bytes();
                DVec3::from(color.map(f64::from)) / 255.0
            }
        };
        shown.as_vec3().map(linear_from_srgb)
    }
}

/// The first surface along each ray that is no shadow catcher, since those are not seen.
fn first_shown(scene: &PackedScene, rays: Vec<Ray>, catchers_left: usize) -> Vec<Option<RayHit>> {
    let material_table = &scene.material_table;
    let is_catcher = |hit: &RayHit| {
        let Part::Object(index) = hit.part else { return false };
        let appearance = material_table.appearances[material_table.first_appearances[index] as usize];
        material_table.materials[appearance.material as usize].has(PackedMaterial::CATCHER)
    };
    let mut hits = scene.pick(&rays);
    let onward = hits.iter_mut().zip(rays).filter_map(|(slot, ray)| {
        let caught = slot.take_if(|hit| is_catcher(hit))?;
        Some((slot, Ray { origin: caught.point - caught.normal * caught.distance * CLEARANCE, ..ray }))
    });
    let (slots, onward): (Vec<_>, Vec<_>) = onward.unzip();
    if catchers_left > 0 && !onward.is_empty() {
        slots.into_iter().zip(first_shown(scene, onward, catchers_left - 1)).for_each(|(slot, hit)| *slot = hit);
    }
    hits
}

/// From 1 to 0, and a half at the target. It depends on the camera alone, so it holds still in a sequence.
fn nearness(scene: &PackedScene, depth: f64) -> f64 {
    let view = scene.view();
    let distance = view.eye.distance(view.target);
    let half_height = view.pixel_size() * f64::from(scene.size()[1]) / 2.0;
    let beyond = (depth - distance) / if view.is_orthographic() { half_height } else { half_height * distance };
    0.5 - beyond.atan() / std::f64::consts::PI
}
