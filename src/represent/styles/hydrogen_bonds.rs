//! Hydrogen bonds as dashed lines.

use glam::Vec4Swizzles;

use super::ShownAtoms;
use crate::analysis::bonds::{BondGraph, BondedAtoms};
use crate::error::Error;
use crate::represent::atoms::search_error;
use crate::represent::{Drawing, Rod};

const KEY: &str = "hydrogen_bonds";
/// In ångström, from one dash's start to the next one's.
const PERIOD: f32 = 0.36;
/// The fraction of that which a dash takes.
const DASH: f32 = 0.56;
const RADIUS: f32 = 0.055;

/// Draws those among the shown atoms that have an end in `selection`. The drawing has the atoms' spheres.
pub fn draw(
    atoms: &ShownAtoms<'_>,
    graph: &BondGraph<'_>,
    selection: &str,
    drawing: &mut Drawing,
) -> Result<(), Error> {
    let styled = atoms.styled;
    let is_selected = styled.select(KEY, selection, &mut drawing.warnings)?;
    let element = |particle: usize| styled.sized_element(styled.frame.types.codes[particle] as usize);
    let instances = (0..atoms.len()).map(|atom| atoms.instance(atom));
    let (positions, elements): (Vec<_>, Vec<_>) = instances.map(|it| (it.position, element(it.particle))).unzip();
    let found = BondedAtoms { positions: &positions, elements: &elements, graph }.hydrogen_bonds();
    let mut pairs = found.map_err(|error| search_error(KEY, error))?;
    // A hydrogen stands for its donor.
    let counts = |atom: u32| is_selected[atoms.instance(atom as usize).particle];
    let is_hydrogen = |atom: u32| elements[atom as usize].is_some_and(|element| element.is_hydrogen());
    pairs.retain(|&[from, to]| counts(from) || counts(to) || is_hydrogen(from) && graph.partners(from).any(counts));
    if pairs.is_empty() {
        drawing.warnings.push("there are no hydrogen bonds to draw among the atoms that are shown".to_owned());
    }
    for pair in pairs {
        let [a, b] = pair.map(|sphere| drawing.shapes.spheres[sphere as usize]);
        let length = a.xyz().distance(b.xyz());
        let gap = length - a.w - b.w;
        let count = (gap / PERIOD).round();
        let at = |periods: f32| a.xyz().lerp(b.xyz(), (a.w + gap * periods / count) / length);
        let middles = (0..count as u32).map(|dash| dash as f32 + 0.5);
        let dash = |middle: f32| Rod {
            from: at(middle - DASH / 2.0),
            to: at(middle + DASH / 2.0),
            radius: RADIUS,
            swatch: atoms.dash_swatch,
        };
        drawing.shapes.rods.extend(middles.map(dash));
    }
    Ok(())
}
