//! Turns MTL's materials into metallic-roughness ones.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine2, Vec2, Vec3, Vec4};
use indexmap::IndexSet;

use super::mtl::{Library, Map, MaterialName, Mtl, TextureRole};
use crate::data::{AlphaMode, Image, Material, MeshMaterial, MeshModel, Texture, Volume, Wrap};
use crate::error::mesh::Result;
use crate::import::mesh::NamedFiles;
use crate::import::mesh::images::{self, byte};
use crate::import::mesh::polygon_soup::PolygonSoup;
use crate::math::Color;

/// How far white stands above black in a height map, as a share of the image's side.
const BUMP_HEIGHT: f32 = 0.005;
/// Beside a map, a `Kd` below this is a placeholder for the map's colours.
const BLACK: f32 = 0.05;

/// Adds a plain material to `model`, then one for each of `names`. A plain one is white where there are vertex colours.
pub(super) fn add_all(
    model: &mut MeshModel,
    names: &IndexSet<MaterialName>,
    library: &Library,
    soup: &PolygonSoup,
    named_files: &NamedFiles,
) -> Result<()> {
    let names = Vec::from_iter([None].into_iter().chain(names.iter().map(Some)));
    let used: Vec<Option<&Mtl>> = names.iter().map(|name| library.get((*name)?)).collect();
    let in_use = BTreeSet::from_iter(soup.materials_in_use().map(|index| index as usize));
    let clear = Vec::from_iter(in_use.iter().filter(|&&index| used[index].is_some_and(is_clear)));
    // Some exporters take `d` for transparency, and nobody makes a model that is wholly invisible.
    let ignores_dissolve = !clear.is_empty() && clear.len() == in_use.len();
    if ignores_dissolve {
        model.warnings.push("every material has `d 0`, which would hide the model, so all are drawn opaque".to_owned());
    } else {
        let hidden = clear.into_iter().filter_map(|&index| names[index]).map(|material| &material.name);
        model.warnings.extend(hidden.map(|name| format!("the material {name:?} has `d 0`, so its faces are not seen")));
    }

    let maps = used.iter().flatten().flat_map(|mtl| mtl.maps.iter().flatten());
    let files = Vec::from_iter(maps.map(|map| map.file.as_str()).collect::<BTreeSet<_>>());
    let indices = images::add_named(model, &files, named_files)?;
    let image_by_file = files.into_iter().zip(indices).collect();
    let mut converter =
        Converter { images: &mut model.images, image_by_file, derived: HashMap::new(), alpha_by_image: HashMap::new() };

    for (name, mtl) in names.iter().zip(used) {
        let mut material = mtl.map_or(Ok(MeshMaterial::default()), |mtl| converter.convert(mtl, ignores_dissolve))?;
        if !soup.colors.is_empty() && mtl.is_none() {
            material.base.color = Color::WHITE;
        }
        model.materials.push(material);
        if let (Some(MaterialName { name, .. }), None, false) = (name, mtl, library.is_partial) {
            model.warnings.push(format!("no MTL file defines the material {name:?}, so a plain one is drawn"));
        }
    }
    Ok(())
}

/// Whether `d 0` hides the material. It does not hide glass, or a material with `map_d`.
fn is_clear(mtl: &Mtl) -> bool {
    factors(mtl, false).alpha == 0.0
}

/// Some exporters write sRGB bytes, which no reflectance could be. Others overshoot 1 a little, as fractions.
fn reflectance(color: Vec3) -> Vec3 {
    let is_bytes = color.max_element() > 2.0 && color == color.round();
    if is_bytes { Color::from_srgb8(color.as_u8vec3().to_array()).into() } else { color }
}

/// The material without its maps.
fn factors(mtl: &Mtl, ignores_dissolve: bool) -> MeshMaterial {
    let plain = MeshMaterial::default();
    let has_map = |role: TextureRole| mtl.maps[role as usize].is_some();
    let diffuse = mtl.diffuse.filter(|color| color.max_element() >= BLACK || !has_map(TextureRole::Diffuse));
    let diffuse = diffuse.map_or(plain.base.color.into(), reflectance);
    let specular = mtl.specular.map_or(Vec3::ZERO, reflectance);
    let illumination = mtl.illumination.map_or(2, |model| model as u32);
    // Some exporters write `Tr 1` for an opaque surface, and none means an invisible one.
    let opacity = mtl.opacity.or(mtl.transparency.filter(|&share| share < 1.0).map(|share| 1.0 - share));
    let is_placeholder = |opacity: &f32| *opacity == 0.0 && (ignores_dissolve || has_map(TextureRole::Opacity));
    let opacity = opacity.filter(|opacity| !is_placeholder(opacity)).unwrap_or(1.0).min(1.0);
    let ior = mtl.ior.filter(|&ior| ior > 1.0);

    // Blinn-Phong's exponent matches a microfacet alpha of sqrt(2 / (exponent + 2)) (Walter et al. 2007).
    let has_highlight = illumination >= 2 && specular != Vec3::ZERO;
    let from_shininess = mtl.shininess.map_or(plain.base.roughness, |exponent| (2.0 / (exponent + 2.0)).powf(0.25));
    let roughness = mtl.roughness.unwrap_or(if has_highlight { from_shininess } else { 1.0 });
    let metallic = mtl.metallic.unwrap_or(0.0).min(1.0);
    let mut material = MeshMaterial {
        base: Material::pbr(diffuse.into(), metallic, roughness.min(1.0)),
        alpha: opacity,
        alpha_mode: if opacity < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque },
        ..plain
    };
    material.base.emission = mtl.emission.unwrap_or_default().into();
    let is_mirror = matches!(illumination, 3 | 5 | 8) && specular.max_element() > 2.0 * diffuse.max_element();
    if is_mirror && mtl.metallic.is_none() {
        material.base.color = specular.into();
        material.base.metallic = 1.0;
    }
    if let (6 | 7, Some(ior)) = (illumination, ior) {
        material.set_base_color(mtl.filter.filter(|&filter| filter != Vec3::ZERO).unwrap_or(Vec3::ONE).extend(1.0));
        material.base.roughness = mtl.roughness.unwrap_or(0.0).min(1.0);
        material.base.transparency = 1.0;
        material.base.ior = ior;
        material.volume = Some(Volume { attenuation_color: Color::WHITE, attenuation_distance: None });
        material.alpha_mode = AlphaMode::Opaque;
    }
    material.set_base_color(material.base_color().min(Vec4::ONE));
    material
}

struct Converter<'a> {
    images: &'a mut Vec<Image>,
    image_by_file: HashMap<&'a str, Option<u32>>,
    /// Images made from others, so that materials which share maps share these too.
    derived: HashMap<(Recipe, [Option<u32>; 2]), u32>,
    /// Thousands of materials may share one large image.
    alpha_by_image: HashMap<u32, bool>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Recipe {
    ColorAndOpacity,
    RoughnessAndMetallic,
    NormalFromBump,
}

impl Converter<'_> {
    fn convert(&mut self, mtl: &Mtl, ignores_dissolve: bool) -> Result<MeshMaterial> {
        let mut material = factors(mtl, ignores_dissolve);
        let maps = mtl.maps.each_ref().map(|map| self.texture(map.as_ref()?));
        let map = |role: TextureRole| maps[role as usize];

        // Exporters write a placeholder beside a map, often grey or black, so the map replaces it.
        material.textures.base_color = map(TextureRole::Diffuse);
        if map(TextureRole::Diffuse).is_some() {
            material.base.color = Color::WHITE;
        }
        if map(TextureRole::Opacity).is_some() {
            let sources = [map(TextureRole::Diffuse), map(TextureRole::Opacity)];
            material.textures.base_color = self.derive(Recipe::ColorAndOpacity, sources)?;
        }
        if material.textures.base_color.is_some_and(|texture| self.has_alpha(texture)) {
            material.alpha_mode = AlphaMode::Blend;
        }
        material.textures.emissive = map(TextureRole::Emission);
        match (&mtl.maps[TextureRole::Emission as usize], map(TextureRole::Emission)) {
            (_, Some(_)) if material.base.emission == Color::BLACK => material.base.emission = Color::WHITE,
            // Without the map that says where, the whole part would glow.
            (Some(_), None) => material.base.emission = Color::BLACK,
            _ => {}
        }
        let sources = [map(TextureRole::Roughness), map(TextureRole::Metallic)];
        material.textures.metallic_roughness = self.derive(Recipe::RoughnessAndMetallic, sources)?;
        material.base.roughness = sources[0].map_or(material.base.roughness, |_| 1.0);
        material.base.metallic = sources[1].map_or(material.base.metallic, |_| 1.0);

        let role = if map(TextureRole::Normal).is_some() { TextureRole::Normal } else { TextureRole::Bump };
        material.textures.normal = self.derive(Recipe::NormalFromBump, [map(role), None])?;
        material.normal_scale = mtl.maps[role as usize].as_ref().map_or(1.0, |map| map.bump_scale);
        Ok(material)
    }

    fn has_alpha(&mut self, texture: Texture) -> bool {
        let texels = &self.images[texture.image as usize].texels;
        *self.alpha_by_image.entry(texture.image).or_insert_with(|| texels.iter().any(|texel| texel[3] < u8::MAX))
    }

    fn texture(&self, map: &Map) -> Option<Texture> {
        // The options act on OBJ's own coordinates, whose v runs the other way.
        let offset = Vec2::new(map.offset.x, 1.0 - map.scale.y - map.offset.y);
        Some(Texture {
            image_from_uv: Affine2::from_scale_angle_translation(map.scale, 0.0, offset),
            wrap: [if map.clamp { Wrap::Clamp } else { Wrap::Repeat }; 2],
            ..Texture::new((*self.image_by_file.get(map.file.as_str())?)?)
        })
    }

    fn derive(&mut self, recipe: Recipe, sources: [Option<Texture>; 2]) -> Result<Option<Texture>> {
        let Some(first) = sources[0].or(sources[1]) else { return Ok(None) };
        let key = (recipe, sources.map(|source| source.map(|texture| texture.image)));
        if let Some(&image) = self.derived.get(&key) {
            return Ok(Some(Texture { image, ..first }));
        }
        let texture = match recipe {
            Recipe::ColorAndOpacity => {
                let has_alpha = sources[1].is_some_and(|texture| self.has_alpha(texture));
                // An opaque colour image that is named for both has no opacity to give.
                let channel = if has_alpha || key.1[0] == key.1[1] { 3 } else { 0 };
                images::combine(self.images, sources, |[r, g, b, _], opacity| [r, g, b, opacity[channel]])?
            }
            Recipe::RoughnessAndMetallic => {
                images::combine(self.images, sources, |rough, metal| [u8::MAX, rough[0], metal[0], u8::MAX])?
            }
            Recipe::NormalFromBump => Some(Texture { image: self.normal_image(first.image)?, ..first }),
        };
        self.derived.extend(texture.map(|texture| (key, texture.image)));
        Ok(texture)
    }

    /// A bump map is meant to hold heights, but many hold normals, which are mostly blue.
    fn normal_image(&mut self, index: u32) -> Result<u32> {
        let Image { width, height, ref texels } = self.images[index as usize];
        let is_blue = |&&[r, g, b, _]: &&[u8; 4]| b > r.min(g).saturating_add(48);
        if texels.iter().filter(is_blue).count() * 4 > texels.len() {
            return Ok(index);
        }
        let level = |x: u32, y: u32| f32::from(texels[(y % height * width + x % width) as usize][1]) / 255.0;
        let image = images::generate(self.images, width, height, |x, y| {
            let rightward = (level(x + 1, y) - level(x + width - 1, y)) * width as f32;
            let upward = (level(x, y + height - 1) - level(x, y + 1)) * height as f32;
            let normal = (Vec2::new(rightward, upward) * -0.5 * BUMP_HEIGHT).extend(1.0).normalize();
            (normal * 0.5 + 0.5).extend(1.0).to_array().map(byte)
        })?;
        self.images.push(image);
        Ok(self.images.len() as u32 - 1)
    }
}
