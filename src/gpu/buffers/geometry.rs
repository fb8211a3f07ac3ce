//! A scene's shapes in the GPU's buffers, all under one tree.

use glam::Vec3A;
use wgpu::TextureFormat;

use super::meshes::MeshBuffers;
use crate::error::GpuError;
use crate::gpu::Context;
use crate::gpu::bindings::layout::{INFOS_IN_ROW, WorldLayout};
use crate::gpu::pipelines::variant::Contents;
use crate::math::Aabb32;
use crate::pack::Geometry;
use crate::pack::bvh::{Bvh4Builder, Bvh4Node, RefinedBvh};
use crate::pack::layout::PackedShape;

const SPHERES_IN_LEAF: usize = 4;
const SHAPES_IN_LEAF: usize = 2;
/// Up to this many leaves' worth of primitives, testing them all in step is cheaper than walking a tree.
const TINY_SCENE: usize = 4;

#[derive(Debug)]
pub struct GeometryBuffers {
    pub world: wgpu::Buffer,
    pub spheres: wgpu::Buffer,
    pub shapes: wgpu::Buffer,
    pub infos: wgpu::TextureView,
    pub contents: Contents,
}

impl GeometryBuffers {
    /// Its tree goes after those of `meshes`.
    pub fn new(context: &Context, geometry: &Geometry, meshes: &mut MeshBuffers) -> Result<Self, GpuError> {
        let Geometry { spheres, others, shapes, instances, .. } = geometry;
        let (balls, (bounded, planes)) = (&spheres.balls[..spheres.len()], shapes.split_at(others.len()));
        let sphere_tree = RefinedBvh::new(&spheres.nodes, balls, SPHERES_IN_LEAF, |index| {
            Aabb32::around(balls[index].center.into(), Vec3A::splat(balls[index].radius))
        });
        let shape_balls = &others.balls[..bounded.len()];
        let shape_tree = RefinedBvh::new(&others.nodes, shape_balls, SHAPES_IN_LEAF, |index| bounded[index].bounds());

        let first_sphere = shapes.len() as u32;
        let first_instance = first_sphere + balls.len() as u32;
        let mut trees = Bvh4Builder::after(meshes.node_count);
        let mut roots = vec![trees.add_instances(&instances.group.nodes, first_instance, meshes.tree_depth)];
        let mut loose = 0..first_instance;
        if balls.len().div_ceil(SPHERES_IN_LEAF) + bounded.len().div_ceil(SHAPES_IN_LEAF) > TINY_SCENE {
            roots.extend([trees.add(&shape_tree, 0), trees.add(&sphere_tree, first_sphere)]);
            loose = bounded.len() as u32..first_sphere;
        }
        let root =
            roots.into_iter().flatten().reduce(|left, right| trees.join(left, right)).map(|root| trees.store(root));
        let (root, tree_depth) = root.map_or((Bvh4Node::NO_LINK, 0), |root| (root.link, root.depth.max(1)));
        let world = WorldLayout {
            root,
            first_loose: loose.start,
            end_loose: loose.end,
            first_sphere,
            first_instance,
            first_instance_row: meshes.row_count,
        };
        meshes.set_top(context, &trees.nodes)?;
        meshes.set_instances(context, &instances.placements)?;

        let plane_tags = &others.infos[bounded.len()..];
        let infos = [
            &shape_tree.reorder(&others.infos),
            plane_tags,
            &sphere_tree.reorder(&spheres.infos),
            &instances.group.infos,
        ];
        Ok(Self {
            spheres: context.upload("spheres", &[&sphere_tree.reorder(balls)])?,
            shapes: context.upload("shapes", &[&shape_tree.reorder(bounded), planes])?,
            infos: context.table("primitives", TextureFormat::Rg32Uint, INFOS_IN_ROW, &infos.concat())?,
            world: context.uniform("world", &world)?,
            contents: Contents {
                spheres: !balls.is_empty(),
                solids: bounded.iter().any(|shape| shape.kind < PackedShape::TRIANGLE),
                triangles: bounded.iter().any(|shape| shape.kind == PackedShape::TRIANGLE),
                planes: !planes.is_empty(),
                meshes: !instances.placements.is_empty(),
                textures: meshes.has_textures(),
                tree_depth,
            },
        })
    }
}
