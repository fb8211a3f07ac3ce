//! Coordination polyhedra, with balls for the atoms and sticks for the bonds that no polyhedron stands for.

use std::collections::{BTreeMap, HashMap};

use glam::Vec3;

use super::{ShownAtoms, balls};
use crate::analysis::bonds::BondVector;
use crate::analysis::lattice::hull_faces;
use crate::error::Error;
use crate::io::memory;
use crate::represent::atoms::{radii, rods};
use crate::represent::{Drawing, DrawnMesh, Placement};
use crate::scene::ParticleStyle;

/// A polyhedron, measured from its centre.
struct Hull {
    corners: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
}

impl Hull {
    fn new(bonds: Vec<BondVector>) -> Self {
        let corners = Vec::from_iter(bonds.iter().map(|bond| bond.offset));
        let fan = |face: Vec<usize>| (2..face.len()).map(move |last| [0, last - 1, last].map(|at| face[at] as u32));
        let triangles = hull_faces(&corners).into_iter().flat_map(fan).collect();
        Self { corners: corners.iter().map(|corner| corner.as_vec3()).collect(), triangles }
    }

    fn add_to(&self, mesh: &mut DrawnMesh, center: Vec3) -> Result<(), Error> {
        memory::reserve(&mut mesh.positions, self.corners.len(), "the polyhedra")?;
        memory::reserve(&mut mesh.triangles, self.triangles.len(), "the polyhedra")?;
        let first = mesh.positions.len() as u32;
        mesh.positions.extend(self.corners.iter().map(|corner| center + corner));
        mesh.triangles.extend(self.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
        Ok(())
    }
}

/// Each polyhedron takes its centre's swatch.
pub fn draw(atoms: &ShownAtoms<'_>, drawing: &mut Drawing) -> Result<(), Error> {
    balls::spheres(atoms, drawing)?;
    let styled = atoms.styled;
    let particle = |atom: usize| atoms.instance(atom).particle;
    let polyhedra = styled.polyhedra((0..atoms.len()).map(particle))?;
    let mut hulls = HashMap::new();
    let mut meshes = BTreeMap::new();
    for atom in (0..atoms.len()).filter(|&atom| polyhedra.is_of_center_type(particle(atom))) {
        let hull = hulls.entry(particle(atom)).or_insert_with(|| polyhedra.corners(particle(atom)).map(Hull::new));
        let Some(hull) = hull else { continue };
        let swatch = atoms.swatches[atom];
        let empty =
            || DrawnMesh { placements: vec![Placement { swatch, ..Placement::default() }], ..DrawnMesh::default() };
        hull.add_to(meshes.entry(swatch).or_insert_with(empty), atoms.center(atom))?;
    }
    if meshes.is_empty() && atoms.len() > 0 {
        drawing.warnings.push("no atom that is shown has the four or more bonds that a polyhedron needs".to_owned());
    }
    drawing.meshes.extend(meshes.into_values());

    let mut pairs = rods::bonded_spheres(styled, atoms.selection, None, &mut drawing.warnings)?;
    pairs.retain(|pair| !pair.iter().any(|&atom| polyhedra.hides_bonds(particle(atom as usize))));
    let radius = radii::bond_radius(styled, ParticleStyle::Polyhedra);
    drawing.shapes.rods = rods::bonds(&pairs, &drawing.shapes, radius as f32)?;
    Ok(())
}
