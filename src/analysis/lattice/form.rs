//! Whether particles fill their cell, or are a slab, a sheet or a tube in a vacuum.

use glam::DVec3;

use crate::analysis::TypedFrame;
use crate::data::particles::Cell;

const SAMPLES: usize = 4096;
/// In ångström. No crystal has so wide a gap between its layers, and no calculation of a surface a narrower one.
const MIN_VACUUM: f64 = 6.0;
/// The same in spacings, for lengths of no known unit.
const MIN_VACUUM_SPACINGS: f64 = 4.0;
/// In spacings. A layer of MoS₂ is 1.3 thick.
const MAX_SHEET_THICKNESS: f64 = 1.5;
/// With fewer particles, a flat or long shape is a molecule's.
const MIN_EXTENDED: usize = 100;
/// The least ratio of a sheet's width to its thickness, and of a tube's length to its width.
const FLAT: f64 = 20.0;
const LONG: f64 = 2.5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    /// It repeats along all three edges, with no vacuum.
    Bulk,
    Slab {
        normal: DVec3,
    },
    /// One layer, as of graphene or of a simulation in two dimensions.
    Sheet {
        normal: DVec3,
    },
    /// A tube, a wire or a ribbon.
    Tube {
        axis: DVec3,
    },
    Finite,
}

impl Form {
    pub fn of(frame: &TypedFrame, cell: Option<Cell>) -> Self {
        let particles = &frame.particles;
        let size = frame.bounds.size();
        let middle = size.element_sum() - size.min_element() - size.max_element();
        let thin_axis = DVec3::AXES[size.min_position()];
        let is_extended = particles.positions.len() >= MIN_EXTENDED;
        let is_flat = size.min_element() * FLAT < middle;
        // A simulation in two dimensions has a thin box that repeats.
        if is_flat && (is_extended || !particles.is_crystal && frame.elements.iter().all(Option::is_none)) {
            return Self::Sheet { normal: thin_axis };
        }
        let vacuum = cell.map_or([None; 3], |cell| vacuum_centers(frame, cell));
        let repeats = |axis: &usize| cell.is_some_and(|cell| cell.periodic[*axis]) && vacuum[*axis].is_none();
        match (cell, &Vec::from_iter((0..3).filter(repeats))[..]) {
            (_, [_, _, _]) => Self::Bulk,
            (Some(cell), &[a, b]) => {
                let open = 3 - a - b;
                let normal = cell.edges.inverse().row(open).normalize();
                let span = Span::along(frame, cell, open);
                if span.thickness <= MAX_SHEET_THICKNESS * frame.spacing() {
                    Self::Sheet { normal }
                } else {
                    Self::Slab { normal }
                }
            }
            (Some(cell), &[along]) => Self::Tube { axis: cell.edges.col(along).normalize() },
            _ if is_extended && size.max_element() > LONG * middle => {
                Self::Tube { axis: DVec3::AXES[size.max_position()] }
            }
            _ => Self::Finite,
        }
    }
}

/// For each edge that repeats across a vacuum, the fractional coordinate of the particles' middle.
pub fn vacuum_centers(frame: &TypedFrame, cell: Cell) -> [Option<f64>; 3] {
    let is_atomic = frame.particles.is_in_angstrom || frame.elements.iter().any(Option::is_some);
    let least = if is_atomic { MIN_VACUUM } else { MIN_VACUUM_SPACINGS * frame.spacing() };
    [0, 1, 2].map(|axis| {
        let span = Span::along(frame, cell, axis);
        (cell.periodic[axis] && span.gap > least).then_some(span.center)
    })
}

/// Where the particles lie between two opposite faces.
struct Span {
    /// A fractional coordinate.
    center: f64,
    thickness: f64,
    /// The widest empty layer.
    gap: f64,
}

impl Span {
    fn along(frame: &TypedFrame, cell: Cell, axis: usize) -> Self {
        let positions = &frame.particles.positions;
        let reciprocal = cell.edges.inverse().row(axis);
        // The golden ratio keeps the samples out of step with any lattice.
        let scattered = |index: usize| ((index as f64 * 0.618_033_988_75).fract() * positions.len() as f64) as usize;
        let sample = (0..positions.len().min(SAMPLES))
            .map(|index| if positions.len() > SAMPLES { scattered(index) } else { index });
        let mut heights =
            Vec::from_iter(sample.map(|index| reciprocal.dot(positions[index] - cell.origin).rem_euclid(1.0)));
        heights.sort_by(f64::total_cmp);
        heights.extend(heights.first().map(|first| first + 1.0));
        let widest = heights.windows(2).max_by(|a, b| (a[1] - a[0]).total_cmp(&(b[1] - b[0])));
        let (gap, middle) = widest.map_or((0.0, 0.0), |pair| (pair[1] - pair[0], pair[0].midpoint(pair[1])));
        // A sheet that lies in a face belongs at the cell's start.
        let center = (middle + 0.55).rem_euclid(1.0) - 0.05;
        let width = reciprocal.length().recip();
        Self { center, thickness: (1.0 - gap) * width, gap: gap * width }
    }
}
