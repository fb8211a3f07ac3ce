//! The part of a scene that decides its geometry, with every primitive numbered.

use std::sync::Arc;

use glam::{DAffine3, DVec3, Vec3};

use super::layout::Tag;
use crate::import::{Assets, ModelShapes};
use crate::scene::{Scene, Shape};

/// What a ray hit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
}

/// Two scenes with equal sources share their geometry, whatever their materials, lights and cameras.
#[derive(Debug, PartialEq)]
pub struct Source {
    pub objects: Vec<(Shape, Tag)>,
    pub models: Vec<PlacedModel>,
}

#[derive(Debug)]
pub struct PlacedModel {
    pub shapes: Arc<ModelShapes>,
    pub scene_from_shapes: DAffine3,
    pub scale: f64,
    /// The paint of its first swatch and the order of its first primitive.
    first: Tag,
}

impl PartialEq for PlacedModel {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.shapes, &other.shapes)
            && self.scene_from_shapes == other.scene_from_shapes
            && self.first == other.first
    }
}

impl PlacedModel {
    pub fn place(&self, point: Vec3) -> DVec3 {
        self.scene_from_shapes.transform_point3(point.as_dvec3())
    }

    pub fn tag(&self, primitive: usize, swatch: u32) -> Tag {
        Tag { paint: self.first.paint + swatch, order: self.first.order + primitive as u32 }
    }

    fn primitive_count(&self) -> usize {
        self.shapes.spheres.len() + self.shapes.rods.len()
    }
}

impl Source {
    /// `first_paints` has the first paint of each object, then of each model.
    pub fn new(scene: &Scene, assets: &Assets, first_paints: &[u32]) -> Self {
        let (object_paints, model_paints) = first_paints.split_at(scene.objects.len());
        let objects = scene.objects.iter().zip(object_paints).zip(0..);
        let objects = objects.map(|((object, &paint), order)| (object.shape, Tag { paint, order })).collect();
        let mut source = Self { objects, models: Vec::new() };
        let mut order = scene.objects.len();
        for ((model, loaded), &paint) in scene.models.iter().zip(&assets.models).zip(model_paints) {
            let placed = PlacedModel {
                shapes: Arc::clone(&loaded.shapes),
                scene_from_shapes: model.scene_from_file() * DAffine3::from_translation(loaded.shapes.origin),
                scale: model.scale,
                first: Tag { paint, order: order as u32 },
            };
            order += placed.primitive_count();
            source.models.push(placed);
        }
        source
    }

    pub fn primitive_count(&self) -> usize {
        self.objects.len() + self.models.iter().map(PlacedModel::primitive_count).sum::<usize>()
    }

    /// What the primitive with this `order` stands for.
    pub fn part(&self, order: u32) -> Part {
        let Some(model) = self.models.iter().rposition(|model| model.first.order <= order) else {
            return Part::Object(order as usize);
        };
        let index = (order - self.models[model].first.order) as usize;
        match index.checked_sub(self.models[model].shapes.spheres.len()) {
            None => Part::ModelSphere { model, sphere: index },
            Some(rod) => Part::ModelRod { model, rod },
        }
    }

    /// A point among the small things, where precision matters most. A huge ground sphere does not move it.
    pub fn middle(&self) -> DVec3 {
        let bounded = self.objects.iter().filter_map(|(shape, _)| {
            let [low, high] = shape.bounds()?;
            Some((shape.center(), low.distance(high)))
        });
        let mut places: Vec<_> =
            self.models.iter().map(|model| (model.place(Vec3::ZERO), 0.0)).chain(bounded).collect();
        if places.is_empty() {
            return self.objects.first().map_or(DVec3::ZERO, |(plane, _)| plane.center());
        }
        places.sort_by(|a, b| a.1.total_cmp(&b.1));
        places.truncate(places.len().div_ceil(2));
        let middle = places.len() / 2;
        let median = |axis| places.select_nth_unstable_by(middle, |a, b| a.0[axis].total_cmp(&b.0[axis])).1.0[axis];
        DVec3::from([0, 1, 2].map(median))
    }
}
