//! The keys of `[[lights]]`.

use glam::DVec3;
use serde_json::json;
use toml_edit::TableLike;

use crate::error::Invalid;
use crate::math::Color;
use crate::scene::file::data::Data;
use crate::scene::file::field::{Field, Schema, choices, choose};
use crate::scene::file::node::{Node, refuse};
use crate::scene::file::record::{Keys, Record, key_names, peek, schema_of};
use crate::scene::{AreaShape, Falloff, Light, LightKind, Lights};

/// A light's values before they are checked.
#[derive(Clone)]
struct Draft {
    kind: LightKind,
    color: Color,
    intensity: f32,
}

impl Draft {
    /// Each type at its defaults.
    fn types() -> [(&'static str, Self); 5] {
        let position = Light::DEFAULT_POSITION;
        let direction = Light::DEFAULT_DIRECTION;
        let radius = Light::DEFAULT_RADIUS;
        let falloff = Falloff::default();
        [
            LightKind::Point { position, radius, falloff },
            LightKind::Spot { position, radius, falloff, direction, inner_angle: 0.0, outer_angle: 90.0 },
            LightKind::Area { position, direction, up: DVec3::Y, size: [1.0; 2], shape: AreaShape::Rectangle, falloff },
            LightKind::Directional { direction, angular_radius: 0.0 },
            LightKind::Ambient,
        ]
        .map(|kind| (kind.name(), Self { kind, ..Self::blank() }))
    }

    fn of_type(name: &str) -> Option<Self> {
        Self::types().into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, draft)| draft)
    }
}

impl From<&Light> for Draft {
    fn from(light: &Light) -> Self {
        Self { kind: light.kind(), color: light.color(), intensity: light.intensity() }
    }
}

impl Record for Draft {
    fn blank() -> Self {
        Self::from(&Light::default())
    }

    fn keys(&mut self, keys: &mut Keys<'_>) {
        use LightKind::{Area, Directional, Point, Spot};
        keys.shown("type", &mut self.kind.name().to_owned());
        if let Ok(position) = self.kind.position_mut() {
            keys.shown("position", position);
        }
        if let Spot { direction, .. } | Area { direction, .. } | Directional { direction, .. } = &mut self.kind {
            keys.shown("direction", direction);
        }
        keys.key("color", &mut self.color);
        keys.key("intensity", &mut self.intensity);
        if let Point { radius, .. } | Spot { radius, .. } = &mut self.kind {
            keys.key("radius", radius);
        }
        if let Area { size, shape, up, .. } = &mut self.kind {
            keys.shown("size", size);
            keys.key("shape", shape);
            keys.key("up", up);
        }
        if let Point { falloff, .. } | Spot { falloff, .. } | Area { falloff, .. } = &mut self.kind {
            keys.key("attenuation", &mut falloff.attenuation);
            keys.key("range", &mut falloff.range);
        }
        if let Spot { inner_angle, outer_angle, .. } = &mut self.kind {
            keys.key("inner_angle", inner_angle);
            keys.key("outer_angle", outer_angle);
        }
        if let Directional { angular_radius, .. } = &mut self.kind {
            keys.key("angular_radius", angular_radius);
        }
    }

    fn start(table: &dyn TableLike) -> Result<Self, Invalid> {
        Ok(peek(table, "type", |node| choose(node, &Self::types()))?.unwrap_or_else(Self::blank))
    }

    fn baseline(&self) -> Self {
        Self::of_type(self.kind.name()).unwrap_or_else(Self::blank)
    }

    fn stray(&self, key: &str) -> Option<String> {
        let takes_key = |name: &&str| keys_of_type(name).is_some_and(|keys| keys.iter().any(|known| known == key));
        let owners: Vec<_> = Self::types().map(|(name, _)| name).into_iter().filter(takes_key).collect();
        let cure = match (self.kind, key) {
            (LightKind::Directional { .. }, "radius") => "use `angular_radius`".to_owned(),
            (LightKind::Area { .. }, "radius") => "use `size`".to_owned(),
            _ => format!("remove it, or set `type` to \"{}\"", owners.join("\" or \"")),
        };
        (!owners.is_empty()).then(|| format!("means nothing for {} lights; {cure}", self.kind.name()))
    }
}

choices!(AreaShape, "rectangle" => AreaShape::Rectangle, "disk" => AreaShape::Disk);

/// The keys that a light of the type `name` takes.
pub(crate) fn keys_of_type(name: &str) -> Option<Vec<String>> {
    Draft::of_type(name).map(key_names)
}

impl Field for Light {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        Draft::read(node).and_then(|draft| Self::new(draft.kind, draft.color, draft.intensity))
    }

    fn write(&self) -> Option<Data> {
        Draft::from(self).write()
    }

    fn schema() -> Schema {
        let mut schema = schema_of(Draft::types().map(|(_, draft)| draft));
        schema["properties"]["type"] = json!({ "enum": Draft::types().map(|(name, _)| name) });
        schema
    }
}

impl Field for Lights {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        Self::list(Vec::<Light>::read(node)?).map_err(|error| refuse(error.reason))
    }

    fn write(&self) -> Option<Data> {
        if self.follow_camera() { None } else { self.as_slice().to_vec().write() }
    }

    fn schema() -> Schema {
        Vec::<Light>::schema()
    }
}
