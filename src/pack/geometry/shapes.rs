//! Boxes, cylinders, planes and triangles in packed form, and their bounds.

use glam::{DVec3, Vec3, Vec3A, Vec3Swizzles, Vec4};

use crate::math::{Aabb32, rotation};
use crate::pack::layout::{PackedShape, Sphere};
use crate::scene::{self, Pattern, PatternKind};

/// A triangle's normal, as long as twice its area. It takes 64 bits to get a sliver's right to 32.
#[inline]
pub fn area_vector([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a)
}

/// A triangle's unit normal, and in `w` its product with any point of the triangle. `None` if it has no area.
///
/// Each number is rounded once, so the error at a point depends on that point's coordinates, and not on how far away
/// the corners are.
#[inline]
pub fn plane_through(corners: [DVec3; 3]) -> Option<Vec4> {
    let normal = area_vector(corners).try_normalize()?;
    Some(normal.extend(normal.dot(corners[0])).as_vec4())
}

impl PackedShape {
    /// `None` for a sphere, and for a triangle with no area.
    pub(super) fn pack(shape: &scene::Shape, origin: DVec3) -> Option<Self> {
        let local = |point: DVec3| (point - origin).as_vec3();
        let packed = match *shape {
            scene::Shape::Sphere { .. } => return None,
            scene::Shape::Plane { point, normal, pattern } => {
                return Some(Self::plane(point - origin, normal, pattern));
            }
            scene::Shape::Box { center, size, rotate } => {
                let axes = rotation(rotate);
                let [b, c, d] = [axes.x_axis, axes.y_axis, size / 2.0].map(|vector| vector.as_vec3());
                Self { kind: Self::BOX, a: local(center), b, c, d, ..Self::default() }
            }
            scene::Shape::Cylinder { from, to, radius } => Self {
                kind: Self::CYLINDER,
                a: local(from.midpoint(to)),
                b: (to - from).try_normalize()?.as_vec3(),
                size_x: (from.distance(to) / 2.0) as f32,
                size_y: radius as f32,
                ..Self::default()
            },
            scene::Shape::Triangle { vertices } => {
                let [a, b, c] = vertices.map(local);
                // Rounding a huge triangle's corners would lift its plane off what stands on it.
                let plane = plane_through(vertices.map(|vertex| vertex - origin))?;
                Self { kind: Self::TRIANGLE, a, b, c, d: plane.truncate(), size_x: plane.w, ..Self::default() }
            }
        };
        Some(Self { magnitude: packed.bounds().magnitude(), ..packed })
    }

    fn plane(point: DVec3, normal: DVec3, pattern: Option<Pattern>) -> Self {
        let normal = normal.normalize();
        let offset = normal.dot(point) as f32;
        let plane =
            Self { kind: Self::PLANE, b: normal.as_vec3(), size_x: offset, magnitude: offset.abs(), ..Self::default() };
        let Some(pattern) = pattern else { return Self { a: point.as_vec3(), ..plane } };

        let guide = if normal.x.abs() < 0.9 { DVec3::X } else { DVec3::Z };
        let across = guide.reject_from_normalized(normal).normalize();
        let along = across.cross(normal);
        // Whole periods are taken off in 64 bits, so that a pattern that starts far away keeps its phase.
        let period = 2.0 * pattern.scale;
        let phase = |axis: DVec3| axis * (point.dot(axis) - (point.dot(axis) / period).round() * period);
        Self {
            kind: if pattern.kind == PatternKind::Grid { Self::GRID } else { Self::CHECKER },
            a: (phase(across) + phase(along)).as_vec3(),
            c: across.as_vec3(),
            d: along.as_vec3(),
            size_y: pattern.scale.max(1e-18) as f32,
            ..plane
        }
    }

    pub(super) fn is_plane(&self) -> bool {
        self.kind >= Self::PLANE
    }

    /// The greatest `direction · p` over the points `p` of a bounded shape. `direction` is a unit vector.
    pub(super) fn support(&self, direction: Vec3) -> f32 {
        let center = self.a.dot(direction);
        match self.kind {
            Self::BOX => center + self.slabs().iter().map(|(axis, half)| axis.dot(direction).abs() * half).sum::<f32>(),
            Self::CYLINDER => {
                center + self.b.dot(direction).abs() * self.size_x + self.b.cross(direction).length() * self.size_y
            }
            _ => center.max(self.b.dot(direction)).max(self.c.dot(direction)),
        }
    }

    pub(crate) fn bounds(&self) -> Aabb32 {
        let [a, b, c] = [self.a, self.b, self.c].map(Vec3A::from);
        match self.kind {
            Self::BOX => Aabb32::around(a, b.abs() * self.d.x + c.abs() * self.d.y + b.cross(c).abs() * self.d.z),
            Self::CYLINDER => {
                let squared = b * b;
                Aabb32::around(a, b.abs() * self.size_x + (squared.yzx() + squared.zxy()).map(f32::sqrt) * self.size_y)
            }
            _ => Aabb32::of_point(a).including(b).including(c),
        }
    }

    /// A sphere that encloses a bounded shape, with room for rounding.
    pub(super) fn bounding_sphere(&self) -> Sphere {
        let (center, radius) = match self.kind {
            Self::BOX => (self.a, self.d.length()),
            Self::CYLINDER => (self.a, self.size_x.hypot(self.size_y)),
            _ => {
                let center = Vec3::from(self.bounds().center());
                (center, [self.a, self.b, self.c].iter().map(|vertex| vertex.distance(center)).fold(0.0, f32::max))
            }
        };
        Sphere { center, radius: radius + self.magnitude * 1e-5 }
    }
}
