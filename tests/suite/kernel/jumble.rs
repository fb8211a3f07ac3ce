//! Seeded scenes of every kind of shape, material and light, at any scale and place.

use fastrand::Rng;
use raylume::glam::DVec3;
use raylume::scene::{Falloff, LightKind, Lights, Pattern, PatternKind};
use raylume::{Camera, Color, Light, Material, Scene, Shape};

pub struct Jumble {
    dice: Rng,
    scale: f64,
    center: DVec3,
}

impl Jumble {
    pub fn new(seed: u64) -> Self {
        Self::placed(seed, 1.0, DVec3::ZERO)
    }

    pub fn placed(seed: u64, scale: f64, center: DVec3) -> Self {
        Self { dice: Rng::with_seed(seed), scale, center }
    }

    /// Each coordinate is from −1 to 1.
    pub fn vector(&mut self) -> DVec3 {
        DVec3::new(self.dice.f64(), self.dice.f64(), self.dice.f64()) * 2.0 - 1.0
    }

    fn place(&self, point: impl Into<DVec3>) -> DVec3 {
        point.into() * self.scale + self.center
    }

    fn color(&mut self) -> Color {
        (self.vector() * 0.4 + 0.6).as_vec3().into()
    }

    /// A bounded shape about `size` across, within 2 of the centre.
    pub fn shape(&mut self, kind: usize, size: f64) -> Shape {
        let (spot, size) = (self.vector() * 2.0, size * self.scale * (0.5 + self.dice.f64()));
        let (center, [a, b, c]) = (self.place(spot), [(); 3].map(|()| self.vector() * size));
        match kind % 4 {
            0 => Shape::sphere(center, size / 2.0),
            1 => Shape::Box { center, size: a.abs() + size * 0.2, rotate: self.vector() * 180.0 },
            2 => Shape::cylinder(center - a * 0.7, center + a * 0.7, size / 4.0),
            _ => Shape::triangle([center + a, center + b, center + c]),
        }
    }

    fn material(&mut self) -> Material {
        let preset = Material::preset(Material::PRESETS[self.dice.usize(..Material::PRESETS.len())]).unwrap();
        let emission = if self.dice.u8(..8) == 0 { self.color() } else { Color::BLACK };
        Material { color: self.color(), emission, ..preset }
    }

    fn light(&mut self, kind: usize) -> Light {
        let spot = self.vector() * 3.0 + DVec3::Y * 6.0;
        let (position, direction, scale) = (self.place(spot), -spot, self.scale);
        let radius = if kind == 0 || self.dice.bool() { 0.6 * scale } else { 0.0 };
        let attenuation = Some([0.5, 0.05 / scale, 0.01 / (scale * scale)]);
        let falloff = Falloff { attenuation, range: self.dice.bool().then_some(15.0 * scale) };
        let kind = match kind {
            0 => LightKind::Point { position, radius, falloff },
            1 => LightKind::Spot { position, radius, falloff, direction, inner_angle: 20.0, outer_angle: 50.0 },
            2 => LightKind::Directional { direction, angular_radius: radius / scale * 5.0 },
            _ => return Light::ambient(self.color(), 0.1).unwrap(),
        };
        Light::new(kind, self.color(), 0.6).unwrap()
    }

    /// `count` shapes over a patterned floor, under one light of each kind.
    pub fn scene(&mut self, count: usize) -> Scene {
        let mut scene = Scene::default();
        let (kind, color) = (if self.dice.bool() { PatternKind::Grid } else { PatternKind::Checker }, self.color());
        let pattern = Some(Pattern { kind, scale: self.scale, color });
        let floor = Shape::Plane { point: self.place([0.0, -1.8, 0.0]), normal: DVec3::Y, pattern };
        scene.add(floor, Material::plastic(self.color()));
        for index in 0..count {
            scene.add(self.shape(index, 2.4 / (count as f64).cbrt()), self.material());
        }
        scene.lights = Lights::list((0..4).map(|kind| self.light(kind))).unwrap();

        let eye = self.vector() + DVec3::new(0.0, 3.0, 6.0);
        scene.camera = Camera::looking_at(self.place(eye), self.center);
        scene.camera.ortho_height = (self.dice.u8(..4) == 0).then_some(5.0 * self.scale);
        scene.camera.aperture = if self.dice.u8(..4) == 0 { 0.1 * self.scale } else { 0.0 };
        scene.sky.top = self.color();
        scene.sky.light = self.dice.f32() * 0.3;
        let settings = &mut scene.render;
        (settings.width, settings.height, settings.samples, settings.seed) = (80, 60, 2, self.dice.u32(..));
        (settings.ao_samples, settings.transparent) = (self.dice.u32(..3), self.dice.bool());
        settings.ao_distance = self.dice.bool().then_some(self.scale);
        scene
    }
}
