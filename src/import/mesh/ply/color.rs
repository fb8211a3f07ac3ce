//! The colours of a PLY element, plain or as those of Gaussian splats.

use glam::Vec4;

use super::header::{Element, Scalar};
use super::payload::Row;
use super::vector;
use crate::import::mesh::colors::{self, Storage};

/// The spherical harmonic of degree 0, 1 / (2 √π). A splat's mean colour is 0.5 plus this times `f_dc`.
const HARMONIC_0: f64 = 0.282_094_791_773_878_14;
/// A splat's opacity is stored as a logit. This is that of 0.1: fainter ones are haze, which a solid point overstates.
const CLEAR_LOGIT: f64 = -2.197;

const SPELLINGS: [[&str; 3]; 4] = [
    ["red", "green", "blue"],
    ["r", "g", "b"],
    ["diffuse_red", "diffuse_green", "diffuse_blue"],
    ["scalar_red", "scalar_green", "scalar_blue"],
];

/// Where an element keeps its colour. Alpha is ignored: scanners leave it at 0 as often as at full.
pub(super) struct ColorProperties {
    places: [usize; 3],
    kind: Kind,
}

enum Kind {
    Plain(Storage),
    Splat { opacity: Option<usize> },
}

impl ColorProperties {
    pub fn find(element: &Element) -> Option<Self> {
        if let Some(places) = element.find(&[["f_dc_0", "f_dc_1", "f_dc_2"]]) {
            let opacity = element.find(&[["opacity"]]).map(|[place]| place);
            return Some(Self { places, kind: Kind::Splat { opacity } });
        }
        let places = element.find(&SPELLINGS)?;
        let storage = match element.properties[places[0]].scalar {
            Scalar::F16 | Scalar::F32 | Scalar::F64 => Storage::Real,
            Scalar::I8 | Scalar::U8 => Storage::Byte,
            _ => Storage::Integer,
        };
        Some(Self { places, kind: Kind::Plain(storage) })
    }

    pub fn is_splat(&self) -> bool {
        matches!(self.kind, Kind::Splat { .. })
    }

    #[inline]
    pub fn is_clear_splat(&self, row: &Row) -> bool {
        matches!(self.kind, Kind::Splat { opacity: Some(place) } if row.scalar(place) < CLEAR_LOGIT)
    }

    /// A row's sRGB channels, on the file's scale.
    #[inline]
    pub fn read(&self, row: &Row) -> Vec4 {
        let values = vector(row, self.places);
        let channels = match self.kind {
            Kind::Plain(_) => values,
            Kind::Splat { .. } => (0.5 + HARMONIC_0 * values) * 255.0,
        };
        channels.as_vec3().extend(1.0)
    }

    /// Makes all that was [read](Self::read) linear.
    pub fn decode(&self, colors: &mut [Vec4]) {
        colors::decode(colors, if let Kind::Plain(storage) = self.kind { storage } else { Storage::Byte });
    }
}
