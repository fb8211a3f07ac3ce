//! Cartoons: a protein's backbone as a ribbon that shows its helices and strands (Carson 1987), and a nucleic acid's
//! with its bases. A trace is the same line as a plain tube.

mod bases;
mod path;
mod profile;
mod sweep;

use glam::{IVec3, Vec3};
use rayon::prelude::*;

use super::styles::ShownAtoms;
use super::{Anchor, Drawing, DrawnMesh, surface};
use crate::analysis::ResidueColumns;
use crate::analysis::polymers::{CHAIN_POSITION, Monomer, Polymers, TraceKind};
use crate::data::particles::{ColumnView, SECONDARY_STRUCTURE, SecondaryStructure};
use crate::error::Error;
use crate::io::memory;
use crate::scene::ParticleStyle;
use bases::Base;
use profile::Profiles;
use sweep::{Ring, Section};

/// The radius of a loop's tube, in ångström.
const COIL_RADIUS: f64 = 0.28;
/// That of a chain that is a tube all along.
const TRACE_RADIUS: f64 = 0.55;
/// In ångström. A residue this near to the one before it is an alternative to that one.
const MIN_STEP: f32 = 1.0;
/// A helix or a strand of fewer residues is drawn as a loop.
const MIN_HELIX: usize = 3;
const MIN_STRAND: usize = 2;
/// About what a vertex and its two triangles take, while a mesh is being joined.
const VERTEX_BYTES: usize = 104;

/// What a residue is drawn as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Form {
    Coil,
    Helix,
    Strand,
    Nucleic,
}

/// One residue of an unbroken stretch of chain.
struct Node {
    center: Vec3,
    form: Form,
    /// Across the ribbon: along the C=O bond, or the normal of the base.
    across: Option<Vec3>,
    /// The shown atom that stands for it. A residue that is hidden still shapes its neighbours' ribbon.
    atom: Option<u32>,
    base: Option<Base>,
}

/// How finely a cartoon is meshed.
#[derive(Clone, Copy)]
struct Detail {
    /// Along each residue.
    steps: usize,
    /// Around the ribbon; a multiple of 4.
    sides: usize,
}

impl Detail {
    /// The more residues a picture has, the smaller each one is in it.
    fn for_residues(count: usize) -> Self {
        match count {
            0..400 => Self { steps: 12, sides: 20 },
            400..3_000 => Self { steps: 8, sides: 16 },
            3_000..15_000 => Self { steps: 5, sides: 12 },
            _ => Self { steps: 3, sides: 8 },
        }
    }
}

/// The shapes of one chain.
#[derive(Default)]
struct Patch {
    mesh: DrawnMesh,
    anchors: Vec<Anchor>,
}

struct Cartoon<'a> {
    atoms: &'a ShownAtoms<'a>,
    columns: ResidueColumns<'a>,
    /// The secondary structure of each label, and each atom's label. A trace has none.
    structure: Option<(Vec<SecondaryStructure>, &'a [u32])>,
    is_trace: bool,
    detail: Detail,
}

pub fn draw(style: ParticleStyle, atoms: &ShownAtoms<'_>, drawing: &mut Drawing) -> Result<(), Error> {
    let styled = atoms.styled;
    let polymers = Polymers::new(&styled.frame);
    let is_trace = style == ParticleStyle::Trace;
    let column = (!is_trace && !polymers.chains.is_empty()).then(|| styled.column("style", SECONDARY_STRUCTURE));
    let structure = match column.transpose()? {
        Some(ColumnView::Labels { names, codes }) => {
            Some((names.iter().map(|name| SecondaryStructure::of_label(name)).collect(), codes))
        }
        _ => None,
    };
    let copies = atoms.selection.copies.element_product() as usize;
    // Each atom that is shown may stand for a residue, but mostly one in eight does.
    let residues = (polymers.monomers.len() * copies).min(atoms.len());
    let detail = Detail::for_residues(residues);
    memory::claim(residues * detail.steps * detail.sides * VERTEX_BYTES, "the cartoon")?;

    let cartoon = Cartoon { atoms, columns: ResidueColumns::new(&styled.frame), structure, is_trace, detail };
    let count = polymers.chains.len();
    let chain = |index: usize| &polymers.monomers[polymers.chains[index % count].clone()];
    let mut patches: Vec<_> =
        (0..count * copies).into_par_iter().map(|index| cartoon.chain(chain(index), index / count)).collect();
    drawing.anchors = patches.iter_mut().flat_map(|patch| std::mem::take(&mut patch.anchors)).collect();
    drawing.meshes.push(surface::joined("style", patches, |patch| patch.mesh)?);
    if drawing.anchors.is_empty() && atoms.len() > 0 {
        let needed = "the CA atoms or BB beads of amino acids, or the C4' or P atoms of nucleotides";
        drawing.warnings.push(format!("a {} needs {needed}, and none is shown", style.name()));
    }
    Ok(())
}

impl Cartoon<'_> {
    /// Draws one chain in the copy of the cell with this index.
    fn chain(&self, monomers: &[Monomer], copy: usize) -> Patch {
        let copy = CellCopy { atoms: self.atoms, index: copy, steps: self.atoms.selection.copy(copy) };
        let mut patch = Patch::default();
        let mut nodes: Vec<Node> = Vec::new();
        for monomer in monomers {
            let node = self.node(monomer, &copy);
            match nodes.last().map(|last| node.center - last.center) {
                Some(step) if step.length() < MIN_STEP => continue,
                Some(step) if !monomer.reaches(step.as_dvec3()) => {
                    self.stretch(std::mem::take(&mut nodes), monomers, &mut patch);
                }
                _ => {}
            }
            nodes.push(node);
        }
        self.stretch(nodes, monomers, &mut patch);
        patch
    }

    fn node(&self, monomer: &Monomer, copy: &CellCopy<'_>) -> Node {
        let members = self.atoms.styled.frame.residues().groups.members(monomer.residue);
        let is_alternate = |atom: &&u32| self.columns.name_of(**atom) == self.columns.name_of(monomer.trace);
        let atom = members.iter().filter(is_alternate).find_map(|&atom| copy.shown(atom));
        let center = copy.position(monomer.trace);
        let has_base = monomer.kind == TraceKind::Nucleotide && !self.is_trace;
        let base = has_base.then(|| Base::new(members, &self.columns, copy, center)).flatten();
        let structure = self.structure.as_ref().map(|(kinds, codes)| kinds[codes[monomer.trace as usize] as usize]);
        let form = match structure {
            _ if has_base => Form::Nucleic,
            Some(SecondaryStructure::Helix) => Form::Helix,
            Some(SecondaryStructure::Strand) => Form::Strand,
            _ => Form::Coil,
        };
        let carbonyl = monomer.peptide.map(|peptide| copy.position(peptide.oxygen) - copy.position(peptide.carbon));
        let across = carbonyl.and_then(Vec3::try_normalize).or(base.as_ref().map(|base| base.normal));
        Node { center, form, across, atom, base }
    }

    /// The step of a rainbow that lies between those of two residues. Other colours change where the residue does.
    fn blended_swatch(&self, nodes: &[Node], step: usize) -> Option<u32> {
        let options = &self.atoms.styled.options;
        // A type with a material of its own has swatches of its own.
        options.color_by.as_ref().filter(|name| *name == CHAIN_POSITION && options.types.is_empty())?;
        let steps = self.detail.steps;
        let swatch = |node: usize| Some(self.atoms.swatches[nodes.get(node)?.atom? as usize] as usize);
        let past = step % steps;
        Some(((swatch(step / steps)? * (steps - past) + swatch(step / steps + 1)? * past) / steps) as u32)
    }

    /// Draws an unbroken stretch of `chain`.
    fn stretch(&self, mut nodes: Vec<Node>, chain: &[Monomer], patch: &mut Patch) {
        if nodes.iter().all(|node| node.atom.is_none()) {
            return;
        }
        for run in nodes.chunk_by_mut(|a, b| a.form == b.form) {
            let is_short = match run[0].form {
                Form::Helix => run.len() < MIN_HELIX,
                Form::Strand => run.len() < MIN_STRAND,
                Form::Nucleic => run.iter().all(|node| node.base.is_none()),
                Form::Coil => false,
            };
            run.iter_mut().filter(|_| is_short).for_each(|node| node.form = Form::Coil);
        }
        let is_bare = chain[0].peptide.is_none() && nodes.iter().all(|node| node.form == Form::Coil);
        let options = &self.atoms.styled.options;
        let radius = options.radius.unwrap_or(if self.is_trace || is_bare { TRACE_RADIUS } else { COIL_RADIUS });
        let scale = options.radius_scale as f32;

        let Detail { steps, sides } = self.detail;
        let frames = path::frames(&nodes, steps, !self.is_trace);
        let profiles = Profiles::new(&nodes, steps, radius as f32);
        let mut rings = Vec::new();
        for (step, &frame) in frames.iter().enumerate() {
            let Some(atom) = nodes[(step + steps / 2) / steps].atom else {
                sweep::sweep(&std::mem::take(&mut rings), sides, &mut patch.mesh);
                continue;
            };
            let swatch = self.blended_swatch(&nodes, step).unwrap_or(self.atoms.swatches[atom as usize]);
            let ring = |section: Section| Ring { frame, section: section.scaled(scale), swatch };
            rings.extend(profiles.at(step).into_iter().map(ring));
            patch.anchors.push(Anchor { point: frame.center, atom });
        }
        sweep::sweep(&rings, sides, &mut patch.mesh);
        for (node, frame) in nodes.iter().zip(frames.iter().step_by(steps)).filter(|(node, _)| node.atom.is_some()) {
            node.base.iter().for_each(|base| base.draw(frame.center, scale, sides, self.atoms.swatches, patch));
        }
    }
}

/// One copy of the cell.
struct CellCopy<'a> {
    atoms: &'a ShownAtoms<'a>,
    index: usize,
    steps: IVec3,
}

impl CellCopy<'_> {
    /// Where a particle is, shown or not.
    fn position(&self, particle: u32) -> Vec3 {
        let ShownAtoms { styled, selection, origin, .. } = *self.atoms;
        let number = self.index * styled.particles().positions.len() + particle as usize;
        (selection.numbered(styled, number).position - origin).as_vec3()
    }

    fn shown(&self, particle: u32) -> Option<u32> {
        self.atoms.selection.sphere(particle, self.steps)
    }
}
