//! Coordination polyhedra, with balls for the atoms and sticks for the bonds that no polyhedron stands for.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::Vec3;

use super::{ShownAtoms, balls};
use crate::analysis::bonds::BondVector;
use crate::analysis::lattice::hull_faces;
use crate::error::Error;
use crate::io::memory;
use crate::represent::atoms::{radii, rods};
use crate::represent::{Drawing, DrawnMesh, Placement, Rod};
use crate::scene::ParticleStyle;

/// The radius of an edge's line, in bonds' lengths.
const EDGE_RADIUS: f32 = 0.007;
/// A centre's ball shrinks to this fraction of the way to the nearest face, but to no less than the next of a bond.
const INSIDE: f32 = 0.9;
const MIN_CENTER_RADIUS: f32 = 0.08;

/// A polyhedron, measured from its centre.
struct Hull {
    corners: Vec<Vec3>,
    triangles: Vec<[u32; 3]>,
    edges: BTreeSet<[usize; 2]>,
    bond_length: f32,
}

impl Hull {
    fn new(bonds: Vec<BondVector>) -> Self {
        let corners = Vec::from_iter(bonds.iter().map(|bond| bond.offset));
        let faces = hull_faces(&corners);
        let mut triangles = Vec::new();
        let mut edges = BTreeSet::new();
        for face in faces {
            triangles.extend((2..face.len()).map(|last| [0, last - 1, last].map(|at| face[at] as u32)));
            edges.extend(face.iter().zip(face.iter().cycle().skip(1)).map(|(&a, &b)| [a.min(b), a.max(b)]));
        }
        let corners = Vec::from_iter(corners.iter().map(|corner| corner.as_vec3()));
        let bond_length = corners.iter().map(|corner| corner.length()).sum::<f32>() / corners.len() as f32;
        Self { corners, triangles, edges, bond_length }
    }

    /// The largest ball at the centre that does not poke through a face, unless that would be a speck.
    fn room(&self) -> f32 {
        let distance = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|corner| self.corners[corner as usize]);
            (b - a).cross(c - a).normalize_or_zero().dot(a).abs()
        };
        let nearest = self.triangles.iter().map(distance).fold(f32::INFINITY, f32::min);
        (INSIDE * nearest).max(MIN_CENTER_RADIUS * self.bond_length)
    }

    fn add_faces(&self, center: Vec3, mesh: &mut DrawnMesh) -> Result<(), Error> {
        memory::reserve(&mut mesh.positions, self.corners.len(), "the polyhedra")?;
        memory::reserve(&mut mesh.triangles, self.triangles.len(), "the polyhedra")?;
        let first = mesh.positions.len() as u32;
        mesh.positions.extend(self.corners.iter().map(|corner| center + corner));
        mesh.triangles.extend(self.triangles.iter().map(|triangle| triangle.map(|corner| first + corner)));
        Ok(())
    }

    fn add_edges(&self, center: Vec3, swatch: u32, rods: &mut Vec<Rod>) -> Result<(), Error> {
        memory::reserve(rods, self.edges.len(), "the polyhedra")?;
        let ends = self.edges.iter().map(|edge| edge.map(|corner| center + self.corners[corner]));
        rods.extend(ends.map(|[from, to]| Rod { from, to, radius: EDGE_RADIUS * self.bond_length, swatch }));
        Ok(())
    }
}

/// Each polyhedron takes its centre's swatch.
pub fn draw(atoms: &ShownAtoms<'_>, drawing: &mut Drawing) -> Result<(), Error> {
    balls::spheres(atoms, drawing)?;
    let styled = atoms.styled;
    let particle = |atom: usize| atoms.instance(atom).particle;
    let polyhedra = styled.polyhedra((0..atoms.len()).map(particle))?;

    let mut pairs = rods::bonded_spheres(styled, atoms.selection, None, &mut drawing.warnings)?;
    pairs.retain(|pair| !pair.iter().any(|&atom| polyhedra.hides_bonds(particle(atom as usize))));
    let radius = radii::bond_radius(styled, ParticleStyle::Polyhedra);
    drawing.shapes.rods = rods::bonds(&pairs, &drawing.shapes, radius as f32)?;

    let mut hulls = HashMap::new();
    let mut meshes = BTreeMap::new();
    for atom in (0..atoms.len()).filter(|&atom| polyhedra.is_of_center_type(particle(atom))) {
        let hull = hulls.entry(particle(atom)).or_insert_with(|| polyhedra.corners(particle(atom)).map(Hull::new));
        let Some(hull) = hull else { continue };
        let swatch = atoms.swatches[atom];
        let empty =
            || DrawnMesh { placements: vec![Placement { swatch, ..Placement::default() }], ..DrawnMesh::default() };
        hull.add_faces(atoms.center(atom), meshes.entry(swatch).or_insert_with(empty))?;
        hull.add_edges(atoms.center(atom), atoms.ink_swatch, &mut drawing.shapes.rods)?;
        drawing.shapes.spheres[atom].w = atoms.radius(atom).min(hull.room());
    }
    if meshes.is_empty() && atoms.len() > 0 {
        drawing.warnings.push("no atom that is shown has the four or more bonds that a polyhedron needs".to_owned());
    }
    drawing.meshes.extend(meshes.into_values());
    Ok(())
}
