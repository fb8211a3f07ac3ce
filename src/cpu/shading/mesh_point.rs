//! The surface at some points of one mesh instance: what its vertices and textures say there.

use std::ops::{Add, Mul};

use glam::{Vec2, Vec3, Vec4};

use super::texture::{Footprint, sample_texture};
use crate::cpu::accel::triangle::Piercing;
use crate::cpu::simd::*;
use crate::cpu::types::World;
use crate::data::Mesh;
use crate::pack::layout::PackedMaterial;
use crate::pack::mesh::PackedMesh;
use crate::pack::mipmap::{TexelEncoding, TextureSlot};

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
    pub fn plain(material: &PackedMaterial, color: Vector<S>) -> Self {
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

/// The corners of each point's triangle, in the mesh's space.
pub struct Corners<S: Simd> {
    pub positions: [Vector<S>; 3],
    pub normals: Option<[Vector<S>; 3]>,
}

pub struct MeshPoints<'a, S: Simd> {
    packed: &'a PackedMesh,
    mesh: &'a Mesh,
    material: &'a PackedMaterial,
    color: Vec3,
    piercings: &'a [Piercing; LANES],
    lanes: Mask<S>,
    uvs: [[Float<S>; 2]; 2],
    /// Of each set of `uvs`. Without them, full images are read.
    footprints: [Option<Footprint<S>>; 2],
}

impl<'a, S: Simd> MeshPoints<'a, S> {
    #[inline(always)]
    pub fn new(world: &World<'a>, primitive: u32, piercings: &'a [Piercing; LANES], lanes: Mask<S>) -> Self {
        let (packed, material, zero) = (world.mesh(primitive), world.material(primitive), splat(lanes.token(), 0.0));
        let (mesh, color) = (packed.mesh(), world.appearance(primitive).color);
        let mut points =
            Self { packed, mesh, material, color, piercings, lanes, uvs: [[zero; 2]; 2], footprints: [None, None] };
        for set in (0..2).filter(|&set| material.has(PackedMaterial::OWN) && !mesh.uvs[set].is_empty()) {
            let (Vector { x, y, .. }, _) = points.blend(&mesh.uvs[set], |uv: Vec2| uv.extend(0.0).extend(0.0));
            points.uvs[set] = [x, y];
        }
        points
    }

    #[inline(always)]
    pub fn has_textures(&self) -> bool {
        self.material.has(PackedMaterial::OWN) && self.packed.has_textures()
    }

    /// From now on, colours are means over a footprint, as `ray_cone::footprint` gives it.
    #[inline(always)]
    pub fn widen(&mut self, [first, second]: [[Float<S>; 2]; 2], sample_share: f32) {
        for (uvs, footprint) in self.mesh.uvs.iter().zip(&mut self.footprints).filter(|(uvs, _)| !uvs.is_empty()) {
            let mut edges = [Vec4::ZERO; LANES];
            for lane in ones(bits(self.lanes)) {
                let [a, b, c] = self.packed.triangles[self.piercings[lane].triangle as usize];
                edges[lane] = (uvs[b as usize] - uvs[a as usize], uvs[c as usize] - uvs[a as usize]).into();
            }
            let [u_to_b, v_to_b, u_to_c, v_to_c] = columns(self.lanes.token(), bytemuck::cast_ref(&edges));
            let gradients = [
                [u_to_b.mul_add(first[0], u_to_c * first[1]), v_to_b.mul_add(first[0], v_to_c * first[1])],
                [u_to_b.mul_add(second[0], u_to_c * second[1]), v_to_b.mul_add(second[0], v_to_c * second[1])],
            ];
            *footprint = Some(Footprint { gradients, sample_share });
        }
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

    /// Of the triangles' three corners.
    #[inline(always)]
    pub fn weights(&self) -> [Float<S>; 3] {
        let [_, second, third, _] = columns(self.lanes.token(), bytemuck::cast_ref(self.piercings));
        [-(second + third) + 1.0, second, third]
    }

    #[inline(always)]
    pub fn positions(&self) -> [Vector<S>; 3] {
        self.at_corners(&self.mesh.positions)
    }

    #[inline(always)]
    pub fn corners(&self) -> Corners<S> {
        let normals = if self.mesh.normals.is_empty() { None } else { Some(self.at_corners(&self.mesh.normals)) };
        Corners { positions: self.positions(), normals }
    }

    #[inline(always)]
    fn at_corners(&self, values: &[Vec3]) -> [Vector<S>; 3] {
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
    fn sample(&self, slot: TextureSlot) -> (Vector<S>, Float<S>) {
        let one = splat(self.lanes.token(), 1.0);
        let Some(packed) = &self.packed.textures[slot as usize] else { return (Vector::gray(one), one) };
        let set = packed.texture.uv_set as usize % 2;
        sample_texture(self.lanes, packed, packed.mipmap.encoding, &self.uvs[set], self.footprints[set].as_ref())
    }

    /// The share of the surface that is there. It comes from the full image for every kind of ray, so that cut-outs
    /// neither thin nor thicken with distance.
    #[inline(always)]
    pub fn coverage(&self) -> Float<S> {
        let simd = self.lanes.token();
        let material = self.material;
        let mut alpha = splat(simd, material.alpha);
        if material.has(PackedMaterial::OWN) {
            if !self.mesh.colors.is_empty() {
                alpha *= self.blend(&self.mesh.colors, Vec4::from).1;
            }
            if let Some(packed) = &self.packed.textures[TextureSlot::BaseColor as usize] {
                // Alpha has no curve, and the colour is not needed.
                let uv = &self.uvs[packed.texture.uv_set as usize % 2];
                alpha *= sample_texture(self.lanes, packed, TexelEncoding::Linear, uv, None).1;
            }
        }
        let cut_away = alpha.simd_lt(material.alpha_cutoff) & Mask::splat(simd, material.has(PackedMaterial::MASK));
        if material.has(PackedMaterial::BLEND) { alpha } else { only(!cut_away, splat(simd, 1.0)) }
    }

    /// Of points that a mask does not cut away.
    #[inline(always)]
    pub fn finish(&self) -> Finish<S> {
        let mut finish = Finish::plain(self.material, Vector::splat(self.lanes.token(), self.color));
        if self.material.has(PackedMaterial::BLEND) {
            finish.coverage = self.coverage();
        }
        if self.material.has(PackedMaterial::OWN) && !self.mesh.colors.is_empty() {
            finish.color = finish.color * self.blend(&self.mesh.colors, Vec4::from).0;
        }
        if self.has_textures() {
            finish.color = finish.color * self.sample(TextureSlot::BaseColor).0;
            let metal_and_rough = self.sample(TextureSlot::MetallicRoughness).0;
            finish.roughness *= metal_and_rough.y;
            finish.metallic *= metal_and_rough.z;
            finish.emission = finish.emission * self.sample(TextureSlot::Emissive).0;
            finish.transparency *= self.sample(TextureSlot::Transmission).0.x;
            finish.occlusion +=
                (self.sample(TextureSlot::Occlusion).0.x - 1.0) * self.packed.material().occlusion_strength;
        }
        finish
    }

    /// The blended tangent, its handedness, and the normal texture's texel, from −1 to 1 and scaled.
    #[inline(always)]
    pub fn bump(&self) -> Option<(Vector<S>, Float<S>, Vector<S>)> {
        if self.mesh.tangents.is_empty() || !self.material.has(PackedMaterial::OWN) {
            return None;
        }
        let (own, (tangent, handedness)) = (self.packed.material(), self.blend(&self.mesh.tangents, Vec4::from));
        let texel = self.sample(TextureSlot::Normal).0 * 2.0 - 1.0;
        Some((tangent, handedness, texel * Vec3::new(own.normal_scale, own.normal_scale, 1.0)))
    }
}
