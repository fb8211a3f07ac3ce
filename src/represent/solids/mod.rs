//! Small meshes that stand for one particle each, and are placed many times.

mod hull;

use std::f64::consts::{PI, TAU};

use earcut::Earcut;
use glam::{DVec2, DVec3};

use super::DrawnMesh;

/// Segments around a circle. Instances share a mesh, so a fine one costs little.
const SEGMENTS: u32 = 48;
/// The directions that sample a polyhedron's rounded corners.
const ROUNDING_DIRECTIONS: u32 = 600;
/// The thickness of a polygon, and of a polyhedron whose vertices lie in a plane, as a fraction of its reach.
const THINNESS: f64 = 0.1;

/// A point of an outline that is turned about z. Its x is the distance from the axis, and its y the height.
#[derive(Clone, Copy)]
struct ProfilePoint {
    position: DVec2,
    normal: DVec2,
}

fn unplaced(positions: impl IntoIterator<Item = DVec3>, triangles: Vec<[u32; 3]>) -> DrawnMesh {
    let positions = positions.into_iter().map(|position| position.as_vec3()).collect();
    DrawnMesh { positions, triangles, placements: Vec::new(), ..DrawnMesh::default() }
}

/// The surface that a profile sweeps, which runs from bottom to top. A point given twice makes a sharp edge.
fn revolved(profile: &[ProfilePoint]) -> DrawnMesh {
    let ring = |point: DVec2| {
        (0..SEGMENTS)
            .map(move |step| (DVec2::from_angle(TAU * f64::from(step) / f64::from(SEGMENTS)) * point.x).extend(point.y))
    };
    let mut triangles = Vec::new();
    for (level, pair) in (0..).zip(profile.windows(2)).filter(|(_, pair)| pair[0].position != pair[1].position) {
        for step in 0..SEGMENTS {
            let [low, next_low] = [step, (step + 1) % SEGMENTS].map(|step| level * SEGMENTS + step);
            // A ring on the axis is one point.
            triangles.extend((pair[0].position.x > 0.0).then_some([low, next_low, next_low + SEGMENTS]));
            triangles.extend((pair[1].position.x > 0.0).then_some([low, next_low + SEGMENTS, low + SEGMENTS]));
        }
    }
    let normals = profile.iter().flat_map(|point| ring(point.normal)).map(|normal| normal.as_vec3()).collect();
    DrawnMesh { normals, ..unplaced(profile.iter().flat_map(|point| ring(point.position)), triangles) }
}

/// A solid of revolution whose profile is straight between these corners.
fn with_sharp_edges(corners: &[[f64; 2]]) -> DrawnMesh {
    let side = |ends: &[[f64; 2]]| {
        let ends = [ends[0], ends[1]].map(DVec2::from);
        ends.map(|position| ProfilePoint { position, normal: (ends[0] - ends[1]).perp().normalize() })
    };
    revolved(&Vec::from_iter(corners.windows(2).flat_map(side)))
}

/// Of radius 1.
pub fn sphere() -> DrawnMesh {
    let levels = SEGMENTS / 2;
    let point = |level: u32| {
        let (across, down) = (PI * f64::from(level) / f64::from(levels)).sin_cos();
        let position = DVec2::new(if level == levels { 0.0 } else { across }, -down);
        ProfilePoint { position, normal: position }
    };
    revolved(&Vec::from_iter((0..=levels).map(point)))
}

/// Along z, about its middle.
pub fn cylinder(radius: f64, length: f64) -> DrawnMesh {
    let end = length / 2.0;
    with_sharp_edges(&[[0.0, -end], [radius, -end], [radius, end], [0.0, end]])
}

/// Along z, with its base at the origin.
pub fn cone(radius: f64, length: f64) -> DrawnMesh {
    with_sharp_edges(&[[0.0, 0.0], [radius, 0.0], [0.0, length]])
}

/// All that is within `rounding` of the convex hull of `vertices`.
pub fn convex_polyhedron(vertices: &[DVec3], rounding: f64) -> DrawnMesh {
    let faces = hull::triangles(vertices);
    if rounding == 0.0 && !faces.is_empty() {
        return unplaced(vertices.iter().copied(), faces);
    }
    let reach = vertices.iter().map(|vertex| vertex.length()).fold(0.0, f64::max);
    let rounding = if rounding > 0.0 { rounding } else { reach * THINNESS / 2.0 };
    // The faces' own normals keep the faces flat, and the rest round the edges and corners.
    let normal = |face: &[u32; 3]| hull::normal(face.map(|corner| vertices[corner as usize]));
    let mut points = Vec::new();
    let mut normals = Vec::new();
    for direction in faces.iter().map(normal).chain(spread_directions()).chain(across_a_rod(vertices)) {
        let height = vertices.iter().map(|vertex| vertex.dot(direction)).fold(f64::MIN, f64::max);
        for vertex in vertices.iter().filter(|vertex| vertex.dot(direction) >= height - reach * 1e-9) {
            points.push(vertex + direction * rounding);
            normals.push(direction.as_vec3());
        }
    }
    let triangles = hull::triangles(&points);
    DrawnMesh { normals, ..unplaced(points, triangles) }
}

/// Evenly over the sphere, on a Fibonacci spiral.
fn spread_directions() -> impl Iterator<Item = DVec3> {
    let golden_angle = PI * (3.0 - 5_f64.sqrt());
    (0..ROUNDING_DIRECTIONS).map(f64::from).map(move |index| {
        let height = 1.0 - (2.0 * index + 1.0) / f64::from(ROUNDING_DIRECTIONS);
        (DVec2::from_angle(index * golden_angle) * (1.0 - height * height).sqrt()).extend(height)
    })
}

/// The normals of a capsule's side, if there are just two vertices.
fn across_a_rod(vertices: &[DVec3]) -> impl Iterator<Item = DVec3> {
    let axis = if let [from, to] = vertices { (to - from).try_normalize() } else { None };
    axis.into_iter().flat_map(|axis| {
        let (right, up) = axis.any_orthonormal_pair();
        (0..SEGMENTS)
            .map(|step| (TAU * f64::from(step) / f64::from(SEGMENTS)).sin_cos())
            .map(move |(sin, cos)| right * cos + up * sin)
    })
}

/// A thin plate in the xy plane, which reaches `rounding` beyond these vertices.
pub fn polygon(vertices: &[DVec2], rounding: f64) -> DrawnMesh {
    let mut outline = vertices.to_vec();
    outline.dedup();
    let area: f64 = vertices.iter().zip(vertices.iter().cycle().skip(1)).map(|(from, to)| from.perp_dot(*to)).sum();
    if area < 0.0 {
        outline.reverse();
    }
    let outline = if rounding > 0.0 { widened(&outline, rounding) } else { outline };
    let mut corners = Vec::<u32>::new();
    Earcut::new().earcut(outline.iter().map(DVec2::to_array), &[], &mut corners);

    let count = outline.len() as u32;
    let mut triangles = Vec::new();
    for &[a, b, c] in corners.as_chunks().0 {
        let [first, second, third] = [a, b, c].map(|corner| outline[corner as usize]);
        let [b, c] = if (second - first).perp_dot(third - first) >= 0.0 { [b, c] } else { [c, b] };
        triangles.extend([[a, c, b], [a + count, b + count, c + count]]);
    }
    for (from, to) in (0..count).zip((1..count).chain([0])) {
        triangles.extend([[from, to, to + count], [from, to + count, from + count]]);
    }
    let half = outline.iter().map(|vertex| vertex.length()).fold(0.0, f64::max) * THINNESS / 2.0;
    unplaced([-half, half].into_iter().flat_map(|z| outline.iter().map(move |vertex| vertex.extend(z))), triangles)
}

/// A counter-clockwise outline moved outwards by `distance`, with arcs around its convex corners.
fn widened(outline: &[DVec2], distance: f64) -> Vec<DVec2> {
    let count = outline.len();
    let outward = |side: usize| (outline[side % count] - outline[(side + 1) % count]).perp().normalize_or(DVec2::X);
    let mut wider = Vec::new();
    for (corner, &vertex) in outline.iter().enumerate() {
        let before = outward(corner + count - 1);
        let turn = match count {
            1 => TAU,
            2 => PI,
            _ => before.angle_to(outward(corner)),
        };
        let toward = |angle: f64| DVec2::from_angle(angle).rotate(before) * distance;
        if turn > 0.0 {
            let steps = (turn / TAU * f64::from(SEGMENTS)).ceil();
            wider.extend((0..=steps as u32).map(|step| vertex + toward(turn * f64::from(step) / steps)));
        } else {
            wider.push(vertex + toward(turn / 2.0) / (turn / 2.0).cos().max(0.1));
        }
    }
    wider
}
