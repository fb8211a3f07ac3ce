//! What a mesh adds to a PBR material: textures, alpha, sidedness and a volume.

use glam::{Vec3, Vec4};

use super::Textures;
use crate::data::{self, Material, MaterialKind};
use crate::error::{InvalidData, check};
use crate::math::Color;

/// A mesh's material, after glTF's metallic-roughness model. Each texture multiplies its value in `base`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshMaterial {
    /// The PBR material that the textures vary. Its `transparency` is what glTF calls transmission.
    pub base: Material,
    /// From 0 to 1. `alpha_mode` says what it means.
    pub alpha: f32,
    /// How alpha is used.
    pub alpha_mode: AlphaMode,
    /// What fills the mesh. With none it is a thin wall, which does not refract.
    pub volume: Option<Volume>,
    /// Shows the base colour as it is, whatever the light.
    pub unlit: bool,
    /// Whether the back of a triangle is seen too.
    pub double_sided: bool,
    /// The factor on the normal texture's x and y.
    pub normal_scale: f32,
    /// The same for the coat's normal texture.
    pub clearcoat_normal_scale: f32,
    /// In nanometres: the film's thickness where its texture is 0. Where that is 1, it is the base material's.
    pub least_iridescence_thickness: f32,
    /// From 0 to 1: occlusion is `1 + strength * (texel - 1)`.
    pub occlusion_strength: f32,
    /// The textures.
    pub textures: Textures,
}

impl Default for MeshMaterial {
    /// Light grey plastic, for meshes that have no material of their own.
    fn default() -> Self {
        Material::pbr(Color::new(0.6, 0.6, 0.6), 0.0, 0.5).into()
    }
}

impl From<Material> for MeshMaterial {
    /// Opaque, double-sided and untextured.
    fn from(base: Material) -> Self {
        Self {
            base,
            alpha: 1.0,
            alpha_mode: AlphaMode::Opaque,
            volume: None,
            unlit: false,
            double_sided: true,
            normal_scale: 1.0,
            clearcoat_normal_scale: 1.0,
            least_iridescence_thickness: 100.0,
            occlusion_strength: 1.0,
            textures: Textures::default(),
        }
    }
}

impl MeshMaterial {
    /// The base material's colour and the alpha, as linear RGBA.
    pub fn base_color(&self) -> Vec4 {
        Vec3::from(self.base.color).extend(self.alpha)
    }

    /// Sets the base material's colour and the alpha from linear RGBA.
    pub fn set_base_color(&mut self, rgba: Vec4) {
        self.base.color = rgba.truncate().into();
        self.alpha = rgba.w;
    }

    /// Checks every value, for a model that has so many images.
    pub(super) fn validate(&self, image_count: usize) -> Result<(), InvalidData> {
        let cure = "must be PBR in a mesh's own material; convert it with `to_kind`, or make it the model's `material`";
        check::require(self.base.kind == MaterialKind::Pbr, "kind", cure)?;
        self.base.validate()?;
        check::require(
            self.base.texture.is_none(),
            "texture",
            "is for a scene's materials; use `textures.base_color`",
        )?;
        check::within("alpha", self.alpha, 0.0..=1.0)?;
        if let AlphaMode::Mask { cutoff } = self.alpha_mode {
            check::not_negative("cutoff", cutoff)?;
        }
        if let Some(Volume { attenuation_color, attenuation_distance }) = self.volume {
            attenuation_color.validate("attenuation_color")?;
            attenuation_distance.map_or(Ok(()), |distance| check::positive("attenuation_distance", distance))?;
        }
        check::finite("normal_scale", self.normal_scale)?;
        check::finite("clearcoat_normal_scale", self.clearcoat_normal_scale)?;
        check::within("least_iridescence_thickness", self.least_iridescence_thickness, 0.0..=Material::THICKEST_FILM)?;
        check::within("occlusion_strength", self.occlusion_strength, 0.0..=1.0)?;
        for texture in self.textures.slots().into_iter().flatten() {
            data::check::index("image", texture.image, image_count)?;
            data::check::index("set of texture coordinates", texture.uv_set, 2)?;
            for entry in texture.image_from_uv.to_cols_array() {
                check::finite("image_from_uv", entry)?;
            }
        }
        Ok(())
    }
}

/// The inside of a closed, transmissive mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Volume {
    /// What is left of white light after `attenuation_distance`.
    pub attenuation_color: Color,
    /// Greater than 0, in the file's units. With none, nothing is absorbed.
    pub attenuation_distance: Option<f32>,
}

/// What a material's alpha means.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AlphaMode {
    /// Nothing.
    Opaque,
    /// The surface is whole where alpha is at least the cutoff, and absent elsewhere.
    Mask {
        /// 0 or more.
        cutoff: f32,
    },
    /// The share of the surface that is there.
    Blend,
}
