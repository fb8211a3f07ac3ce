//! Finds the metallic-roughness material that looks most like a specular-glossiness one.

use glam::{Vec3, Vec4};

use super::unit_factor;
use crate::data::mesh::saturate;
use crate::data::{MeshMaterial, MeshModel};
use crate::error::mesh::Result;
use crate::import::mesh::colors::linear_from_texel;
use crate::import::mesh::gltf::material_schema::SpecularGlossiness;
use crate::import::mesh::images::{self, byte};
use crate::math::{Color, luminance};

/// What a surface that is not metal reflects when seen head-on.
const DIELECTRIC: f32 = 0.04;

/// `material` comes with the diffuse and specular-glossiness textures in its first two slots.
pub(super) fn convert(source: &SpecularGlossiness, material: &mut MeshMaterial, model: &mut MeshModel) -> Result<()> {
    let diffuse = saturate(source.diffuse_factor.map_or(Vec4::ONE, Vec4::from));
    let specular =
        source.specular_factor.map_or(Vec3::ONE, Vec3::from).saturate().extend(unit_factor(source.glossiness_factor));
    let sources = [material.textures.base_color, material.textures.metallic_roughness];
    // With no metal anywhere, a diffuse texture serves as it is.
    if sources[1].is_none() && (sources[0].is_none() || specular.truncate().max_element() <= DIELECTRIC) {
        let (base_color, metallic) = solve(diffuse, specular.truncate());
        material.set_base_color(base_color);
        material.base.metallic = metallic;
        material.base.roughness = 1.0 - specular.w;
        return Ok(());
    }
    if let [Some(a), Some(b)] = sources
        && (a.uv_set, a.image_from_uv) != (b.uv_set, b.image_from_uv)
    {
        model.warnings.push("a specular-glossiness texture is laid on as its diffuse texture is".to_owned());
    }
    let at = |a, b| {
        let specular = specular * linear_from_texel(b);
        (solve(diffuse * linear_from_texel(a), specular.truncate()), 1.0 - specular.w)
    };
    material.textures.base_color = images::combine(&mut model.images, sources, |a, b| {
        let ((color, _), _) = at(a, b);
        let [r, g, b] = Color::from(color.truncate()).to_srgb8();
        [r, g, b, byte(color.w)]
    })?;
    material.textures.metallic_roughness = images::combine(&mut model.images, sources, |a, b| {
        let ((_, metallic), roughness) = at(a, b);
        [1.0, roughness, metallic, 1.0].map(byte)
    })?;
    material.set_base_color(Vec4::ONE);
    material.base.metallic = 1.0;
    material.base.roughness = 1.0;
    Ok(())
}

/// The base colour and metallic value that scatter and mirror as much light as these colours do.
fn solve(diffuse: Vec4, specular: Vec3) -> (Vec4, f32) {
    // The targets are `scattered = base * (1 - m)` and `specular = DIELECTRIC * (1 - m) + base * m`.
    let scattered = diffuse.truncate() * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    // Eliminating the base's brightness leaves a quadratic in m.
    let linear = luminance(scattered + specular) - 2.0 * DIELECTRIC;
    let constant = DIELECTRIC - luminance(specular);
    let root = ((linear * linear - 4.0 * DIELECTRIC * constant).sqrt() - linear) / (2.0 * DIELECTRIC);
    let metallic = if constant < 0.0 { root.clamp(0.0, 1.0) } else { 0.0 };
    let mirrored = if constant < 0.0 { specular - DIELECTRIC * (1.0 - metallic) } else { Vec3::ZERO };
    ((scattered + mirrored).saturate().extend(diffuse.w), metallic)
}
