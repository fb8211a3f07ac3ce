//! The scene as the kernel sees it, and the state that one thread traces with.

use std::ops::{Add, Range};
use std::sync::Arc;

use super::defer::Deferred;
use super::inspect::Recorder;
use super::mesh::Piercing;
use super::nearby::Neighbourhood;
use super::simd::*;
use super::trace::Branch;
use super::view_list::InView;
use crate::pack::bvh::{Child, WideNode};
use crate::pack::layout::{Frame, Light, Material, Paint, Shape, Sphere, Tag};
use crate::pack::mesh::{Instance, PackedMesh};
use crate::pack::sky::PackedSky;
use crate::pack::{Group, PackedScene};

/// A primitive's number is its index in its group, with one of these bits unless it is a sphere.
pub const OTHER: u32 = 1 << 31;
pub const INSTANCE: u32 = 1 << 30;
pub const INDEX: u32 = INSTANCE - 1;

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

pub struct Tree<'a> {
    pub root: Option<Child>,
    pub nodes: &'a [WideNode],
    pub balls: &'a [Sphere],
    pub tags: &'a [Tag],
}

impl<'a> Tree<'a> {
    fn new(group: &'a Group) -> Self {
        let wide = group.wide();
        Self { root: wide.root, nodes: &wide.nodes, balls: &group.balls, tags: &group.tags }
    }

    /// The centres and radii of a leaf's balls, and of those after it up to a whole vector.
    #[inline(always)]
    pub fn leaf_balls<S: Simd>(&self, simd: S, leaf: Child) -> (Vector<S>, Float<S>) {
        let balls = &self.balls[leaf.primitives().start as usize..][..LANES];
        let [x, y, z, radii] = columns(simd, &bytemuck::cast_slice(balls)[0]);
        (Vector { x, y, z }, radii)
    }
}

/// What the shader finds in its bindings.
pub struct World<'a> {
    pub frame: &'a Frame,
    pub lights: &'a [Light],
    pub spheres: Tree<'a>,
    pub others: Tree<'a>,
    pub instances: Tree<'a>,
    pub placements: &'a [Instance],
    pub meshes: &'a [Arc<PackedMesh>],
    pub sky: Option<&'a PackedSky>,
    pub shapes: &'a [Shape],
    /// The indices of the planes in `shapes`.
    pub planes: Range<u32>,
    /// Up to 32 of the planes and triangles outside the trees' nodes: floors and walls, which most rays start on.
    pub flats: Vec<u32>,
    pub paints: &'a [Paint],
    pub materials: &'a [Material],
    pub has_glass: bool,
    /// Whether there are meshes or PBR materials.
    pub has_detail: bool,
    /// Whether shadow rays can wait in streams, and would gain by it.
    pub suits_streams: bool,
    /// Whether any tree has nodes, and is not just a leaf.
    pub has_nodes: bool,
}

impl<'a> World<'a> {
    pub fn new(scene: &'a PackedScene) -> Self {
        let (geometry, palette) = (&*scene.geometry, &*scene.palette);
        let [spheres, others, instances] = geometry.groups().map(Tree::new);
        geometry.instances.meshes.iter().for_each(|mesh| _ = mesh.wide());
        let has_nodes = [&spheres, &others, &instances].iter().any(|tree| !tree.nodes.is_empty());
        let loose = if others.nodes.is_empty() { 0 } else { geometry.others.len() }..geometry.shapes.len();
        let flats = loose.filter(|&index| geometry.shapes[index].kind >= Shape::TRIANGLE).take(32);
        Self {
            flats: flats.map(|index| index as u32 | OTHER).collect(),
            frame: &scene.frame,
            lights: &scene.packed_lights,
            has_nodes,
            suits_streams: !palette.has_glass && (has_nodes || instances.root.is_some()),
            has_detail: palette.has_pbr || instances.root.is_some(),
            instances,
            placements: &geometry.instances.placements,
            meshes: &geometry.instances.meshes,
            sky: scene.sky.as_deref(),
            spheres,
            others,
            shapes: &geometry.shapes,
            planes: geometry.others.len() as u32..geometry.shapes.len() as u32,
            paints: &palette.paints,
            materials: &palette.materials,
            has_glass: palette.has_glass,
        }
    }

    #[inline(always)]
    pub fn shape(&self, primitive: u32) -> &'a Shape {
        &self.shapes[(primitive & INDEX) as usize]
    }

    #[inline(always)]
    pub fn is_plane(&self, primitive: u32) -> bool {
        primitive & OTHER != 0 && primitive & INDEX >= self.planes.start
    }

    #[inline(always)]
    fn tree(&self, primitive: u32) -> &Tree<'a> {
        match primitive & !INDEX {
            0 => &self.spheres,
            OTHER => &self.others,
            _ => &self.instances,
        }
    }

    #[inline(always)]
    pub fn ball(&self, primitive: u32) -> &'a Sphere {
        &self.tree(primitive).balls[(primitive & INDEX) as usize]
    }

    #[inline(always)]
    pub fn tag(&self, primitive: u32) -> Tag {
        self.tree(primitive).tags[(primitive & INDEX) as usize]
    }

    #[inline(always)]
    pub fn paint(&self, primitive: u32) -> &'a Paint {
        &self.paints[self.tag(primitive).paint as usize]
    }

    #[inline(always)]
    pub fn material(&self, primitive: u32) -> &'a Material {
        &self.materials[self.paint(primitive).material as usize]
    }

    #[inline(always)]
    pub fn is_see_through(&self, primitive: u32) -> bool {
        self.has_glass && self.material(primitive).has(Material::SEE_THROUGH)
    }

    #[inline(always)]
    pub fn instance(&self, primitive: u32) -> &'a Instance {
        &self.placements[(primitive & INDEX) as usize]
    }

    #[inline(always)]
    pub fn mesh(&self, primitive: u32) -> &'a PackedMesh {
        &self.meshes[self.instance(primitive).mesh as usize]
    }
}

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

/// One thread's stacks and counters, kept from packet to packet.
pub struct Tracer<'a, S: Simd> {
    pub simd: S,
    pub world: &'a World<'a>,
    /// The triangle of each lane whose latest hit is on a mesh.
    pub piercings: [Piercing; LANES],
    pub branches: Vec<Branch<S>>,
    /// For the packet being traced.
    pub in_view: Option<InView>,
    /// One for the camera rays' hits, and one each for the first few paths beyond.
    pub neighbourhoods: Vec<Neighbourhood>,
    /// With none, every shadow ray is traced at once.
    pub deferred: Option<Deferred>,
    pub counts: RayCounts,
    /// Told of everything that happens to the first lane.
    pub recorder: Option<Recorder<'a>>,
}

impl<'a, S: Simd> Tracer<'a, S> {
    pub fn new(simd: S, world: &'a World<'a>) -> Self {
        let counts = RayCounts::default();
        // A block's next packets are a few packet widths away; a packet's next samples, hardly any.
        let growth = if world.frame.jitter == 0 { [4.0, 1.0] } else { [1.5, 1.5] };
        let paths = if world.has_nodes { 1 } else { 8 };
        let neighbourhoods = (0..paths).map(|path| Neighbourhood::new(world, growth[path.min(1)])).collect();
        Self {
            simd,
            world,
            piercings: Default::default(),
            branches: Vec::new(),
            in_view: None,
            neighbourhoods,
            deferred: None,
            counts,
            recorder: None,
        }
    }
}

impl<S: Simd> ExtractToken for Tracer<'_, S> {
    type S = S;

    #[inline(always)]
    fn token(&self) -> S {
        self.simd
    }
}
