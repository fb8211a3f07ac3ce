//! The trees and the intersection tests, against every shape tried in turn with textbook formulas in 64 bits.

use raylume::Shape;
use raylume::glam::{DMat3, DQuat};
use raylume::pack::{Part, Ray};

use super::jumble::Jumble;
use super::*;

/// Where `|origin + t · direction|` is `radius`.
fn round(origin: DVec3, direction: DVec3, radius: f64) -> [f64; 2] {
    let (a, b, c) = (direction.length_squared(), origin.dot(direction), origin.length_squared() - radius * radius);
    let discriminant = b * b - a * c;
    if discriminant < 0.0 { [0.0, -1.0] } else { [-1.0, 1.0].map(|sign| (sign * discriminant.sqrt() - b) / a) }
}

fn slab(origin: f64, direction: f64, half: f64) -> [f64; 2] {
    [-1.0, 1.0].map(|sign| (sign * half * direction.signum() - origin) / direction)
}

fn first_crossing(spans: &[[f64; 2]]) -> Option<f64> {
    let [near, far] = spans.iter().copied().reduce(|a, b| [a[0].max(b[0]), a[1].min(b[1])])?;
    [near, far].into_iter().find(|&distance| near < far && distance > 0.0)
}

fn distance_to(shape: Shape, Ray { origin, direction }: Ray) -> Option<f64> {
    match shape {
        Shape::Sphere { center, radius } => first_crossing(&[round(origin - center, direction, radius)]),
        Shape::Box { center, size, rotate } => {
            let [x, y, z] = rotate.to_array().map(f64::to_radians);
            let undo = (DQuat::from_rotation_z(z) * DQuat::from_rotation_y(y) * DQuat::from_rotation_x(x)).inverse();
            let (origin, direction) = (undo * (origin - center), undo * direction);
            first_crossing(&[0, 1, 2].map(|axis| slab(origin[axis], direction[axis], size[axis] / 2.0)))
        }
        Shape::Cylinder { from, to, radius } => {
            let (axis, origin) = ((to - from).normalize(), origin - from.midpoint(to));
            let tube = round(origin.reject_from(axis), direction.reject_from(axis), radius);
            first_crossing(&[tube, slab(origin.dot(axis), direction.dot(axis), from.distance(to) / 2.0)])
        }
        Shape::Plane { point, normal, .. } => {
            Some((point - origin).dot(normal) / direction.dot(normal)).filter(|&distance| distance > 0.0)
        }
        Shape::Triangle { vertices: [a, b, c] } => {
            let solved = DMat3::from_cols(b - a, c - a, -direction).inverse() * (origin - a);
            (solved.min_element() > 0.0 && solved.x + solved.y < 1.0).then_some(solved.z)
        }
        _ => unimplemented!("a reference for {shape:?}"),
    }
}

fn nearest(scene: &Scene, ray: Ray) -> Option<(usize, f64)> {
    let hits =
        scene.objects.iter().enumerate().filter_map(|(index, object)| Some((index, distance_to(object.shape, ray)?)));
    hits.min_by(|a, b| a.1.total_cmp(&b.1))
}

/// Shapes that glow with their own number, from 1.
fn numbered(count: usize, kinds: usize) -> Scene {
    let (mut scene, mut jumble) = (stage([48, 32], [0.5, 1.0, 5.0], [0.0; 3], ""), Jumble::new(count as u64));
    scene.add(Shape::plane([0.0, -1.5, 0.0], [0.1, 1.0, 0.2]), glow(Vec3::X));
    for index in 0..count {
        scene.add(jumble.shape(index % kinds, 2.0 / (count as f64).cbrt()), glow(Vec3::X * (index + 2) as f32));
    }
    scene
}

const CROWDS: [(usize, usize); 6] = [(4, 4), (16, 1), (17, 1), (70, 4), (1500, 1), (1500, 4)];

#[test]
fn cast_finds_the_nearest_shape() {
    for (count, kinds) in CROWDS {
        let (scene, mut jumble) = (numbered(count, kinds), Jumble::new(7));
        let mut ray = |_| Ray { origin: jumble.vector() * 2.5, direction: jumble.vector().normalize() };
        let rays: Vec<_> = (0..1000).map(&mut ray).collect();
        for (&ray, hit) in rays.iter().zip(pack(&scene).cast_all(&rays)) {
            let expected = nearest(&scene, ray);
            assert_eq!(hit.map(|hit| hit.part), expected.map(|(index, _)| Part::Object(index)), "{ray:?}");
            if let Some((hit, (_, distance))) = hit.zip(expected) {
                let off_surface = (ray.origin + ray.direction * distance - hit.point).dot(hit.normal);
                assert!((hit.distance - distance).abs() < 1e-4 * (1.0 + distance), "{hit:?} is not at {distance}");
                assert!(off_surface.abs() < 1e-5 * (1.0 + distance) && hit.normal.dot(ray.direction) < 0.0, "{hit:?}");
            }
        }
    }
}

#[test]
fn every_pixel_shows_the_nearest_shape() {
    for (count, kinds) in CROWDS {
        let scene = numbered(count, kinds);
        let view = pack(&scene).view().clone();
        let ray = |index: u32| view.ray(f64::from(index % 48) + 0.5, f64::from(index / 48) + 0.5);
        let number = |index| nearest(&scene, ray(index)).map_or(0.0, |(index, _)| index as f32 + 1.0);
        let expected: Vec<_> = (0..48 * 32).map(number).collect();
        on_both(&scene, |film| {
            for ((x, y, color), &expected) in colors(film).zip(&expected) {
                assert_eq!(color.x, expected, "at {x}, {y} among {count}");
            }
        });
    }
}
