//! The camera, settings and lights in packed form.

use glam::{DQuat, DVec3, Vec3};

use super::View;
use super::layout::{FAR, PackedLight, Uniforms};
use crate::scene::{self, AreaShape, Falloff, LightKind, Scene};

/// The `cone_scale` of a spot whose inner and outer angles are equal, which makes its edge a step.
const HARD_EDGE: f64 = 1e9;

pub fn pack_uniforms(
    scene: &Scene,
    view: &View,
    lights: &[scene::Light],
    light_count: usize,
    origin: DVec3,
) -> Uniforms {
    let settings = &scene.render;
    let camera = &scene.camera;
    let top = Vec3::from(scene.sky.top);
    let bottom = Vec3::from(scene.sky.bottom);
    let [_, up, front] = camera.level_axes();
    Uniforms {
        eye: (view.eye - origin).as_vec3(),
        width: settings.width,
        forward: view.forward.as_vec3(),
        height: settings.height,
        right: view.right.as_vec3(),
        pixel_size: view.pixel_size() as f32,
        down: -view.up.as_vec3(),
        orthographic: view.is_orthographic().into(),
        sky_up: up.as_vec3(),
        aperture: camera.aperture as f32,
        sky_level: (top + bottom) / 2.0,
        focus_distance: view.focus_distance as f32,
        sky_rise: (top - bottom) / 2.0,
        sky_light: scene.sky.light,
        ambient_light: ambient_light(lights),
        ao_distance: settings.ao_distance.map_or(FAR, |distance| distance as f32),
        jitter: (settings.samples > 1).into(),
        sample_size: (settings.samples as f32).sqrt().recip(),
        max_depth: settings.max_depth,
        min_weight: settings.min_weight,
        shadow_samples: if settings.soft_shadows { settings.shadow_samples } else { 1 },
        shadow_floor: settings.shadow_floor,
        ao_samples: settings.ao_samples,
        light_count: light_count as u32,
        seed: settings.seed,
        hide_sky: (settings.transparent || scene.sky.background.is_some()).into(),
        near: view.near() as f32,
        far: view.far().map_or(FAR, |far| far as f32),
        sky_front: (DQuat::from_axis_angle(up, scene.sky.rotation.to_radians()) * front).as_vec3(),
        sky_intensity: scene.sky.intensity,
    }
}

/// The point, spot, area and directional lights that are not black.
pub fn pack_lights(lights: &[scene::Light], soft_shadows: bool, origin: DVec3) -> Vec<PackedLight> {
    let packed = lights.iter().zip(0..).filter_map(|(light, index)| {
        let packed = pack_kind(light.kind(), origin)?;
        let packed = PackedLight { color: strength(light), index, ..packed };
        let as_point = PackedLight { radius: 0.0, half_width: Vec3::ZERO, half_height: Vec3::ZERO, ..packed };
        Some(if soft_shadows { packed } else { as_point })
    });
    packed.filter(|light| light.color != Vec3::ZERO).collect()
}

pub fn ambient_light<'a>(lights: impl IntoIterator<Item = &'a scene::Light>) -> Vec3 {
    lights.into_iter().filter(|light| light.kind() == LightKind::Ambient).map(strength).sum()
}

fn strength(light: &scene::Light) -> Vec3 {
    Vec3::from(light.color()) * light.intensity()
}

fn pack_kind(kind: LightKind, origin: DVec3) -> Option<PackedLight> {
    let point = |position: DVec3, radius: f64, falloff: Falloff| PackedLight {
        position: (position - origin).as_vec3(),
        flags: if falloff.range.is_some() || falloff.coefficients() != [1.0, 0.0, 0.0] {
            PackedLight::FADES
        } else {
            0
        },
        radius: radius as f32,
        attenuation: DVec3::from(falloff.coefficients()).as_vec3(),
        inverse_range: falloff.range.map_or(0.0, |range| (range.recip() as f32).min(FAR)),
        ..PackedLight::default()
    };
    Some(match kind {
        LightKind::Ambient => return None,
        LightKind::Point { position, radius, falloff } => point(position, radius, falloff),
        LightKind::Spot { position, radius, falloff, direction, inner_angle, outer_angle } => {
            let [cos_inner, cos_outer] = [inner_angle, outer_angle].map(|angle| (angle.to_radians() / 2.0).cos());
            let point = point(position, radius, falloff);
            PackedLight {
                flags: point.flags | if inner_angle < 360.0 { PackedLight::SPOT } else { 0 },
                axis: direction.normalize().as_vec3(),
                cos_outer: cos_outer as f32,
                cone_scale: (cos_inner - cos_outer).recip().min(HARD_EDGE) as f32,
                ..point
            }
        }
        LightKind::Area { position, direction, size: [width, height], shape, falloff, .. } => {
            let [half_width, half_height] = kind.half_axes()?;
            let (diameter, outline) = match shape {
                AreaShape::Rectangle => (width.hypot(height), 0),
                AreaShape::Disk => (width.max(height), PackedLight::DISK),
            };
            let point = point(position, diameter / 2.0, falloff);
            PackedLight {
                flags: point.flags | PackedLight::AREA | outline,
                axis: direction.normalize().as_vec3(),
                half_width: half_width.as_vec3(),
                half_height: half_height.as_vec3(),
                ..point
            }
        }
        LightKind::Directional { direction, angular_radius } => PackedLight {
            position: -direction.normalize().as_vec3(),
            flags: PackedLight::DIRECTIONAL,
            radius: angular_radius.to_radians().tan() as f32,
            ..PackedLight::default()
        },
    })
}
