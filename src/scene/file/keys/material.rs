//! The keys of a material, and the ways to refer to one.

use std::path::PathBuf;

use serde_json::json;
use toml_edit::TableLike;

use crate::data::TextureFile;
use crate::error::Invalid;
use crate::math::Color;
use crate::scene::file::data::Data;
use crate::scene::file::field::{Field, Schema, choices, choose};
use crate::scene::file::node::Node;
use crate::scene::file::record::{Keys, Record, key_names, peek};
use crate::scene::{Material, MaterialKind, MaterialRef};

impl Record for Material {
    fn blank() -> Self {
        Self::default()
    }

    fn forms() -> Vec<Self> {
        vec![of_kind(MaterialKind::Pbr), Self::blank()]
    }

    fn keys(&mut self, keys: &mut Keys<'_>) {
        keys.shorthand("preset", || json!({ "enum": Self::PRESETS }), || nearest_preset(self).map(Data::text));
        if self.kind == MaterialKind::Phong {
            keys.key("kind", &mut self.kind);
        } else {
            keys.shown("kind", &mut self.kind);
        }
        if self.kind == MaterialKind::Shadow {
            return;
        }
        keys.key("color", &mut self.color);
        keys.key("texture", &mut self.texture);
        keys.key("texture_scale", &mut self.texture_scale);
        if self.kind == MaterialKind::Pbr {
            keys.key("metallic", &mut self.metallic);
            keys.key("roughness", &mut self.roughness);
            layer_keys(self, keys);
        } else {
            keys.key("ambient", &mut self.ambient);
            keys.key("diffuse", &mut self.diffuse);
            keys.key("specular", &mut self.specular);
            keys.key("shininess", &mut self.shininess);
            keys.key("reflectivity", &mut self.reflectivity);
            keys.key("tint", &mut self.tint);
        }
        keys.key("transparency", &mut self.transparency);
        keys.key("ior", &mut self.ior);
        keys.key("absorption_distance", &mut self.absorption_distance);
        keys.key("priority", &mut self.priority);
        keys.key("dispersion", &mut self.dispersion);
        keys.key("opacity", &mut self.opacity);
        keys.key("emission", &mut self.emission);
    }

    fn start(table: &dyn TableLike) -> Result<Self, Invalid> {
        let name = peek(table, "preset", |node| choose(node, &Self::PRESETS.map(|name| (name, name))))?;
        let kind = peek(table, "kind", MaterialKind::read)?.unwrap_or_default();
        let start = name.and_then(Self::preset).map_or(of_kind(kind), |preset| preset.to_kind(kind));
        Ok(under_texture(start, table.contains_key("texture")))
    }

    fn baseline(&self) -> Self {
        let start = nearest_preset(self).and_then(Self::preset).unwrap_or(of_kind(self.kind));
        under_texture(start, self.texture.is_some())
    }

    fn stray(&self, key: &str) -> Option<String> {
        let owner = [MaterialKind::Pbr, MaterialKind::Phong].into_iter().find(|&kind| takes_key(kind, key))?;
        let own = self.kind.write()?;
        let owner = owner.write()?;
        Some(format!("means nothing for a material whose `kind` is {own}; remove it, or set `kind` to {owner}"))
    }
}

fn layer_keys(material: &mut Material, keys: &mut Keys<'_>) {
    keys.key("specular", &mut material.specular_factor);
    keys.key("specular_color", &mut material.specular_color);
    keys.key("clearcoat", &mut material.clearcoat);
    keys.key("clearcoat_roughness", &mut material.clearcoat_roughness);
    let mut sheen = ColorOrGrey(material.sheen);
    keys.key("sheen", &mut sheen);
    material.sheen = sheen.0;
    keys.key("sheen_roughness", &mut material.sheen_roughness);
    keys.key("anisotropy", &mut material.anisotropy);
    keys.key("anisotropy_rotation", &mut material.anisotropy_rotation);
    keys.key("iridescence", &mut material.iridescence);
    keys.key("iridescence_ior", &mut material.iridescence_ior);
    keys.key("iridescence_thickness", &mut material.iridescence_thickness);
    keys.key("diffuse_transmission", &mut material.diffuse_transmission);
    keys.key("diffuse_transmission_color", &mut material.diffuse_transmission_color);
}

/// A colour, or one number for all three channels.
#[derive(Clone, PartialEq)]
struct ColorOrGrey(Color);

impl Field for ColorOrGrey {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        f32::read(node).map(|grey| Color::new(grey, grey, grey)).or_else(|_| Color::read(node)).map(Self)
    }

    fn write(&self) -> Option<Data> {
        self.0.write()
    }

    fn schema() -> Schema {
        json!({ "anyOf": [f32::schema(), Color::schema()] })
    }
}

choices!(MaterialKind, "phong" => MaterialKind::Phong, "pbr" => MaterialKind::Pbr, "shadow" => MaterialKind::Shadow);

/// The default colour is red, which would stain a texture. So under one, it is white.
fn under_texture(start: Material, has_texture: bool) -> Material {
    let is_whitened = has_texture && start.color == Material::default().color;
    if is_whitened { Material { color: Color::WHITE, ..start } } else { start }
}

impl Field for TextureFile {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        PathBuf::read(node).map(Self::new)
    }

    fn write(&self) -> Option<Data> {
        self.path().to_owned().write()
    }

    fn schema() -> Schema {
        PathBuf::schema()
    }
}

/// Each kind at its defaults.
fn of_kind(kind: MaterialKind) -> Material {
    let phong = Material::default();
    if kind == MaterialKind::Pbr {
        Material::pbr(phong.color, phong.metallic, phong.roughness)
    } else {
        Material { kind, ..phong }
    }
}

/// Whether a material of this kind takes `key`.
pub(crate) fn takes_key(kind: MaterialKind, key: &str) -> bool {
    key_names(of_kind(kind)).iter().any(|known| known == key)
}

/// The preset from which `material` differs in the fewest keys, unless it is as near to the default.
fn nearest_preset(material: &Material) -> Option<&'static str> {
    let finish = |m: &Material| [m.specular, m.shininess, m.reflectivity, m.tint, m.transparency, m.ior];
    let differences = |name: &Option<&str>| {
        let preset = name.and_then(Material::preset).unwrap_or_default();
        let keys = finish(&preset).into_iter().zip(finish(material)).filter(|(a, b)| a != b).count();
        (keys, preset.color != material.color)
    };
    [None]
        .into_iter()
        .chain(Material::PRESETS.map(Some))
        .min_by_key(differences)
        .flatten()
        .filter(|_| material.kind == MaterialKind::Phong)
}

impl Field for MaterialRef {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        match node.text() {
            Some(name) => Ok(name.into()),
            None if node.table().is_some() => Material::read(node).map(Self::Inline),
            None => Err(node.mismatch("a material's name in quotes, or a table such as { color = \"blue\" }")),
        }
    }

    fn write(&self) -> Option<Data> {
        match self {
            Self::Named(name) => name.write(),
            Self::Inline(material) => material.write(),
        }
    }

    fn schema() -> Schema {
        json!({ "anyOf": [{ "enum": Material::PRESETS }, String::schema(), Material::schema()] })
    }
}
