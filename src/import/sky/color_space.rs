//! Conversion from a file's linear RGB to the renderer's, which has the primaries and white of sRGB.

use glam::{DMat3, DVec2, DVec3, Mat3, dvec2, dvec3};

const D65: DVec2 = dvec2(0.3127, 0.3290);
const ACES_WHITE: DVec2 = dvec2(0.32168, 0.33767);

/// Bradford's cone responses to X, Y and Z (Lam 1985), in which one white is adapted to another.
const CONES_FROM_XYZ: DMat3 =
    DMat3::from_cols(dvec3(0.8951, -0.7502, 0.0389), dvec3(0.2664, 1.7135, -0.0685), dvec3(-0.1614, 0.0367, 1.0296));

/// An RGB colour space, as points of the CIE xy diagram.
#[derive(Clone, Copy)]
pub(super) struct Chromaticities {
    pub primaries: [DVec2; 3],
    pub white: DVec2,
}

impl Chromaticities {
    const SRGB: Self = Self { primaries: [dvec2(0.64, 0.33), dvec2(0.30, 0.60), dvec2(0.15, 0.06)], white: D65 };
    pub const XYZ: Self = Self { primaries: [DVec2::X, DVec2::Y, DVec2::ZERO], white: DVec2::splat(1.0 / 3.0) };

    /// By the Color Interop Forum's names.
    pub fn named(name: &[u8]) -> Option<Self> {
        let (primaries, white) = match name {
            b"lin_ap0_scene" => ([[0.7347, 0.2653], [0.0, 1.0], [0.0001, -0.077]], ACES_WHITE),
            b"lin_ap1_scene" => ([[0.713, 0.293], [0.165, 0.83], [0.128, 0.044]], ACES_WHITE),
            b"lin_rec2020_scene" => ([[0.708, 0.292], [0.17, 0.797], [0.131, 0.046]], D65),
            b"lin_p3d65_scene" => ([[0.68, 0.32], [0.265, 0.69], [0.15, 0.06]], D65),
            b"lin_adobergb_scene" => ([[0.64, 0.33], [0.21, 0.71], [0.15, 0.06]], D65),
            b"lin_ciexyzd65_scene" => return Some(Self::XYZ),
            _ => return None,
        };
        Some(Self { primaries: primaries.map(DVec2::from), white })
    }

    /// The matrix to linear sRGB, which keeps white white. It is the identity for numbers that describe no colour
    /// space, such as the zeros that Photoshop writes.
    pub fn srgb_from_rgb(&self) -> Mat3 {
        // XYZ values are absolute: their white is only a scale for the axes.
        let is_xyz = self.primaries == Self::XYZ.primaries;
        let cones = |white: DVec2| CONES_FROM_XYZ * xyz(white) / white.y;
        let gains = if is_xyz { DVec3::ONE } else { cones(D65) / cones(self.white) };
        let adaptation = CONES_FROM_XYZ.inverse() * DMat3::from_diagonal(gains) * CONES_FROM_XYZ;
        let matrix = (Self::SRGB.xyz_from_rgb().inverse() * adaptation * self.xyz_from_rgb()).as_mat3();
        let is_sound = matrix.is_finite() && matrix.determinant().abs() > 1e-3;
        if is_sound && !matrix.abs_diff_eq(Mat3::IDENTITY, 1e-3) { matrix } else { Mat3::IDENTITY }
    }

    /// The primaries are scaled so that together they make white of luminance 1.
    fn xyz_from_rgb(&self) -> DMat3 {
        let [red, green, blue] = self.primaries.map(xyz);
        let unscaled = DMat3::from_cols(red, green, blue);
        unscaled * DMat3::from_diagonal(unscaled.inverse() * xyz(self.white) / self.white.y)
    }
}

fn xyz(point: DVec2) -> DVec3 {
    point.extend(1.0 - point.x - point.y)
}
