//! The surface at some points of one mesh instance: what its vertices and textures say there.

use std::ops::{Add, Mul};

use glam::{Vec2, Vec3, Vec4};

use super::mesh::Piercing;
use super::simd::*;
use super::texture::{Encoding, sample_texture};
use super::types::World;
use crate::import::mesh::{Mesh, Texture};
use crate::pack::layout::Material;
use crate::pack::mesh::PackedMesh;

/// What varies over a PBR surface.
#[derive(Clone, Copy)]
pub struct Finish<S: Simd> {
    pub color: Vector<S>,
    /// The share of the surface that is there.
    pub coverage: Float<S>,
    pub emission: Vector<S>,
    pub metallic: Float<S>,
    pub roughness: Float<S>,
    pub transparency: Float<S>,
    pub occlusion: Float<S>,
}

impl<S: Simd> Finish<S> {
    #[inline(always)]
    pub fn plain(material: &Material, color: Vector<S>) -> Self {
        let simd = color.x.simd;
        Self {
            color,
            coverage: splat(simd, 1.0),
            emission: Vector::splat(simd, material.emission),
            metallic: splat(simd, material.metallic),
            roughness: splat(simd, material.roughness),
            transparency: splat(simd, material.transparency),
            occlusion: splat(simd, 1.0),
        }
    }

    /// Takes `other` in `lanes`.
    #[inline(always)]
    pub fn set(&mut self, lanes: Mask<S>, other: &Self) {
        self.color.set(lanes, other.color);
        self.emission.set(lanes, other.emission);
        self.coverage = lanes.select(other.coverage, self.coverage);
        self.metallic = lanes.select(other.metallic, self.metallic);
        self.roughness = lanes.select(other.roughness, self.roughness);
        self.transparency = lanes.select(other.transparency, self.transparency);
        self.occlusion = lanes.select(other.occlusion, self.occlusion);
    }
}

pub struct MeshPoints<'a, S: Simd> {
    packed: &'a PackedMesh,
    pub mesh: &'a Mesh,
    material: &'a Material,
    color: Vec3,
    piercings: &'a [Piercing; LANES],
    lanes: Mask<S>,
    uvs: [[Float<S>; 2]; 2],
}

impl<'a, S: Simd> MeshPoints<'a, S> {
    #[inline(always)]
    pub fn new(world: &World<'a>, primitive: u32, piercings: &'a [Piercing; LANES], lanes: Mask<S>) -> Self {
        let (packed, material, zero) = (world.mesh(primitive), world.material(primitive), splat(lanes.token(), 0.0));
        let (mesh, color) = (packed.mesh(), world.paint(primitive).color);
        let mut points = Self { packed, mesh, material, color, piercings, lanes, uvs: [[zero; 2]; 2] };
        for set in (0..2).filter(|&set| material.has(Material::OWN) && !mesh.uvs[set].is_empty()) {
            let (Vector { x, y, .. }, _) = points.blend(&mesh.uvs[set], |uv: Vec2| uv.extend(0.0).extend(0.0));
            points.uvs[set] = [x, y];
        }
        points
    }

    /// A value that the vertices have, at each point.
    #[inline(always)]
    fn blend<T>(&self, values: &[T], widen: impl Fn(T) -> Vec4) -> (Vector<S>, Float<S>)
    where
        T: Copy + Add<Output = T> + Mul<f32, Output = T>,
    {
        let mut blended = [Vec4::ZERO; LANES];
        for lane in ones(bits(self.lanes)) {
            let Piercing { triangle, weights, .. } = self.piercings[lane];
            let [a, b, c] = self.packed.triangles[triangle as usize];
            let (a, b, c) = (values[a as usize], values[b as usize], values[c as usize]);
            blended[lane] = widen(a * (1.0 - weights.element_sum()) + b * weights.x + c * weights.y);
        }
        Vector::from_records(self.lanes.token(), &blended)
    }

    /// Of length 0 if the mesh has none.
    #[inline(always)]
    pub fn normal(&self) -> Vector<S> {
        if self.mesh.normals.is_empty() {
            return Vector::splat(self.lanes.token(), Vec3::ZERO);
        }
        self.blend(&self.mesh.normals, |normal: Vec3| normal.extend(0.0)).0
    }

    /// The triangles' unit normals in the mesh's space, and their products with the triangles' points.
    #[inline(always)]
    pub fn planes(&self) -> (Vector<S>, Float<S>) {
        let all = &self.packed.wide().planes;
        let mut planes = [Vec4::Z; LANES];
        for lane in ones(bits(self.lanes)) {
            planes[lane] = all[self.piercings[lane].triangle as usize];
        }
        Vector::from_records(self.lanes.token(), &planes)
    }

    /// Of the triangles' three corners.
    #[inline(always)]
    pub fn weights(&self) -> [Float<S>; 3] {
        let [_, second, third, _] = columns(self.lanes.token(), bytemuck::cast_ref(self.piercings));
        [-(second + third) + 1.0, second, third]
    }

    #[inline(always)]
    pub fn at_corners(&self, values: &[Vec3]) -> [Vector<S>; 3] {
        let (simd, mut corners) = (self.lanes.token(), [[Vec4::ZERO; LANES]; 3]);
        for lane in ones(bits(self.lanes)) {
            for (corner, vertex) in
                corners.iter_mut().zip(self.packed.triangles[self.piercings[lane].triangle as usize])
            {
                corner[lane] = values[vertex as usize].extend(0.0);
            }
        }
        let [a, b, c] = &corners;
        [Vector::from_records(simd, a).0, Vector::from_records(simd, b).0, Vector::from_records(simd, c).0]
    }

    /// White where there is no texture.
    #[inline(always)]
    fn sample(&self, texture: &Option<Texture>, encoding: Encoding) -> (Vector<S>, Float<S>) {
        let one = splat(self.lanes.token(), 1.0);
        match texture {
            Some(texture) => sample_texture(self.lanes, texture, &self.packed.model.images, &self.uvs, encoding),
            None => (Vector::gray(one), one),
        }
    }

    #[inline(always)]
    pub fn coverage(&self) -> Float<S> {
        // Alpha has no curve, and the colour is not needed.
        self.base_color(Encoding::Linear).1
    }

    /// The colour, and the share of the surface that is there.
    #[inline(always)]
    fn base_color(&self, encoding: Encoding) -> (Vector<S>, Float<S>) {
        let (simd, material) = (self.lanes.token(), self.material);
        let (mut color, mut alpha) = (Vector::splat(simd, self.color), splat(simd, material.alpha));
        if material.has(Material::OWN) {
            if !self.mesh.colors.is_empty() {
                let painted = self.blend(&self.mesh.colors, Vec4::from);
                (color, alpha) = (color * painted.0, alpha * painted.1);
            }
            let texel = self.sample(&self.packed.material().textures.base_color, encoding);
            (color, alpha) = (color * texel.0, alpha * texel.1);
        }
        let cut_away = alpha.simd_lt(material.alpha_cutoff) & Mask::splat(simd, material.has(Material::MASK));
        (color, if material.has(Material::BLEND) { alpha } else { only(!cut_away, splat(simd, 1.0)) })
    }

    #[inline(always)]
    pub fn finish(&self) -> Finish<S> {
        let (color, coverage) = self.base_color(Encoding::Srgb);
        let mut finish = Finish { coverage, ..Finish::plain(self.material, color) };
        if self.material.has(Material::OWN) {
            let own = self.packed.material();
            let metal_and_rough = self.sample(&own.textures.metallic_roughness, Encoding::Linear).0;
            finish.roughness *= metal_and_rough.y;
            finish.metallic *= metal_and_rough.z;
            finish.emission = finish.emission * self.sample(&own.textures.emissive, Encoding::Srgb).0;
            finish.transparency *= self.sample(&own.textures.transmission, Encoding::Linear).0.x;
            finish.occlusion +=
                (self.sample(&own.textures.occlusion, Encoding::Linear).0.x - 1.0) * own.occlusion_strength;
        }
        finish
    }

    /// The blended tangent, its handedness, and the normal texture's texel, from −1 to 1 and scaled.
    #[inline(always)]
    pub fn bump(&self) -> Option<(Vector<S>, Float<S>, Vector<S>)> {
        if self.mesh.tangents.is_empty() || !self.material.has(Material::OWN) {
            return None;
        }
        let (own, (tangent, handedness)) = (self.packed.material(), self.blend(&self.mesh.tangents, Vec4::from));
        let texel = self.sample(&own.textures.normal, Encoding::Linear).0 * 2.0 - 1.0;
        Some((tangent, handedness, texel * Vec3::new(own.normal_scale, own.normal_scale, 1.0)))
    }
}
