//! A scene as the flat arrays and bounding volume hierarchies (BVHs) that the kernels read.

pub(crate) mod bsdf;
pub(crate) mod bvh;
mod cost;
mod geometry;
mod layer;
pub(crate) mod layout;
pub(crate) mod lighting;
mod materials;
pub(crate) mod mesh;
pub(crate) mod mipmap;
mod overlap;
pub(crate) mod rig;
pub(crate) mod sky;
mod transparency;
mod uniforms;
mod view;

use std::sync::Arc;
use std::time::{Duration, Instant};

use geometry::input::GeometryInput;
pub use geometry::input::Part;
pub(crate) use geometry::{Geometry, PrimitiveGroup};
pub use layer::Layer;
use lighting::Lighting;
pub(crate) use materials::MaterialTable;
use sky::PackedSky;
pub use view::{Ray, View};

use crate::annotate::Overlay;
use crate::assets::Assets;
use crate::error::{Error, Invalid};
use crate::math::Aabb;
use crate::scene::{Integrator, Light, Scene};

/// A scene that is ready to trace. Clones share their geometry.
#[derive(Clone, Debug)]
pub struct PackedScene {
    pub(crate) geometry: Arc<Geometry>,
    pub(crate) material_table: Arc<MaterialTable>,
    pub(crate) sky: Option<Arc<PackedSky>>,
    pub(crate) uniforms: layout::Uniforms,
    pub(crate) packed_lights: Vec<layout::PackedLight>,
    /// `None` unless it is path traced.
    pub(crate) lighting: Option<Lighting>,
    pub(crate) overlay: Option<Overlay>,
    /// An estimate of the seconds that the whole picture takes on one core. Its layers keep it.
    pub(crate) cost: f64,
    /// Whether the picture is denoised.
    pub(crate) denoises: bool,
    /// The exposure, as a factor.
    pub(crate) gain: f32,
    view: View,
    lights: Vec<Light>,
    samples: u32,
    geometry_time: Duration,
}

impl PackedScene {
    /// Checks `scene` and packs it. `assets` holds its models.
    pub fn new(scene: &Scene, assets: &Assets) -> Result<Self, Error> {
        Self::pack(scene, assets, None)
    }

    /// Follows an edited scene. BVHs are rebuilt only if a shape changed. On an error nothing changes.
    pub fn update(&mut self, scene: &Scene, assets: &Assets) -> Result<(), Error> {
        self.with(scene, assets).map(|packed| *self = packed)
    }

    /// As [`PackedScene::update`], but it leaves this one as it is.
    pub fn with(&self, scene: &Scene, assets: &Assets) -> Result<Self, Error> {
        Self::pack(scene, assets, Some(self))
    }

    fn pack(scene: &Scene, assets: &Assets, earlier: Option<&Self>) -> Result<Self, Error> {
        let start = Instant::now();
        scene.validate()?;
        if assets.models.len() != scene.models.len() {
            return Err(Invalid::new("models", "are not those that were loaded; call `Assets::update`").into());
        }
        if assets.sky.is_some() != scene.sky.map.is_some() {
            return Err(Invalid::new("map", "is not the one that was loaded; call `Assets::update`")
                .under("sky")
                .into());
        }
        let mut material_table = MaterialTable::new(scene, assets, earlier.map(|earlier| &*earlier.material_table))?;
        let input = GeometryInput::new(scene, assets, &material_table.first_appearances);
        let geometry = match earlier {
            Some(earlier) if earlier.geometry.serves(&input) => Arc::clone(&earlier.geometry),
            _ => Arc::new(Geometry::new(input, earlier.map(|earlier| &*earlier.geometry))?),
        };
        material_table.glass_may_overlap = overlap::glass_may_overlap(&geometry, &material_table);
        let material_table = match earlier {
            Some(earlier) if *earlier.material_table == material_table => Arc::clone(&earlier.material_table),
            _ => Arc::new(material_table),
        };
        let sky = assets.sky.as_ref().map(|map| match earlier.and_then(|earlier| earlier.sky.as_ref()) {
            Some(earlier) if Arc::ptr_eq(&earlier.source, map) => Arc::clone(earlier),
            _ => Arc::new(PackedSky::new(map)),
        });
        Self::framed(scene, assets, geometry, material_table, sky, start.elapsed())?.lit(scene, earlier)
    }

    /// As [`PackedScene::with`], for a valid scene that differs only in its camera and render settings.
    #[cfg(feature = "viewer")]
    pub(crate) fn reframed(&self, scene: &Scene, assets: &Assets) -> Result<Self, Error> {
        Self::framed(
            scene,
            assets,
            Arc::clone(&self.geometry),
            Arc::clone(&self.material_table),
            self.sky.clone(),
            Duration::ZERO,
        )?
        .lit(scene, Some(self))
    }

    /// Adds what the path tracer samples light with.
    fn lit(mut self, scene: &Scene, earlier: Option<&Self>) -> Result<Self, Error> {
        if scene.render.integrator == Integrator::Path {
            let earlier = earlier.and_then(|earlier| earlier.lighting.as_ref());
            self.lighting = Some(Lighting::new(&self, &scene.render, earlier)?);
        }
        Ok(self)
    }

    /// Adds all that depends on the camera: the view, the lights that follow it, and the annotations.
    fn framed(
        scene: &Scene,
        assets: &Assets,
        geometry: Arc<Geometry>,
        material_table: Arc<MaterialTable>,
        sky: Option<Arc<PackedSky>>,
        geometry_time: Duration,
    ) -> Result<Self, Error> {
        let overlay = Overlay::new(scene, assets);
        let view = View::new(
            scene,
            &assets.camera(scene)?,
            &geometry,
            overlay.as_ref().map(Overlay::reserved).unwrap_or_default(),
        );
        let lights = assets.lights(scene)?;
        let lights = if scene.lights.follow_camera() && lights.is_empty() { rig::lights(&view)? } else { lights };
        let packed_lights = uniforms::pack_lights(&lights, scene.render.soft_shadows, geometry.origin);
        let uniforms = uniforms::pack_uniforms(scene, &view, &lights, packed_lights.len(), geometry.origin);
        Ok(Self {
            lighting: None,
            cost: cost::estimate(scene, assets, &material_table, &packed_lights),
            geometry,
            material_table,
            sky,
            uniforms,
            packed_lights,
            overlay,
            view,
            lights,
            denoises: scene.render.denoises(),
            gain: scene.render.exposure.exp2(),
            samples: scene.render.samples,
            geometry_time,
        })
    }

    /// The camera, after automatic framing.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// The scene's lights and its models', or those of the rig that follows the camera.
    pub fn lights(&self) -> &[Light] {
        &self.lights
    }

    /// The picture's width and height.
    pub fn size(&self) -> [u32; 2] {
        [self.uniforms.width, self.uniforms.height]
    }

    /// Camera rays per pixel.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// The box around all finite shapes, if there are any.
    pub fn bounds(&self) -> Option<Aabb> {
        let bounds = self.geometry.bounds()?;
        let origin = self.geometry.origin;
        Some(Aabb { min: origin + bounds.min.as_dvec3(), max: origin + bounds.max.as_dvec3() })
    }

    /// How much of the last packing went into shapes and materials, as against the camera and lights.
    pub(crate) fn geometry_time(&self) -> Duration {
        self.geometry_time
    }

    /// Whether both use the very same BVHs, as they do after an edit that moved no shape.
    pub fn shares_geometry_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.geometry, &other.geometry)
    }
}
