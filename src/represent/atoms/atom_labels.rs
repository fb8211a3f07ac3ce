//! The texts that stand on atoms and residues.

use glam::DVec3;
use indexmap::IndexMap;

use super::{ParticleInstance, ParticleSelection, StyledFrame};
use crate::analysis::{RESIDUE_COLUMNS, selection};
use crate::data::particles::ColumnView;
use crate::data::particles::limits::LABELS;
use crate::error::{Error, Invalid};

const KEY: &str = "labels";
/// The columns that all atoms of a residue share.
const OF_RESIDUES: [&str; 6] = ["residue", "residue_id", "chain", "segment", "insertion", "mol"];

/// A text, and the point in the file's coordinates that it stands on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct AtomLabel {
    pub position: DVec3,
    pub text: String,
}

/// A template's pieces: each text, and the name in braces that follows it.
fn pieces(template: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    let template = match template {
        "atoms" => "{name}",
        "residues" => "{resname} {resid}",
        own => own,
    };
    template.split_inclusive('}').map(|piece| match piece.strip_suffix('}').and_then(|it| it.rsplit_once('{')) {
        Some((text, name)) => (text, Some(name.trim())),
        None => (piece, None),
    })
}

/// The columns of a file, in lower case, that a template may use.
pub(crate) fn columns(template: &str) -> impl Iterator<Item = String> {
    let names = pieces(template).filter_map(|(_, name)| name);
    let spelt = names.flat_map(|name| selection::spellings(name).iter().copied().chain([name]));
    spelt.chain(RESIDUE_COLUMNS).map(str::to_lowercase)
}

/// One label for each shown atom. If the template names only what a residue's atoms share, there is one for each
/// residue, and if it names nothing, one for all.
pub(super) fn labels(styled: &StyledFrame, shown: &ParticleSelection) -> Result<Vec<AtomLabel>, Error> {
    let Some(template) = &styled.options.labels else { return Ok(Vec::new()) };
    let known = styled.column_names();
    let spelt = |name| selection::spellings(name).iter().copied().find(|it| known.contains(it)).unwrap_or(name);
    let pieces = Vec::from_iter(pieces(template).map(|(text, name)| (text, name.map(spelt))));
    let names = || pieces.iter().filter_map(|(_, name)| *name);
    let column = |name: &&str| styled.column(KEY, name);
    let columns = pieces.iter().map(|(_, name)| name.filter(|&name| name != "index").as_ref().map(column).transpose());
    let columns = columns.collect::<Result<Vec<_>, _>>()?;
    let is_of_residues = names().all(|name| OF_RESIDUES.iter().any(|known| known.eq_ignore_ascii_case(name)));

    let mut groups = IndexMap::<_, (ParticleInstance, DVec3, f64)>::new();
    for atom in 0..shown.len() {
        let instance = shown.numbered(styled, shown.number(atom));
        // Each copy of the cell has its own residues.
        let copy = (instance.position - styled.particles().positions[instance.particle]).round().as_ivec3();
        let key = match names().next() {
            None => None,
            Some(_) if is_of_residues => Some((styled.frame.residues().groups.of_member[instance.particle], copy)),
            Some(_) => Some((atom as u32, copy)),
        };
        let (_, sum, count) = groups.entry(key).or_insert((instance, DVec3::ZERO, 0.0));
        *sum += instance.position;
        *count += 1.0;
        if groups.len() > LABELS {
            let cure = "`select` fewer atoms, perhaps in a representation of their own";
            return Err(Invalid::new(KEY, format!("makes more than the limit of {LABELS} labels; {cure}")).into());
        }
    }
    let label = |(first, sum, count): (ParticleInstance, DVec3, f64)| {
        let filled = pieces.iter().zip(&columns).map(|(&(text, name), &column)| match (name, column) {
            (None, _) => text.to_owned(),
            (Some(_), None) => format!("{text}{}", first.particle),
            (Some(_), Some(column)) => text.to_owned() + &value(first, column),
        });
        AtomLabel { position: sum / count, text: filled.collect() }
    };
    Ok(groups.into_values().map(label).collect())
}

/// A number has at most three decimals, and a missing one is left out.
fn value(atom: ParticleInstance, column: ColumnView<'_>) -> String {
    match (column, atom.value(column)) {
        (ColumnView::Labels { names, .. }, code) => names[code as usize].clone(),
        (_, number) if number.is_nan() => String::new(),
        (_, number) => ((number * 1000.0).round() / 1000.0 + 0.0).to_string(),
    }
}
