//! The style, and each particle's radius.

use rayon::prelude::*;

use super::selection::{ParticleInstance, ParticleSelection};
use super::styled::{StyledFrame, rounded};
use crate::analysis::bonds::periodic_bonds;
use crate::data::particles::{ColumnView, Element, fraction_of};
use crate::error::Error;
use crate::represent::crystal;
use crate::scene::limits::MAGNITUDE;
use crate::scene::{ElementRadii, ParticleStyle, Switch};

/// Past this many atoms, bonds clutter the picture, and a space-filling model shows the shape better.
const MAX_FOR_STICKS: usize = 300;
/// That limit for a molecule whose file lists its bonds, and for the atoms of a selection.
const MAX_CHOSEN_FOR_STICKS: usize = 1000;
/// Bonds of a drawing that are this long for their elements are in ångström.
const TRUE_LENGTHS: std::ops::RangeInclusive<f64> = 0.85..=1.15;
/// Bonds for each atom, on average. With fewer it is a gas of atoms, and with more a dense solid.
const MOLECULAR_BONDS: std::ops::RangeInclusive<f64> = 0.9..=4.0;
/// From this fraction of metal and metalloid atoms on, a system is a solid or a surface, and not molecules.
const SOLID_FRACTION: f64 = 0.1;
/// A little over half, so that neighbours in a warm crystal or a glass touch.
const RADIUS_PER_SPACING: f64 = 0.54;
/// The fraction of the full radius at the start of `radius_range`.
const MIN_RADIUS_FRACTION: f64 = 0.25;

pub fn style(styled: &StyledFrame) -> ParticleStyle {
    let options = &styled.options;
    let is_sized = options.radius.is_some() || options.types.values().any(|own| own.radius.is_some());
    match options.style {
        ParticleStyle::Auto if !options.cutoffs.is_empty() || options.hydrogen_bonds != Switch::Off => {
            ParticleStyle::BallAndStick
        }
        ParticleStyle::Auto if !is_sized && styled.particles().has_shapes() => ParticleStyle::Shapes,
        ParticleStyle::Auto if is_sized || has_own_sizes(styled) => ParticleStyle::Spheres,
        // Spheres and polyhedra would hide a volume's isosurfaces.
        ParticleStyle::Auto if !styled.particles().grids.is_empty() && styled.is_atomic() => {
            ParticleStyle::BallAndStick
        }
        ParticleStyle::Auto if holds_small_whole_molecules(styled) => ParticleStyle::BallAndStick,
        ParticleStyle::Auto => crystal::style::automatic(styled).unwrap_or(ParticleStyle::Spheres),
        chosen => chosen,
    }
}

/// The radii of a PQR file are a force field's, and no wish for spheres.
fn has_own_sizes(styled: &StyledFrame) -> bool {
    let has_residues = styled.particles().column_names.iter().any(|name| name == "residue") && styled.is_atomic();
    radius_column(styled, if has_residues { ParticleStyle::BallAndStick } else { ParticleStyle::Spheres }).is_some()
}

/// Whether the selected atoms are a few small molecules. Any that the cell's faces cut would show as fragments.
fn holds_small_whole_molecules(styled: &StyledFrame) -> bool {
    let positions = &styled.particles().positions;
    let selected = styled.options.select.as_ref().and_then(|text| styled.select("select", text, &mut Vec::new()).ok());
    let is_listed = styled.complete_bonds().is_some_and(|bonds| !bonds.is_empty()) && styled.cell.is_none();
    let most = if is_listed || selected.is_some() { MAX_CHOSEN_FOR_STICKS } else { MAX_FOR_STICKS };
    let is_chosen =
        |&particle: &usize| selected.as_ref().is_none_or(|it| it[particle]) && !styled.frame.is_virtual(particle);
    let atoms = Vec::from_iter((0..positions.len()).filter(is_chosen).take(most + 1));
    let is_organic =
        |&atom: &usize| styled.sized_element(styled.frame.types.codes[atom] as usize).is_some_and(Element::is_organic);
    if atoms.len() > most || !atoms.iter().any(is_organic) {
        return false;
    }
    let bonds = |cell| {
        let cutoffs = styled.bond_cutoffs().ok()?;
        let (centers, classes): (Vec<_>, Vec<_>) = atoms.iter().map(|&it| (positions[it], cutoffs.classes[it])).unzip();
        periodic_bonds(&centers, &classes, cell, cutoffs).ok().map(|bonds| bonds.len())
    };
    is_listed && selected.is_none()
        || bonds(None).is_some_and(|direct| {
            let mean = 2.0 * direct as f64 / atoms.len() as f64;
            MOLECULAR_BONDS.contains(&mean) && bonds(styled.cell).is_none_or(|periodic| periodic == direct)
        })
}

/// The length of an ångström. Programs draw a molecule to any scale, mostly with bonds of 0.825, 1 or 1.5.
fn drawing_scale(styled: &StyledFrame) -> f64 {
    let Some(bonds) = styled.complete_bonds().filter(|_| styled.is_drawing()) else { return 1.0 };
    let positions = &styled.particles().positions;
    let ratio = |pair: &[u32; 2]| {
        let [a, b] = pair.map(|atom| atom as usize);
        let [first, second] = [a, b].map(|atom| styled.frame.element(atom).filter(|it| !it.is_hydrogen()));
        Some(positions[a].distance(positions[b]) / (first?.covalent_radius() + second?.covalent_radius()))
    };
    let mut ratios = Vec::from_iter(bonds.iter().step_by(bonds.len() / 1000 + 1).filter_map(ratio));
    ratios.sort_by(f64::total_cmp);
    ratios.get(ratios.len() / 2).copied().filter(|it| *it > 0.0 && !TRUE_LENGTHS.contains(it)).unwrap_or(1.0)
}

/// One scale serves all elements. Metals pack at their covalent radii, and molecules at their van der Waals radii.
fn element_radii(styled: &StyledFrame) -> ElementRadii {
    let is_metallic = Vec::from_iter(styled.elements.iter().map(|it| it.is_some_and(|it| !it.is_nonmetal())));
    let codes = &styled.frame.types.codes;
    let metallic = || codes.par_iter().with_min_len(1 << 14).filter(|&&code| is_metallic[code as usize]).count();
    match styled.options.element_radii {
        ElementRadii::Auto if !is_metallic.contains(&true) => ElementRadii::VanDerWaals,
        ElementRadii::Auto if metallic() as f64 >= SOLID_FRACTION * codes.len() as f64 => ElementRadii::Covalent,
        ElementRadii::Auto => ElementRadii::VanDerWaals,
        chosen => chosen,
    }
}

/// Whether a style gives particles their full size.
pub fn fills_space(style: ParticleStyle) -> bool {
    matches!(style, ParticleStyle::Spheres | ParticleStyle::Shapes | ParticleStyle::Surface)
}

/// The columns that size particles with no option given.
pub const RADIUS_COLUMNS: [&str; 2] = ["radius", "diameter"];

pub fn radius_column(styled: &StyledFrame, style: ParticleStyle) -> Option<&str> {
    let is_in_file = |name: &&str| matches!(styled.column("radius_by", name), Ok(ColumnView::Numbers(sizes)) if sizes.iter().any(|&size| size > 0.0));
    let own = || {
        RADIUS_COLUMNS.into_iter().filter(|_| fills_space(style) && styled.options.radius.is_none()).find(is_in_file)
    };
    styled.options.radius_by.as_deref().or_else(own)
}

pub fn bond_radius(styled: &StyledFrame, style: ParticleStyle) -> f64 {
    styled.options.bond_radius.unwrap_or_else(|| {
        let bond_length = if styled.is_atomic() { 1.5 * drawing_scale(styled) } else { styled.frame.spacing() };
        let for_balls = (bond_length * 0.095).min(styled.options.radius.map_or(f64::INFINITY, |radius| radius * 0.6));
        rounded(if style == ParticleStyle::Sticks {
            styled.options.radius.unwrap_or(bond_length * 0.14)
        } else {
            for_balls
        })
    })
}

/// The radius of a type that nothing else sizes.
pub fn radius_by_spacing(styled: &StyledFrame, style: ParticleStyle) -> f64 {
    rounded(styled.frame.spacing() * if fills_space(style) { RADIUS_PER_SPACING } else { 0.22 })
}

#[derive(Clone, Copy)]
enum RadiusRule<'a> {
    ByType,
    /// The column's value times a factor.
    Given(ColumnView<'a>, f64),
    /// A fraction of the type's radius.
    Mapped(ColumnView<'a>, [f64; 2]),
}

pub struct Radii<'a> {
    styled: &'a StyledFrame,
    of_type: Vec<f64>,
    rule: RadiusRule<'a>,
    pub element_radii: ElementRadii,
}

impl<'a> Radii<'a> {
    pub fn new(styled: &'a StyledFrame, style: ParticleStyle, selection: &ParticleSelection) -> Result<Self, Error> {
        let element_radii = element_radii(styled);
        let scale = drawing_scale(styled);
        let natural = |code: usize| match (style, styled.sized_element(code)) {
            (ParticleStyle::Sticks, _) => bond_radius(styled, style),
            (ParticleStyle::BallAndStick | ParticleStyle::Polyhedra, Some(element)) => {
                scale * (0.19 + 0.32 * element.covalent_radius())
            }
            (_, Some(element)) if element_radii == ElementRadii::Covalent => scale * element.covalent_radius(),
            (_, Some(element)) => scale * element.van_der_waals_radius(),
            (_, None) => radius_by_spacing(styled, style),
        };
        let of_type = styled.type_options.iter().enumerate();
        let of_type = of_type.map(|(code, own)| own.radius.or(styled.options.radius).unwrap_or_else(|| natural(code)));
        let column = radius_column(styled, style);
        let rule = column.map(|name| rule(styled, name, selection)).transpose()?.unwrap_or(RadiusRule::ByType);
        Ok(Self { styled, of_type: of_type.collect(), rule, element_radii })
    }

    /// The range that `radius_by` is mapped across, if it does not hold radii.
    pub fn range(&self) -> Option<[f64; 2]> {
        if let RadiusRule::Mapped(_, range) = self.rule { Some(range) } else { None }
    }

    #[inline]
    pub fn radius(&self, instance: ParticleInstance) -> f32 {
        let code = self.styled.frame.types.codes[instance.particle] as usize;
        let full = self.of_type[code];
        let radius = match self.rule {
            RadiusRule::Given(column, factor) if self.styled.type_options[code].radius.is_none() => {
                instance.value(column) * factor
            }
            RadiusRule::Mapped(column, range) => {
                full * (MIN_RADIUS_FRACTION + (1.0 - MIN_RADIUS_FRACTION) * fraction_of(instance.value(column), range))
            }
            _ => full,
        };
        // Point particles in a file of finite ones have a radius of 0.
        let radius = if radius > 0.0 && radius.is_finite() { radius } else { full * MIN_RADIUS_FRACTION };
        (radius * self.styled.options.radius_scale).clamp(1.0 / (MAGNITUDE * MAGNITUDE), MAGNITUDE) as f32
    }
}

/// A column holds radii if it says so or if its values could be; an energy or a B-factor is mapped instead.
fn rule<'a>(styled: &'a StyledFrame, name: &str, selection: &ParticleSelection) -> Result<RadiusRule<'a>, Error> {
    let column = styled.column("radius_by", name)?;
    if let Some(range) = styled.options.radius_range {
        return Ok(RadiusRule::Mapped(column, range));
    }
    let name = name.to_lowercase();
    if name == "element" {
        return Ok(RadiusRule::ByType);
    }
    let is_plain = matches!(column, ColumnView::Numbers(_));
    if is_plain && RADIUS_COLUMNS.iter().any(|word| name.contains(word)) {
        return Ok(RadiusRule::Given(column, if name.contains("diameter") { 0.5 } else { 1.0 }));
    }
    let range = selection.range(styled, column);
    let spacing = styled.frame.spacing();
    let could_be_radii = is_plain && range[0] >= 0.0 && (spacing / 20.0..=spacing * 2.0).contains(&range[1]);
    Ok(if could_be_radii { RadiusRule::Given(column, 1.0) } else { RadiusRule::Mapped(column, range) })
}
