//! Render settings and the sky.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::limits;
use crate::data::SkyMap;
use crate::error::{Invalid, check};
use crate::math::Color;

/// The `[render]` table.
#[derive(Clone, Debug, PartialEq)]
pub struct RenderSettings {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
    /// Pixels to the inch, which a PNG, TIFF, JPEG or EXR file records so that it is printed at the right size.
    pub dpi: Option<f64>,
    /// Camera rays a pixel. A single one goes through the pixel's centre.
    pub samples: u32,
    /// How light is followed. [`Scene::set_integrator`](super::Scene::set_integrator) changes it along with the
    /// defaults that depend on it.
    pub integrator: Integrator,
    /// Whether noise is filtered out of the picture; by default, only with [`Integrator::Path`].
    pub denoise: Option<bool>,
    /// The most that one sample of indirect light may add, with [`Integrator::Path`]; by default without bound.
    pub clamp: Option<f32>,
    /// Surface hits along one path.
    pub max_depth: u32,
    /// A ray is dropped when its throughput is below this in every channel.
    pub min_weight: f32,
    /// When false, every light is a point.
    pub soft_shadows: bool,
    /// Shadow rays for each light at each hit.
    pub shadow_samples: u32,
    /// The share of a blocked light that remains.
    pub shadow_floor: f32,
    /// Ambient occlusion rays at each hit; 0 turns it off.
    pub ao_samples: u32,
    /// How far ambient occlusion looks, by default without bound.
    pub ao_distance: Option<f64>,
    /// In stops.
    pub exposure: f32,
    /// How bright colours are brought into a display's range.
    pub tonemap: Tonemap,
    /// Leaves the sky behind the picture out, as alpha.
    pub transparent: bool,
    /// Seeds the sampler.
    pub seed: u32,
}

impl Default for RenderSettings {
    fn default() -> Self {
        Self::of_integrator(Integrator::default())
    }
}

impl RenderSettings {
    /// The resolution of a picture whose size is given as a length, unless it has a `dpi`. Journals ask for as much.
    pub(crate) const PRINT_DPI: f64 = 300.0;

    /// The defaults that go with an integrator.
    pub(crate) fn of_integrator(integrator: Integrator) -> Self {
        Self {
            width: 1280,
            height: 720,
            dpi: None,
            samples: 16,
            integrator,
            denoise: None,
            clamp: None,
            max_depth: if integrator == Integrator::Path { 16 } else { 5 },
            min_weight: 0.002,
            soft_shadows: true,
            shadow_samples: 4,
            shadow_floor: 0.3,
            ao_samples: 0,
            ao_distance: None,
            exposure: 0.0,
            tonemap: Tonemap::None,
            transparent: false,
            seed: 0,
        }
    }

    /// Whether the picture is denoised.
    pub fn denoises(&self) -> bool {
        self.denoise.unwrap_or(self.integrator == Integrator::Path)
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.dpi.map_or(Ok(()), |dpi| check::within("dpi", dpi, 1.0..=65_535.0))?;
        check::within("width", self.width, 1..=limits::IMAGE_SIDE)?;
        check::within("height", self.height, 1..=limits::IMAGE_SIDE)?;
        check::within("samples", self.samples, 1..=limits::SAMPLES)?;
        check::within("max_depth", self.max_depth, 1..=limits::DEPTH)?;
        self.clamp.map_or(Ok(()), |clamp| check::positive("clamp", clamp))?;
        check::within("min_weight", self.min_weight, 0.0..=1.0)?;
        check::within("shadow_samples", self.shadow_samples, 1..=limits::SAMPLES_PER_HIT)?;
        check::within("shadow_floor", self.shadow_floor, 0.0..=1.0)?;
        check::within("ao_samples", self.ao_samples, 0..=limits::SAMPLES_PER_HIT)?;
        self.ao_distance.map_or(Ok(()), |distance| check::positive("ao_distance", distance))?;
        check::within("exposure", self.exposure, -64.0..=64.0)
    }
}

/// How light is followed through a scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Integrator {
    /// Direct light, mirrors and glass. It is quick, and clean after a few samples.
    #[default]
    Whitted,
    /// Path tracing: all the light, with its bounces between surfaces and its caustics.
    Path,
}

/// How bright colours are brought into a display's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Tonemap {
    /// Each channel is cut off at 1.
    #[default]
    None,
    /// Khronos PBR Neutral.
    Neutral,
}

/// Where a sky map comes from. A map in memory is equal only to itself, so that comparing scenes stays cheap.
#[derive(Clone)]
#[non_exhaustive]
pub enum SkySource {
    /// The built-in photographer's studio.
    Studio,
    /// An equirectangular HDR or EXR file in the scene's storage.
    File(PathBuf),
    /// A map in memory.
    Map(Arc<SkyMap>),
}

impl PartialEq for SkySource {
    fn eq(&self, other: &Self) -> bool {
        match self {
            Self::Studio => matches!(other, Self::Studio),
            Self::File(own) => matches!(other, Self::File(other) if own == other),
            Self::Map(own) => matches!(other, Self::Map(other) if Arc::ptr_eq(own, other)),
        }
    }
}

impl Eq for SkySource {}

impl fmt::Debug for SkySource {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Studio => out.write_str("Studio"),
            Self::File(path) => path.fmt(out),
            Self::Map(map) => write!(out, "a {}x{} map in memory", map.width, map.height),
        }
    }
}

impl From<SkyMap> for SkySource {
    fn from(map: SkyMap) -> Self {
        Self::Map(Arc::new(map))
    }
}

/// The `[sky]` table: a map, or a gradient along the camera's `up`.
#[derive(Clone, Debug, PartialEq)]
pub struct Sky {
    /// The colour straight up.
    pub top: Color,
    /// The colour straight down.
    pub bottom: Color,
    /// Takes the gradient's place.
    pub map: Option<SkySource>,
    /// Degrees by which the map is turned about `up`.
    pub rotation: f64,
    /// The factor on the map's colours.
    pub intensity: f32,
    /// How strongly the sky lights surfaces.
    pub light: f32,
    /// Shown behind the picture in the sky's place, untouched by exposure and tone map.
    pub background: Option<Color>,
}

impl Default for Sky {
    fn default() -> Self {
        Self {
            top: Color::new(0.05, 0.05, 0.08),
            bottom: Color::new(0.12, 0.12, 0.15),
            map: None,
            rotation: 0.0,
            intensity: 1.0,
            light: 0.0,
            background: None,
        }
    }
}

impl Sky {
    /// A map that lights the scene.
    pub fn mapped(map: SkySource) -> Self {
        Self { map: Some(map), light: 1.0, ..Self::default() }
    }

    /// The value of `light` that a scene file need not state.
    pub(crate) fn default_light(&self, integrator: Integrator) -> f32 {
        f32::from(self.map.is_some() || integrator == Integrator::Path)
    }

    /// The same colour in every direction.
    pub fn uniform(color: Color) -> Self {
        Self { top: color, bottom: color, ..Self::default() }
    }

    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        self.top.validate("top")?;
        self.bottom.validate("bottom")?;
        check::finite("rotation", self.rotation)?;
        check::not_negative("intensity", self.intensity)?;
        check::not_negative("light", self.light)?;
        self.background.map_or(Ok(()), |color| color.validate("background"))
    }
}
