//! Seeded scenes that use every key, for tests of reading and writing.

use fastrand::Rng;
use raylume::glam::DVec3;
use raylume::scene::{Falloff, LightKind, Lights, MaterialRef, Model, Object, Pattern, PatternKind, Sky, Tonemap};
use raylume::{Camera, Color, Light, Material, Scene, Shape};

const NAMES: [&str; 6] = ["floor", "two words", "a.b", "quote\"d\\", "é\n", "glass"];

pub struct Dice(pub Rng);

impl Dice {
    pub fn new(seed: u64) -> Self {
        Self(Rng::with_seed(seed))
    }

    fn maybe<T>(&mut self, make: impl FnOnce(&mut Self) -> T) -> Option<T> {
        self.0.bool().then(|| make(self))
    }

    fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.0.usize(..options.len())]
    }

    fn length(&mut self) -> f64 {
        let any = (self.0.f64() + 0.01) * 10f64.powi(self.0.i32(-12..12));
        self.pick(&[0.5, 1.0, 2.0, any])
    }

    fn point(&mut self) -> DVec3 {
        DVec3::new(self.length(), -self.length(), self.length())
    }

    fn color(&mut self) -> Color {
        let any = Color::new(self.0.f32(), self.0.f32(), self.0.f32());
        let hex = Color::from_srgb8([self.0.u8(..), self.0.u8(..), self.0.u8(..)]);
        self.pick(&[Color::WARM, Color::WHITE, Color::BLACK, any, hex])
    }

    fn material(&mut self) -> Material {
        let mut material =
            self.maybe(|dice| Material::preset(dice.pick(&Material::PRESETS)).unwrap()).unwrap_or_default();
        material.color = self.maybe(Self::color).unwrap_or(material.color);
        match self.0.u8(..6) {
            0 => material.ior = 1.0 + self.0.f32(),
            1 => (material.ambient, material.diffuse, material.emission) = (0.0, self.0.f32(), self.color()),
            2 => (material.tint, material.reflectivity, material.shininess) = (self.0.f32(), self.0.f32(), 7.0),
            _ => {}
        }
        material
    }

    fn light(&mut self) -> Light {
        let (position, direction, radius) = (self.point(), self.point(), self.length());
        let falloff =
            Falloff { attenuation: self.maybe(|dice| [1.0, 0.0, dice.length()]), range: self.maybe(Self::length) };
        let (inner_angle, outer_angle) = self.pick(&[(0.0, 90.0), (20.5, 40.0)]);
        let angular_radius = self.pick(&[0.0, 2.0]);
        let kind = self.pick(&[
            LightKind::Point { position, radius, falloff },
            LightKind::Spot { position, radius, falloff, direction, inner_angle, outer_angle },
            LightKind::Directional { direction, angular_radius },
            LightKind::Ambient,
        ]);
        Light::new(kind, self.color(), self.pick(&[1.0, 0.35])).unwrap()
    }

    fn object(&mut self) -> Object {
        let (a, b, radius) = (self.point(), self.point(), self.length());
        let pattern = self.maybe(|dice| {
            let plain = Pattern::new(dice.pick(&[PatternKind::Grid, PatternKind::Checker]));
            Pattern { scale: dice.length(), color: dice.maybe(Self::color).unwrap_or(plain.color), ..plain }
        });
        let rotate = self.maybe(Self::point).unwrap_or_default();
        let shape = self.pick(&[
            Shape::sphere(a, radius),
            Shape::Box { center: a, size: b.abs(), rotate },
            Shape::cylinder(a, -b, radius),
            Shape::Plane { point: a, normal: b, pattern },
            Shape::triangle([a, b, rotate]),
        ]);
        let material =
            self.maybe(|dice| dice.maybe(|dice| dice.material().into()).unwrap_or(MaterialRef::from("glass")));
        Object { shape, material, name: self.maybe(|dice| dice.pick(&NAMES).to_owned()) }
    }

    pub fn scene(&mut self) -> Scene {
        let mut scene = Scene::default();
        (0..self.0.u8(..30)).for_each(|_| self.edit(&mut scene));
        scene
    }

    /// One change, such as the viewer makes.
    pub fn edit(&mut self, scene: &mut Scene) {
        let place = self.0.usize(..=scene.objects.len());
        let taken = place < scene.objects.len();
        match self.0.u8(..20) {
            0 => {
                scene.camera =
                    Camera { fov: self.pick(&[45.0, 30.5]), ..Camera::looking_at(self.point(), -self.point()) }
            }
            1 => {
                scene.camera = Camera {
                    direction: self.maybe(Self::point),
                    ortho_height: self.maybe(Self::length),
                    far: self.maybe(Self::length),
                    ..Camera::default()
                }
            }
            2 => (scene.render.samples, scene.render.seed) = (self.pick(&[16, 3]), self.0.u32(..)),
            3 => {
                (scene.render.tonemap, scene.render.ao_distance) =
                    (self.pick(&[Tonemap::None, Tonemap::Neutral]), self.maybe(Self::length))
            }
            4 => scene.sky = self.maybe(|dice| Sky::uniform(dice.color())).unwrap_or_default(),
            5 => (scene.sky.top, scene.sky.background) = (self.color(), self.maybe(Self::color)),
            6 => scene.lights = self.maybe(|_| Lights::none()).unwrap_or_default(),
            7 => drop(scene.lights.add(self.light())),
            8 => _ = scene.lights.remove(self.0.usize(..2)),
            9 => scene.lights.get_mut(0).into_iter().for_each(|light| *light = self.light()),
            10 | 11 => _ = scene.materials.insert(self.pick(&NAMES).to_owned(), self.material()),
            12 => _ = scene.materials.remove("two words"),
            13 if taken => drop(scene.objects.remove(place)),
            14 if taken => scene.objects[place].material = Some(self.material().into()),
            15 if taken => scene.objects.swap(0, place),
            16 => self.edit_models(scene),
            _ => scene.objects.insert(place, self.object()),
        }
    }

    fn edit_models(&mut self, scene: &mut Scene) {
        if self.0.bool() {
            scene.models.pop();
        }
        let mut model = Model::new(std::env::temp_dir().canonicalize().unwrap().join("atoms.xyz"));
        (model.scale, model.particles.radius) = (self.length(), self.maybe(Self::length));
        if self.0.bool() {
            model.particles.types.entry("Si".to_owned()).or_default().color = Some(self.color());
        }
        scene.models.extend(self.0.bool().then_some(model));
    }
}
