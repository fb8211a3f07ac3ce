//! The choices that make a figure of a bare crystal, surface, sheet, tube or periodic simulation.

use glam::{DMat3, DVec3};

use crate::analysis::lattice::{Form, vacuum_centers};
use crate::data::Cell;
use crate::math::{Aabb, Bearing};
use crate::represent::atoms::StyledFrame;
use crate::represent::crystal::style::{is_material, is_unit_cell};
use crate::scene::{Legend, Scene, Switch};

/// Near the clinographic projection of mineralogy, so that rows of atoms part without hiding each other.
const CRYSTAL_VIEW: Bearing = Bearing::new(18.0, 12.0);
/// High enough to show where an adsorbate sits, and low enough to show the layers.
const SLAB_VIEW: Bearing = Bearing::new(16.0, 22.0);
/// It shows a tube's length and its opening.
const TUBE_VIEW: Bearing = Bearing::new(32.0, 10.0);
const FACE_ON: Bearing = Bearing::new(0.0, 0.0);
/// In degrees. The cell's edges then look parallel.
const NARROW_FOV: f64 = 6.0;
/// A cell is drawn only if the particles span this much of its diagonal. A larger one would leave them a speck.
const MIN_FILL: f64 = 0.4;
/// In ångström. The cell of a surface, a sheet or a tube is repeated until it is about this long.
const PATCH: f64 = 10.0;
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

/// Changes `scene`, whose first model is `styled`, where the particles are no biomolecule.
pub(super) fn set_up(styled: &StyledFrame, rotation: DMat3, scene: &mut Scene) {
    let Some(model) = scene.models.first_mut().filter(|_| is_material(styled) && styled.options.assembly.is_none())
    else {
        return;
    };
    let options = &mut model.particles;
    let form = Form::of(&styled.frame, styled.cell);
    let is_unit_cell = is_unit_cell(styled) && form != Form::Finite;
    if let Some(cell) = styled.cell {
        if is_unit_cell && form != Form::Bulk && options.replicate == [1; 3] {
            options.replicate = patch(styled, cell);
        }
        // The box of a grid that does not repeat is only where its values were sampled.
        let is_only_sampled = !styled.particles().grids.is_empty() && cell.periodic == [false; 3];
        let is_filled = !is_only_sampled && is_well_filled(styled, cell, form, options.replicate);
        options.cell |= is_unit_cell && form == Form::Bulk || is_filled;
    }
    if is_unit_cell {
        options.boundary = true;
        let names_elements = styled.elements.len() > 1 && styled.elements.iter().flatten().any(|it| !it.is_organic());
        if names_elements && options.color_by.is_none() && options.color.is_none() && options.show.is_empty() {
            options.legend.get_or_insert(Switch::On(Legend { title: Some(String::new()), ..Legend::default() }));
        }
    }
    if let Some(View { bearing, axes }) = view(styled, form, is_unit_cell).filter(|_| options.slices.is_empty()) {
        // Three decimals keep a saved scene readable.
        let placed =
            |direction: DVec3| (rotation * direction).normalize().map(|it| (it * 1000.0).round() / 1000.0 + 0.0);
        scene.camera.up = placed(axes[1]);
        scene.camera.direction = Some(placed(-bearing.direction(axes)));
        scene.camera.fov = NARROW_FOV;
    }
}

/// How often to repeat a cell along the edges that cross no vacuum.
fn patch(styled: &StyledFrame, cell: Cell) -> [u32; 3] {
    let vacuum = vacuum_centers(&styled.frame, cell);
    let copies = |axis: usize| (PATCH / cell.edges.col(axis).length()).round().clamp(1.0, 5.0) as u32;
    [0, 1, 2].map(|axis| if cell.periodic[axis] && vacuum[axis].is_none() { copies(axis) } else { 1 })
}

/// A molecule's box is no part of it, and a sheet's is seen face on, whatever its height.
fn is_well_filled(styled: &StyledFrame, cell: Cell, form: Form, copies: [u32; 3]) -> bool {
    let corner = |bits: u32| DVec3::from([0, 1, 2].map(|axis| f64::from((bits >> axis & 1) * copies[axis])));
    let whole = Aabb::from_iter((0..8).map(|bits| cell.edges * corner(bits)));
    let added = (cell.edges * (corner(7) - 1.0)).abs();
    match form {
        Form::Sheet { .. } => true,
        Form::Finite | Form::Tube { .. } if is_unit_cell(styled) => false,
        _ => (styled.frame.bounds.size() + added).length() >= MIN_FILL * whole.diagonal(),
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
