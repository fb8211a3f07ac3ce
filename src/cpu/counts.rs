//! Counting rays.

use std::ops::Add;

use super::integrator::whitted::inspect::RayKind;
use super::simd::*;

/// How many rays of each kind a render took. A shadow ray that was settled by culling counts too.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct RayCounts {
    /// From the camera.
    pub camera: u64,
    /// Off mirrors and glass.
    pub reflection: u64,
    /// Through glass.
    pub refraction: u64,
    /// Towards lights.
    pub shadow: u64,
    /// For ambient occlusion and sky light.
    pub ao: u64,
}

impl RayCounts {
    /// All kinds together.
    pub fn total(&self) -> u64 {
        self.camera + self.reflection + self.refraction + self.shadow + self.ao
    }

    #[inline(always)]
    pub(super) fn add_branch<S: Simd>(&mut self, kind: RayKind, live: Mask<S>) {
        *match kind {
            RayKind::Camera => &mut self.camera,
            RayKind::Reflection => &mut self.reflection,
            RayKind::Refraction => &mut self.refraction,
        } += u64::from(bits(live).count_ones());
    }
}

impl Add for RayCounts {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            camera: self.camera + other.camera,
            reflection: self.reflection + other.reflection,
            refraction: self.refraction + other.refraction,
            shadow: self.shadow + other.shadow,
            ao: self.ao + other.ao,
        }
    }
}
