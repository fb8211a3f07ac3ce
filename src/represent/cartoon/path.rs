//! The line that a ribbon follows, and how the ribbon is turned about it.

use std::f32::consts::PI;
use std::ops::{Add, Mul, Range};

use glam::{Quat, Vec3};

use super::{Form, Node};

/// The weights of the nearest and the next neighbours in a residue's tangent. They are exact for a straight line, and
/// make an α-helix, which turns by 100° with each residue, round. Catmull and Rom's would make it square.
const TANGENT_WEIGHTS: [f32; 2] = [0.88, -0.19];
/// The share of a strand's smoothing that a loop gets. With more, side chains would come off it.
const LOOP_SMOOTHING: f32 = 0.35;

/// A point of the line, with unit vectors along it and across the ribbon.
#[derive(Clone, Copy)]
pub struct Frame {
    pub center: Vec3,
    pub tangent: Vec3,
    pub across: Vec3,
}

/// The range of the nodes that have one form, for each node.
pub fn runs(nodes: &[Node]) -> Vec<Range<usize>> {
    let mut runs = Vec::with_capacity(nodes.len());
    for run in nodes.chunk_by(|a, b| a.form == b.form) {
        let range = runs.len()..runs.len() + run.len();
        runs.resize(range.end, range);
    }
    runs
}

/// So many frames for each step from a node to the next, and one for the last node.
pub fn frames(nodes: &[Node], steps: usize, smooths: bool) -> Vec<Frame> {
    let centers = Vec::from_iter(nodes.iter().map(|node| node.center));
    let smoothed = |(index, node): (usize, &Node)| {
        let share = match node.form {
            Form::Strand | Form::Nucleic => 1.0,
            Form::Coil if smooths => LOOP_SMOOTHING,
            _ => 0.0,
        };
        // In full, this cancels a strand's pleats.
        node.center + bend(&centers, index) * share / 4.0
    };
    let points = Vec::from_iter(nodes.iter().enumerate().map(smoothed));
    let mut frames = untwisted(&points, steps);

    let angles = twists(nodes, &centers, frames.iter().step_by(steps));
    for (frame, (angle, _)) in frames.iter_mut().zip(spline(&angles, [0.5, 0.0], steps)) {
        frame.across = Quat::from_axis_angle(frame.tangent, angle) * frame.across;
    }
    frames
}

/// A value that a spline can pass through.
trait Value: Copy + Add<Output = Self> + Mul<f32, Output = Self> {}

impl Value for f32 {}
impl Value for Vec3 {}

/// The value so many places from `index`. Past an end, the values are mirrored in the last one.
fn beside<T: Value>(values: &[T], index: usize, offset: isize) -> T {
    let last = values.len() as isize - 1;
    let wanted = index as isize + offset;
    let end = wanted.clamp(0, last);
    let mirrored = (2 * end - wanted).clamp(0, last);
    if wanted == end { values[end as usize] } else { values[end as usize] * 2.0 + values[mirrored as usize] * -1.0 }
}

/// The second difference, which in a helix points at the axis.
fn bend<T: Value>(values: &[T], index: usize) -> T {
    beside(values, index, -1) + beside(values, index, 1) + values[index] * -2.0
}

/// A cubic Hermite spline through the `values`, with its derivative.
fn spline<T: Value>(values: &[T], weights: [f32; 2], steps: usize) -> impl Iterator<Item = (T, T)> {
    let tangent = move |index: usize| {
        let difference = |offset| beside(values, index, offset) + beside(values, index, -offset) * -1.0;
        difference(1) * weights[0] + difference(2) * weights[1]
    };
    (0..=(values.len() - 1) * steps).map(move |step| {
        let from = step / steps;
        let to = (from + 1).min(values.len() - 1);
        let t = (step % steps) as f32 / steps as f32;
        let chord = values[to] + values[from] * -1.0;
        let [start, end] = [from, to].map(tangent);
        let square = chord * 3.0 + start * -2.0 + end * -1.0;
        let cube = chord * -2.0 + start + end;
        (values[from] + (start + (square + cube * t) * t) * t, start + (square * 2.0 + cube * (3.0 * t)) * t)
    })
}

/// Frames that turn as little as they can: each is the one before, carried along the line.
fn untwisted(points: &[Vec3], steps: usize) -> Vec<Frame> {
    let mut last = Frame { center: Vec3::ZERO, tangent: Vec3::X, across: Vec3::Y };
    let carried = |(center, derivative): (Vec3, Vec3)| {
        let tangent = derivative.try_normalize().unwrap_or(last.tangent);
        let across = (Quat::from_rotation_arc(last.tangent, tangent) * last.across).reject_from_normalized(tangent);
        last = Frame { center, tangent, across: across.try_normalize().unwrap_or(tangent.any_orthonormal_vector()) };
        last
    };
    spline(points, TANGENT_WEIGHTS, steps).map(carried).collect()
}

/// Where the ribbon's width should point at a node. A round tube has no preference.
fn guide(nodes: &[Node], centers: &[Vec3], run: &Range<usize>, index: usize) -> Option<Vec3> {
    match nodes[index].form {
        Form::Coil => None,
        Form::Nucleic => nodes[index].across,
        // Along the axis, which the residues within the helix give best.
        Form::Helix => {
            let inner = index.max(run.start + 1).min(run.end - 3);
            bend(centers, inner).cross(bend(centers, inner + 1)).try_normalize()
        }
        // In the sheet's plane. The C=O bonds of a strand point to either side in turn.
        Form::Strand => {
            let by_pleat = || bend(centers, index).cross(beside(centers, index, 1) - centers[index]).try_normalize();
            let own = nodes[index].across.or_else(by_pleat)?;
            let before = index.checked_sub(1).and_then(|before| nodes[before].across).unwrap_or(own);
            Some(own + before * own.dot(before).signum())
        }
    }
}

/// The angle by which each node's untwisted frame must turn.
fn twists<'a>(nodes: &[Node], centers: &[Vec3], frames: impl Iterator<Item = &'a Frame>) -> Vec<f32> {
    let runs = runs(nodes);
    let mut angles = vec![0.0; nodes.len()];
    let mut last_guided: Option<usize> = None;
    for (index, frame) in frames.enumerate() {
        let from = last_guided.map(|last| angles[last]);
        let Some(guide) = guide(nodes, centers, &runs[index], index) else {
            angles[index] = from.unwrap_or(0.0);
            continue;
        };
        let angle = guide.dot(frame.tangent.cross(frame.across)).atan2(guide.dot(frame.across));
        // A ribbon looks the same after half a turn, so it takes the shorter way.
        let from = from.unwrap_or(angle);
        let turn = angle - from - ((angle - from) / PI).round() * PI;
        let between = last_guided.map_or(0, |last| last + 1)..=index;
        let count = between.clone().count() as f32;
        between.zip(1..).for_each(|(node, place)| angles[node] = from + turn * place as f32 / count);
        last_guided = Some(index);
    }
    let is_inner = |index: usize| runs[index].start < index && index + 1 < runs[index].end;
    let smoothed = |index: usize| angles[index] + if is_inner(index) { bend(&angles, index) / 4.0 } else { 0.0 };
    (0..nodes.len()).map(smoothed).collect()
}
