//! The film's channels beside colour, known as arbitrary output variables (AOVs).

use glam::Vec3;

/// A property of the first visible surface at each pixel's centre.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Aov {
    /// The distance along the camera's axis, in the scene's units.
    Depth,
    /// The unit normal in the scene's axes, turned to face the camera.
    Normal,
    /// A number from 1: the scene's objects in order, then each model's spheres, rods and meshes.
    Id,
    /// The share of the light that the surface scatters, in each colour.
    Albedo,
}

/// The values of each [`Aov`] that was asked for, row after row.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AovBuffers {
    depth: Option<Vec<f32>>,
    normal: Option<Vec<Vec3>>,
    id: Option<Vec<u32>>,
    albedo: Option<Vec<[f32; 4]>>,
}

/// Every [`Aov`] of one pixel.
#[derive(Clone, Copy, Debug)]
pub(crate) struct AovSample {
    pub depth: f32,
    pub normal: Vec3,
    pub id: u32,
    pub albedo: [f32; 4],
}

impl AovSample {
    pub const MISS: Self = Self { depth: f32::INFINITY, normal: Vec3::ZERO, id: 0, albedo: [0.0; 4] };
}

impl AovBuffers {
    /// Empty buffers for these channels.
    pub(crate) fn new(aovs: &[Aov]) -> Self {
        Self {
            depth: aovs.contains(&Aov::Depth).then(Vec::new),
            normal: aovs.contains(&Aov::Normal).then(Vec::new),
            id: aovs.contains(&Aov::Id).then(Vec::new),
            albedo: aovs.contains(&Aov::Albedo).then(Vec::new),
        }
    }

    pub(crate) fn extend(&mut self, samples: &[AovSample]) {
        self.depth.iter_mut().for_each(|depths| depths.extend(samples.iter().map(|sample| sample.depth)));
        self.normal.iter_mut().for_each(|normals| normals.extend(samples.iter().map(|sample| sample.normal)));
        self.id.iter_mut().for_each(|ids| ids.extend(samples.iter().map(|sample| sample.id)));
        self.albedo.iter_mut().for_each(|albedos| albedos.extend(samples.iter().map(|sample| sample.albedo)));
    }

    /// [`Aov::Depth`]; infinity where nothing is seen.
    pub fn depth(&self) -> Option<&[f32]> {
        self.depth.as_deref()
    }

    /// [`Aov::Normal`]; zero where nothing is seen.
    pub fn normal(&self) -> Option<&[Vec3]> {
        self.normal.as_deref()
    }

    /// [`Aov::Id`]; 0 where nothing is seen.
    pub fn id(&self) -> Option<&[u32]> {
        self.id.as_deref()
    }

    /// [`Aov::Albedo`], as linear RGB with an alpha of 1; all zero where nothing is seen.
    pub fn albedo(&self) -> Option<&[[f32; 4]]> {
        self.albedo.as_deref()
    }
}
