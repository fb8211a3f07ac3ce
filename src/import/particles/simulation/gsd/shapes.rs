//! The shapes of a GSD file's types, which it gives as JSON.

use glam::DVec3;
use serde::Deserialize;

use crate::data::ParticleShape;

#[derive(Deserialize)]
struct Description {
    #[serde(rename = "type")]
    kind: Option<String>,
    diameter: Option<f64>,
    height: Option<f64>,
    a: Option<f64>,
    b: Option<f64>,
    c: Option<f64>,
    #[serde(default)]
    rounding_radius: f64,
    #[serde(default)]
    vertices: Vec<Vec<f64>>,
}

/// None for a type that is given no shape. An error is a phrase that says why a shape cannot be drawn.
pub fn parse(json: &str) -> Result<Option<ParticleShape>, String> {
    if json.trim().is_empty() {
        return Ok(None);
    }
    let description: Description =
        serde_json::from_str(json).map_err(|error| format!("is not sound JSON ({error})"))?;
    let Description { kind: Some(kind), diameter, height, a, b, c, rounding_radius, vertices } = description else {
        return Ok(None);
    };
    let given = |value: Option<f64>, key: &str| value.ok_or_else(|| format!("has no {key:?}"));
    let vertex = |values: &Vec<f64>| DVec3::from([0, 1, 2].map(|axis| values.get(axis).copied().unwrap_or(0.0)));
    let vertices = vertices.iter().map(vertex);
    let shape = match kind.to_lowercase().as_str() {
        "sphere" | "disk" => ParticleShape::Sphere { radius: given(diameter, "diameter")? / 2.0 },
        "ellipsoid" => {
            ParticleShape::Ellipsoid { semi_axes: DVec3::new(given(a, "a")?, given(b, "b")?, given(c, "c")?) }
        }
        "cylinder" => {
            ParticleShape::Cylinder { radius: given(diameter, "diameter")? / 2.0, length: given(height, "height")? }
        }
        "convexpolyhedron" => ParticleShape::ConvexPolyhedron { vertices: vertices.collect(), rounding_radius },
        "polygon" => ParticleShape::Polygon { vertices: vertices.map(DVec3::truncate).collect(), rounding_radius },
        _ => return Err(format!("is a {kind:?}, which cannot be drawn")),
    };
    shape.check().map(|()| Some(shape))
}
