//! The keys of `[camera]`, `[render]` and `[sky]`.

use serde_json::json;
use toml_edit::TableLike;

use crate::error::{Invalid, check};
use crate::math::Color;
use crate::scene::file::data::Data;
use crate::scene::file::field::{Field, Schema, choices};
use crate::scene::file::in_memory;
use crate::scene::file::node::Node;
use crate::scene::file::record::{Keys, Record, peek, read_onto, write_against};
use crate::scene::{Camera, Integrator, RenderSettings, Sky, SkySource, Tonemap};

impl Record for Camera {
    fn blank() -> Self {
        Self::default()
    }

    fn keys(&mut self, keys: &mut Keys<'_>) {
        keys.key("position", &mut self.position);
        keys.key("target", &mut self.target);
        keys.key("up", &mut self.up);
        keys.key("direction", &mut self.direction);
        keys.key("margin", &mut self.margin);
        keys.key("from_model", &mut self.from_model);
        keys.key("fov", &mut self.fov);
        keys.key("orthographic", &mut self.orthographic);
        keys.key("ortho_height", &mut self.ortho_height);
        keys.key("aperture", &mut self.aperture);
        keys.key("focus_distance", &mut self.focus_distance);
        keys.key("focus_near", &mut self.focus_near);
        keys.key("near", &mut self.near);
        keys.key("far", &mut self.far);
    }
}

impl Record for RenderSettings {
    fn blank() -> Self {
        Self::default()
    }

    fn keys(&mut self, keys: &mut Keys<'_>) {
        let mut sides = [self.width, self.height].map(Side::Pixels);
        keys.key("width", &mut sides[0]);
        keys.key("height", &mut sides[1]);
        keys.key("dpi", &mut self.dpi);
        [self.width, self.height] = sides.map(|side| match side {
            Side::Pixels(pixels) => pixels,
            Side::Inches(inches) => (inches * *self.dpi.get_or_insert(RenderSettings::PRINT_DPI)).round() as u32,
        });
        keys.key("samples", &mut self.samples);
        keys.key("integrator", &mut self.integrator);
        keys.key("denoise", &mut self.denoise);
        keys.key("clamp", &mut self.clamp);
        keys.key("max_depth", &mut self.max_depth);
        keys.key("min_weight", &mut self.min_weight);
        keys.key("soft_shadows", &mut self.soft_shadows);
        keys.key("shadow_samples", &mut self.shadow_samples);
        keys.key("shadow_floor", &mut self.shadow_floor);
        keys.key("ao_samples", &mut self.ao_samples);
        keys.key("ao_distance", &mut self.ao_distance);
        keys.key("exposure", &mut self.exposure);
        keys.key("tonemap", &mut self.tonemap);
        keys.key("transparent", &mut self.transparent);
        keys.key("seed", &mut self.seed);
    }

    fn start(table: &dyn TableLike) -> Result<Self, Invalid> {
        Ok(Self::of_integrator(peek(table, "integrator", Integrator::read)?.unwrap_or_default()))
    }

    fn baseline(&self) -> Self {
        Self { integrator: Integrator::default(), ..Self::of_integrator(self.integrator) }
    }
}

/// A picture's width or height, which may be given as it is printed.
#[derive(Clone, Copy)]
enum Side {
    Pixels(u32),
    Inches(f64),
}

impl Field for Side {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        let in_unit = |(unit, per_inch): (&str, f64)| {
            let length: f64 = node.text()?.trim().to_lowercase().strip_suffix(unit)?.trim_end().parse().ok()?;
            (length > 0.0).then_some(Self::Inches(length / per_inch))
        };
        let printed = [("mm", 25.4), ("cm", 2.54), ("in", 1.0)].into_iter().find_map(in_unit);
        printed.map_or_else(|| u32::read(node).map(Self::Pixels), Ok).map_err(|mut error| {
            error.reason.extend(node.text().map(|_| "; a printed size is written as \"85mm\", \"8.5cm\" or \"3.3in\""));
            error
        })
    }

    fn write(&self) -> Option<Data> {
        match self {
            Self::Pixels(pixels) => pixels.write(),
            Self::Inches(inches) => Some(Data::text(&format!("{inches}in"))),
        }
    }

    fn schema() -> Schema {
        json!({ "anyOf": [u32::schema(), { "type": "string", "pattern": "^[0-9.]+ ?(mm|cm|in)$" }] })
    }
}

choices!(Integrator, "whitted" => Integrator::Whitted, "path" => Integrator::Path);
choices!(Tonemap, "none" => Tonemap::None, "neutral" => Tonemap::Neutral);

impl Record for Sky {
    fn blank() -> Self {
        Self::default()
    }

    fn forms() -> Vec<Self> {
        vec![Self { map: Some(SkySource::Studio), ..Self::blank() }, Self::blank()]
    }

    fn keys(&mut self, keys: &mut Keys<'_>) {
        keys.shown("map", &mut self.map);
        if self.map.is_some() {
            keys.key("rotation", &mut self.rotation);
            keys.key("intensity", &mut self.intensity);
        } else {
            keys.shorthand("color", Color::schema, || plain_color(self).write());
            keys.key("top", &mut self.top);
            keys.key("bottom", &mut self.bottom);
        }
        keys.key("light", &mut self.light);
        keys.key("background", &mut self.background);
    }

    fn start(table: &dyn TableLike) -> Result<Self, Invalid> {
        if table.contains_key("map") {
            return Ok(Self::mapped(SkySource::Studio));
        }
        let Some(color) = peek(table, "color", Color::read)? else { return Ok(Self::default()) };
        color.validate("color")?;
        let gradient = table.contains_key("top") || table.contains_key("bottom");
        check::require(!gradient, "color", "cannot go with `top` or `bottom`; keep the one colour or the gradient")?;
        Ok(Self::uniform(color))
    }

    fn baseline(&self) -> Self {
        self.map.clone().map(Self::mapped).or(plain_color(self).map(Self::uniform)).unwrap_or_default()
    }

    fn stray(&self, key: &str) -> Option<String> {
        match key {
            "color" | "top" | "bottom" => Some("cannot go with `map`; keep the map or the colours".to_owned()),
            "rotation" | "intensity" => Some("is for a sky with a `map`; add one, or remove it".to_owned()),
            _ => None,
        }
    }
}

/// Reads `[sky]`, whose default `light` depends on the integrator.
pub(super) fn read_sky(root: &dyn TableLike, integrator: Integrator) -> Result<Sky, Invalid> {
    let read = |node: Node<'_>| read_onto(node, |table| Ok(lit_by_default(Sky::start(table)?, integrator)));
    Ok(peek(root, "sky", read)?.unwrap_or_else(|| lit_by_default(Sky::default(), integrator)))
}

pub(super) fn write_sky(sky: &Sky, integrator: Integrator) -> Data {
    write_against(sky, lit_by_default(sky.baseline(), integrator))
}

fn lit_by_default(sky: Sky, integrator: Integrator) -> Sky {
    Sky { light: sky.default_light(integrator), ..sky }
}

impl Field for SkySource {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        in_memory::refuse_marker(node)?;
        let name = node.text().ok_or_else(|| node.mismatch("\"studio\", or an HDR or EXR file's name in quotes"))?;
        Ok(if name.eq_ignore_ascii_case("studio") { Self::Studio } else { Self::File(name.into()) })
    }

    fn write(&self) -> Option<Data> {
        match self {
            Self::Studio => Some(Data::text("studio")),
            Self::File(path) => path.write(),
            Self::Map(_) => Some(in_memory::marker()),
        }
    }

    fn schema() -> Schema {
        String::schema()
    }
}

fn plain_color(sky: &Sky) -> Option<Color> {
    (sky.top == sky.bottom).then_some(sky.top)
}
