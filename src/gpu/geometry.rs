//! A scene's shapes in the GPU's buffers, all under one tree.

use glam::Vec3A;

use super::bindings::uniform;
use super::layout::World;
use super::variant::Contents;
use super::{Context, GpuError};
use crate::pack::Geometry;
use crate::pack::bvh::{Aabb, FinerTree, PairedTrees, Sibling};
use crate::pack::layout::Shape;

const SPHERES_IN_LEAF: usize = 4;
const SHAPES_IN_LEAF: usize = 2;
/// Up to this many leaves' worth of primitives, testing them all in step is cheaper than walking a tree.
const TINY_SCENE: usize = 4;

#[derive(Clone, Debug)]
pub struct GeometryBuffers {
    pub world: wgpu::Buffer,
    pub spheres: wgpu::Buffer,
    pub shapes: wgpu::Buffer,
    pub tags: wgpu::Buffer,
    pub nodes: wgpu::Buffer,
    pub contents: Contents,
}

impl GeometryBuffers {
    pub fn new(context: &Context, geometry: &Geometry) -> Result<Self, GpuError> {
        let Geometry { spheres, others, shapes, .. } = geometry;
        let (balls, (bounded, planes)) = (&spheres.balls[..spheres.len()], shapes.split_at(others.len()));
        let sphere_tree = FinerTree::new(&spheres.nodes, balls, SPHERES_IN_LEAF, |index| {
            Aabb::around(balls[index].center.into(), Vec3A::splat(balls[index].radius))
        });
        let shape_balls = &others.balls[..bounded.len()];
        let shape_tree = FinerTree::new(&others.nodes, shape_balls, SHAPES_IN_LEAF, |index| bounded[index].bounds());

        let first_sphere = shapes.len() as u32;
        let end_loose = first_sphere + balls.len() as u32;
        let mut world = World { root: Sibling::NO_LINK, first_loose: 0, end_loose, first_sphere };
        let (mut trees, mut tree_depth) = (PairedTrees::default(), 0);
        if balls.len().div_ceil(SPHERES_IN_LEAF) + bounded.len().div_ceil(SHAPES_IN_LEAF) > TINY_SCENE {
            let roots = [trees.add(&shape_tree, 0), trees.add(&sphere_tree, first_sphere)];
            if let Some(root) = roots.into_iter().flatten().reduce(|left, right| trees.join(left, right)) {
                world = World { root: root.link, first_loose: bounded.len() as u32, end_loose: first_sphere, ..world };
                tree_depth = root.depth;
            }
        }

        let plane_tags = &others.tags[bounded.len()..];
        let tags = [&shape_tree.reorder(&others.tags), plane_tags, &sphere_tree.reorder(&spheres.tags)];
        Ok(Self {
            nodes: context.upload("tree nodes", &[&trees.nodes])?,
            spheres: context.upload("spheres", &[&sphere_tree.reorder(balls)])?,
            shapes: context.upload("shapes", &[&shape_tree.reorder(bounded), planes])?,
            tags: context.upload("tags", &tags)?,
            world: context.checked(|device| {
                let buffer = uniform(device, "world", size_of::<World>());
                context.queue.write_buffer(&buffer, 0, bytemuck::bytes_of(&world));
                buffer
            })?,
            contents: Contents {
                spheres: !balls.is_empty(),
                solids: bounded.iter().any(|shape| shape.kind < Shape::TRIANGLE),
                triangles: bounded.iter().any(|shape| shape.kind == Shape::TRIANGLE),
                planes: !planes.is_empty(),
                tree_depth,
            },
        })
    }
}
