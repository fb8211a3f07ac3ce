//! Decides how many photons each light aims at each mirror or piece of glass, and how far their light spreads.
//!
//! Photons carry only the paths that run from a small light, through sharp lobes alone, to a broad one. The path
//! tracer leaves those out (Šik and Křivánek 2019).

use std::f32::consts::{PI, TAU};
use std::ops::Range;

use glam::Vec3;

use super::layout::{Emitter, LightChoice};
use super::targets::{Target, around_view};
use super::{Emitters, cap_height, mean};
use crate::pack::PackedScene;
use crate::pack::layout::{PackedLight, Sphere};

/// This many of a pixel's samples share one pass of photons.
pub const SAMPLES_PER_PASS: u32 = 4;
/// Each size of photon is this many times as wide as the one before.
pub const SIZE_RATIO: f32 = 4.0;
pub const SIZES: usize = 4;

/// A pass sends a photon for every two pixels, within these bounds.
const PHOTONS_PER_PASS: Range<u32> = 32_768..262_144;
/// Photons are traced in packets of this many.
const PACKET: u32 = 16;
/// The first pass's radius, over the distance between neighbouring photons.
const SPACINGS_IN_RADIUS: f32 = 2.0;
/// Photons count as at least this share of a pixel apart. Smaller ones would only add noise.
const LEAST_PIXELS: f32 = 0.6;

/// The first sample after those that share their photons with `sample`.
pub fn end_of_pass(sample: u32) -> u32 {
    (sample / SAMPLES_PER_PASS + 1).saturating_mul(SAMPLES_PER_PASS)
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PhotonSource {
    /// The index of a packed light.
    Directional(u32),
    /// An index into `Emitters::list`.
    Emitter(u32),
}

/// The region that some of a source's photons are spread evenly over.
#[derive(Clone, Copy, Debug)]
pub enum Spread {
    /// Directions within `1 − cos θ = height` of an axis.
    Cone { axis: Vec3, height: f32 },
    /// Parallel rays through a sphere. They start `lead` before its centre, outside the scene.
    Beam { through: Sphere, lead: f32 },
}

impl Spread {
    /// A solid angle for a cone, and an area for a beam.
    pub fn measure(&self) -> f32 {
        match *self {
            Self::Cone { height, .. } => TAU * height,
            Self::Beam { through, .. } => PI * through.radius * through.radius,
        }
    }
}

/// The photons of one pass that go from one source towards one target.
#[derive(Clone, Copy, Debug)]
pub struct Aim {
    pub source: PhotonSource,
    pub spread: Spread,
    /// A multiple of sixteen.
    pub count: u32,
    /// A light's colour times π, or a surface's radiance.
    pub strength: Vec3,
    /// Whether the picture is another light's layer.
    pub is_hidden: bool,
    /// The area over which they arrive at the target, and a pixel's side there.
    area: f32,
    pixel: f32,
    weight: f32,
}

#[derive(Clone, Debug, Default)]
pub struct PhotonPlan {
    /// Those of one source are together.
    pub aims: Vec<Aim>,
    /// The distance between neighbours among the smallest size of photon.
    pub least_spacing: f32,
}

impl PhotonPlan {
    pub fn new(scene: &PackedScene, emitters: &Emitters, choices: &[LightChoice]) -> Self {
        if emitters.targets.is_empty() {
            return Self::default();
        }
        let mut targets = emitters.targets.clone();
        targets.extend(around_view(view_sphere(scene), &emitters.targets));
        let mut aims = Vec::new();
        for ((light, _), slot) in
            scene.packed_lights.iter().zip(choices).zip(0..).filter(|((_, it), _)| it.sends_photons != 0)
        {
            aims.extend(targets.iter().map(|target| aim_beam(scene, light, slot, target)));
        }
        for (emitter, index) in emitters.list.iter().zip(0..).filter(|(it, _)| it.has(Emitter::SENDS_PHOTONS)) {
            aims.extend(targets.iter().filter_map(|target| aim_cone(scene, emitter, index, target)));
        }
        aims.retain(|aim| aim.weight > 0.0 && aim.weight.is_finite() && aim.area > 0.0);

        let [width, height] = scene.size();
        let photons = (width.saturating_mul(height) / 2).clamp(PHOTONS_PER_PASS.start, PHOTONS_PER_PASS.end);
        let total: f32 = aims.iter().map(|aim| aim.weight).sum();
        for aim in &mut aims {
            aim.count = ((aim.weight / total * photons as f32) as u32).max(1).next_multiple_of(PACKET);
        }

        // An aim with next to no photons carries next to no light, and should not set the size of the others.
        let spacings = aims.iter().filter(|aim| aim.weight * aims.len() as f32 >= 0.1 * total);
        let spacings = spacings.map(|aim| (aim.area / aim.count as f32).sqrt().max(aim.pixel * LEAST_PIXELS));
        let least_spacing = spacings.fold(f32::INFINITY, f32::min);
        Self { aims, least_spacing }
    }

    /// How far the light of the smallest photons spreads. It shrinks slowly enough for both the blur and the noise to
    /// vanish in the mean of many passes (Knaus and Zwicker 2011, with α = 2/3).
    pub fn radius(&self, pass: u32) -> f32 {
        self.least_spacing * SPACINGS_IN_RADIUS * (pass as f32 + 1.0).powf(-1.0 / 6.0)
    }
}

/// Photons go by the root of the flux, so that a small gem beside a large pane gets enough to be sharp. A target that is
/// larger than the view gets fewer, the larger it is.
fn weight(scene: &PackedScene, target: &Target, irradiance: f32, area: f32) -> f32 {
    let in_view = (view_sphere(scene).radius / target.bounds.radius).min(1.0);
    target.share * (irradiance * area).sqrt() * in_view.powf(1.75)
}

/// The sphere around the picture at the distance that the camera looks at.
fn view_sphere(scene: &PackedScene) -> Sphere {
    let uniforms = &scene.uniforms;
    let diagonal = (uniforms.width as f32).hypot(uniforms.height as f32);
    let radius = pixel_side(scene, uniforms.focus_distance) * diagonal / 2.0;
    Sphere { center: uniforms.eye + uniforms.forward * uniforms.focus_distance, radius }
}

fn pixel_side(scene: &PackedScene, distance: f32) -> f32 {
    scene.uniforms.pixel_size * if scene.uniforms.orthographic != 0 { 1.0 } else { distance }
}

fn aim_beam(scene: &PackedScene, light: &PackedLight, slot: u32, target: &Target) -> Aim {
    let Sphere { center, radius } = target.bounds;
    let geometry = &scene.geometry;
    let of_shapes =
        geometry.bounds().map_or(0.0, |it| Vec3::from(it.center()).distance(center) + it.size().length() / 2.0);
    let crossings = geometry.shapes[geometry.others.len()..].iter().map(|plane| {
        let slope = light.position.dot(plane.b);
        let height = (plane.size_x - center.dot(plane.b)) * slope.signum();
        (height + radius) / slope.abs().max(0.01)
    });
    let spread = Spread::Beam { through: target.bounds, lead: crossings.fold(of_shapes.max(radius), f32::max) * 1.1 };
    let area = spread.measure();
    Aim {
        source: PhotonSource::Directional(slot),
        spread,
        count: 0,
        strength: light.color * PI,
        is_hidden: false,
        area,
        pixel: pixel_at(scene, target),
        weight: weight(scene, target, mean(light.color), area),
    }
}

/// A pixel's side at the near side of a target.
fn pixel_at(scene: &PackedScene, target: &Target) -> f32 {
    let distance = target.bounds.center.distance(scene.uniforms.eye);
    pixel_side(scene, (distance - target.bounds.radius).max(distance / 4.0))
}

/// `None` if the emitter does not shine that way.
fn aim_cone(scene: &PackedScene, emitter: &Emitter, index: u32, target: &Target) -> Option<Aim> {
    let own = emitter.bounding_sphere();
    let offset = target.bounds.center - own.center;
    let distance = offset.length().max(target.bounds.radius / 2.0);
    let mut axis = offset.normalize_or(Vec3::Z);
    let mut height = cap_height(Sphere { radius: target.bounds.radius + own.radius, ..target.bounds }, own.center);

    let light = emitter.has(Emitter::OF_LIGHT).then(|| &scene.packed_lights[emitter.source as usize]);
    let is_one_sided = light.map_or(emitter.shape() != Emitter::SPHERE && !emitter.has(Emitter::TWO_SIDED), |light| {
        light.flags & PackedLight::AREA != 0
    });
    let spot_angle = light.filter(|light| light.flags & PackedLight::SPOT != 0).map(|light| {
        let nearest = (offset.length() - target.bounds.radius).max(target.bounds.radius / 4.0);
        light.cos_outer.acos() + (own.radius / nearest).min(1.0).asin()
    });
    if let Some(angle) = spot_angle.or(is_one_sided.then_some(PI / 2.0)) {
        let target_angle = 2.0 * (height / 2.0).sqrt().asin();
        if axis.angle_between(emitter.normal) > angle + target_angle {
            return None;
        }
        if angle < target_angle {
            axis = emitter.normal;
            height = 2.0 * (angle / 2.0).sin().powi(2);
        }
    }

    let (strength, irradiance) = match light {
        Some(light) => {
            let divisor = light.attenuation.dot(Vec3::new(1.0, distance, distance * distance));
            (light.color * PI, mean(light.color) / divisor)
        }
        None => {
            let table = &scene.material_table;
            let material = &table.materials[table.appearances[emitter.source as usize].material as usize];
            (material.emission * material.opacity, mean(material.emission) * emitter.area / (PI * distance * distance))
        }
    };
    let spread = Spread::Cone { axis, height };
    let area = spread.measure() * distance * distance;
    Some(Aim {
        source: PhotonSource::Emitter(index),
        spread,
        count: 0,
        strength,
        is_hidden: false,
        area,
        pixel: pixel_at(scene, target),
        weight: weight(scene, target, irradiance, area),
    })
}
