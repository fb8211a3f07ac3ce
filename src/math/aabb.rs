//! The axis-aligned bounding box, in the two precisions that the renderer uses.

use std::ops::{Add, Mul, RangeInclusive, Sub};

use glam::{BVec3, DAffine3, DVec3, Vec3A};

/// A vector that can be the corner of a box.
pub trait BoxCorner: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> {
    const INFINITY: Self;
    const NEG_INFINITY: Self;
    const HALF: Self;

    fn min(self, other: Self) -> Self;
    fn max(self, other: Self) -> Self;
}

macro_rules! impl_corner {
    ($($vector:ident)*) => {$(
        impl BoxCorner for $vector {
            const INFINITY: Self = $vector::INFINITY;
            const NEG_INFINITY: Self = $vector::NEG_INFINITY;
            const HALF: Self = $vector::splat(0.5);

            #[inline(always)]
            fn min(self, other: Self) -> Self {
                $vector::min(self, other)
            }

            #[inline(always)]
            fn max(self, other: Self) -> Self {
                $vector::max(self, other)
            }
        }
    )*};
}
impl_corner!(DVec3 Vec3A);

/// An axis-aligned bounding box. Collecting points or boxes gives the box around them all.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb<V = DVec3> {
    /// The least corner.
    pub min: V,
    /// The greatest corner.
    pub max: V,
}

/// The box that BVHs are built from: each corner is one 32-bit SIMD vector.
pub(crate) type Aabb32 = Aabb<Vec3A>;

impl<V: BoxCorner> Aabb<V> {
    /// The box around nothing. Its union with any box is that box.
    pub const EMPTY: Self = Self { min: V::INFINITY, max: V::NEG_INFINITY };

    /// The box around one point.
    #[inline]
    pub fn of_point(point: V) -> Self {
        Self { min: point, max: point }
    }

    /// The box that reaches `half_size` from `center` along each axis.
    #[inline]
    pub fn around(center: V, half_size: V) -> Self {
        Self::of_point(center).expanded(half_size)
    }

    /// The box around both.
    #[inline]
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box around this one and a point.
    #[inline]
    #[must_use]
    pub fn including(self, point: V) -> Self {
        self.union(Self::of_point(point))
    }

    /// This box with each side moved outwards by `margin`.
    #[inline]
    #[must_use]
    pub fn expanded(self, margin: V) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The point halfway between its corners.
    #[inline]
    pub fn center(self) -> V {
        (self.min + self.max) * V::HALF
    }

    /// The lengths of its edges.
    #[inline]
    pub fn size(self) -> V {
        self.max - self.min
    }
}

impl Aabb {
    /// `None` for a box around nothing.
    pub fn non_empty(self) -> Option<Self> {
        self.min.cmple(self.max).all().then_some(self)
    }

    /// The distance between opposite corners.
    pub fn diagonal(self) -> f64 {
        self.size().length()
    }

    /// The length of its projection onto a unit vector.
    pub fn size_along(self, direction: DVec3) -> f64 {
        self.size().dot(direction.abs())
    }

    /// The least and greatest `direction · p` over its points `p`.
    pub fn span_along(self, direction: DVec3) -> RangeInclusive<f64> {
        let [a, b] = [self.min * direction, self.max * direction];
        a.min(b).element_sum()..=a.max(b).element_sum()
    }

    /// Its eight corners. Those whose indices differ in one bit share an edge.
    pub fn corners(self) -> [DVec3; 8] {
        std::array::from_fn(|bits| DVec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), self.max, self.min))
    }

    /// The box around this one after a transform. This one must not be empty.
    #[must_use]
    pub fn transformed(self, transform: DAffine3) -> Self {
        self.corners().into_iter().map(|corner| transform.transform_point3(corner)).collect()
    }
}

impl Aabb32 {
    /// The size of its coordinates, which sets their rounding error.
    #[inline]
    pub(crate) fn magnitude(self) -> f32 {
        self.min.abs().max(self.max.abs()).max_element()
    }

    /// A margin that is wider than a box test and a primitive test can disagree through rounding.
    #[inline]
    pub(crate) fn padding(self) -> f32 {
        self.magnitude() * 1e-6
    }

    #[inline]
    pub(crate) fn padded_half_size(self) -> Vec3A {
        self.size() * 0.5 + self.padding()
    }

    /// Half its surface area, which is all that the surface area heuristic needs.
    #[inline]
    pub(crate) fn half_area(self) -> f32 {
        let size = self.size();
        size.dot(Vec3A::new(size.y, size.z, size.x))
    }
}

impl<V: BoxCorner> FromIterator<V> for Aabb<V> {
    fn from_iter<I: IntoIterator<Item = V>>(points: I) -> Self {
        points.into_iter().fold(Self::EMPTY, Self::including)
    }
}

impl<V: BoxCorner> FromIterator<Self> for Aabb<V> {
    fn from_iter<I: IntoIterator<Item = Self>>(boxes: I) -> Self {
        boxes.into_iter().fold(Self::EMPTY, Self::union)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn points_and_boxes_collect_into_the_box_around_them() {
        let points = [DVec3::new(1.0, -2.0, 3.0), DVec3::new(-1.0, 0.0, 4.0)];
        let expected = Aabb { min: DVec3::new(-1.0, -2.0, 3.0), max: DVec3::new(1.0, 0.0, 4.0) };
        assert_eq!(Aabb::from_iter(points), expected);
        assert_eq!(Aabb::<DVec3>::from_iter([Aabb::EMPTY, expected]), expected);
        assert_eq!(expected.diagonal(), 3.0);
        assert!(Aabb::EMPTY.non_empty().is_none() && Aabb::of_point(points[0]).non_empty().is_some());
    }

    #[test]
    fn a_rotated_box_is_held_whole() {
        let cube = Aabb::around(DVec3::ZERO, DVec3::ONE);
        let rotated = cube.transformed(DAffine3::from_rotation_z(45f64.to_radians()));
        assert!(rotated.max.abs_diff_eq(DVec3::new(2f64.sqrt(), 2f64.sqrt(), 1.0), 1e-12));
        assert!((cube.size_along(DVec3::new(0.6, -0.8, 0.0)) - 2.8).abs() < 1e-12);
    }
}
