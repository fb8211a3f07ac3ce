//! Casts the rays for a film's depth, normal, id and albedo channels, and turns those into pictures.

use std::ops::Range;
use std::time::Duration;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::{BackendChoice, RayHit, Renderer, RendererOptions, Session, SessionOptions};
use crate::error::Error;
use crate::film::{Aov, AovBuffers, AovSample, Band, Sink};
use crate::math::linear_from_srgb;
use crate::pack::layout::PackedMaterial;
use crate::pack::{PackedScene, Part, Ray};

/// Odd, so that no two of the first 2²⁴ numbers get the same colour.
const ID_SCRAMBLE: u32 = 0x9e_3779;
/// How far beyond a shadow catcher a ray starts again, as a share of its distance, and how many it may pass.
const CLEARANCE: f64 = 1e-4;
const MOST_CATCHERS: usize = 8;

/// How an [`Aov`] is put into pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AovCoding {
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
            Self::Albedo => "albedo",
        }
    }

    /// Casts one ray a pixel on the CPU, and hands the picture to `sink` in bands, from the top down.
    pub(crate) fn stream(self, scene: &PackedScene, coding: AovCoding, sink: &mut Sink<'_>) -> Result<(), Error> {
        let renderer = Renderer::new(&RendererOptions { backend: BackendChoice::Cpu, ..RendererOptions::default() })?;
        let options = SessionOptions { samples: Some(0..0), aovs: vec![self], ..SessionOptions::default() };
        let mut session = Session::new(renderer, scene, options)?;
        while !session.is_finished() {
            session.step(Duration::MAX)?;
            if let Some(band) = session.band() {
                sink(Band { pixels: &self.encode(session.aovs(), scene, coding), ..band })?;
            }
        }
        Ok(())
    }

    /// This channel of `buffers` as pixels, or none if it is not among them. Where nothing is seen, a pixel is clear.
    fn encode(self, buffers: &AovBuffers, scene: &PackedScene, coding: AovCoding) -> Vec<[f32; 4]> {
        fn encode_all<T: Copy + Sync>(
            values: Option<&[T]>,
            is_hit: impl Fn(T) -> bool + Sync,
            color: impl Fn(T) -> Vec3 + Sync,
        ) -> Vec<[f32; 4]> {
            let pixel = |&value: &T| if is_hit(value) { color(value).extend(1.0).to_array() } else { [0.0; 4] };
            values.unwrap_or_default().par_iter().with_min_len(1 << 12).map(pixel).collect()
        }
        let linear = |srgb: DVec3| srgb.as_vec3().map(linear_from_srgb);
        let depth_color = |depth: f32| match coding {
            AovCoding::Exact => Vec3::splat(depth),
            AovCoding::Shown => linear(DVec3::splat(nearness(scene, depth.into()))),
        };
        let normal_color = |normal: Vec3| match coding {
            AovCoding::Exact => normal,
            AovCoding::Shown => linear(normal.as_dvec3() * 0.5 + 0.5),
        };
        let id_color = |id: u32| match coding {
            AovCoding::Exact => Vec3::splat(id as f32),
            AovCoding::Shown => {
                let [_, color @ ..] = id.wrapping_mul(ID_SCRAMBLE).to_be_bytes();
                linear(DVec3::from(color.map(f64::from)) / 255.0)
            }
        };
        match self {
            Self::Depth => encode_all(buffers.depth(), f32::is_finite, depth_color),
            Self::Normal => encode_all(buffers.normal(), |normal| normal != Vec3::ZERO, normal_color),
            Self::Id => encode_all(buffers.id(), |id| id != 0, id_color),
            Self::Albedo => buffers.albedo().unwrap_or_default().to_vec(),
        }
    }
}

/// Casts a ray through the centre of each pixel of `rows`, and appends what they hit to `buffers`.
pub(super) fn cast_rows(scene: &PackedScene, rows: Range<u32>, buffers: &mut AovBuffers) {
    let view = scene.view();
    let sample = |hit: RayHit, albedo: Vec3| AovSample {
        depth: (hit.point - view.eye).dot(view.forward) as f32,
        normal: hit.normal.as_vec3(),
        id: scene.geometry.input.id(hit.part) + 1,
        albedo: albedo.extend(1.0).to_array(),
    };
    let wants_albedo = buffers.albedo().is_some();
    let cast_row = |y: u32| -> Vec<_> {
        let mut rays: Vec<_> = (0..scene.size()[0]).map(|x| view.ray(f64::from(x) + 0.5, f64::from(y) + 0.5)).collect();
        let hits = closest_visible_hits(scene, &mut rays);
        let albedos = if wants_albedo { scene.albedos(&rays) } else { vec![Vec3::ZERO; rays.len()] };
        hits.into_iter()
            .zip(albedos)
            .map(|(hit, albedo)| hit.map_or(AovSample::MISS, |hit| sample(hit, albedo)))
            .collect()
    };
    let rows: Vec<_> = rows.into_par_iter().map(cast_row).collect();
    rows.iter().for_each(|row| buffers.extend(row));
}

/// The closest hit of each ray, passing through shadow catchers, which are invisible. The rays are moved up to
/// start beyond those.
fn closest_visible_hits(scene: &PackedScene, rays: &mut [Ray]) -> Vec<Option<RayHit>> {
    let material_table = &scene.material_table;
    let is_catcher = |hit: &RayHit| {
        let Part::Object(index) = hit.part else { return false };
        let appearance = material_table.appearances[material_table.first_appearances[index] as usize];
        material_table.materials[appearance.material as usize].has(PackedMaterial::CATCHER)
    };
    let mut hits = scene.pick(rays);
    for catchers_left in (0..=MOST_CATCHERS).rev() {
        let onward = hits.iter_mut().zip(rays.iter_mut()).filter_map(|(slot, ray)| {
            let caught = slot.take_if(|hit| is_catcher(hit))?;
            ray.origin = caught.point - caught.normal * caught.distance * CLEARANCE;
            Some((slot, *ray))
        });
        let (slots, onward): (Vec<_>, Vec<_>) = onward.unzip();
        if catchers_left == 0 || onward.is_empty() {
            break;
        }
        slots.into_iter().zip(scene.pick(&onward)).for_each(|(slot, hit)| *slot = hit);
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
