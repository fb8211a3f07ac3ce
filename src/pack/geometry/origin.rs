//! Chooses the point that packed positions are measured from. Their 32-bit floats are most precise around it.

use glam::DVec3;

use crate::data::MeshModel;
use crate::math::Aabb;

/// The size of the sample of a model's triangles.
const SAMPLED_TRIANGLES: usize = 64;

/// A shape or model near which the origin might lie.
#[derive(Clone, Copy)]
pub(super) struct Landmark {
    pub center: DVec3,
    /// The length of its diagonal.
    pub size: f64,
}

/// A point among the smaller half of the landmarks, where precision matters most. A huge ground does not move it.
pub(super) fn among_the_small(mut landmarks: Vec<Landmark>) -> Option<DVec3> {
    landmarks.sort_by(|a, b| a.size.total_cmp(&b.size));
    landmarks.truncate(landmarks.len().div_ceil(2));
    let smallest = *landmarks.first()?;
    let usual_size = landmarks.last()?.size;
    let middle = landmarks.len() / 2;
    let median = |axis| {
        landmarks.select_nth_unstable_by(middle, |a, b| a.center[axis].total_cmp(&b.center[axis])).1.center[axis]
    };
    let median = DVec3::from([0, 1, 2].map(median));
    // The pieces of a ground may outnumber all else. They lose little precision if the origin moves by less than
    // their own size, so the smallest landmark wins if it is that near.
    Some(if smallest.center.distance(median) < usual_size { smallest.center } else { median })
}

/// [`among_the_small`] of a model's triangles, in the file's space.
pub(super) fn among_triangles(model: &MeshModel) -> Option<DVec3> {
    let triangle = |sample: usize| {
        let instance = model.instances.get(sample * model.instances.len() / SAMPLED_TRIANGLES)?;
        let mesh = &model.meshes[instance.mesh as usize];
        let vertices = mesh.triangles.get(sample * mesh.triangles.len() / SAMPLED_TRIANGLES)?;
        let [a, b, c] =
            vertices.map(|vertex| instance.file_from_mesh.transform_point3(mesh.positions[vertex as usize].into()));
        let size = Aabb::from_iter([a, b, c]).diagonal();
        (size > 0.0).then_some(Landmark { center: (a + b + c) / 3.0, size })
    };
    among_the_small((0..SAMPLED_TRIANGLES).filter_map(triangle).collect())
}
