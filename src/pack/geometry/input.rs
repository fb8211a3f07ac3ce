//! The part of a scene that decides its geometry, with every primitive numbered.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::origin::{Landmark, among_the_small, among_triangles};
use crate::assets::Assets;
use crate::data::MeshModel;
use crate::pack::layout::PrimitiveInfo;
use crate::pack::mipmap::texture_lookups;
use crate::represent::{ModelShapes, SwatchedMeshes};
use crate::scene::{Scene, Shape};

/// What a ray hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Part {
    /// An index into [`Scene::objects`].
    Object(usize),
    /// One of a model's spheres.
    ModelSphere {
        /// An index into [`Scene::models`].
        model: usize,
        /// An index into its [`ModelShapes::spheres`].
        sphere: usize,
    },
    /// One of a model's rods.
    ModelRod {
        /// An index into [`Scene::models`].
        model: usize,
        /// An index into its [`ModelShapes::rods`].
        rod: usize,
    },
    /// One of a model's meshes.
    ModelMesh {
        /// An index into [`Scene::models`].
        model: usize,
        /// An index into its [`MeshModel::instances`].
        instance: usize,
    },
}

/// Two scenes with equal inputs share their geometry, whatever their materials, lights and cameras.
#[derive(Debug, PartialEq)]
pub struct GeometryInput {
    pub objects: Vec<(Shape, PrimitiveInfo)>,
    pub models: Vec<PlacedModel>,
}

#[derive(Debug)]
pub struct PlacedModel {
    pub shapes: Arc<ModelShapes>,
    pub meshes: Option<Arc<MeshModel>>,
    /// The same meshes, if they are those of representations.
    swatched_meshes: Option<Arc<SwatchedMeshes>>,
    pub scene_from_file: DAffine3,
    pub scale: f64,
    /// Whether its meshes have textures that the model's `material` does not replace. Equality ignores this.
    pub shows_textures: bool,
    /// The appearance of its first swatch and the id of its first primitive.
    first: PrimitiveInfo,
    /// The appearances of its meshes' materials follow those of its swatches.
    swatches: u32,
}

impl PartialEq for PlacedModel {
    fn eq(&self, other: &Self) -> bool {
        let meshes = |model: &Self| model.meshes.as_ref().map(|meshes| (Arc::as_ptr(meshes), model.swatches));
        Arc::ptr_eq(&self.shapes, &other.shapes)
            && meshes(self) == meshes(other)
            && self.scene_from_file == other.scene_from_file
            && self.first == other.first
    }
}

impl PlacedModel {
    pub fn place(&self, point: Vec3) -> DVec3 {
        self.scene_from_file.transform_point3(self.shapes.origin + point.as_dvec3())
    }

    pub fn info(&self, primitive: usize, swatch: u32) -> PrimitiveInfo {
        PrimitiveInfo { appearance: self.first.appearance + swatch, id: self.first.id + primitive as u32 }
    }

    pub fn instance_info(&self, instance: usize, material: u32) -> PrimitiveInfo {
        let swatch =
            self.swatched_meshes.as_ref().map_or(self.swatches + material, |it| it.instance_swatches[instance]);
        self.info(self.shapes.spheres.len() + self.shapes.rods.len() + instance, swatch)
    }

    fn primitive_count(&self) -> usize {
        self.shapes.spheres.len()
            + self.shapes.rods.len()
            + self.meshes.as_ref().map_or(0, |meshes| meshes.instances.len())
    }

    /// A model of particles has size 0 here, since precision matters at the scale of one particle.
    fn landmark(&self) -> Landmark {
        let in_file = self.meshes.as_deref().and_then(among_triangles).unwrap_or(self.shapes.origin);
        let size = self.meshes.as_ref().map_or(0.0, |meshes| meshes.bounds.diagonal());
        Landmark { center: self.scene_from_file.transform_point3(in_file), size: size * self.scale }
    }
}

impl GeometryInput {
    /// `first_appearances` has the first appearance of each object, then of each model.
    pub fn new(scene: &Scene, assets: &Assets, first_appearances: &[u32]) -> Self {
        let (of_objects, of_models) = first_appearances.split_at(scene.objects.len());
        let objects = scene.objects.iter().zip(of_objects).zip(0..);
        let objects =
            objects.map(|((object, &appearance), id)| (object.shape, PrimitiveInfo { appearance, id })).collect();
        let mut input = Self { objects, models: Vec::new() };
        let mut id = scene.objects.len();
        for ((model, loaded), &appearance) in scene.models.iter().zip(&assets.models).zip(of_models) {
            let placed = PlacedModel {
                shapes: Arc::clone(&loaded.shapes),
                meshes: loaded.drawn_meshes().cloned(),
                swatched_meshes: loaded.swatched_meshes.clone(),
                scene_from_file: model.scene_from_file(),
                swatches: loaded.swatches.len() as u32,
                scale: model.scale,
                shows_textures: texture_lookups(model, loaded) > 0,
                first: PrimitiveInfo { appearance, id: id as u32 },
            };
            id += placed.primitive_count();
            input.models.push(placed);
        }
        input
    }

    pub fn primitive_count(&self) -> usize {
        self.objects.len() + self.models.iter().map(PlacedModel::primitive_count).sum::<usize>()
    }

    /// What the primitive with this `id` stands for.
    pub fn part(&self, id: u32) -> Part {
        let Some(model) = self.models.iter().rposition(|model| model.first.id <= id) else {
            return Part::Object(id as usize);
        };
        let index = (id - self.models[model].first.id) as usize;
        let shapes = &self.models[model].shapes;
        let Some(rod) = index.checked_sub(shapes.spheres.len()) else {
            return Part::ModelSphere { model, sphere: index };
        };
        rod.checked_sub(shapes.rods.len())
            .map_or(Part::ModelRod { model, rod }, |instance| Part::ModelMesh { model, instance })
    }

    /// The reverse of [`GeometryInput::part`].
    pub fn id(&self, part: Part) -> u32 {
        let (model, index) = match part {
            Part::Object(index) => return index as u32,
            Part::ModelSphere { model, sphere } => (model, sphere),
            Part::ModelRod { model, rod } => (model, self.models[model].shapes.spheres.len() + rod),
            Part::ModelMesh { model, instance } => return self.models[model].instance_info(instance, 0).id,
        };
        self.models[model].info(index, 0).id
    }

    /// The point that packed positions are measured from.
    pub fn origin(&self) -> DVec3 {
        let bounded = self
            .objects
            .iter()
            .filter_map(|(shape, _)| Some(Landmark { center: shape.center(), size: shape.bounds()?.diagonal() }));
        among_the_small(self.models.iter().map(PlacedModel::landmark).chain(bounded).collect())
            .unwrap_or_else(|| self.objects.first().map_or(DVec3::ZERO, |(plane, _)| plane.center()))
    }
}
