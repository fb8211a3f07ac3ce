//! The colours of a PLY element, plain, packed, or as those of Gaussian splats.

use glam::{DVec3, Vec4};

use super::header::{PlyElement, Scalar};
use super::payload::PlyRow;
use super::vector;
use crate::import::mesh::colors::{self, ChannelType};

/// The spherical harmonic of degree 0, 1 / (2 √π). A splat's mean colour is 0.5 plus this times `f_dc`.
const HARMONIC_0: f64 = 0.282_094_791_773_878_14;
/// A splat's opacity is stored as a logit. This is that of 0.1: fainter ones are haze, which a solid point overstates.
const CLEAR_LOGIT: f64 = -2.197;

const SPELLINGS: [[&str; 3]; 5] = [
    ["red", "green", "blue"],
    ["r", "g", "b"],
    ["diffuse_red", "diffuse_green", "diffuse_blue"],
    ["scalar_red", "scalar_green", "scalar_blue"],
    ["ambient_red", "ambient_green", "ambient_blue"],
];

/// Where an element keeps its colour. Alpha is ignored: scanners leave it at 0 as often as at full.
pub(super) struct ColorProperties {
    places: [usize; 3],
    kind: Kind,
}

enum Kind {
    Plain(ChannelType),
    /// PCL's `0xRRGGBB`, in an integer or in the bits of a float.
    Packed,
    /// One property lists the channels: of the element, or of each of a face's corners in turn.
    Listed(ChannelType),
    Splat {
        opacity: Option<usize>,
    },
}

impl ColorProperties {
    pub fn find(element: &PlyElement) -> Option<Self> {
        if let Some(places) = element.find(&[["f_dc_0", "f_dc_1", "f_dc_2"]]) {
            let opacity = element.find(&[["opacity"]]).map(|[place]| place);
            return Some(Self { places, kind: Kind::Splat { opacity } });
        }
        let channel_type = |place: usize| match element.properties[place].scalar {
            Scalar::F16 | Scalar::F32 | Scalar::F64 => ChannelType::Real,
            Scalar::I8 | Scalar::U8 => ChannelType::Byte,
            _ => ChannelType::Integer,
        };
        if let Some(places) = element.find(&SPELLINGS) {
            return Some(Self { places, kind: Kind::Plain(channel_type(places[0])) });
        }
        let [place] = element.find(&[["rgb"], ["rgba"], ["color"]])?;
        let property = &element.properties[place];
        let kind = match (property.length, property.scalar) {
            (Some(_), _) => Kind::Listed(channel_type(place)),
            (None, Scalar::I32 | Scalar::U32 | Scalar::F32) if property.name != "color" => Kind::Packed,
            (None, _) => return None,
        };
        Some(Self { places: [place; 3], kind })
    }

    pub fn is_splat(&self) -> bool {
        matches!(self.kind, Kind::Splat { .. })
    }

    #[inline]
    pub fn is_clear_splat(&self, row: &PlyRow) -> bool {
        matches!(self.kind, Kind::Splat { opacity: Some(place) } if row.scalar(place) < CLEAR_LOGIT)
    }

    /// A row's sRGB channels, on the file's scale.
    #[inline]
    pub fn read(&self, row: &PlyRow) -> Vec4 {
        let values = vector(row, self.places);
        let channels = match self.kind {
            Kind::Plain(_) => values,
            Kind::Packed => unpack(values.x),
            Kind::Listed(_) => row.list(self.places[0]).first_chunk().map_or(DVec3::ZERO, |&rgb| rgb.into()),
            Kind::Splat { .. } => ((0.5 + HARMONIC_0 * values) * 255.0).round(),
        };
        channels.as_vec3().extend(1.0)
    }

    /// Like [`Self::read`], for each of a face's corners, if the row lists a colour for each.
    pub fn read_corners<'a>(&self, row: &'a PlyRow, corners: usize) -> Option<impl Iterator<Item = Vec4> + use<'a>> {
        let values = row.list(self.places[0]);
        let channels = [3, 4].into_iter().find(|channels| channels * corners == values.len())?;
        Some(values.chunks(channels).map(|color| DVec3::from_slice(color).as_vec3().extend(1.0)))
    }

    /// Makes all that was [read](Self::read) linear.
    pub fn decode(&self, colors: &mut [Vec4]) {
        let channel_type = if let Kind::Plain(channel_type) | Kind::Listed(channel_type) = self.kind {
            channel_type
        } else {
            ChannelType::Byte
        };
        colors::decode(colors, channel_type);
    }
}

/// Text files spell a packed float as the integer with its bits, or as the float itself, which is tiny or huge.
fn unpack(value: f64) -> DVec3 {
    let is_integer = value.fract() == 0.0 && value.abs() <= f64::from(u32::MAX);
    let bits = if is_integer { value as i64 as u32 } else { (value as f32).to_bits() };
    let [_, channels @ ..] = bits.to_be_bytes();
    channels.map(f64::from).into()
}
