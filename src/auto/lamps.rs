//! The automatic set-up for a model that lights itself: one with glowing surfaces, or a room with a lamp in it.
//!
//! Whitted's integrator would leave such a room black, so these are path traced.

use glam::{DVec3, Vec3};

use crate::assets::Assets;
use crate::data::{Camera, Mesh, MeshMaterial, MeshModel};
use crate::error::Error;
use crate::math::{Aabb, Bearing, Color, LINEAR_FROM_SRGB8};
use crate::pack::PackedScene;
use crate::render::{BackendChoice, Renderer, RendererOptions};
use crate::scene::{Integrator, Lights, RenderSettings, Scene, Sky};

/// Glow matters if its mean over the model's surface is above this, or if any of it is brighter than the second.
const NOTICEABLE_GLOW: f32 = 0.05;
const GLARING_GLOW: f32 = 4.0;
/// An emissive texture's mean is taken from about this many texels.
const TEXELS_READ: usize = 4_096;
/// A view shows a room if the model's own light reaches this share of what is seen of it.
const ROOM_SHARE: f32 = 0.7;
/// A model is no closed room if its light reaches this share of what is seen of it from outside.
const OPEN_SHARE: f32 = 0.1;
/// A later view wins only if its share is this much larger.
const CLEARLY_MORE: f32 = 0.25;
/// A pixel counts as reached if it has this share of the mean light.
const REACHED: f32 = 0.02;
/// The value that the median of a room is exposed to.
const MIDDLE_GREY: f32 = 0.18;
/// The side of the small pictures that are measured.
const METER_SIDE: u32 = 32;

/// Whether the model's glow would light it noticeably beside the studio, or leave speckles in rough reflections.
pub(super) fn glows(meshes: &MeshModel) -> bool {
    let mean_glow = Vec::from_iter(meshes.materials.iter().map(|material| mean_glow(meshes, material)));
    if mean_glow.iter().all(|&glow| glow == 0.0) {
        return false;
    }
    let area_of = |mesh: &Mesh| {
        let corners =
            mesh.triangles.iter().map(|triangle| triangle.map(|vertex| mesh.positions[vertex as usize].as_dvec3()));
        corners.map(|[a, b, c]| (b - a).cross(c - a).length()).sum::<f64>()
    };
    let areas = Vec::from_iter(meshes.meshes.iter().map(area_of));
    let mut total_area = 0.0;
    let mut flux = 0.0;
    for instance in &meshes.instances {
        let area = areas[instance.mesh as usize] * instance.file_from_mesh.matrix3.determinant().abs().powf(2.0 / 3.0);
        total_area += area;
        flux += area * f64::from(mean_glow[meshes.meshes[instance.mesh as usize].material as usize]);
    }
    flux > f64::from(NOTICEABLE_GLOW) * total_area || mean_glow.iter().any(|&glow| glow > GLARING_GLOW)
}

fn mean_glow(meshes: &MeshModel, material: &MeshMaterial) -> f32 {
    let emission = if material.unlit { Vec3::ZERO } else { material.base.emission.into() };
    let Some(texture) = material.textures.emissive else { return emission.max_element() };
    let texels = meshes.images[texture.image as usize].texels();
    let read = texels.iter().step_by(texels.len().div_ceil(TEXELS_READ) | 1);
    let linear = |&[red, green, blue, _]: &[u8; 4]| {
        Vec3::from([red, green, blue].map(|byte| LINEAR_FROM_SRGB8[usize::from(byte)]))
    };
    (emission * read.clone().map(linear).sum::<Vec3>() / read.len() as f32).max_element()
}

/// A view of a room that its own lamps light.
pub(super) struct RoomView {
    pub camera: Camera,
    /// In stops.
    pub exposure: f32,
}

/// The scene's own view if that shows such a room. Otherwise one through an open side, or else from inside.
pub(super) fn find_room(scene: &Scene, assets: &Assets, bounds: Aabb) -> Result<Option<RoomView>, Error> {
    let given = &scene.camera;
    let axes = given.level_axes();
    let through_side = |azimuth: f64| Camera {
        direction: Some((Bearing::new(azimuth, 4.0).direction(axes) * -100.0).round() / 100.0),
        margin: 0.04,
        ..given.clone()
    };
    let of_model =
        assets.cameras(scene).next().map(|_| Camera { from_model: Some(0), up: given.up, ..Camera::default() });
    let [right, _, front] = axes.map(|axis| axis * bounds.size_along(axis));
    let from_corner = |corner: DVec3| Camera {
        up: given.up,
        fov: 70.0,
        ..Camera::looking_at(bounds.center() + corner, bounds.center())
    };
    let cameras = [given.clone()]
        .into_iter()
        .chain([0.0, 180.0, 90.0, -90.0].map(through_side))
        .chain(of_model)
        .chain([right * 0.3 + front * 0.4, front * 0.2].map(from_corner));

    let mut meter = Meter::new(scene, assets)?;
    let mut views = Vec::new();
    for camera in cameras {
        let is_inside = camera.position.is_some() || camera.from_model.is_some();
        if is_inside && views.iter().any(|(_, reading): &(Camera, Reading)| reading.reached_share > OPEN_SHARE) {
            break;
        }
        views.push((camera.clone(), meter.read(camera)?));
    }
    let most = views.iter().map(|(_, reading)| reading.reached_share).fold(ROOM_SHARE, f32::max);
    let best = views.into_iter().find(|(_, reading)| reading.reached_share >= (most - CLEARLY_MORE).max(ROOM_SHARE));
    let exposure = |reading: Reading| ((MIDDLE_GREY / reading.median).log2().clamp(-60.0, 20.0) * 4.0).round() / 4.0;
    Ok(best.map(|(camera, reading)| RoomView { camera, exposure: exposure(reading) }))
}

/// What a view shows of the model's own light on its surfaces.
struct Reading {
    reached_share: f32,
    median: f32,
}

/// Renders tiny pictures of a model under a black sky.
struct Meter<'a> {
    scene: Scene,
    assets: &'a Assets,
    packed: PackedScene,
    renderer: Renderer,
}

impl<'a> Meter<'a> {
    fn new(scene: &Scene, assets: &'a Assets) -> Result<Self, Error> {
        let render = RenderSettings {
            width: METER_SIDE,
            height: METER_SIDE,
            samples: 8,
            denoise: Some(false),
            transparent: true,
            ..RenderSettings::of_integrator(Integrator::Path)
        };
        let scene = Scene { render, sky: Sky::uniform(Color::BLACK), objects: Vec::new(), ..scene.clone() };
        let renderer = Renderer::new(&RendererOptions { backend: BackendChoice::Cpu, ..RendererOptions::default() })?;
        Ok(Self { packed: PackedScene::new(&scene, assets)?, scene, assets, renderer })
    }

    fn read(&mut self, camera: Camera) -> Result<Reading, Error> {
        self.scene.camera = camera;
        self.packed.update(&self.scene, self.assets)?;
        let lit = self.renderer.film(&self.packed)?;
        // With no lights, Whitted's integrator shows only the glow itself.
        let mut dark = Scene { lights: Lights::none(), ..self.scene.clone() };
        dark.models.iter_mut().for_each(|model| model.lights = false);
        dark.render.integrator = Integrator::Whitted;
        let glow = self.renderer.film(&self.packed.with(&dark, self.assets)?)?;

        let pixels = lit.pixels().iter().zip(glow.pixels()).filter(|(lit, _)| lit[3] > 0.5);
        let mut gains = Vec::from_iter(
            pixels.map(|(lit, glow)| (Vec3::from_slice(lit) - Vec3::from_slice(glow) * 1.01).max_element()),
        );
        gains.sort_by(f32::total_cmp);
        let least = REACHED * gains.iter().map(|gain| gain.max(0.0)).sum::<f32>() / gains.len() as f32;
        let reached = gains.iter().filter(|&&gain| gain > least).count();
        Ok(Reading {
            reached_share: reached as f32 / gains.len().max(1) as f32,
            median: gains.get(gains.len() / 2).copied().unwrap_or(0.0),
        })
    }
}
