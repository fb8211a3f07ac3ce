//! Chooses the point that packed positions are measured from. Their 32 bits are finest around it.

use glam::DVec3;

use crate::data::MeshModel;

/// So many of a model's triangles stand for all of them.
const SAMPLED_TRIANGLES: usize = 64;

/// Where something is, and the length of its diagonal.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub center: DVec3,
    pub size: f64,
}

/// A point among the small things, where precision matters most. A huge ground does not move it.
pub(super) fn among_the_small(mut things: Vec<Extent>) -> Option<DVec3> {
    things.sort_by(|a, b| a.size.total_cmp(&b.size));
    things.truncate(things.len().div_ceil(2));
    let smallest = *things.first()?;
    let usual_size = things.last()?.size;
    let middle = things.len() / 2;
    let median =
        |axis| things.select_nth_unstable_by(middle, |a, b| a.center[axis].total_cmp(&b.center[axis])).1.center[axis];
    let median = DVec3::from([0, 1, 2].map(median));
    // A ground may be most of the things. They lose little if the point moves by less than their own size.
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
        let size = a.min(b).min(c).distance(a.max(b).max(c));
        (size > 0.0).then_some(Extent { center: (a + b + c) / 3.0, size })
    };
    among_the_small((0..SAMPLED_TRIANGLES).filter_map(triangle).collect())
}
