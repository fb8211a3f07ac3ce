//! Materials and their presets.

use super::TextureFile;
use crate::error::{Invalid, check};
use crate::math::Color;

/// A material's shading model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum MaterialKind {
    /// Blinn-Phong, with a mirror and a glass term.
    #[default]
    Phong,
    /// glTF's model, with its layers. It ignores the values from `ambient` to `tint`.
    Pbr,
    /// Unseen, but for the shadows that fall on its outside. It reads no other value.
    Shadow,
}

/// How a surface reflects, transmits and emits light.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    /// Which of the values count.
    pub kind: MaterialKind,
    /// In a PBR material, from 0 to 1.
    pub metallic: f32,
    /// In a PBR material, from 0, polished, to 1.
    pub roughness: f32,
    /// The albedo, and the tint of light that passes through.
    pub color: Color,
    /// An sRGB image that multiplies `color`.
    pub texture: Option<TextureFile>,
    /// The size of the image: at 1 it covers a sphere, a cylinder or a box's face once, and is one unit wide on a plane.
    pub texture_scale: f32,
    /// The share of the colour that shows with no light.
    pub ambient: f32,
    /// The strength of diffuse reflection.
    pub diffuse: f32,
    /// The strength of specular highlights.
    pub specular: f32,
    /// The Blinn-Phong exponent: the larger, the tighter the highlights.
    pub shininess: f32,
    /// Mirror reflectance at normal incidence, from 0 to 1.
    pub reflectivity: f32,
    /// How far reflections and highlights take the colour, as a metal's do.
    pub tint: f32,
    /// From 0, opaque, to 1, clear.
    pub transparency: f32,
    /// Index of refraction.
    pub ior: f32,
    /// In glass, the distance over which light takes `color`. Without one, it takes `color` at each surface.
    pub absorption_distance: Option<f32>,
    /// Where glass overlaps glass, the higher fills the space; among equals, the one that a ray entered last.
    pub priority: u32,
    /// How far glass spreads light into its colours: 20 over the Abbe number, as in glTF.
    pub dispersion: f32,
    /// Below 1 the object is a ghost: its nearest surface is blended over what lies behind it, and is never glass.
    pub opacity: f32,
    /// Emitted radiance. It lights nothing else.
    pub emission: Color,
    /// In a PBR material, from 0 to 1: scales what the part that is not metal reflects. Its key is `specular`.
    pub specular_factor: f32,
    /// In a PBR material, tints that reflection at normal incidence.
    pub specular_color: Color,
    /// In a PBR material, from 0 to 1: a clear varnish over everything else.
    pub clearcoat: f32,
    /// The varnish's roughness, from 0 to 1.
    pub clearcoat_roughness: f32,
    /// In a PBR material, the colour of fibres that catch the light at grazing angles, as on velvet.
    pub sheen: Color,
    /// From 0, a thin rim, to 1.
    pub sheen_roughness: f32,
    /// In a PBR material, from 0 to 1: stretches reflections along the tangent, as on brushed metal.
    pub anisotropy: f32,
    /// Degrees anticlockwise from the tangent, which is level unless a mesh gives it.
    pub anisotropy_rotation: f32,
    /// In a PBR material, from 0 to 1: a thin film with interference colours, as on a soap bubble.
    pub iridescence: f32,
    /// The film's index of refraction.
    pub iridescence_ior: f32,
    /// The film's thickness in nanometres.
    pub iridescence_thickness: f32,
    /// In a PBR material, the share of diffuse light that goes through, as in a leaf or paper.
    pub diffuse_transmission: f32,
    /// The colour of that light.
    pub diffuse_transmission_color: Color,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            kind: MaterialKind::Phong,
            metallic: 0.0,
            roughness: 0.5,
            color: Color::new(0.9, 0.2, 0.15),
            texture: None,
            texture_scale: 1.0,
            ambient: 0.1,
            diffuse: 0.7,
            specular: 0.5,
            shininess: 32.0,
            reflectivity: 0.0,
            tint: 0.0,
            transparency: 0.0,
            ior: 1.0,
            absorption_distance: None,
            priority: 0,
            dispersion: 0.0,
            opacity: 1.0,
            emission: Color::BLACK,
            specular_factor: 1.0,
            specular_color: Color::WHITE,
            clearcoat: 0.0,
            clearcoat_roughness: 0.0,
            sheen: Color::BLACK,
            sheen_roughness: 0.5,
            anisotropy: 0.0,
            anisotropy_rotation: 0.0,
            iridescence: 0.0,
            iridescence_ior: 1.3,
            iridescence_thickness: 400.0,
            diffuse_transmission: 0.0,
            diffuse_transmission_color: Color::WHITE,
        }
    }
}

impl Material {
    /// The names that [`Material::preset`] knows.
    pub const PRESETS: [&str; 10] =
        ["matte", "plastic", "glossy", "metal", "chrome", "gold", "copper", "glass", "diamond", "water"];

    /// In nanometres. A far thinner film already has no colours.
    pub(crate) const THICKEST_FILM: f32 = 1e5;

    /// A preset by name, in its default colour.
    pub fn preset(name: &str) -> Option<Self> {
        let color = Self::default().color;
        Some(match name {
            "matte" => Self::matte(color),
            "plastic" => Self::plastic(color),
            "glossy" => Self::glossy(color),
            "metal" => Self::metal(color),
            "chrome" => Self::chrome(),
            "gold" => Self::gold(),
            "copper" => Self::copper(),
            "glass" => Self::glass(Color::WHITE),
            "diamond" => Self::diamond(),
            "water" => Self::water(),
            _ => return None,
        })
    }

    /// Chalk or paper.
    pub fn matte(color: Color) -> Self {
        Self::opaque(color, 0.1, 8.0, 0.0)
    }

    /// A soft highlight and a faint reflection.
    pub fn plastic(color: Color) -> Self {
        Self::opaque(color, 0.4, 32.0, 0.1)
    }

    /// Lacquer.
    pub fn glossy(color: Color) -> Self {
        Self::opaque(color, 0.6, 64.0, 0.3)
    }

    /// Mostly mirror.
    pub fn metal(color: Color) -> Self {
        Self::opaque(color, 0.9, 128.0, 0.7)
    }

    /// Almost a perfect mirror.
    pub fn chrome() -> Self {
        Self::opaque(Color::new(0.95, 0.95, 0.95), 1.0, 256.0, 0.95)
    }

    /// A yellow mirror.
    pub fn gold() -> Self {
        Self::tinted_metal(Color::new(1.0, 0.77, 0.34))
    }

    /// A reddish mirror.
    pub fn copper() -> Self {
        Self::tinted_metal(Color::new(0.95, 0.64, 0.54))
    }

    /// Glass that gives `tint` to light at each surface it crosses.
    pub fn glass(tint: Color) -> Self {
        Self { transparency: 0.95, ior: 1.5, ..Self::opaque(tint, 1.0, 256.0, 0.0) }
    }

    /// Clear, with an index of 2.4.
    pub fn diamond() -> Self {
        Self { shininess: 512.0, ior: 2.4, ..Self::glass(Color::WHITE) }
    }

    /// Faintly blue, with an index of 1.33.
    pub fn water() -> Self {
        Self { transparency: 0.9, ior: 1.33, ..Self::opaque(Color::new(0.8, 0.9, 1.0), 0.8, 128.0, 0.0) }
    }

    /// glTF's metallic-roughness model, opaque and with an index of 1.5.
    pub fn pbr(color: Color, metallic: f32, roughness: f32) -> Self {
        Self { kind: MaterialKind::Pbr, color, metallic, roughness, ior: 1.5, ..Self::default() }
    }

    /// For a ground that shows only the shadows on it, also over a transparent background.
    pub fn shadow_catcher() -> Self {
        Self { kind: MaterialKind::Shadow, ..Self::default() }
    }

    /// The material of another kind that looks most like this one.
    #[must_use]
    pub fn to_kind(self, kind: MaterialKind) -> Self {
        if (self.kind, kind) != (MaterialKind::Phong, MaterialKind::Pbr) {
            return Self { kind, ..self };
        }
        let is_polished = self.reflectivity >= 0.9 || self.transparency > 0.0;
        // The GGX lobe that is as wide as the highlight (Walter et al. 2007), in hundredths.
        let roughness =
            if is_polished { 0.0 } else { ((2.0 / (self.shininess + 2.0)).powf(0.25) * 100.0).round() / 100.0 };
        let pbr = Self::pbr(self.color, f32::from(u8::from(self.reflectivity > 0.5)), roughness);
        let (transparency, ior) = if self.transparency > 0.0 { (1.0, self.ior) } else { (0.0, pbr.ior) };
        let Self { emission, absorption_distance, priority, dispersion, opacity, .. } = self;
        let pbr = Self { texture: self.texture, texture_scale: self.texture_scale, ..pbr };
        Self { transparency, ior, emission, absorption_distance, priority, dispersion, opacity, ..pbr }
    }

    fn opaque(color: Color, specular: f32, shininess: f32, reflectivity: f32) -> Self {
        Self { color, specular, shininess, reflectivity, ..Self::default() }
    }

    fn tinted_metal(color: Color) -> Self {
        Self { reflectivity: 0.9, tint: 1.0, ..Self::metal(color) }
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.color.validate("color")?;
        check::positive("texture_scale", self.texture_scale)?;
        check::not_negative("ambient", self.ambient)?;
        check::not_negative("diffuse", self.diffuse)?;
        check::not_negative("specular", self.specular)?;
        check::not_negative("shininess", self.shininess)?;
        check::within("reflectivity", self.reflectivity, 0.0..=1.0)?;
        check::within("metallic", self.metallic, 0.0..=1.0)?;
        check::within("roughness", self.roughness, 0.0..=1.0)?;
        check::within("tint", self.tint, 0.0..=1.0)?;
        check::within("transparency", self.transparency, 0.0..=1.0)?;
        check::within("ior", self.ior, 0.01..=100.0)?;
        self.absorption_distance.map_or(Ok(()), |distance| check::positive("absorption_distance", distance))?;
        check::within("dispersion", self.dispersion, 0.0..=100.0)?;
        check::within("opacity", self.opacity, 0.0..=1.0)?;
        self.emission.validate("emission")?;
        if self.kind == MaterialKind::Pbr {
            self.validate_layers()?;
        }
        // Glass that amplified light would keep every branch of the ray tree alive.
        let amplifies = self.transparency > 0.0 && self.color.to_array().iter().any(|&channel| channel > 1.0);
        check::require(!amplifies, "color", "cannot exceed 1 in a transparent material; use `emission` for a glow")
    }

    fn validate_layers(&self) -> Result<(), Invalid> {
        for (key, fraction) in [
            ("specular", self.specular_factor),
            ("clearcoat", self.clearcoat),
            ("clearcoat_roughness", self.clearcoat_roughness),
            ("sheen_roughness", self.sheen_roughness),
            ("anisotropy", self.anisotropy),
            ("iridescence", self.iridescence),
            ("diffuse_transmission", self.diffuse_transmission),
        ] {
            check::within(key, fraction, 0.0..=1.0)?;
        }
        for (key, color) in [("sheen", self.sheen), ("diffuse_transmission_color", self.diffuse_transmission_color)] {
            color.to_array().into_iter().try_for_each(|channel| check::within(key, channel, 0.0..=1.0))?;
        }
        self.specular_color.validate("specular_color")?;
        check::finite("anisotropy_rotation", self.anisotropy_rotation)?;
        check::within("iridescence_ior", self.iridescence_ior, 1.0..=100.0)?;
        check::within("iridescence_thickness", self.iridescence_thickness, 0.0..=Self::THICKEST_FILM)
    }
}
