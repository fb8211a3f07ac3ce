//! The choices that make a figure of a bare crystal, surface, sheet, tube or periodic simulation.

use glam::{DMat3, DVec3};

use super::element_colors;
use crate::analysis::bonds::PeriodicBonds;
use crate::analysis::lattice::{Form, vacuum_centers};
use crate::data::Cell;
use crate::math::Bearing;
use crate::represent::atoms::StyledFrame;
use crate::represent::crystal::style::{is_material, is_unit_cell};
use crate::scene::{Legend, ParticleOptions, ParticleStyle, RepresentationOptions, Scene, Switch};

/// Near the clinographic projection of mineralogy, so that rows of atoms part without hiding each other.
const CRYSTAL_VIEW: Bearing = Bearing::new(12.0, 9.0);
/// High enough to show where an adsorbate sits, and low enough to show the layers.
const SLAB_VIEW: Bearing = Bearing::new(16.0, 22.0);
/// It shows a tube's length and its opening.
const TUBE_VIEW: Bearing = Bearing::new(32.0, 10.0);
const FACE_ON: Bearing = Bearing::new(0.0, 0.0);
/// A cell is drawn only if the particles span this much of its diagonal. A larger one would leave them a speck.
const MIN_FILL: f64 = 0.4;
/// In ångström. The cell of a surface or a sheet is repeated until it is about this long.
const PATCH: f64 = 10.0;
const TUBE_LENGTH: f64 = 24.0;
const MAX_COPIES: f64 = 10.0;
/// Up to this many atoms, a dense crystal is drawn with its spheres scaled so, that the whole cell can be seen.
const MAX_AS_SMALL_BALLS: usize = 100;
const SMALL_BALLS: f64 = 0.42;
/// A crystal is seen along c if that is shorter than this fraction of both other edges.
const SHORT_AXIS: f64 = 0.75;

/// A direction to look from, and the right, up and front that it is measured in.
struct View {
    bearing: Bearing,
    axes: [DVec3; 3],
}

impl View {
    /// `right` need not be perpendicular to `up`.
    fn new(bearing: Bearing, right: DVec3, up: DVec3) -> Self {
        let up = up.normalize();
        let right = right.reject_from(up).try_normalize().unwrap_or_else(|| up.any_orthonormal_vector());
        Self { bearing, axes: [right, up, right.cross(up)] }
    }
}

/// Changes `scene`, whose first model is `styled` and is drawn in `style`, where the particles are no biomolecule.
pub(super) fn set_up(styled: &StyledFrame, style: ParticleStyle, rotation: DMat3, scene: &mut Scene) {
    let is_suitable = is_material(styled) && styled.options.assembly.is_none();
    let Some(model) = scene.models.first_mut().filter(|_| is_suitable) else { return };
    let options = &mut model.particles;
    let form = Form::of(&styled.frame, styled.cell);
    let unit_cell = styled.cell.filter(|_| is_unit_cell(styled) && form != Form::Finite);
    if let Some(cell) = unit_cell {
        fill_cell(styled, cell, form, style, options);
        name_elements(styled, style, options);
    }
    color_molecules(styled, options);
    show_field(styled, options);
    options.cell |= styled.cell.is_some_and(|cell| shows_cell(styled, cell, form));
    if let Some(View { bearing, axes }) = view(styled, form, unit_cell.is_some()).filter(|_| options.slices.is_empty())
    {
        // Three decimals keep a saved scene readable.
        let placed =
            |direction: DVec3| (rotation * direction).normalize().map(|it| (it * 1000.0).round() / 1000.0 + 0.0);
        scene.camera.up = placed(axes[1]);
        scene.camera.direction = Some(placed(-bearing.direction(axes)));
        scene.camera.orthographic = true;
    }
}

fn fill_cell(styled: &StyledFrame, cell: Cell, form: Form, style: ParticleStyle, options: &mut ParticleOptions) {
    let vacuum = vacuum_centers(&styled.frame, cell);
    let positions = &styled.particles().positions;
    let is_spheres = style == ParticleStyle::Spheres;
    // Repeats would make the layers of a close-packed slab ragged, so it gets them only if it must be joined.
    let is_split = |axis: usize| {
        let height = |position: &DVec3| cell.edges.inverse().row(axis).dot(position - cell.origin);
        vacuum[axis].is_some_and(|center| positions.iter().any(|position| (height(position) - center).abs() > 0.5))
    };
    let is_packed_slab = is_spheres && matches!(form, Form::Slab { .. }) && !(0..3).any(is_split);
    // Filling the cell moves atoms, which would undo what `align` and `whole = false` ask for.
    options.boundary |= !is_packed_slab && options.whole && options.align == Switch::Off;

    let is_unsized = options.style == ParticleStyle::Auto && options.radius.is_none() && options.radius_scale == 1.0;
    if form == Form::Bulk && is_spheres && is_unsized && positions.len() <= MAX_AS_SMALL_BALLS {
        options.radius_scale = SMALL_BALLS;
    }
    // A few loose molecules are no surface, however they lie. A grid is drawn in one cell, so its atoms stay in one too.
    let bond_ends = |bonds: &PeriodicBonds| (0..positions.len()).map(|atom| bonds.of(atom).len()).sum::<usize>();
    let is_network = || styled.periodic_bonds("replicate").is_ok_and(|bonds| bond_ends(bonds) > 2 * positions.len());
    if form != Form::Bulk && options.replicate == [1; 3] && styled.particles().grids.is_empty() && is_network() {
        let length = if let Form::Tube { .. } = form { TUBE_LENGTH } else { PATCH };
        let copies = |axis: usize| (length / cell.edges.col(axis).length()).round().clamp(1.0, MAX_COPIES) as u32;
        options.replicate =
            [0, 1, 2].map(|axis| if cell.periodic[axis] && vacuum[axis].is_none() { copies(axis) } else { 1 });
    }
}

/// Everyone knows the colours of the organic elements, and few those of the others.
fn name_elements(styled: &StyledFrame, style: ParticleStyle, options: &mut ParticleOptions) {
    let needs_names = styled.elements.len() > 1 && styled.elements.iter().flatten().any(|it| !it.is_organic());
    if needs_names && options.color_by.is_none() && options.color.is_none() && options.show.is_empty() {
        options.legend.get_or_insert(Switch::On(Legend { title: Some(String::new()), ..Legend::default() }));
        for (code, (name, element)) in styled.frame.types.names.iter().zip(&styled.elements).enumerate() {
            if let Some(element) = element.filter(|_| name.parse::<u32>().is_ok()) {
                element_colors::type_options(styled, code, options)
                    .name
                    .get_or_insert_with(|| element.symbol().to_owned());
            }
        }
        element_colors::set_apart(styled, style == ParticleStyle::Polyhedra, options);
    }
}

/// Molecules of one plain type, as in a melt of polymers, would be one tangle in one colour.
fn color_molecules(styled: &StyledFrame, options: &mut ParticleOptions) {
    let particles = styled.particles();
    let is_uncolored = options.color_by.is_none() && options.color.is_none() && options.types.is_empty();
    let has_molecules = || particles.numbers("mol").is_some_and(|ids| ids.iter().any(|&id| id != ids[0]));
    if is_uncolored && styled.elements == [None] && particles.colors.is_none() && has_molecules() {
        options.color_by = Some("mol".to_owned());
        options.legend.get_or_insert(Switch::Off);
    }
}

/// Dummy atoms that carry forces are how an XSF file gives a vector field.
fn show_field(styled: &StyledFrame, options: &mut ParticleOptions) {
    let has_field =
        styled.frame.types.names.iter().any(|name| name == "X") && styled.particles().numbers("fx").is_some();
    let is_unstyled = options.style == ParticleStyle::Auto && options.select.is_none() && options.show.is_empty();
    if has_field && is_unstyled {
        let atoms = RepresentationOptions::new("not type X", ParticleStyle::BallAndStick);
        let arrows = RepresentationOptions::new("type X", ParticleStyle::Arrows);
        options.show = styled.is_atomic().then_some(atoms).into_iter().chain([arrows]).collect();
    }
}

/// The vacuum around a molecule, a tube or a slab is no part of it. A sheet's is not seen from the front.
fn shows_cell(styled: &StyledFrame, cell: Cell, form: Form) -> bool {
    let whole = cell.edges.abs() * DVec3::ONE;
    match form {
        // The box of a grid that does not repeat is only where its values were sampled.
        _ if !styled.particles().grids.is_empty() && cell.periodic == [false; 3] => false,
        Form::Bulk | Form::Sheet { .. } => true,
        _ if is_unit_cell(styled) => false,
        _ => styled.frame.bounds.diagonal() >= MIN_FILL * whole.length(),
    }
}

/// There is none where the usual three-quarter view suits.
fn view(styled: &StyledFrame, form: Form, is_unit_cell: bool) -> Option<View> {
    let edges = styled.cell.map_or(DMat3::IDENTITY, |cell| cell.edges);
    let [a, b, c] = [0, 1, 2].map(|axis| edges.col(axis));
    let size = styled.frame.bounds.size();
    let across =
        |normal: DVec3| [a, b, c].into_iter().find(|edge| edge.normalize().dot(normal).abs() < 0.1).unwrap_or(a);
    Some(match form {
        Form::Sheet { normal } => View::new(FACE_ON, across(normal), normal.cross(across(normal))),
        Form::Tube { axis } => {
            let breadth = |edge: &DVec3| edge.reject_from(axis).abs().dot(size);
            let up = DVec3::AXES.into_iter().max_by(|a, b| breadth(a).total_cmp(&breadth(b)))?.reject_from(axis);
            View::new(TUBE_VIEW, axis, up.try_normalize().unwrap_or_else(|| axis.any_orthonormal_vector()))
        }
        _ if !is_unit_cell => return None,
        Form::Slab { normal } => View::new(SLAB_VIEW, across(normal), normal),
        _ if c.length() < SHORT_AXIS * a.length().min(b.length()) => {
            View::new(CRYSTAL_VIEW, b.cross(c), b.reject_from(c))
        }
        _ if b.length() < 0.99 * a.length() => View::new(CRYSTAL_VIEW, b.cross(c), c),
        _ => View::new(CRYSTAL_VIEW, c.cross(a), c),
    })
}
