//! A scene's shapes in the GPU's buffers, all under one BVH.

use glam::Vec3A;
use wgpu::TextureFormat;

use super::meshes::MeshBuffers;
use crate::error::GpuError;
use crate::gpu::Context;
use crate::gpu::bindings::layout::{INFOS_IN_ROW, WorldLayout};
use crate::gpu::pipelines::variant::PrimitiveKinds;
use crate::math::Aabb32;
use crate::pack::Geometry;
use crate::pack::bvh::{Bvh4Builder, Bvh4Node, RefinedBvh};
use crate::pack::layout::PackedShape;

const SPHERES_IN_LEAF: usize = 4;
const SHAPES_IN_LEAF: usize = 2;
/// Up to this many leaves' worth of primitives, testing them all in step is cheaper than traversing a BVH.
const TINY_SCENE: usize = 4;

#[derive(Debug)]
pub struct GeometryBuffers {
    pub world: wgpu::Buffer,
    pub spheres: wgpu::Buffer,
    pub shapes: wgpu::Buffer,
    pub infos: wgpu::TextureView,
    pub contents: PrimitiveKinds,
}

impl GeometryBuffers {
    /// Its BVH and its instances go after those of `meshes`.
    pub fn new(context: &Context, geometry: &Geometry, meshes: &mut MeshBuffers) -> Result<Self, GpuError> {
        let Geometry { spheres, others, shapes, instances, .. } = geometry;
        let balls = &spheres.balls[..spheres.len()];
        let (bounded, planes) = shapes.split_at(others.len());
        let sphere_bvh = RefinedBvh::new(&spheres.nodes, balls, SPHERES_IN_LEAF, |index| {
            Aabb32::around(balls[index].center.into(), Vec3A::splat(balls[index].radius))
        });
        let shape_balls = &others.balls[..bounded.len()];
        let shape_bvh = RefinedBvh::new(&others.nodes, shape_balls, SHAPES_IN_LEAF, |index| bounded[index].bounds());

        let first_sphere = shapes.len() as u32;
        let first_instance = first_sphere + balls.len() as u32;
        let mut builder = Bvh4Builder::after(meshes.node_count);
        let mut roots = vec![builder.add_instances(&instances.group.nodes, first_instance, meshes.bvh_depth)];
        let mut loose = 0..first_instance;
        if balls.len().div_ceil(SPHERES_IN_LEAF) + bounded.len().div_ceil(SHAPES_IN_LEAF) > TINY_SCENE {
            roots.extend([builder.add(&shape_bvh, 0), builder.add(&sphere_bvh, first_sphere)]);
            loose = bounded.len() as u32..first_sphere;
        }
        let root =
            roots.into_iter().flatten().reduce(|left, right| builder.join(left, right)).map(|root| builder.store(root));
        let bvh_depth = root.map_or(0, |root| root.depth.max(1));
        let world = WorldLayout {
            root: root.map_or(Bvh4Node::NO_LINK, |root| root.link),
            first_loose: loose.start,
            end_loose: loose.end,
            first_sphere,
            first_instance,
            first_instance_row: meshes.row_count,
            first_texture_row: meshes.first_texture_row,
        };
        meshes.set_top_level(context, &builder.nodes)?;
        meshes.set_instances(context, &instances.placements)?;

        let plane_infos = &others.infos[bounded.len()..];
        let infos = [
            &shape_bvh.reorder(&others.infos),
            plane_infos,
            &sphere_bvh.reorder(&spheres.infos),
            &instances.group.infos,
        ];
        Ok(Self {
            spheres: context.upload("spheres", &[&sphere_bvh.reorder(balls)])?,
            shapes: context.upload("shapes", &[&shape_bvh.reorder(bounded), planes])?,
            infos: context.table("primitives", TextureFormat::Rg32Uint, INFOS_IN_ROW, &infos.concat())?,
            world: context.uniform("world", &world)?,
            contents: PrimitiveKinds {
                spheres: !balls.is_empty(),
                solids: bounded.iter().any(|shape| shape.kind < PackedShape::TRIANGLE),
                triangles: bounded.iter().any(|shape| shape.kind == PackedShape::TRIANGLE),
                planes: !planes.is_empty(),
                meshes: !instances.placements.is_empty(),
                textures: meshes.has_textures(),
                bvh_depth,
            },
        })
    }
}
