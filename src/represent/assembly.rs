//! A biological assembly. Each part of the structure is drawn once, and then repeated: its meshes as instances, and its
//! spheres and rods as copies, since the kernels have no instances of those.

use foldhash::fast::RandomState;
use glam::{Affine3A, DAffine3};
use indexmap::{IndexMap, IndexSet};

use super::atoms::{ParticleSelection, StyledFrame};
use super::styles::{self, ShownAtoms};
use super::{Anchor, Drawing, ModelShapes, Placement, Rod};
use crate::data::particles::limits::PARTICLES;
use crate::data::particles::{Assembly, ColumnValues, Generator, Particles, SUBCHAIN};
use crate::error::{Error, Invalid, check};
use crate::io::memory;
use crate::scene::ParticleStyle;

/// The columns that tell which chains an assembly repeats, best first.
pub const COLUMNS: [&str; 2] = [SUBCHAIN, "chain"];

/// Some of the shown atoms, and the motions that each place a copy of them.
#[derive(Debug)]
pub struct AssemblyPart {
    pub atoms: Vec<u32>,
    pub operators: Vec<DAffine3>,
}

impl AssemblyPart {
    /// The number of atoms in all its copies.
    pub fn len(&self) -> usize {
        self.atoms.len() * self.operators.len()
    }
}

/// The assembly that the model's key names, if it names one.
pub fn chosen(styled: &StyledFrame) -> Result<Option<&Assembly>, Invalid> {
    let Some(name) = &styled.options.assembly else { return Ok(None) };
    let all = &styled.particles().assemblies;
    let listed = Vec::from_iter(all.iter().take(20).map(|it| it.name.escape_debug().to_string())).join(", ");
    let reason = match all.len() {
        0 => "needs a file that lists biological assemblies, and this lists none".to_owned(),
        _ => format!("must be one that the file lists, not {name:?}; there are {listed}"),
    };
    let found = all.iter().find(|assembly| assembly.name.eq_ignore_ascii_case(name));
    found.map(Some).ok_or_else(|| Invalid::new("assembly", reason))
}

/// There are none for a faulty assembly, which is reported with its file before anything is drawn.
fn generators(assembly: &Assembly) -> &[Generator] {
    assembly.generators.as_deref().unwrap_or_default()
}

/// The most copies that the model's assembly makes of any chain; 1 if it has none.
pub fn copies(styled: &StyledFrame) -> usize {
    let generators = chosen(styled).ok().flatten().map(generators).unwrap_or_default();
    generators.iter().map(|generator| generator.operators.len()).max().unwrap_or(1)
}

/// Tells whether a particle is in a chain that one of the `generators` repeats.
fn repeated_by<'a>(particles: &'a Particles, generators: &[Generator]) -> impl Fn(usize) -> bool + Sync + use<'a> {
    let labels = COLUMNS.iter().find_map(|name| match &particles.column(name)?.values {
        ColumnValues::Labels(labels) if labels.names.iter().any(|name| !name.is_empty()) => Some(labels),
        _ => None,
    });
    let takes_all = generators.iter().any(|generator| generator.chains.is_empty());
    let listed = IndexSet::<_, RandomState>::from_iter(generators.iter().flat_map(|generator| &generator.chains));
    let is_listed =
        Vec::from_iter(labels.iter().flat_map(|it| &it.names).map(|name| takes_all || listed.contains(name)));
    move |particle| labels.is_none_or(|labels| is_listed[labels.codes[particle] as usize])
}

/// Tells whether a particle is part of the assembly.
pub fn members<'a>(styled: &'a StyledFrame, assembly: &Assembly) -> impl Fn(usize) -> bool + Sync + use<'a> {
    repeated_by(styled.particles(), generators(assembly))
}

/// Groups the copies by the atoms that they show. Slices cut the whole assembly, so a copy that one cuts is a part alone.
pub fn parts(
    styled: &StyledFrame,
    assembly: &Assembly,
    selection: &ParticleSelection,
) -> Result<Vec<AssemblyPart>, Error> {
    let instance = |atom: u32| selection.numbered(styled, selection.number(atom as usize));
    let slices = &styled.options.slices;
    let mut parts = IndexMap::<Vec<u32>, Vec<DAffine3>, RandomState>::default();
    let mut total = 0;
    for generator in generators(assembly) {
        let is_member = repeated_by(styled.particles(), std::slice::from_ref(generator));
        let atoms = Vec::from_iter((0..selection.len() as u32).filter(|&atom| is_member(instance(atom).particle)));
        total += atoms.len() * generator.operators.len();
        check::require(total <= PARTICLES, "assembly", &format!("makes more than the limit of {PARTICLES} particles"))?;
        if slices.is_empty() {
            parts.entry(atoms).or_default().extend(&generator.operators);
            continue;
        }
        for operator in &generator.operators {
            let is_kept =
                |&atom: &u32| slices.iter().all(|it| it.keeps(operator.transform_point3(instance(atom).position)));
            parts.entry(atoms.iter().copied().filter(is_kept).collect()).or_default().push(*operator);
        }
    }
    let parts = parts.into_iter().map(|(atoms, operators)| AssemblyPart { atoms, operators });
    Ok(parts.filter(|part| !part.atoms.is_empty()).collect())
}

/// Adds every copy of every part to `whole`.
pub fn draw(
    style: ParticleStyle,
    atoms: &ShownAtoms<'_>,
    parts: &[AssemblyPart],
    whole: &mut Drawing,
) -> Result<(), Error> {
    let file_from_origin = DAffine3::from_translation(atoms.origin);
    let mut placed = 0;
    for part in parts {
        let selection = atoms.selection.subset(&part.atoms);
        let swatches = Vec::from_iter(part.atoms.iter().map(|&atom| atoms.swatches[atom as usize]));
        let mut unit = Drawing::default();
        unit.shapes.origin = atoms.origin;
        styles::draw(style, &ShownAtoms { selection: &selection, swatches: &swatches, ..*atoms }, &mut unit)?;

        let local = |operator: &DAffine3| (file_from_origin.inverse() * *operator * file_from_origin).as_affine3a();
        let transforms = Vec::from_iter(part.operators.iter().map(local));
        repeat_shapes(&unit.shapes, &transforms, &mut whole.shapes)?;
        memory::reserve(&mut whole.anchors, unit.anchors.len() * transforms.len(), "the assembly")?;
        for transform in &transforms {
            let moved = |own: &Anchor| Anchor { point: transform.transform_point3(own.point), atom: placed + own.atom };
            whole.anchors.extend(unit.anchors.iter().map(moved));
            placed += part.atoms.len() as u32;
        }
        for mut mesh in unit.meshes {
            memory::claim(mesh.placements.len() * transforms.len() * size_of::<Placement>(), "the assembly")?;
            let moved = |&by: &Affine3A| {
                mesh.placements.iter().map(move |own| Placement { transform: by * own.transform, atom: None, ..*own })
            };
            mesh.placements = transforms.iter().flat_map(moved).collect();
            whole.meshes.push(mesh);
        }
        whole.warnings.extend(unit.warnings);
        whole.follows_molecules |= unit.follows_molecules;
    }
    Ok(())
}

fn repeat_shapes(unit: &ModelShapes, transforms: &[Affine3A], whole: &mut ModelShapes) -> Result<(), Error> {
    memory::reserve(&mut whole.spheres, unit.spheres.len() * transforms.len(), "the assembly")?;
    memory::reserve(&mut whole.rods, unit.rods.len() * transforms.len(), "the assembly")?;
    for transform in transforms {
        let moved = |point| transform.transform_point3(point);
        whole.spheres.extend(unit.spheres.iter().map(|sphere| moved(sphere.truncate()).extend(sphere.w)));
        whole.sphere_swatches.extend(&unit.sphere_swatches);
        whole.rods.extend(unit.rods.iter().map(|rod| Rod { from: moved(rod.from), to: moved(rod.to), ..*rod }));
    }
    Ok(())
}
