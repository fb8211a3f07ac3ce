//! The choices that make a studio picture of a bare mesh file.

use glam::{DVec3, Vec3};

use crate::assets::Assets;
use crate::data::{AlphaMode, MeshModel};
use crate::error::Error;
use crate::math::Color;
use crate::pack::PackedScene;
use crate::render::{BackendChoice, Renderer, RendererOptions};
use crate::scene::{Lights, Material, Object, RenderSettings, Scene, Shape, Sky, SkySource, Tonemap};

/// A grey against which both white and black models stand out, and on which a shadow shows.
const BACKGROUND: [u8; 3] = [0xb4, 0xb6, 0xba];
/// A model is flat if its least extent is below this share of the next.
const FLAT: f64 = 0.3;
/// At this intensity, the studio shows a surface that faces the viewer in about its own colour.
const STUDIO: f32 = 0.75;
/// A ray costs so little in a model of up to this many triangles that it gets twice as many.
const FEW_TRIANGLES: u64 = 50_000;
/// What the brightest parts that a file's own lights reach should show, and the share of the model that may exceed it.
const HIGHLIGHT: (f32, f32) = (0.75, 0.03);
/// The share of the studio's light that remains beside lights that reach `HIGHLIGHT`.
const FILL: f32 = 0.6;

/// Gives `scene` a view, a sky and a ground for `meshes`, its first model.
pub(super) fn dress(meshes: &MeshModel, assets: &Assets, scene: &mut Scene) {
    // A scene that cannot be packed says why when it is rendered.
    let Some([least, greatest]) = bounds(meshes, assets, scene) else { return };
    scene.camera.up = meshes.up;
    scene.camera.direction = Some(direction(greatest - least, scene.camera.level_axes()));
    (scene.camera.fov, scene.camera.margin) = (30.0, 0.14);
    scene.render.tonemap = Tonemap::Neutral;
    let has_glass = meshes.materials.iter().any(|material| material.transmission > 0.0);
    let has_layers = meshes.materials.iter().any(|material| material.alpha_mode == AlphaMode::Blend);
    scene.render.max_depth = if has_glass || has_layers { 16 } else { 5 };
    scene.render.min_weight = 0.02;

    // A background shows through glass untinted, so glass stands before the studio itself.
    let background = (!has_glass).then(|| Color::from_srgb8(BACKGROUND));
    let mut sky = Sky { background, intensity: STUDIO, ..Sky::mapped(SkySource::Studio) };
    if assets.lights(scene).is_ok_and(|lights| lights.is_empty()) {
        scene.lights = Lights::none();
    } else if let Ok(highlight) = meter(scene, assets) {
        (scene.render.exposure, sky.intensity) = balance(highlight, meshes);
    }
    scene.sky = sky;
    scene.render.ao_samples = if meshes.triangle_count() <= FEW_TRIANGLES { 4 } else { 2 };

    // Just clear of the model, so that a sheet which lies on it is not in the same plane.
    let height = least.dot(meshes.up) - least.distance(greatest) * 1e-4;
    let middle = least.midpoint(greatest);
    let shape = Shape::plane(middle + meshes.up * (height - middle.dot(meshes.up)), meshes.up);
    scene.objects.push(Object {
        shape,
        material: Some(Material::shadow_catcher().into()),
        name: Some("ground".into()),
    });
}

/// The box around the model in the scene's coordinates.
fn bounds(meshes: &MeshModel, assets: &Assets, scene: &Scene) -> Option<[DVec3; 2]> {
    let model = scene.models.first()?;
    if model.rotate != DVec3::ZERO {
        return PackedScene::new(scene, assets).ok()?.bounds().map(|bounds| [bounds.min, bounds.max]);
    }
    let radius = assets.models.first()?.shapes.spheres.first().map_or(0.0, |sphere| f64::from(sphere.w));
    let [least, greatest] = meshes.bounds;
    Some([least - radius, greatest + radius].map(|corner| model.scene_from_file().transform_point3(corner)))
}

/// A three-quarter view from a little above. A card or a sheet is seen nearly face on.
fn direction(size: DVec3, [right, up, front]: [DVec3; 3]) -> DVec3 {
    let [width, height, depth] = [right, up, front].map(|axis| size.dot(axis).abs());
    let (turn, rise): (f64, f64) = if depth < FLAT * width.min(height) {
        (8.0, 6.0)
    } else if width < FLAT * depth.min(height) {
        (75.0, 8.0)
    } else if height < FLAT / 3.0 * width.min(depth) {
        (8.0, 55.0)
    } else if depth < 2.0 * FLAT * width.min(height) {
        (15.0, 12.0)
    } else if width < 2.0 * FLAT * depth.min(height) {
        (55.0, 16.0)
    } else {
        (32.0, 20.0)
    };
    let ((sideways, ahead), (upward, level)) = (turn.to_radians().sin_cos(), rise.to_radians().sin_cos());
    let to_eye = (front * ahead + right * sideways) * level + up * upward;
    (to_eye * -100.0).round() / 100.0
}

/// How bright the file's own lights make the model's brightest parts, from a tiny picture with them and one without.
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
    Ok(gains.get((gains.len() as f32 * HIGHLIGHT.1) as usize).copied().unwrap_or(0.0))
}

/// The exposure and the sky's intensity for lights that reach `highlight`.
fn balance(highlight: f32, meshes: &MeshModel) -> (f32, f32) {
    // What shines by itself would burn out under more exposure, so there the sky makes up for faint lights.
    let shines = meshes.materials.iter().any(|material| material.unlit || material.emission != Color::BLACK);
    let most = if shines || highlight == 0.0 { 0.0 } else { 20.0 };
    let exposure = ((HIGHLIGHT.0 / highlight).log2().clamp(-60.0, most) * 4.0).round() / 4.0;
    let reached = (highlight * exposure.exp2() / HIGHLIGHT.0).min(1.0);
    (exposure, STUDIO * (1.0 - reached * (1.0 - FILL)) / exposure.exp2())
}
