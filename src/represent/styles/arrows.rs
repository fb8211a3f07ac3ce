//! An arrow from each particle's centre, for one of its vectors.

use glam::{Affine3A, Quat, Vec3};

use super::ShownAtoms;
use crate::data::particles::Vectors;
use crate::error::check::MAGNITUDE;
use crate::error::{Error, Invalid};
use crate::io::memory;
use crate::represent::atoms::{StyledFrame, rounded};
use crate::represent::{Drawing, Placement, Rod, solids};

/// The automatic scale makes the long arrows this many spacings long, so that they reach out of their particles.
const SPACINGS_OF_A_LONG_ARROW: f64 = 1.5;
/// The share of the arrows that are no longer than that. A few outliers must not shrink the rest.
const SHORTER_SHARE: f64 = 0.98;
const SAMPLES: usize = 10_000;
const RADIUS_PER_SPACING: f64 = 0.07;
/// In radii of the shaft.
const HEAD_RADIUS: f32 = 2.4;
const HEAD_LENGTH: f32 = 5.0;
/// An arrow that is shorter than this many heads shrinks as a whole.
const HEADS_IN_THE_SHORTEST: f32 = 1.6;

/// The vectors that `vectors` names. By default they are those that `color_by` names, or else the first.
fn vectors(styled: &StyledFrame) -> Result<Vectors<'_>, Invalid> {
    let particles = styled.particles();
    let names = Vec::from_iter(particles.vector_names().into_iter().map(|(name, _)| name));
    let lacking = || Invalid::new("style", "is \"arrows\", and the frame has no vectors, such as vx, vy and vz");
    let first = *names.first().ok_or_else(lacking)?;
    match &styled.options.vectors {
        Some(name) => particles.vectors(name).ok_or_else(|| Invalid::unknown_name("vectors", "vector", name, names)),
        None => styled
            .options
            .color_by
            .as_deref()
            .into_iter()
            .chain([first])
            .find_map(|name| particles.vectors(name))
            .ok_or_else(lacking),
    }
}

/// The length of an arrow whose vector is 1 long.
pub fn scale(styled: &StyledFrame) -> Option<f64> {
    styled.options.vector_scale.or_else(|| fitted_scale(styled))
}

/// The scale that suits this frame, judged from a sample. None if every vector is 0.
pub fn fitted_scale(styled: &StyledFrame) -> Option<f64> {
    let vectors = vectors(styled).ok()?;
    let count = styled.particles().positions.len();
    let lengths = |step| {
        let lengths = (0..count).step_by(step).map(|particle| vectors.get(particle).length());
        Some(Vec::from_iter(lengths.filter(|length| length.is_normal()))).filter(|lengths| !lengths.is_empty())
    };
    // A sample may miss the only particles that have a vector.
    let mut lengths = lengths((count / SAMPLES) | 1).or_else(|| lengths(1))?;
    let rank = ((lengths.len() - 1) as f64 * SHORTER_SHARE).ceil() as usize;
    let long = *lengths.select_nth_unstable_by(rank, f64::total_cmp).1;
    Some(rounded(SPACINGS_OF_A_LONG_ARROW * styled.frame.spacing() / long).clamp(1.0 / MAGNITUDE, MAGNITUDE))
}

/// The shaft's radius, before `radius_scale`.
pub fn radius(styled: &StyledFrame) -> f64 {
    styled.options.radius.unwrap_or_else(|| rounded(RADIUS_PER_SPACING * styled.frame.spacing()))
}

pub fn draw(atoms: &ShownAtoms<'_>, drawing: &mut Drawing) -> Result<(), Error> {
    let vectors = vectors(atoms.styled)?;
    let scale = scale(atoms.styled).unwrap_or(1.0);
    let full_radius = (radius(atoms.styled) * atoms.styled.options.radius_scale) as f32;
    memory::claim(atoms.len() * (size_of::<Rod>() + size_of::<Placement>()), "the arrows")?;
    let mut heads = solids::cone(HEAD_RADIUS.into(), HEAD_LENGTH.into());
    for atom in 0..atoms.len() {
        let arrow = (vectors.get(atoms.instance(atom).particle) * scale).clamp_length_max(MAGNITUDE).as_vec3();
        let Some(direction) = arrow.try_normalize() else { continue };
        let radius = full_radius.min(arrow.length() / (HEADS_IN_THE_SHORTEST * HEAD_LENGTH));
        let from = atoms.center(atom);
        let neck = from + arrow - direction * radius * HEAD_LENGTH;
        if neck == from {
            continue;
        }
        let swatch = atoms.swatches[atom];
        // The shaft ends inside the head, so that their caps do not coincide.
        drawing.shapes.rods.push(Rod { from, to: neck + direction * radius, radius, swatch });
        let rotation = Quat::from_rotation_arc(Vec3::Z, direction);
        let transform = Affine3A::from_scale_rotation_translation(Vec3::splat(radius), rotation, neck);
        heads.placements.push(Placement { transform, swatch, atom: Some(atom as u32) });
    }
    if heads.placements.is_empty() && atoms.len() > 0 {
        drawing.warnings.push("no arrow is drawn, because every vector that is shown is 0".to_owned());
    }
    drawing.meshes.push(heads);
    Ok(())
}
