//! The built-in studio: a grey cyclorama lit by softboxes.

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::data::SkyMap;

const WIDTH: u32 = 512;
const HEIGHT: u32 = 256;

/// A rectangle of diffusing cloth that faces the middle of the room.
struct Softbox {
    /// Degrees from +Z towards +X.
    azimuth: f32,
    /// Degrees above the horizon.
    elevation: f32,
    /// Half its width and height, over its distance.
    half_size: Vec2,
    /// At its middle, before the map is scaled to a mean of 1.
    radiance: f32,
}

const SOFTBOXES: [Softbox; 5] = [
    // The key, high at the front left, gives the shadow and the main highlight.
    Softbox { azimuth: -28.0, elevation: 44.0, half_size: Vec2::new(0.46, 0.36), radiance: 10.3 },
    // The fill, wide and low on the right, opens the shade.
    Softbox { azimuth: 82.0, elevation: 20.0, half_size: Vec2::new(0.42, 0.34), radiance: 2.2 },
    // Two tall strips behind draw the rims of glass and metal.
    Softbox { azimuth: 136.0, elevation: 30.0, half_size: Vec2::new(0.14, 0.36), radiance: 4.0 },
    Softbox { azimuth: -96.0, elevation: 28.0, half_size: Vec2::new(0.14, 0.36), radiance: 3.5 },
    // A long panel overhead lays a line along roofs and shoulders.
    Softbox { azimuth: -155.0, elevation: 76.0, half_size: Vec2::new(0.4, 0.18), radiance: 2.5 },
];

/// The room's radiance from straight down to straight up, by the sine of the elevation. The bright floor against the
/// dim wall gives mirrors a horizon.
const BACKDROP: [(f32, f32); 6] = [(-1.0, 0.3), (-0.6, 0.62), (-0.08, FLOOR), (0.06, 0.14), (0.45, 0.26), (1.0, 0.45)];
/// The radiance of the far floor, and of the wall into which it curves behind the model.
const FLOOR: f32 = 0.8;

impl SkyMap {
    /// A photographer's neutral studio, whose mean radiance is 1. Its key light is to the front left of a model that
    /// faces +Z.
    pub fn studio() -> Self {
        render()
    }
}

fn render() -> SkyMap {
    let frames = SOFTBOXES.each_ref().map(Softbox::frame);
    let texel = |index: u32| {
        let place =
            (Vec2::new((index % WIDTH) as f32, (index / WIDTH) as f32) + 0.5) / Vec2::new(WIDTH as f32, HEIGHT as f32);
        let direction = SkyMap::direction(place);
        let lamps: f32 =
            SOFTBOXES.iter().zip(&frames).map(|(lamp, frame)| lamp.radiance_towards(frame, direction)).sum();
        // A texel's solid angle goes as its distance from the vertical axis.
        (backdrop(direction) + lamps, direction.with_y(0.0).length())
    };
    let texels: Vec<(f32, f32)> = (0..WIDTH * HEIGHT).into_par_iter().map(texel).collect();
    let (light, area) = texels.iter().fold((0.0, 0.0), |(light, area), &(radiance, size)| {
        (light + f64::from(radiance * size), area + f64::from(size))
    });
    let scale = (area / light) as f32;
    let texels = texels.into_iter().map(|(radiance, _)| Vec3::splat(radiance * scale)).collect();
    SkyMap { width: WIDTH, height: HEIGHT, texels }
}

fn backdrop(direction: Vec3) -> f32 {
    let step = |&[(from, below), (to, above)]: &[(f32, f32); 2]| (above - below) * smooth_step(from, to, direction.y);
    let by_height = BACKDROP[0].1 + BACKDROP.array_windows().map(step).sum::<f32>();
    // Behind the model the room is even, as a background should be. Before it, dark and light pools give metal its depth.
    let pools = (direction.x * 5.0 - direction.z * 2.0 + 2.6).sin() * smooth_step(-0.3, 0.5, direction.z);
    let cove = smooth_step(-0.1, -0.6, direction.z)
        * smooth_step(-0.2, -0.08, direction.y)
        * smooth_step(0.6, 0.15, direction.y);
    (by_height + (FLOOR - by_height) * cove) * (1.0 + 0.45 * pools * (1.0 - direction.y * direction.y))
}

impl Softbox {
    /// The directions of its width, its height and its middle.
    fn frame(&self) -> [Vec3; 3] {
        let (sideways, ahead) = self.azimuth.to_radians().sin_cos();
        let (up, level) = self.elevation.to_radians().sin_cos();
        let middle = Vec3::new(level * sideways, up, level * ahead);
        let across = Vec3::new(ahead, 0.0, -sideways);
        [across, middle.cross(across), middle]
    }

    fn radiance_towards(&self, [across, along, middle]: &[Vec3; 3], direction: Vec3) -> f32 {
        const CORNER_RADIUS: f32 = 0.05;
        const EDGE: f32 = 0.045;
        const GLOW_REACH: f32 = 0.45;
        let depth = direction.dot(*middle);
        if depth < 0.5 {
            return 0.0;
        }
        let point = Vec2::new(direction.dot(*across), direction.dot(*along)) / depth;
        let beyond = point.abs() - self.half_size + CORNER_RADIUS;
        let outside = beyond.max(Vec2::ZERO).length() + beyond.max_element().min(0.0) - CORNER_RADIUS;
        // Cloth is brightest over the bulb, and spills a little light on the wall around it.
        let cloth = smooth_step(EDGE, -EDGE, outside) / (1.0 + 0.35 * (point / self.half_size).length_squared());
        let glow = 0.06 * smooth_step(GLOW_REACH, -EDGE, outside).powi(2);
        self.radiance * (cloth + glow)
    }
}

fn smooth_step(from: f32, to: f32, value: f32) -> f32 {
    let share = ((value - from) / (to - from)).clamp(0.0, 1.0);
    share * share * (3.0 - 2.0 * share)
}
