//! A nucleotide's base: a plate in the shape of its rings, on a stalk from the backbone.

use arrayvec::ArrayVec;
use glam::{Vec2, Vec3};

use super::path::Frame;
use super::sweep::{self, Ring, Section};
use super::{CellCopy, Patch};
use crate::analysis::ResidueColumns;
use crate::represent::Anchor;

/// The atoms around a purine and around a pyrimidine, from the one that is bonded to the sugar.
const OUTLINES: [&[&str]; 2] =
    [&["N9", "C8", "N7", "C5", "C6", "N1", "C2", "N3", "C4"], &["N1", "C2", "N3", "C4", "C5", "C6"]];
/// In ångström, from the backbone. An atom that is farther has been wrapped to the cell's other side.
const REACH: f32 = 10.0;
const STALK_RADIUS: f32 = 0.3;
/// The plate's rounded rim, from its top face to its bottom one: how far each loop is outside the atoms and above them,
/// and its normal.
const RIM: [[Vec2; 2]; 4] = [
    [Vec2::new(0.2, 0.3), Vec2::Y],
    [Vec2::new(0.4, 0.14), Vec2::new(0.94, 0.34)],
    [Vec2::new(0.4, -0.14), Vec2::new(0.94, -0.34)],
    [Vec2::new(0.2, -0.3), Vec2::NEG_Y],
];

pub struct Base {
    /// Counter-clockwise about the normal.
    outline: ArrayVec<Vec3, 9>,
    center: Vec3,
    pub normal: Vec3,
    /// The shown atom that stands for it.
    atom: Option<u32>,
}

impl Base {
    /// There is none unless the residue's `members` hold whole rings, near the `backbone`.
    pub fn new(members: &[u32], columns: &ResidueColumns<'_>, copy: &CellCopy<'_>, backbone: Vec3) -> Option<Self> {
        let named = |name: &&str| members.iter().copied().find(|&atom| columns.name_of(atom) == *name);
        let atoms = OUTLINES.iter().find_map(|names| names.iter().map(named).collect::<Option<ArrayVec<_, 9>>>())?;
        let points = ArrayVec::<_, 9>::from_iter(atoms.iter().map(|&atom| copy.position(atom)));
        let center = points.iter().sum::<Vec3>() / points.len() as f32;
        let edges = points.iter().zip(points.iter().cycle().skip(1));
        let normal = edges.map(|(&from, &to)| (from - center).cross(to - center)).sum::<Vec3>().try_normalize()?;
        let outline = points.iter().map(|&point| center + (point - center).reject_from_normalized(normal)).collect();
        let is_whole = points.iter().all(|point| point.distance(backbone) < REACH);
        is_whole.then(|| Self { outline, center, normal, atom: copy.shown(atoms[0]) })
    }

    /// `swatches` are those of the shown atoms.
    pub fn draw(&self, backbone: Vec3, scale: f32, sides: usize, swatches: &[u32], patch: &mut Patch) {
        let Some(atom) = self.atom else { return };
        let swatch = swatches[atom as usize];
        let mesh = &mut patch.mesh;
        patch.anchors.extend(self.outline.iter().map(|&point| Anchor { point, atom }));
        if let Some(tangent) = (self.outline[0] - backbone).try_normalize() {
            let ring = |center| Ring {
                frame: Frame { center, tangent, across: tangent.any_orthonormal_vector() },
                section: Section::circle(STALK_RADIUS * scale),
                swatch,
            };
            sweep::sweep(&[backbone, self.outline[0]].map(ring), sides.min(12), mesh);
        }

        let count = self.outline.len();
        let first = mesh.positions.len();
        let vertex = |corner: usize, level: usize| first + corner % count * RIM.len() + level;
        for (corner, &point) in self.outline.iter().enumerate() {
            let along = self.outline[(corner + 1) % count] - self.outline[(corner + count - 1) % count];
            let outward = along.cross(self.normal).normalize_or_zero();
            let in_space = |vector: Vec2| outward * vector.x + self.normal * vector.y;
            mesh.positions.extend(RIM.map(|[offset, _]| point + in_space(offset * scale)));
            mesh.normals.extend(RIM.map(|[_, normal]| in_space(normal).normalize()));
        }
        let [top, bottom] = [0, 1].map(|face| (mesh.positions.len() + face) as u32);
        for normal in [self.normal, -self.normal] {
            mesh.positions.push(self.center + normal * RIM[0][0].y * scale);
            mesh.normals.push(normal);
        }
        mesh.swatches.resize(mesh.positions.len(), swatch);
        for corner in 0..count {
            let edge = |level: usize| [vertex(corner, level), vertex(corner + 1, level)];
            let [[a, b], [c, d]] = [0, RIM.len() - 1].map(|level| edge(level).map(|vertex| vertex as u32));
            mesh.triangles.extend([[top, a, b], [bottom, d, c]]);
            for level in 1..RIM.len() {
                let [[a, b], [c, d]] = [level - 1, level].map(edge);
                sweep::add_quad([a, c, d, b], mesh);
            }
        }
    }
}
