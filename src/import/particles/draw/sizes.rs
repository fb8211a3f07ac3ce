//! The style, and each particle's radius.

use rayon::prelude::*;

use super::selection::{Instance, Selection};
use crate::error::Error;
use crate::import::particles::analysis::coordination;
use crate::import::particles::column::{View, share_of};
use crate::import::particles::element::Element;
use crate::import::particles::subject::{Subject, rounded};
use crate::scene::limits::MAGNITUDE;
use crate::scene::{ElementRadii, ParticleStyle};

/// Past this many atoms, bonds make a thicket and filled space shows the shape better.
const MOST_FOR_STICKS: usize = 300;
/// Bonds for each atom, on average. With fewer it is a gas of atoms, and with more a dense solid.
const MOLECULAR_BONDS: std::ops::RangeInclusive<f64> = 0.9..=4.0;
/// From this share of metal and metalloid atoms on, a system is a solid or a surface, and not molecules.
const SOLID_SHARE: f64 = 0.1;
/// A little over half, so that neighbours in a warm crystal or a glass touch.
const RADIUS_PER_SPACING: f64 = 0.54;
/// The share of the full radius at the start of `radius_range`.
const LEAST_SHARE: f64 = 0.25;

pub fn style(subject: &Subject) -> ParticleStyle {
    let options = &subject.options;
    let is_sized = options.radius.is_some() || options.types.values().any(|own| own.radius.is_some());
    match options.style {
        ParticleStyle::Auto if is_sized || radius_column(subject, ParticleStyle::Spheres).is_some() => {
            ParticleStyle::Spheres
        }
        ParticleStyle::Auto if holds_small_whole_molecules(subject) => ParticleStyle::BallAndStick,
        ParticleStyle::Auto => ParticleStyle::Spheres,
        chosen => chosen,
    }
}

/// Molecules that the cell's faces cut would show as scraps and stray atoms.
fn holds_small_whole_molecules(subject: &Subject) -> bool {
    let frame = subject.frame();
    let is_organic = |code| subject.sized_element(code).is_some_and(Element::is_organic);
    let bonds = |cell| coordination(&frame.positions, cell, subject.reach().ok()?).ok();
    let real = (0..frame.positions.len()).filter(|&particle| !subject.is_virtual(particle));
    let atoms = real.take(MOST_FOR_STICKS + 1).count();
    atoms <= MOST_FOR_STICKS
        && (0..subject.elements.len()).any(is_organic)
        && bonds(None).is_some_and(|direct| {
            let mean = direct.iter().sum::<f64>() / atoms as f64;
            MOLECULAR_BONDS.contains(&mean) && bonds(subject.cell).is_none_or(|periodic| periodic == direct)
        })
}

/// One scale serves all elements. Metals pack at their covalent radii, and molecules at their van der Waals radii.
fn element_radii(subject: &Subject) -> ElementRadii {
    let is_metallic = Vec::from_iter(subject.elements.iter().map(|it| it.is_some_and(|it| !it.is_nonmetal())));
    let codes = &subject.frame().types.codes;
    let metallic = || codes.par_iter().with_min_len(1 << 14).filter(|&&code| is_metallic[code as usize]).count();
    match subject.options.element_radii {
        ElementRadii::Auto if !is_metallic.contains(&true) => ElementRadii::VanDerWaals,
        ElementRadii::Auto if metallic() as f64 >= SOLID_SHARE * codes.len() as f64 => ElementRadii::Covalent,
        ElementRadii::Auto => ElementRadii::VanDerWaals,
        chosen => chosen,
    }
}

/// The columns that size particles with no option given.
pub const RADIUS_COLUMNS: [&str; 2] = ["radius", "diameter"];

pub fn radius_column(subject: &Subject, style: ParticleStyle) -> Option<&str> {
    let is_in_file = |name: &&str| matches!(subject.column("radius_by", name), Ok(View::Numbers(sizes)) if sizes.iter().any(|&size| size > 0.0));
    let own = || {
        RADIUS_COLUMNS
            .into_iter()
            .filter(|_| style == ParticleStyle::Spheres && subject.options.radius.is_none())
            .find(is_in_file)
    };
    subject.options.radius_by.as_deref().or_else(own)
}

pub fn bond_radius(subject: &Subject, style: ParticleStyle) -> f64 {
    subject.options.bond_radius.unwrap_or_else(|| {
        let bond_length = if subject.is_atomic() { 1.5 } else { subject.snapshot.spacing() };
        let for_balls = (bond_length * 0.095).min(subject.options.radius.map_or(f64::INFINITY, |radius| radius * 0.6));
        rounded(if style == ParticleStyle::Sticks {
            subject.options.radius.unwrap_or(bond_length * 0.14)
        } else {
            for_balls
        })
    })
}

/// The radius of a type that nothing else sizes.
pub fn radius_by_spacing(subject: &Subject, style: ParticleStyle) -> f64 {
    rounded(subject.snapshot.spacing() * if style == ParticleStyle::Spheres { RADIUS_PER_SPACING } else { 0.22 })
}

#[derive(Clone, Copy)]
enum Rule<'a> {
    ByType,
    /// The column's value times a factor.
    Given(View<'a>, f64),
    /// A share of the type's radius.
    Mapped(View<'a>, [f64; 2]),
}

pub struct Sizes<'a> {
    subject: &'a Subject,
    of_type: Vec<f64>,
    rule: Rule<'a>,
    pub element_radii: ElementRadii,
}

impl<'a> Sizes<'a> {
    pub fn new(subject: &'a Subject, style: ParticleStyle, selection: &Selection) -> Result<Self, Error> {
        let element_radii = element_radii(subject);
        let natural = |code: usize| match (style, subject.sized_element(code)) {
            (ParticleStyle::Sticks, _) => bond_radius(subject, style),
            (ParticleStyle::BallAndStick, Some(element)) => 0.19 + 0.32 * element.covalent_radius(),
            (_, Some(element)) if element_radii == ElementRadii::Covalent => element.covalent_radius(),
            (_, Some(element)) => element.van_der_waals_radius(),
            (_, None) => radius_by_spacing(subject, style),
        };
        let of_type = subject.type_options.iter().enumerate();
        let of_type = of_type.map(|(code, own)| own.radius.or(subject.options.radius).unwrap_or_else(|| natural(code)));
        let column = radius_column(subject, style);
        let rule = column.map(|name| rule(subject, name, selection)).transpose()?.unwrap_or(Rule::ByType);
        Ok(Self { subject, of_type: of_type.collect(), rule, element_radii })
    }

    /// The range that `radius_by` is mapped across, if it does not hold radii.
    pub fn range(&self) -> Option<[f64; 2]> {
        if let Rule::Mapped(_, range) = self.rule { Some(range) } else { None }
    }

    #[inline]
    pub fn radius(&self, instance: Instance) -> f32 {
        let code = self.subject.frame().types.codes[instance.particle] as usize;
        let full = self.of_type[code];
        let radius = match self.rule {
            Rule::Given(column, factor) if self.subject.type_options[code].radius.is_none() => {
                instance.value(column) * factor
            }
            Rule::Mapped(column, range) => {
                full * (LEAST_SHARE + (1.0 - LEAST_SHARE) * share_of(instance.value(column), range))
            }
            _ => full,
        };
        // Point particles in a file of finite ones have a radius of 0.
        let radius = if radius > 0.0 && radius.is_finite() { radius } else { full * LEAST_SHARE };
        (radius * self.subject.options.radius_scale).clamp(1.0 / (MAGNITUDE * MAGNITUDE), MAGNITUDE) as f32
    }
}

/// A column holds radii if it says so or if its values could be; an energy or a B-factor is mapped instead.
fn rule<'a>(subject: &'a Subject, name: &str, selection: &Selection) -> Result<Rule<'a>, Error> {
    let column = subject.column("radius_by", name)?;
    if let Some(range) = subject.options.radius_range {
        return Ok(Rule::Mapped(column, range));
    }
    let name = name.to_lowercase();
    if name == "element" {
        return Ok(Rule::ByType);
    }
    let is_plain = matches!(column, View::Numbers(_));
    if is_plain && RADIUS_COLUMNS.iter().any(|word| name.contains(word)) {
        return Ok(Rule::Given(column, if name.contains("diameter") { 0.5 } else { 1.0 }));
    }
    let (range, spacing) = (selection.range(subject, column), subject.snapshot.spacing());
    let could_be_radii = is_plain && range[0] >= 0.0 && (spacing / 20.0..=spacing * 2.0).contains(&range[1]);
    Ok(if could_be_radii { Rule::Given(column, 1.0) } else { Rule::Mapped(column, range) })
}
