//! The probe: a horizontal fan of rays from a point, and a plan view of what they hit.
//!
//! ```
//! use raylume::{Assets, Scene, Shape, probe::Section};
//!
//! let mut scene = Scene::default();
//! scene.add(Shape::sphere([3.0, 0.0, 0.0], 1.0), "matte");
//! let section = Section::new(&scene, &Assets::default(), [0.0; 3])?;
//! let fan = section.fan([0.0; 3], 4, Some(8.0))?;
//! assert_eq!(fan.rays[0].hit.map(|hit| hit.brightness), Some(0.75));
//! assert_eq!(fan.rays[1].hit, None);
//! # Ok::<(), raylume::Error>(())
//! ```

mod canvas;
mod plan;
mod solid;

use glam::{DQuat, DVec3};
#[cfg(feature = "viewer")]
pub(crate) use plan::{Coloring, Plan};

use crate::assets::Assets;
use crate::error::{Error, check};
use crate::math::{Aabb, Color};
use crate::pack::{PackedScene, Part, Ray};
use crate::render::RayHit;
use crate::scene::{Scene, Shape};

/// The shapes that one horizontal plane cuts. Planes are not among them: a probe's rays pass through those.
#[derive(Debug)]
pub struct Section {
    /// The scene's right, up and front.
    axes: [DVec3; 3],
    /// The plane's position along the up axis.
    height: f64,
    cuts: Vec<Cut>,
    /// A scene with one object for each cut, in their order.
    packed: PackedScene,
    /// The box around all of the scene's finite shapes.
    bounds: Aabb,
}

/// A shape that the plane passes through.
#[derive(Clone, Copy, Debug)]
struct Cut {
    part: Part,
    shape: Shape,
    color: Color,
}

#[derive(Clone, Copy)]
struct CutHit {
    /// An index into `Section::cuts`.
    cut: usize,
    distance: f64,
    from_inside: bool,
}

/// Rays that leave a point in all horizontal directions.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Fan {
    /// The point.
    pub from: DVec3,
    /// A hit beyond this distance is a miss.
    pub reach: f64,
    /// In order of angle.
    pub rays: Vec<FanRay>,
}

impl Fan {
    /// The usual number of rays.
    pub const DEFAULT_RAYS: u32 = 360;
    /// The most rays.
    pub const MOST_RAYS: u32 = 1_000_000;
}

/// One ray of a fan.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FanRay {
    /// In degrees, clockwise as seen from above. With +Y up, 0 is +X and 90 is +Z.
    pub angle: f64,
    /// The first shape within reach.
    pub hit: Option<FanHit>,
}

/// Where a fan's ray stopped.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct FanHit {
    /// 0 from inside a solid.
    pub distance: f64,
    /// `1 − distance / reach`.
    pub brightness: f64,
    /// What was hit.
    pub part: Part,
}

impl Section {
    /// Cuts `scene`, whose models are `assets`, with the horizontal plane through a point.
    pub fn new(scene: &Scene, assets: &Assets, through: impl Into<DVec3>) -> Result<Self, Error> {
        let through = through.into();
        scene.validate()?;
        check::point("from", through)?;
        let axes = scene.camera.level_axes();
        let [_, up, _] = axes;
        let height = up.dot(through);
        let mut cuts = Vec::new();
        let mut bounds = Aabb::EMPTY;
        solid::each_shape(scene, assets, |cut| {
            let Some(shape_bounds) = cut.shape.bounds() else { return };
            bounds = bounds.union(shape_bounds);
            if (shape_bounds.center().dot(up) - height).abs() <= shape_bounds.size_along(up) * (0.5 + 1e-9) {
                cuts.push(cut);
            }
        })?;
        let mut slice = Scene::default();
        cuts.iter().for_each(|cut| _ = slice.add(cut.shape, crate::scene::Material::default()));
        let packed = PackedScene::new(&slice, &Assets::default())?;
        Ok(Self { axes, height, cuts, packed, bounds: bounds.non_empty().unwrap_or(Aabb::around(through, DVec3::ONE)) })
    }

    /// The diagonal of the box around the scene's finite shapes, which is a fan's default reach.
    pub fn diagonal(&self) -> f64 {
        self.bounds.diagonal().max(f64::MIN_POSITIVE)
    }

    /// Casts `count` evenly spread rays from the section's point that is above or below `from`.
    pub fn fan(&self, from: impl Into<DVec3>, count: u32, reach: Option<f64>) -> Result<Fan, Error> {
        let from = from.into();
        let reach = reach.unwrap_or(self.diagonal());
        check::point("from", from)?;
        check::within("rays", count, 1..=Fan::MOST_RAYS)?;
        check::positive("reach", reach)?;
        let from = from + self.axes[1] * (self.height - from.dot(self.axes[1]));
        let angles = (0..count).map(|index| f64::from(index) * 360.0 / f64::from(count));
        let hits = match self.solid_around(from) {
            Some(cut) => vec![Some(CutHit { cut, distance: 0.0, from_inside: true }); count as usize],
            None => self.cast(from, angles.clone()).collect(),
        };
        let within_reach = |CutHit { cut, distance, .. }| {
            let brightness = 1.0 - distance / reach;
            (distance <= reach).then_some(FanHit { distance, brightness, part: self.cuts[cut].part })
        };
        let rays = angles.zip(hits).map(|(angle, hit)| FanRay { angle, hit: hit.and_then(within_reach) }).collect();
        Ok(Fan { from, reach, rays })
    }

    /// The box around a point and the shapes that are cut; or around all shapes, if none is.
    pub fn bounds_with(&self, point: DVec3) -> Aabb {
        self.packed.bounds().unwrap_or(self.bounds).including(point)
    }

    /// The index of a cut that encloses the point. A mesh encloses it if rays in all directions hit back faces.
    fn solid_around(&self, point: DVec3) -> Option<usize> {
        let in_a_mesh = || {
            let is_back = |hit: &CutHit| hit.from_inside && matches!(self.cuts[hit.cut].part, Part::ModelMesh { .. });
            let hits = self.cast(point, (0..32).map(|index| (f64::from(index) + 0.3) * 360.0 / 32.0));
            hits.map(|hit| hit.filter(is_back)).collect::<Option<Vec<_>>>().map(|hits| hits[0].cut)
        };
        self.cuts.iter().position(|cut| solid::depth_inside(&cut.shape, point) > 0.0).or_else(in_a_mesh)
    }

    /// The closest hit of the ray at each angle.
    fn cast(&self, origin: DVec3, angles: impl Iterator<Item = f64>) -> impl Iterator<Item = Option<CutHit>> {
        let rays = Vec::from_iter(angles.map(|angle| Ray { origin, direction: self.direction(angle) }));
        let with_cut = |hit: RayHit| match hit.part {
            Part::Object(cut) => Some(CutHit { cut, distance: hit.distance, from_inside: hit.from_inside }),
            _ => None,
        };
        self.packed.cast_all(&rays).into_iter().map(move |hit| hit.and_then(with_cut))
    }

    fn direction(&self, angle: f64) -> DVec3 {
        DQuat::from_axis_angle(self.axes[1], -angle.to_radians()) * self.axes[0]
    }
}
