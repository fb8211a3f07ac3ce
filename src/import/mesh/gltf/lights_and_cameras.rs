//! A file's lights and cameras. Each looks down its node's −Z.

use std::f32::consts::PI;
use std::f64::consts::FRAC_PI_4;

use glam::{DAffine3, DVec3};

use super::nodes::NodeTree;
use super::schema::{self, Document, get};
use crate::error::Invalid;
use crate::error::mesh::{Result, malformed};
use crate::math::Color;
use crate::scene::limits::MAGNITUDE;
use crate::scene::{Camera, Falloff, Light, LightKind};

pub(super) fn lights(document: &Document, tree: &NodeTree) -> Result<Vec<Light>> {
    let placed = tree.drawn.iter().filter_map(|&node| {
        Some((document.nodes[node].extensions.punctual.as_ref()?.light, tree.file_from_node[node]))
    });
    let convert = |(index, file_from_node)| {
        let source = get(&document.extensions.punctual.lights, index, "light")?;
        light(source, file_from_node).map_err(|invalid| malformed(format!("light {index}: {invalid}")))
    };
    placed.map(convert).collect()
}

fn light(source: &schema::GltfLight, file_from_node: DAffine3) -> Result<Light, Invalid> {
    let position = file_from_node.translation;
    let direction = forward(file_from_node);
    let falloff = Falloff { attenuation: Some([0.0, 0.0, 1.0]), range: source.range.filter(|&range| range > 0.0) };
    let kind = match source.kind {
        schema::GltfLightKind::Directional => LightKind::Directional { direction, angular_radius: 0.0 },
        schema::GltfLightKind::Point => LightKind::Point { position, radius: 0.0, falloff },
        schema::GltfLightKind::Spot => {
            let full = |half_angle: f64| (2.0 * half_angle.to_degrees()).clamp(0.0, 360.0);
            let outer_angle = full(source.spot.outer_cone_angle.unwrap_or(FRAC_PI_4));
            let inner_angle = full(source.spot.inner_cone_angle.unwrap_or(0.0)).min(outer_angle);
            LightKind::Spot { position, radius: 0.0, falloff, direction, inner_angle, outer_angle }
        }
    };
    // The light model's BRDF is glTF's times π.
    Light::new(kind, source.color.map_or(Color::WHITE, Color::from), source.intensity.unwrap_or(1.0) / PI)
}

pub(super) fn cameras(document: &Document, tree: &NodeTree) -> Result<Vec<Camera>> {
    let cameras_of = |nodes: &[usize]| {
        let mut placed = Vec::from_iter(nodes.iter().filter_map(|&node| Some((document.nodes[node].camera?, node))));
        placed.sort_unstable();
        placed
    };
    // Hiding a node does not disable its camera.
    let placed = [cameras_of(&tree.drawn), cameras_of(&tree.hidden)].concat();
    let convert = |(index, node): (usize, usize)| {
        let camera = camera(get(&document.cameras, index, "camera")?, tree.file_from_node[node]);
        camera.validate().map_err(|invalid| malformed(format!("camera {index}: {invalid}")))?;
        Ok(camera)
    };
    placed.into_iter().map(convert).collect()
}

fn camera(source: &schema::GltfCamera, file_from_node: DAffine3) -> Camera {
    let position = file_from_node.translation;
    let forward = forward(file_from_node);
    let mut camera = Camera::looking_at(position, position + forward);
    // The sky and the ground follow `up`, so a camera that is only tilted keeps the file's own.
    let own_up = file_from_node.matrix3.y_axis.normalize_or(DVec3::Y);
    let is_level = own_up.y > 0.01 && forward.cross(own_up).y.abs() < 1e-4 * own_up.y;
    camera.up = if is_level { DVec3::Y } else { own_up };
    camera.fov = source.perspective.as_ref().map_or(camera.fov, |lens| lens.yfov.to_degrees());
    camera.ortho_height = source.orthographic.as_ref().map(|lens| 2.0 * lens.ymag.abs());
    let (near, far) = match (&source.orthographic, &source.perspective) {
        (Some(lens), _) => (lens.znear, lens.zfar),
        (None, Some(lens)) => (lens.znear, lens.zfar),
        (None, None) => (None, None),
    };
    // Exporters write 0, −1 or the largest float for a plane that is not there.
    camera.near = near.filter(|&near| near > 0.0);
    camera.far = far.filter(|&far| far > camera.near.unwrap_or(0.0) && far <= MAGNITUDE);
    camera
}

fn forward(file_from_node: DAffine3) -> DVec3 {
    -file_from_node.matrix3.z_axis.normalize_or(DVec3::Z)
}
