//! The scene as the kernel sees it.

use std::ops::Range;
use std::sync::Arc;

use arrayvec::ArrayVec;
use glam::Vec3;

use super::accel::culling::light_list::FlatSides;
use super::math::*;
use crate::math::Aabb32;
use crate::pack::bvh::{Bvh16Link, Bvh16Node};
use crate::pack::layout::{
    Appearance, PackedLayers, PackedLight, PackedMaterial, PackedShape, PrimitiveInfo, Sphere, Uniforms,
};
use crate::pack::mesh::{PackedInstance, PackedMesh};
use crate::pack::mipmap::PackedTexture;
use crate::pack::sky::PackedSky;
use crate::pack::{PackedScene, PrimitiveGroup};

/// A primitive's number is its index in its group, with one of these bits unless it is a sphere.
pub const OTHER: u32 = 1 << 31;
pub const INSTANCE: u32 = 1 << 30;
pub const FAMILY: u32 = OTHER | INSTANCE;
/// In a shortlist, this bit marks a triangle whose edges the packet's rays are known to pass within.
pub const WITHIN_EDGES: u32 = 1 << 29;
pub const INDEX: u32 = WITHIN_EDGES - 1;

/// The packets in a wave. With sixteen, a vector has a lane for each packet, and one byte numbers any ray.
pub const PACKETS: usize = LANES;

pub const RAYS: usize = PACKETS * LANES;

/// One value for each packet of a wave, or for some of them.
pub type PerPacket<T> = ArrayVec<T, PACKETS>;

#[inline(always)]
pub fn packet_and_lane(ray: u8) -> (usize, usize) {
    (usize::from(ray) / LANES, usize::from(ray) % LANES)
}

/// A packet of rays with unit directions.
#[derive(Clone, Copy)]
pub struct Rays<S: Simd> {
    pub origin: Vector<S>,
    pub direction: Vector<S>,
}

impl<S: Simd> ExtractToken for Rays<S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.origin.x.simd
    }
}

/// The BVH over one group of primitives: the spheres, the other shapes, or the mesh instances.
pub struct GroupBvh<'a> {
    /// The high bits of its primitives' numbers.
    pub family: u32,
    /// `None` if it is empty, or if its few primitives are in `World::loose`.
    pub root: Option<Bvh16Link>,
    /// The centre and half size of the box around it.
    pub bounds: [Vec3; 2],
    pub nodes: &'a [Bvh16Node],
    pub balls: &'a [Sphere],
    pub infos: &'a [PrimitiveInfo],
}

impl<'a> GroupBvh<'a> {
    fn new(group: &'a PrimitiveGroup, family: u32) -> Self {
        let wide = group.bvh16();
        let bounds = group.nodes.first().map_or(Aabb32::EMPTY, |root| root.bounds);
        let bounds = [bounds.center().into(), bounds.padded_half_size().into()];
        Self { family, root: wide.root, bounds, nodes: &wide.nodes, balls: &group.balls, infos: &group.infos }
    }

    /// Takes the primitives out of a BVH that is just a leaf.
    fn loosen(&mut self) -> impl Iterator<Item = Loose> + use<'a> {
        let leaf = self.root.take_if(|root| root.is_leaf());
        let balls = self.balls;
        let family = self.family;
        let loose = move |index: u32| Loose { primitive: index | family, bounds: balls[index as usize], flat_bit: 0 };
        leaf.into_iter().flat_map(Bvh16Link::primitives).map(loose)
    }

    /// The centres and radii of a leaf's bounding spheres. The lanes past its end hold those of later leaves.
    #[inline(always)]
    pub fn leaf_spheres<S: Simd>(&self, simd: S, leaf: Bvh16Link) -> (Vector<S>, Float<S>) {
        let balls = &self.balls[leaf.primitives().start as usize..][..LANES];
        let [x, y, z, radii] = columns(simd, &bytemuck::cast_slice(balls)[0]);
        (Vector { x, y, z }, radii)
    }
}

/// A primitive of a group that is too small to need a BVH.
pub struct Loose {
    pub primitive: u32,
    pub bounds: Sphere,
    /// For a triangle, the bit of its index in `World::flats`.
    pub flat_bit: u64,
}

/// The packed scene, with the same content as the shader's bindings.
pub struct World<'a> {
    pub uniforms: &'a Uniforms,
    pub lights: &'a [PackedLight],
    pub spheres: GroupBvh<'a>,
    pub others: GroupBvh<'a>,
    pub instances: GroupBvh<'a>,
    pub packed_instances: &'a [PackedInstance],
    pub meshes: &'a [Arc<PackedMesh>],
    pub sky: Option<&'a PackedSky>,
    pub shapes: &'a [PackedShape],
    /// The indices of the planes in `shapes`.
    planes: Range<u32>,
    pub loose: Vec<Loose>,
    /// The loose triangles, then the planes unless they are too many. These are floors and walls, which most rays start
    /// on.
    pub flats: Vec<&'a PackedShape>,
    /// The bits of the planes' indices in `flats`, if they are there.
    pub plane_bits: Option<u64>,
    pub light_sides: Vec<FlatSides>,
    pub appearances: &'a [Appearance],
    pub materials: &'a [PackedMaterial],
    pub layers: &'a [PackedLayers],
    /// Those of the scene's own materials.
    pub textures: &'a [Arc<PackedTexture>],
    /// For each appearance, the number of the ghost or the medium that it is part of, or 0.
    pub groups: &'a [u32],
    pub has_glass: bool,
    /// Whether any material is a ghost or absorbs with depth.
    pub has_ghosts_or_absorption: bool,
    /// Whether what happens at a surface may depend on those that the ray crossed before.
    pub needs_history: bool,
    /// Whether there are meshes, textures or PBR materials.
    pub has_meshes_or_pbr: bool,
    /// Ray cones are tracked only if this is set.
    pub has_textures: bool,
    /// Whether any BVH has a root.
    pub has_bvhs: bool,
}

impl<'a> World<'a> {
    pub fn new(scene: &'a PackedScene) -> Self {
        let geometry = &*scene.geometry;
        let material_table = &*scene.material_table;
        let mut spheres = GroupBvh::new(&geometry.spheres, 0);
        let mut others = GroupBvh::new(&geometry.others, OTHER);
        let instances = GroupBvh::new(&geometry.instances.group, INSTANCE);
        geometry.instances.build_mesh_bvh16s();
        let mut loose: Vec<_> = others.loosen().chain(spheres.loosen()).collect();
        let mut flats = Vec::new();
        let planes = &geometry.shapes[geometry.others.len()..];
        for loose in loose.iter_mut().filter(|loose| loose.primitive & OTHER != 0) {
            let shape = &geometry.shapes[(loose.primitive & INDEX) as usize];
            if shape.kind == PackedShape::TRIANGLE {
                loose.flat_bit = 1 << flats.len();
                flats.push(shape);
            }
        }
        let plane_bits = (flats.len() + planes.len() < 64).then(|| ((1 << planes.len()) - 1) << flats.len());
        flats.extend(planes.iter().filter(|_| plane_bits.is_some()));
        let has_shape_textures = material_table.has(PackedMaterial::TEXTURED);
        Self {
            light_sides: scene.packed_lights.iter().map(|light| FlatSides::of_light(&flats, light)).collect(),
            loose,
            flats,
            plane_bits,
            uniforms: &scene.uniforms,
            lights: &scene.packed_lights,
            has_bvhs: [&spheres, &others, &instances].iter().any(|bvh| bvh.root.is_some()),
            has_meshes_or_pbr: material_table.has_pbr || has_shape_textures || instances.root.is_some(),
            has_textures: has_shape_textures || geometry.instances.has_textures && instances.root.is_some(),
            instances,
            packed_instances: &geometry.instances.placements,
            meshes: &geometry.instances.meshes,
            sky: scene.sky.as_deref(),
            spheres,
            others,
            shapes: &geometry.shapes,
            planes: geometry.others.len() as u32..geometry.shapes.len() as u32,
            appearances: &material_table.appearances,
            materials: &material_table.materials,
            layers: &material_table.layers,
            textures: &material_table.textures,
            groups: &material_table.groups,
            needs_history: material_table.needs_history(),
            has_glass: material_table.has_glass,
            has_ghosts_or_absorption: material_table.has(PackedMaterial::GHOST | PackedMaterial::ABSORBS),
        }
    }

    #[inline(always)]
    pub fn bvhs(&self) -> [&GroupBvh<'a>; 3] {
        [&self.spheres, &self.others, &self.instances]
    }

    /// The planes, as primitives.
    #[inline(always)]
    pub fn planes(&self) -> impl Iterator<Item = u32> + use<> {
        self.planes.clone().map(|plane| plane & INDEX | OTHER)
    }

    #[inline(always)]
    pub fn shape(&self, primitive: u32) -> &'a PackedShape {
        &self.shapes[(primitive & INDEX) as usize]
    }

    #[inline(always)]
    fn bvh(&self, primitive: u32) -> &GroupBvh<'a> {
        match primitive & FAMILY {
            0 => &self.spheres,
            OTHER => &self.others,
            _ => &self.instances,
        }
    }

    #[inline(always)]
    pub fn bounding_sphere(&self, primitive: u32) -> &'a Sphere {
        &self.bvh(primitive).balls[(primitive & INDEX) as usize]
    }

    #[inline(always)]
    pub fn info(&self, primitive: u32) -> PrimitiveInfo {
        self.bvh(primitive).infos[(primitive & INDEX) as usize]
    }

    #[inline(always)]
    pub fn appearance(&self, primitive: u32) -> &'a Appearance {
        &self.appearances[self.info(primitive).appearance as usize]
    }

    #[inline(always)]
    pub fn material(&self, primitive: u32) -> &'a PackedMaterial {
        &self.materials[self.appearance(primitive).material as usize]
    }

    #[inline(always)]
    pub fn is_see_through(&self, primitive: u32) -> bool {
        self.has_glass && self.material(primitive).has(PackedMaterial::SEE_THROUGH)
    }

    /// Whether what it does to a shadow ray depends on the other surfaces that the ray crosses.
    #[inline(always)]
    pub fn is_ghost_or_absorbs(&self, primitive: u32) -> bool {
        self.has_ghosts_or_absorption && self.material(primitive).has(PackedMaterial::GHOST | PackedMaterial::ABSORBS)
    }

    #[inline(always)]
    pub fn group(&self, primitive: u32) -> u32 {
        self.groups[self.info(primitive).appearance as usize]
    }

    #[inline(always)]
    pub fn instance(&self, primitive: u32) -> &'a PackedInstance {
        &self.packed_instances[(primitive & INDEX) as usize]
    }

    #[inline(always)]
    pub fn mesh(&self, primitive: u32) -> &'a PackedMesh {
        &self.meshes[self.instance(primitive).mesh as usize]
    }
}
