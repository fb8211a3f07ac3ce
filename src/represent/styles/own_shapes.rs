//! Particles in the shapes that their file gives them: ellipsoids, cylinders, polyhedra and polygons.

use std::collections::BTreeMap;

use glam::{Affine3A, DVec3, Quat};

use super::ShownAtoms;
use crate::data::ParticleShape;
use crate::error::Error;
use crate::error::check::MAGNITUDE;
use crate::io::memory;
use crate::represent::{Drawing, DrawnMesh, Placement, solids};

/// A particle's own semi-axes come before its type's shape. With neither, it is a sphere as in any other style.
pub fn draw(atoms: &ShownAtoms<'_>, drawing: &mut Drawing) -> Result<(), Error> {
    let particles = atoms.styled.particles();
    let types = &atoms.styled.frame.types;
    // A type that is an element has its symbol's letter case.
    let like = |name: &str| particles.shapes.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|it| it.1);
    let shapes = Vec::from_iter(types.names.iter().map(|name| particles.shapes.get(name).or_else(|| like(name))));
    let semi_axes = particles.semi_axes();
    let orientations = particles.orientations();
    let scale = atoms.styled.options.radius_scale;
    memory::claim(atoms.len() * size_of::<Placement>(), "the particles' shapes")?;

    // All ellipsoids share the mesh under `None`, and each other type has its own.
    let mut meshes = BTreeMap::new();
    for atom in 0..atoms.len() {
        let particle = atoms.instance(atom).particle;
        let code = types.codes[particle] as usize;
        let own = semi_axes.map(|all| ParticleShape::Ellipsoid { semi_axes: all.get(particle) });
        let own = own.filter(|shape| shape.check().is_ok());
        let shape = own.as_ref().or(shapes[code]);
        let Some(shape) = shape.filter(|shape| !is_round(shape)) else {
            let radius = shape.map_or(atoms.radius(atom), |shape| (shape.reach() * scale).min(MAGNITUDE) as f32);
            drawing.shapes.spheres.push(atoms.center(atom).extend(radius));
            drawing.shapes.sphere_swatches.push(atoms.swatches[atom]);
            continue;
        };
        let (key, stretch) = match shape {
            ParticleShape::Ellipsoid { semi_axes } => (None, *semi_axes),
            _ => (Some(code), DVec3::ONE),
        };
        let mesh = meshes.entry(key).or_insert_with(|| mesh_of(shape));
        let rotation = orientations.map_or(Quat::IDENTITY, |all| all.get(particle).as_quat());
        let transform =
            Affine3A::from_scale_rotation_translation((stretch * scale).as_vec3(), rotation, atoms.center(atom));
        mesh.placements.push(Placement { transform, swatch: atoms.swatches[atom], atom: Some(atom as u32) });
    }
    drawing.has_atom_spheres = meshes.is_empty();
    drawing.meshes.extend(meshes.into_values());
    Ok(())
}

fn is_round(shape: &ParticleShape) -> bool {
    match shape {
        ParticleShape::Ellipsoid { semi_axes } => semi_axes.min_element() == semi_axes.max_element(),
        other => matches!(other, ParticleShape::Sphere { .. }),
    }
}

/// An ellipsoid's is a sphere, which its placement stretches.
fn mesh_of(shape: &ParticleShape) -> DrawnMesh {
    match shape {
        ParticleShape::Sphere { .. } | ParticleShape::Ellipsoid { .. } => solids::sphere(),
        ParticleShape::Cylinder { radius, length } => solids::cylinder(*radius, *length),
        ParticleShape::ConvexPolyhedron { vertices, rounding_radius } => {
            solids::convex_polyhedron(vertices, *rounding_radius)
        }
        ParticleShape::Polygon { vertices, rounding_radius } => solids::polygon(vertices, *rounding_radius),
    }
}
