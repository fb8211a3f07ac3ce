//! The automatic set-up for a mesh model: a studio sky, a ground that catches shadows, a view and an exposure.

use glam::{DVec3, Vec3};

use super::lamps;
use crate::assets::Assets;
use crate::data::{AlphaMode, MeshModel};
use crate::error::Error;
use crate::math::{Aabb, Bearing, Color};
use crate::pack::PackedScene;
use crate::render::{BackendChoice, Renderer, RendererOptions};
use crate::scene::{Integrator, Lights, Material, Object, RenderSettings, Scene, Shape, Sky, SkySource, Tonemap};

/// A grey against which both white and black models stand out, and on which a shadow shows.
const BACKGROUND: [u8; 3] = [0xb4, 0xb6, 0xba];
/// A model is flat if its least extent is below this share of the next.
const FLAT: f64 = 0.3;
/// At this intensity, the studio shows a surface that faces the viewer in about its own colour.
const STUDIO: f32 = 0.75;
/// Up to this many triangles, rays are cheap, so ambient occlusion gets twice as many.
const FEW_TRIANGLES: u64 = 50_000;
/// The value that the brightest parts which a model's own lights reach should show.
const HIGHLIGHT: f32 = 0.75;
/// The share of the lit pixels that may be brighter than that.
const OVEREXPOSED_SHARE: f32 = 0.03;
/// The share of the studio's light that remains beside lights that reach `HIGHLIGHT`.
const FILL: f32 = 0.6;
/// And the share that remains around a room with its own lamps.
const ROOM_FILL: f32 = 0.15;

/// Gives `scene` a view, a sky and a ground for `meshes`, its first model.
pub(super) fn set_up(meshes: &MeshModel, assets: &Assets, scene: &mut Scene) {
    // A scene that cannot be packed says why when it is rendered.
    let Some(bounds) = bounds(meshes, assets, scene) else { return };
    scene.camera.up = meshes.up;
    scene.camera.direction = Some(view_direction(bounds.size(), scene.camera.level_axes()));
    scene.camera.fov = 30.0;
    scene.camera.margin = 0.14;
    scene.render.tonemap = Tonemap::Neutral;
    let has_glass = meshes.materials.iter().any(|material| material.base.transparency > 0.0);
    let has_layers = meshes.materials.iter().any(|material| material.alpha_mode == AlphaMode::Blend);
    scene.render.max_depth = if has_glass || has_layers { 16 } else { 5 };
    scene.render.min_weight = 0.02;

    // A background shows through glass untinted, so glass stands before the studio itself.
    let background = (!has_glass).then(|| Color::from_srgb8(BACKGROUND));
    let mut sky = Sky { background, intensity: STUDIO, ..Sky::mapped(SkySource::Studio) };
    let glows = scene.models[0].material.is_none() && lamps::glows(meshes);
    let mut may_be_room = glows;
    if assets.lights(scene).is_ok_and(|lights| lights.is_empty()) {
        scene.lights = Lights::none();
    } else if let Ok(highlight) = meter(scene, assets) {
        (scene.render.exposure, sky.intensity) = balance(highlight, meshes);
        may_be_room |= highlight == 0.0;
    }
    let room = may_be_room.then(|| lamps::find_room(scene, assets, bounds).ok().flatten()).flatten();
    if let Some(room) = &room {
        scene.camera = room.camera.clone();
        scene.render.exposure = room.exposure;
        sky.intensity = STUDIO * ROOM_FILL / room.exposure.exp2();
    }
    scene.sky = sky;
    if glows || room.is_some() {
        scene.set_integrator(Integrator::Path);
    }
    scene.render.ao_samples = if meshes.triangle_count() <= FEW_TRIANGLES { 4 } else { 2 };

    // The ground lies just below the model, so that a sheet at the bottom does not coincide with it.
    let lowest = bounds.corners().into_iter().map(|corner| corner.dot(meshes.up)).fold(f64::INFINITY, f64::min);
    let height = lowest - bounds.diagonal() * 1e-4;
    let middle = bounds.center();
    let shape = Shape::plane(middle + meshes.up * (height - middle.dot(meshes.up)), meshes.up);
    scene.objects.push(Object {
        shape,
        material: Some(Material::shadow_catcher().into()),
        name: Some("ground".into()),
    });
}

/// The box around the model in the scene's coordinates.
fn bounds(meshes: &MeshModel, assets: &Assets, scene: &Scene) -> Option<Aabb> {
    let model = scene.models.first()?;
    if model.rotate != DVec3::ZERO {
        return PackedScene::new(scene, assets).ok()?.bounds();
    }
    let radius = assets.models.first()?.shapes.spheres.first().map_or(0.0, |sphere| f64::from(sphere.w));
    Some(meshes.bounds.expanded(DVec3::splat(radius)).transformed(model.scene_from_file()))
}

/// The way to look: a three-quarter view from a little above, but nearly face on for a card or a sheet.
fn view_direction(size: DVec3, axes: [DVec3; 3]) -> DVec3 {
    let [width, height, depth] = axes.map(|axis| size.dot(axis).abs());
    let bearing = if depth < FLAT * width.min(height) {
        Bearing::new(8.0, 6.0)
    } else if width < FLAT * depth.min(height) {
        Bearing::new(75.0, 8.0)
    } else if height < FLAT / 3.0 * width.min(depth) {
        Bearing::new(8.0, 55.0)
    } else if depth < 2.0 * FLAT * width.min(height) {
        Bearing::new(15.0, 12.0)
    } else if width < 2.0 * FLAT * depth.min(height) {
        Bearing::new(55.0, 16.0)
    } else {
        Bearing::THREE_QUARTER.turned(0.0, -2.0)
    };
    // Two decimals keep a saved scene readable.
    (bearing.direction(axes) * -100.0).round() / 100.0
}

/// How bright the model's own lights make the model's brightest parts, from a tiny picture with them and one without.
fn meter(scene: &Scene, assets: &Assets) -> Result<f32, Error> {
    let render = RenderSettings { width: 96, height: 96, samples: 1, transparent: true, ..scene.render.clone() };
    let lit = Scene { render, sky: Sky::uniform(Color::BLACK), ..scene.clone() };
    let packed = PackedScene::new(&lit, assets)?;
    let mut renderer = Renderer::new(&RendererOptions { backend: BackendChoice::Cpu, ..RendererOptions::default() })?;
    let with = renderer.film(&packed)?;
    let without = renderer.film(&packed.with(&Scene { lights: Lights::none(), ..lit }, assets)?)?;
    let pixels = with.pixels().iter().zip(without.pixels());
    let gains = pixels.map(|(with, without)| (Vec3::from_slice(with) - Vec3::from_slice(without)).max_element());
    let mut gains: Vec<_> = gains.filter(|&gain| gain > 0.0).collect();
    gains.sort_by(|a, b| b.total_cmp(a));
    Ok(gains.get((gains.len() as f32 * OVEREXPOSED_SHARE) as usize).copied().unwrap_or(0.0))
}

/// The exposure and the sky's intensity for lights that reach `highlight`.
fn balance(highlight: f32, meshes: &MeshModel) -> (f32, f32) {
    // Emissive and unlit surfaces would clip under more exposure, so there the sky makes up for faint lights.
    let is_emissive = meshes.materials.iter().any(|material| material.unlit || material.base.emission != Color::BLACK);
    let most = if is_emissive || highlight == 0.0 { 0.0 } else { 20.0 };
    let exposure = ((HIGHLIGHT / highlight).log2().clamp(-60.0, most) * 4.0).round() / 4.0;
    let reached = (highlight * exposure.exp2() / HIGHLIGHT).min(1.0);
    (exposure, STUDIO * (1.0 - reached * (1.0 - FILL)) / exposure.exp2())
}
