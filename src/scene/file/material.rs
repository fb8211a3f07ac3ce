//! The keys of a material, and the ways to refer to one.

use toml_edit::TableLike;

use super::data::Data;
use super::field::{Field, choose};
use super::node::Node;
use super::record::{Keys, Record, peek};
use crate::scene::{Invalid, Material, MaterialRef};

impl Record for Material {
    fn blank() -> Self {
        Self::default()
    }

    fn keys(&mut self, keys: &mut Keys<'_>) {
        keys.shorthand("preset", || nearest_preset(self).map(Data::text));
        keys.key("color", &mut self.color);
        keys.key("ambient", &mut self.ambient);
        keys.key("diffuse", &mut self.diffuse);
        keys.key("specular", &mut self.specular);
        keys.key("shininess", &mut self.shininess);
        keys.key("reflectivity", &mut self.reflectivity);
        keys.key("tint", &mut self.tint);
        keys.key("transparency", &mut self.transparency);
        keys.key("ior", &mut self.ior);
        keys.key("emission", &mut self.emission);
    }

    fn start(table: &dyn TableLike) -> Result<Self, Invalid> {
        let name = peek(table, "preset", |node| choose(node, &Self::PRESETS.map(|name| (name, name))))?;
        Ok(name.and_then(Self::preset).unwrap_or_default())
    }

    fn baseline(&self) -> Self {
        nearest_preset(self).and_then(Self::preset).unwrap_or_default()
    }
}

/// The preset from which `material` differs in the fewest keys, unless it is as near to the default.
fn nearest_preset(material: &Material) -> Option<&'static str> {
    let finish = |m: &Material| [m.specular, m.shininess, m.reflectivity, m.tint, m.transparency, m.ior];
    let differences = |name: &Option<&str>| {
        let preset = name.and_then(Material::preset).unwrap_or_default();
        let keys = finish(&preset).into_iter().zip(finish(material)).filter(|(a, b)| a != b).count();
        (keys, preset.color != material.color)
    };
    [None].into_iter().chain(Material::PRESETS.map(Some)).min_by_key(differences).flatten()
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
}
