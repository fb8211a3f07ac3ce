//! The convex hull of up to some thousand points, built one point at a time.

use std::collections::BTreeSet;

use glam::DVec3;

/// A point this near a face, as a fraction of the points' reach, lies in it.
const FLATNESS: f64 = 1e-9;

struct Face {
    corners: [u32; 3],
    normal: DVec3,
    height: f64,
}

pub fn normal([a, b, c]: [DVec3; 3]) -> DVec3 {
    (b - a).cross(c - a).normalize_or_zero()
}

/// Counter-clockwise as seen from outside. Points in one plane have none.
pub fn triangles(points: &[DVec3]) -> Vec<[u32; 3]> {
    let tolerance = FLATNESS * points.iter().map(|point| point.length()).fold(0.0, f64::max);
    let Some([a, b, c, d]) = tetrahedron(points, tolerance) else { return Vec::new() };
    let face = |corners: [u32; 3]| {
        let normal = normal(corners.map(|corner| points[corner as usize]));
        Face { corners, normal, height: normal.dot(points[corners[0] as usize]) }
    };
    let mut faces = Vec::from([[a, b, c], [b, a, d], [c, b, d], [a, c, d]].map(face));
    for (index, &point) in (0..).zip(points) {
        let seen = faces.extract_if(.., |face| face.normal.dot(point) > face.height + tolerance);
        let edges = BTreeSet::from_iter(seen.flat_map(|Face { corners: [a, b, c], .. }| [[a, b], [b, c], [c, a]]));
        let horizon = edges.iter().filter(|&&[from, to]| !edges.contains(&[to, from]));
        faces.extend(horizon.map(|&[from, to]| face([from, to, index])));
        // No hull has more faces than this. Rounding must not let them multiply.
        faces.truncate(2 * points.len());
    }
    faces.into_iter().map(|face| face.corners).collect()
}

/// Four points that are far apart. The last lies behind the face of the first three.
fn tetrahedron(points: &[DVec3], tolerance: f64) -> Option<[u32; 4]> {
    let farthest = |distance: &dyn Fn(DVec3) -> f64| {
        let index = (0..points.len()).max_by(|&a, &b| distance(points[a]).total_cmp(&distance(points[b])))?;
        (distance(points[index]) > tolerance).then_some(index)
    };
    let a = farthest(&|point| point.length())?;
    let b = farthest(&|point| point.distance(points[a]))?;
    let c = farthest(&|point| (point - points[a]).reject_from(points[b] - points[a]).length())?;
    let up = normal([a, b, c].map(|corner| points[corner]));
    let d = farthest(&|point| up.dot(point - points[a]).abs())?;
    let corners = if up.dot(points[d] - points[a]) < 0.0 { [a, b, c, d] } else { [b, a, c, d] };
    Some(corners.map(|corner| corner as u32))
}
