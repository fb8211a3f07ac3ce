//! Counts rays by kind.

use std::ops::Add;

use super::math::*;

/// Why a ray was made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RayKind {
    /// It left the camera.
    Camera,
    /// It bounced off a mirror or glass.
    Reflection,
    /// It went through glass.
    Refraction,
}

/// How many rays of each kind a render took.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct RayCounts {
    /// From the camera.
    pub camera: u64,
    /// Off mirrors and glass.
    pub reflection: u64,
    /// Through glass.
    pub refraction: u64,
    /// Towards lights, whether they were traced or culled.
    pub shadow: u64,
    /// The part of `shadow` that was tested against geometry. Culling decided the rest without a ray.
    // Left out of JSON, where the counts add up to all the rays.
    #[serde(skip)]
    pub shadow_traced: u64,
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
        } += u64::from(count_lanes(live));
    }

    #[inline(always)]
    pub(super) fn add_traced_shadows<S: Simd>(&mut self, sent: Mask<S>) {
        self.shadow += u64::from(count_lanes(sent));
        self.shadow_traced += u64::from(count_lanes(sent));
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
            shadow_traced: self.shadow_traced + other.shadow_traced,
            ao: self.ao + other.ao,
        }
    }
}
