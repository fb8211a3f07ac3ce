//! Colours for numbers and for labels.

use crate::math::Color;
use crate::scene::ColorMap;

/// For a particle with no value.
pub const MISSING: Color = Color::new(0.45, 0.45, 0.45);

/// For hydrogen bonds. It shows on white and on black.
pub const DASHES: Color = Color::new(0.02, 0.42, 0.5);

/// Bright enough to survive shading, and ordered so that the first few differ most, in colour blindness too.
const DISTINCT: [u32; 12] = [
    0x4f93dd, 0xf5a23c, 0x58bf78, 0xe8595a, 0xa883dd, 0x52cbd0, 0xf0d650, 0xf08cc0, 0xb0835e, 0xa9cf54, 0x5f6ac9,
    0xb9bec6,
];

fn from_hex(hex: u32) -> Color {
    let [_, r, g, b] = hex.to_be_bytes();
    Color::from_srgb8([r, g, b])
}

fn from_colorous(color: colorous::Color) -> Color {
    Color::from_srgb8(color.into_array())
}

impl ColorMap {
    pub(crate) fn is_diverging(self) -> bool {
        matches!(self, Self::Coolwarm | Self::Spectral)
    }

    /// The range that spans these values. A diverging map has zero in its middle, if they lie on both sides of that.
    pub(crate) fn range_for(self, [least, greatest]: [f64; 2]) -> [f64; 2] {
        let reach = greatest.max(-least);
        if self.is_diverging() && least < 0.0 && greatest > 0.0 { [-reach, reach] } else { [least, greatest] }
    }

    /// The colour at this `fraction` of the way along the map, from 0 to 1.
    pub fn color(self, fraction: f64) -> Color {
        let (gradient, is_reversed) = match self {
            Self::Viridis => (colorous::VIRIDIS, false),
            Self::Plasma => (colorous::PLASMA, false),
            Self::Inferno => (colorous::INFERNO, false),
            Self::Magma => (colorous::MAGMA, false),
            Self::Cividis => (colorous::CIVIDIS, false),
            Self::Turbo => (colorous::TURBO, false),
            Self::Coolwarm => (colorous::RED_BLUE, true),
            Self::Spectral => (colorous::SPECTRAL, true),
            Self::Greys => (colorous::GREYS, false),
        };
        from_colorous(gradient.eval_continuous(if is_reversed { 1.0 - fraction } else { fraction }))
    }
}

/// A number picks its own colour, so that a type keeps it in a frame that lacks the others.
pub fn of_label(name: &str, place: usize) -> Color {
    let index = name.parse::<u32>().map_or(place, |number| number.checked_sub(1).map_or(11, |it| it as usize));
    let around_the_wheel = || from_colorous(colorous::RAINBOW.eval_continuous((index as f64 * 0.381_966).fract()));
    DISTINCT.get(index).map_or_else(around_the_wheel, |&hex| from_hex(hex))
}

/// The colours that papers on defects and on proteins have made customary.
pub fn of_structure(name: &str) -> Option<Color> {
    let named = [("fcc", 0x66cc6a), ("hcp", 0xee5a55), ("bcc", 0x5f83ee), ("ico", 0xf2c73c), ("other", 0xd6d6d6)];
    let cubic = [("cubic", 0x2a9df4), ("cubic-1st", 0x4fe3e8), ("cubic-2nd", 0x86e8b4)];
    let hexagonal = [("hexagonal", 0xf88a1c), ("hexagonal-1st", 0xf6d63a), ("hexagonal-2nd", 0xc8e05a)];
    let folds = [("helix", 0xe8595a), ("strand", 0xf2c73c), ("coil", 0xc4c8cf)];
    named
        .into_iter()
        .chain(cubic)
        .chain(hexagonal)
        .chain(folds)
        .find(|(known, _)| *known == name)
        .map(|(_, hex)| from_hex(hex))
}
