//! The editor's changes to shapes and models.

use std::path::PathBuf;

use glam::DVec3;

use super::orbit::{bearing, heading, tidy};
use super::{Editor, Selection, Tab};
use crate::math::{Aabb, Color};
use crate::scene::{Material, Model, Object, Scene, Shape};

/// A kind of shape to add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShapeType {
    Sphere,
    Box,
    Cylinder,
    Plane,
    Triangle,
}

impl ShapeType {
    pub const ALL: [Self; 5] = [Self::Sphere, Self::Box, Self::Cylinder, Self::Plane, Self::Triangle];

    pub fn name(self) -> &'static str {
        ["Sphere", "Box", "Cylinder", "Plane", "Triangle"][self as usize]
    }

    fn of(shape: &Shape) -> Self {
        match shape {
            Shape::Sphere { .. } => Self::Sphere,
            Shape::Box { .. } => Self::Box,
            Shape::Cylinder { .. } => Self::Cylinder,
            Shape::Plane { .. } => Self::Plane,
            Shape::Triangle { .. } => Self::Triangle,
        }
    }

    /// A shape of one `unit` that stands on the point `foot`.
    fn standing(self, foot: DVec3, [right, up, _]: [DVec3; 3], unit: f64) -> Shape {
        let (middle, top, half) = (foot + up * unit / 2.0, foot + up * unit, right * unit / 2.0);
        match self {
            Self::Sphere => Shape::sphere(middle, unit / 2.0),
            Self::Box => Shape::cuboid(middle, DVec3::splat(unit)),
            Self::Cylinder => Shape::cylinder(foot, top, unit * 0.4),
            Self::Plane => Shape::plane(foot, up),
            Self::Triangle => Shape::triangle([foot - half, foot + half, top]),
        }
    }
}

/// A thing's own name; or else its kind and number, or its file's name.
pub fn name_in(scene: &Scene, thing: Selection) -> String {
    match thing {
        Selection::Object(index) if let Some(object) = scene.objects.get(index) => {
            object.name.clone().unwrap_or_else(|| {
                let form = ShapeType::of(&object.shape);
                let number = scene.objects[..=index].iter().filter(|other| ShapeType::of(&other.shape) == form).count();
                format!("{} {number}", form.name())
            })
        }
        Selection::Model(index) if let Some(model) = scene.models.get(index) => model
            .name
            .clone()
            .unwrap_or_else(|| model.source.label().file_name().unwrap_or_default().to_string_lossy().into_owned()),
        Selection::Light(index) => format!("Light {}", index + 1),
        _ => String::new(),
    }
}

/// The shape moved by `offset`, with each of its points passed through `round`.
fn translated(mut shape: Shape, offset: DVec3, round: impl Fn(DVec3) -> DVec3) -> Shape {
    let points = match &mut shape {
        Shape::Sphere { center, .. } | Shape::Box { center, .. } | Shape::Plane { point: center, .. } => vec![center],
        Shape::Cylinder { from, to, .. } => vec![from, to],
        Shape::Triangle { vertices } => vertices.iter_mut().collect(),
    };
    points.into_iter().for_each(|point| *point = round(*point + offset));
    shape
}

/// Whether the two scenes have the same things in the same places.
pub(super) fn stand_alike(a: &Scene, b: &Scene) -> bool {
    a.objects.iter().map(|object| object.shape).eq(b.objects.iter().map(|object| object.shape))
        && a.models.iter().map(Model::scene_from_file).eq(b.models.iter().map(Model::scene_from_file))
}

impl Editor {
    pub fn name_of(&self, selection: Selection) -> String {
        name_in(self.scene(), selection)
    }

    /// The box around an object or a model.
    pub fn bounds_of(&self, selection: Selection) -> Option<Aabb> {
        match selection {
            Selection::Object(index) => self.scene().objects.get(index)?.shape.bounds(),
            Selection::Model(index) => self.stage.as_ref()?.model_bounds(index, self.scene().models.get(index)?),
            Selection::Light(_) => None,
        }
    }

    /// Where the selection's handles stand.
    pub fn anchor(&self, selection: Selection) -> Option<DVec3> {
        match selection {
            Selection::Object(index) => Some(self.scene().objects.get(index)?.shape.center()),
            Selection::Model(_) => self.bounds_of(selection).map(Aabb::center),
            Selection::Light(index) => self.lights().get(index)?.position(),
        }
    }

    /// Moves the selection. Sums are rounded far below a pixel, only so that 0.1 + 0.2 is saved as 0.3.
    pub fn move_by(&mut self, selection: Selection, offset: DVec3) {
        let step = self.extent.unit * 1e-9;
        let round = |point| tidy(point, step);
        let mut scene = self.scene().clone();
        match selection {
            Selection::Object(index) => {
                scene.objects.get_mut(index).into_iter().for_each(|it| it.shape = translated(it.shape, offset, round));
            }
            Selection::Model(index) => {
                scene.models.get_mut(index).into_iter().for_each(|it| it.translate = round(it.translate + offset));
            }
            Selection::Light(index) => {
                let Some(mut light) = self.lights().get(index).copied() else { return };
                let moved = light.set_position(round(light.position().unwrap_or_default() + offset));
                return self.set_light(index, moved.map(|()| light));
            }
        }
        self.commit(scene);
    }

    pub(super) fn add_object(&mut self, form: ShapeType) {
        let (axes, unit) = (self.scene().camera.level_axes(), self.extent.unit);
        let floor = self.floor_under(self.target());
        let color = [Color::BLUE, Color::GREEN, Color::RED, Color::WARM][self.scene().objects.len() % 4];
        let (shape, material) = match form {
            ShapeType::Plane => (Shape::plane(floor, axes[1]), Material::matte(Color::new(0.6, 0.6, 0.6))),
            _ => (self.in_the_clear(form.standing(floor, axes, unit)), Material::plastic(color)),
        };
        self.push_object(Object { shape, material: Some(material.into()), name: None });
    }

    /// The point below `point` on the scene's floor, or else level with the bottom of its shapes.
    pub fn floor_under(&self, point: DVec3) -> DVec3 {
        let (up, bounds) = (self.scene().camera.up.normalize(), self.stage.as_ref().and_then(|it| it.packed.bounds()));
        let floor = self.scene().floor().map(|index| self.scene().objects[index].shape.center().dot(up));
        let level = floor.or(bounds.map(|bounds| *bounds.span_along(up).start()));
        let point = self.extent.tidy(point);
        point + up * level.map_or(0.0, |level| level - point.dot(up))
    }

    /// The shape moved to the nearest spot where it overlaps no object, on the camera's side first.
    fn in_the_clear(&self, shape: Shape) -> Shape {
        let Some(Aabb { min: low, max: high }) = shape.bounds() else { return shape };
        let camera = self.placed_camera();
        let facing = bearing(&camera, camera.position.unwrap_or_default() - self.target()).x;
        let taken: Vec<_> = self.scene().objects.iter().filter_map(|object| object.shape.bounds()).collect();
        let is_clear = |by: &DVec3| {
            taken.iter().all(|other| (low + by).cmpge(other.max).any() || (high + by).cmple(other.min).any())
        };
        let step = (high - low).max_element() * 0.6;
        let ring = |ring: i32| [0.0, 0.6, -0.6, 1.5, -1.5].map(|turn| (f64::from(ring) * step, facing + turn));
        let mut offsets = (0..8).flat_map(ring).map(|(far, turn)| heading(&camera, [turn, 0.0].into()) * far);
        let offset = offsets.by_ref().map(|offset| self.extent.tidy(offset)).find(is_clear).unwrap_or_default();
        translated(shape, offset, |point| tidy(point, self.extent.unit * 1e-9))
    }

    fn push_object(&mut self, object: Object) {
        self.change(|scene| scene.objects.push(object));
        (self.selection, self.tab) = (self.scene().objects.len().checked_sub(1).map(Selection::Object), Tab::Objects);
    }

    pub fn add_model(&mut self, file: PathBuf) {
        self.push_model(Model::new(file));
    }

    fn push_model(&mut self, model: Model) {
        self.change(|scene| scene.models.push(model));
        (self.selection, self.tab) = (self.scene().models.len().checked_sub(1).map(Selection::Model), Tab::Objects);
    }

    pub(super) fn duplicate(&mut self) {
        let copy_name = |name: &Option<String>| name.as_ref().map(|name| format!("{name} copy"));
        let right = self.scene().camera.level_axes()[0];
        match self.selection {
            Some(Selection::Object(index)) if let Some(object) = self.scene().objects.get(index) => {
                let (shape, name) = (self.in_the_clear(object.shape), copy_name(&object.name));
                self.push_object(Object { shape, name, ..object.clone() });
            }
            Some(Selection::Model(index)) if let Some(model) = self.scene().models.get(index) => {
                let width = self.bounds_of(Selection::Model(index)).map_or(0.0, |bounds| bounds.size_along(right));
                let translate = model.translate + self.extent.tidy(right * width * 1.1);
                self.push_model(Model { translate, name: copy_name(&model.name), ..model.clone() });
            }
            Some(Selection::Light(index)) if let Some(mut light) = self.lights().get(index).copied() => {
                let moved =
                    light.position().map_or(Ok(()), |place| light.set_position(place + right * self.extent.unit));
                self.push_light(moved.map(|()| light));
            }
            _ => {}
        }
    }

    pub(super) fn delete(&mut self) {
        let Some(selection) = self.selection.take() else { return };
        let (name, mut scene) = (self.name_of(selection), self.scene().clone());
        match selection {
            Selection::Object(index) if index < scene.objects.len() => drop(scene.objects.remove(index)),
            Selection::Model(index) if index < scene.models.len() => drop(scene.models.remove(index)),
            Selection::Light(index) => return self.remove_light(index),
            _ => return,
        }
        self.commit(scene);
        self.notify(format!("Deleted {name}"));
    }
}

impl Scene {
    /// The first level plane.
    pub(in crate::viewer) fn floor(&self) -> Option<usize> {
        let up = self.camera.up.normalize();
        let is_level = |shape| matches!(shape, Shape::Plane { normal, .. } if normal.normalize().dot(up) > 0.999_999);
        self.objects.iter().position(|object| is_level(object.shape))
    }
}
