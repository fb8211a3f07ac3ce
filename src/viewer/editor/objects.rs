//! The editor's changes to shapes and models.

use std::path::PathBuf;

use glam::DVec3;

use super::orbit::direction_at;
use super::{Editor, Selection, Tab, round_point};
use crate::math::{Aabb, Bearing, Color};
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
        let middle = foot + up * unit / 2.0;
        let top = foot + up * unit;
        let half_base = right * unit / 2.0;
        match self {
            Self::Sphere => Shape::sphere(middle, unit / 2.0),
            Self::Box => Shape::cuboid(middle, DVec3::splat(unit)),
            Self::Cylinder => Shape::cylinder(foot, top, unit * 0.4),
            Self::Plane => Shape::plane(foot, up),
            Self::Triangle => Shape::triangle([foot - half_base, foot + half_base, top]),
        }
    }
}

/// The name that the scene gives; or else its kind and number, or its file's name.
pub fn name_in(scene: &Scene, selection: Selection) -> String {
    match selection {
        Selection::Object(index) if let Some(object) = scene.objects.get(index) => {
            object.name.clone().unwrap_or_else(|| {
                let shape_type = ShapeType::of(&object.shape);
                let number =
                    scene.objects[..=index].iter().filter(|other| ShapeType::of(&other.shape) == shape_type).count();
                format!("{} {number}", shape_type.name())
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

/// Whether the two scenes have the same shapes and models in the same places.
pub(super) fn have_same_geometry(a: &Scene, b: &Scene) -> bool {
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

    /// The box around all the finite shapes of the picture.
    pub(super) fn shape_bounds(&self) -> Option<Aabb> {
        self.stage.as_ref()?.packed.bounds()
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
        let round = |point| round_point(point, step);
        let mut scene = self.scene().clone();
        match selection {
            Selection::Object(index) if let Some(object) = scene.objects.get_mut(index) => {
                object.shape = translated(object.shape, offset, round);
            }
            Selection::Model(index) if let Some(model) = scene.models.get_mut(index) => {
                model.translate = round(model.translate + offset);
            }
            Selection::Object(_) | Selection::Model(_) => return,
            Selection::Light(index) => {
                let Some(mut light) = self.lights().get(index).copied() else { return };
                let moved = light.set_position(round(light.position().unwrap_or_default() + offset));
                return self.set_light(index, moved.map(|()| light));
            }
        }
        self.commit(scene);
    }

    pub(super) fn add_object(&mut self, shape_type: ShapeType) {
        let axes = self.scene().camera.level_axes();
        let floor = self.floor_under(self.target());
        let color = [Color::BLUE, Color::GREEN, Color::RED, Color::WARM][self.scene().objects.len() % 4];
        let (shape, material) = match shape_type {
            ShapeType::Plane => (Shape::plane(floor, axes[1]), Material::matte(Color::new(0.6, 0.6, 0.6))),
            _ => (
                self.moved_clear_of_others(shape_type.standing(floor, axes, self.extent.unit)),
                Material::plastic(color),
            ),
        };
        self.push_object(Object { shape, material: Some(material.into()), name: None });
    }

    /// The point below `point` on the scene's floor, or else level with the bottom of its shapes.
    pub fn floor_under(&self, point: DVec3) -> DVec3 {
        let up = self.scene().camera.up.normalize();
        let floor = self.scene().floor_plane().map(|index| self.scene().objects[index].shape.center().dot(up));
        let level = floor.or(self.shape_bounds().map(|bounds| *bounds.span_along(up).start()));
        let point = self.extent.round(point);
        point + up * level.map_or(0.0, |level| level - point.dot(up))
    }

    /// The shape moved to the nearest spot where it overlaps no object, on the camera's side first.
    fn moved_clear_of_others(&self, shape: Shape) -> Shape {
        let Some(bounds) = shape.bounds() else { return shape };
        let others = self.scene().objects.iter().filter_map(|object| object.shape.bounds());
        let others = Vec::from_iter(others);
        let is_clear = |offset: &DVec3| {
            let is_apart = |other: &Aabb| {
                (bounds.min + offset).cmpge(other.max).any() || (bounds.max + offset).cmple(other.min).any()
            };
            others.iter().all(is_apart)
        };
        let ring_spacing = bounds.size().max_element() * 0.6;
        let camera_azimuth = self.camera_azimuth();
        let ring = |number: u32| {
            [0.0, 35.0, -35.0, 85.0, -85.0].map(|turn| {
                let direction = direction_at(&self.scene().camera, Bearing::new(camera_azimuth + turn, 0.0));
                self.extent.round(direction * f64::from(number) * ring_spacing)
            })
        };
        let offset = (0..8).flat_map(ring).find(is_clear).unwrap_or_default();
        translated(shape, offset, |point| round_point(point, self.extent.unit * 1e-9))
    }

    fn push_object(&mut self, object: Object) {
        self.change(|scene| scene.objects.push(object));
        self.selection = self.scene().objects.len().checked_sub(1).map(Selection::Object);
        self.tab = Tab::Objects;
    }

    pub fn add_model(&mut self, file: PathBuf) {
        self.push_model(Model::new(file));
    }

    fn push_model(&mut self, model: Model) {
        self.change(|scene| scene.models.push(model));
        self.selection = self.scene().models.len().checked_sub(1).map(Selection::Model);
        self.tab = Tab::Objects;
    }

    pub(super) fn duplicate(&mut self) {
        let copy_name = |name: &Option<String>| name.as_ref().map(|name| format!("{name} copy"));
        let right = self.scene().camera.level_axes()[0];
        match self.selection {
            Some(Selection::Object(index)) if let Some(object) = self.scene().objects.get(index) => {
                let shape = self.moved_clear_of_others(object.shape);
                self.push_object(Object { shape, name: copy_name(&object.name), ..object.clone() });
            }
            Some(Selection::Model(index)) if let Some(model) = self.scene().models.get(index) => {
                let width = self.bounds_of(Selection::Model(index)).map_or(0.0, |bounds| bounds.size_along(right));
                let translate = model.translate + self.extent.round(right * width * 1.1);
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
        let name = self.name_of(selection);
        let mut scene = self.scene().clone();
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
