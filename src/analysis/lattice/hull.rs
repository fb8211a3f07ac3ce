//! The convex hull of a few points.

use glam::DVec3;

/// A point this near a plane, as a fraction of the farthest point's distance from the origin, lies in it.
const FLATNESS: f64 = 0.01;

/// The faces of the hull of at most 32 points, each as its corners, counter-clockwise from outside. Points in one plane
/// have one face.
///
/// Every triple is tried, which is quick for so few and keeps a square face in one piece.
pub fn hull_faces(points: &[DVec3]) -> Vec<Vec<usize>> {
    let tolerance = FLATNESS * points.iter().map(|point| point.length()).fold(0.0, f64::max);
    let pairs = (0..points.len()).flat_map(|a| (0..a).map(move |b| [a, b]));
    let triples = pairs.flat_map(|[a, b]| (0..b).map(move |c| [a, b, c].map(|corner| points[corner])));
    let supporting = |[a, b, c]: [DVec3; 3]| {
        let normal =
            Some((b - a).cross(c - a)).filter(|normal| normal.length() > tolerance * a.distance(b))?.normalize();
        let heights = points.iter().map(move |&point| normal.dot(point - a));
        let outward = [1.0, -1.0].into_iter().find(|sign| heights.clone().all(|height| sign * height <= tolerance))?;
        let corners = heights.enumerate().filter(|(_, height)| height.abs() <= tolerance);
        Some(Plane { corners: corners.map(|(corner, _)| 1 << corner).sum(), normal: normal * outward })
    };
    let mut planes = Vec::from_iter(triples.filter_map(supporting));
    planes.sort_by_key(|plane| plane.corners);
    planes.dedup_by_key(|plane| plane.corners);
    let is_part_of = |part: &Plane, whole: &Plane| part.corners != whole.corners && part.corners & !whole.corners == 0;
    let largest = planes.iter().filter(|plane| !planes.iter().any(|other| is_part_of(plane, other)));
    largest.map(|plane| plane.polygon(points)).collect()
}

struct Plane {
    /// A bit for each point in it.
    corners: u32,
    normal: DVec3,
}

impl Plane {
    fn polygon(&self, points: &[DVec3]) -> Vec<usize> {
        let mut corners = Vec::from_iter((0..points.len()).filter(|corner| self.corners >> corner & 1 == 1));
        let middle = corners.iter().map(|&corner| points[corner]).sum::<DVec3>() / corners.len() as f64;
        let right = self.normal.any_orthonormal_vector();
        let up = self.normal.cross(right);
        let angle = |corner: usize| (points[corner] - middle).dot(up).atan2((points[corner] - middle).dot(right));
        corners.sort_by(|&a, &b| angle(a).total_cmp(&angle(b)));
        corners
    }
}
