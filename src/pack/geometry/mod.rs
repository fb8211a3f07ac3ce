//! A scene's shapes as flat arrays under their BVHs.

pub mod input;
mod instances;
mod origin;
pub mod shapes;

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use glam::{DVec3, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use super::bvh::{self, Bvh2Node, Bvh16, BvhPrimitive, LEAF_SIZE};
use super::layout::{PackedShape, PrimitiveInfo, Sphere};
use super::mesh::PackedMesh;
use crate::error::{Error, Invalid};
use crate::io::memory;
use crate::math::Aabb32;
use crate::scene::{self, limits};
use input::{GeometryInput, Part, PlacedModel};
use instances::Instances;

/// Other shapes cost more to test than spheres, so fewer share a leaf.
const SHAPE_LEAF_SIZE: usize = 8;

/// Primitives of one kind with their BVH, in the order of its leaves.
#[derive(Debug, Default)]
pub struct PrimitiveGroup {
    /// Each primitive's bounding sphere, followed by padding, so that a whole vector can be loaded at any leaf.
    pub balls: Vec<Sphere>,
    pub infos: Vec<PrimitiveInfo>,
    pub nodes: Vec<Bvh2Node>,
    bvh16: OnceLock<Bvh16>,
}

impl PrimitiveGroup {
    pub(super) fn new<T: Sync>(
        primitives: &[BvhPrimitive<T>],
        nodes: Vec<Bvh2Node>,
        info: impl Fn(&T) -> PrimitiveInfo + Sync,
    ) -> Self {
        let mut balls = Vec::with_capacity(primitives.len() + LEAF_SIZE);
        balls.par_extend(primitives.par_iter().map(|primitive| bytemuck::cast::<_, Sphere>(primitive.sphere)));
        balls.extend([Sphere::default(); LEAF_SIZE]);
        Self {
            balls,
            infos: primitives.par_iter().map(|primitive| info(&primitive.payload)).collect(),
            nodes,
            bvh16: OnceLock::new(),
        }
    }

    /// The number of primitives in the BVH.
    pub fn len(&self) -> usize {
        self.nodes.first().map_or(0, |root| root.count as usize)
    }

    pub fn bvh16(&self) -> &Bvh16 {
        cached(&self.bvh16, || Bvh16::new(&self.nodes))
    }
}

/// Like `get_or_init`, but `make` runs outside the cell's lock: a rayon thread that held it while it waited could pick
/// up a job that needs it.
pub(super) fn cached<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}

/// Everything that depends on the shapes alone.
#[derive(Debug)]
pub struct Geometry {
    pub input: GeometryInput,
    /// The scene's point that packed positions are measured from.
    pub origin: DVec3,
    pub spheres: PrimitiveGroup,
    /// The other shapes. Planes have infos after those of the BVH's shapes, but no bounding spheres.
    pub others: PrimitiveGroup,
    /// The shapes of `others`: those in the BVH, then the planes.
    pub shapes: Vec<PackedShape>,
    pub instances: Instances,
}

impl Geometry {
    /// Takes over the BVHs of those meshes of an `earlier` geometry that are still in use.
    pub fn new(input: GeometryInput, earlier: Option<&Self>) -> Result<Self, Error> {
        if input.primitive_count() > limits::PRIMITIVES {
            let reason = format!("hold more than {} shapes; hide or filter some out", limits::PRIMITIVES);
            return Err(Invalid::new("models", reason).into());
        }
        let earlier_meshes = earlier.map_or(&[][..], |earlier| &earlier.instances.meshes);
        memory::claim(packing_bytes(&input, earlier_meshes), "the scene's BVHs")?;
        let origin = input.origin();
        let spheres = pack_spheres(&input, origin);
        let (others, shapes) = pack_others(&input, origin);
        let instances = Instances::new(&input, origin, earlier_meshes)?;
        let geometry = Self { input, origin, spheres, others, shapes, instances };
        let reach = geometry.bounds().map_or(0.0, Aabb32::magnitude);
        if f64::from(reach) > 10.0 * limits::MAGNITUDE {
            let reason = format!("reach farther than {:e}; lower their `scale`", limits::MAGNITUDE);
            return Err(Invalid::new("models", reason).into());
        }
        Ok(geometry)
    }

    /// Whether it can stand for `input`: it has the same shapes, and all the textures that `input` shows.
    pub fn serves(&self, input: &GeometryInput) -> bool {
        let mut models = self.input.models.iter().zip(&input.models);
        self.input == *input && models.all(|(packed, wanted)| packed.shows_textures || !wanted.shows_textures)
    }

    pub fn groups(&self) -> [&PrimitiveGroup; 3] {
        [&self.spheres, &self.others, &self.instances.group]
    }

    /// The box around everything finite, in packed space.
    pub fn bounds(&self) -> Option<Aabb32> {
        self.groups().iter().filter_map(|group| Some(group.nodes.first()?.bounds)).reduce(Aabb32::union)
    }

    /// The greatest `direction · p` over the finite shapes, in packed space. `direction` is a unit vector.
    ///
    /// Stray particles are left out, so that framing ignores them.
    pub fn support(&self, direction: Vec3) -> f32 {
        let of_sphere =
            |index: usize| self.spheres.balls[index].center.dot(direction) + self.spheres.balls[index].radius;
        let of_other = |index: usize| self.shapes[index].support(direction);
        let of_instance = |index: usize| self.instances.support(index, direction);
        let has_strays = self.input.models.iter().any(|model| !model.shapes.strays.spheres.is_empty());
        let groups = self.groups().into_iter().zip([&of_sphere as &dyn Fn(usize) -> f32, &of_other, &of_instance]);
        groups
            .map(|(group, of_primitive)| {
                let is_stray = |index: usize| has_strays && self.is_stray(group.infos[index]);
                bvh::support(&group.nodes, direction, &|index| {
                    if is_stray(index) { f32::MIN } else { of_primitive(index) }
                })
            })
            .fold(f32::MIN, f32::max)
    }

    fn is_stray(&self, info: PrimitiveInfo) -> bool {
        match self.input.part(info.id) {
            Part::ModelSphere { model, sphere } => self.input.models[model].shapes.strays.has_sphere(sphere),
            Part::ModelRod { model, rod } => self.input.models[model].shapes.strays.has_rod(rod),
            _ => false,
        }
    }
}

/// A low estimate of the memory that packing takes, so that no job that fits is refused.
fn packing_bytes(input: &GeometryInput, earlier_meshes: &[Arc<PackedMesh>]) -> usize {
    const SPHERE: usize = 56;
    const ROD: usize = 170;
    const INSTANCE: usize = 400;
    const TRIANGLE: usize = 80;
    let mut counted: HashSet<_> = earlier_meshes.iter().map(|mesh| Arc::as_ptr(&mesh.model)).collect();
    let mut bytes = input.objects.len() * SPHERE;
    for model in &input.models {
        bytes += model.shapes.spheres.len() * SPHERE + model.shapes.rods.len() * ROD;
        let Some(data) = &model.meshes else { continue };
        bytes += data.instances.len() * INSTANCE;
        if counted.insert(Arc::as_ptr(data)) {
            bytes += data.meshes.iter().map(|mesh| mesh.triangles.len() * TRIANGLE).sum::<usize>();
        }
    }
    bytes
}

fn pack_spheres(input: &GeometryInput, origin: DVec3) -> PrimitiveGroup {
    let primitive = |center: DVec3, radius: f64, info| BvhPrimitive {
        sphere: (center - origin).extend(radius).as_vec4().into(),
        payload: info,
    };
    let mut primitives = Vec::with_capacity(
        input.objects.len() + input.models.iter().map(|model| model.shapes.spheres.len()).sum::<usize>(),
    );
    for (shape, info) in &input.objects {
        if let scene::Shape::Sphere { center, radius } = *shape {
            primitives.push(primitive(center, radius, *info));
        }
    }
    for model in &input.models {
        let spheres = model.shapes.spheres.par_iter().zip(&model.shapes.sphere_swatches).enumerate();
        primitives.par_extend(spheres.map(|(index, (sphere, &swatch))| {
            primitive(model.place(sphere.truncate()), f64::from(sphere.w) * model.scale, model.info(index, swatch))
        }));
    }
    let bounds = |primitive: &BvhPrimitive<PrimitiveInfo>| {
        Aabb32::around(Vec3A::from_vec4(Vec4::from(primitive.sphere)), Vec3A::splat(primitive.sphere[3]))
    };
    let nodes = bvh::build(&mut primitives, LEAF_SIZE, bounds);
    PrimitiveGroup::new(&primitives, nodes, |info| *info)
}

fn pack_others(input: &GeometryInput, origin: DVec3) -> (PrimitiveGroup, Vec<PackedShape>) {
    let pack = |shape: scene::Shape, info: PrimitiveInfo| Some((PackedShape::pack(&shape, origin)?, info));
    let (planes, mut bounded): (Vec<_>, Vec<_>) =
        input.objects.iter().filter_map(|&(shape, info)| pack(shape, info)).partition(|(shape, _)| shape.is_plane());
    // A rod of no length is marked as a plane and removed afterwards, since a parallel filter would copy twice.
    let degenerate = (PackedShape { kind: PackedShape::PLANE, ..PackedShape::default() }, PrimitiveInfo::default());
    for model in &input.models {
        bounded.par_extend((0..model.shapes.rods.len()).into_par_iter().map(|index| {
            let (shape, info) = rod(model, index);
            pack(shape, info).unwrap_or(degenerate)
        }));
    }
    bounded.retain(|(shape, _)| !shape.is_plane());

    let primitive = |(index, (shape, _)): (usize, &(PackedShape, PrimitiveInfo))| BvhPrimitive {
        sphere: bytemuck::cast(shape.bounding_sphere()),
        payload: index as u32,
    };
    let mut primitives: Vec<_> = bounded.par_iter().enumerate().map(primitive).collect();
    let boxes: Vec<_> = bounded.par_iter().map(|(shape, _)| shape.bounds()).collect();
    let leaf_size = if primitives.len() <= LEAF_SIZE { LEAF_SIZE } else { SHAPE_LEAF_SIZE };
    let nodes = bvh::build(&mut primitives, leaf_size, |primitive| boxes[primitive.payload as usize]);
    drop(boxes);

    let mut group = PrimitiveGroup::new(&primitives, nodes, |&index| bounded[index as usize].1);
    let mut shapes: Vec<_> = primitives.par_iter().map(|primitive| bounded[primitive.payload as usize].0).collect();
    shapes.extend(planes.iter().map(|(shape, _)| shape));
    group.infos.extend(planes.iter().map(|(_, info)| info));
    (group, shapes)
}

fn rod(model: &PlacedModel, index: usize) -> (scene::Shape, PrimitiveInfo) {
    let rod = model.shapes.rods[index];
    let cylinder =
        scene::Shape::cylinder(model.place(rod.from), model.place(rod.to), f64::from(rod.radius) * model.scale);
    (cylinder, model.info(model.shapes.spheres.len() + index, rod.swatch))
}
