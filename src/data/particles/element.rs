//! Chemical elements: their colours and sizes, and how files spell them.

use std::sync::LazyLock;

use crate::math::Color;

/// A chemical element.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Element(mendeleev::Element);

/// Hydrogen to curium, from Cordero et al., "Covalent radii revisited", Dalton Trans. 2008.
const COVALENT_RADII_PM: [u16; 96] = [
    31, 28, 128, 96, 84, 76, 71, 66, 57, 58, 166, 141, 121, 111, 107, 105, 102, 106, 203, 176, 170, 160, 153, 139, 139,
    132, 126, 124, 132, 122, 122, 120, 119, 120, 120, 116, 220, 195, 190, 175, 164, 154, 147, 146, 142, 139, 145, 144,
    142, 139, 139, 138, 139, 140, 244, 215, 207, 204, 203, 201, 199, 198, 198, 196, 194, 192, 192, 189, 190, 187, 187,
    175, 170, 162, 151, 144, 141, 136, 136, 132, 145, 146, 148, 140, 150, 150, 260, 221, 215, 206, 200, 196, 190, 187,
    180, 169,
];

impl Element {
    pub fn from_number(number: usize) -> Option<Self> {
        mendeleev::Element::list().get(number.checked_sub(1)?).copied().map(Self)
    }

    /// In any letter case. Deuterium counts as hydrogen.
    pub fn from_symbol(symbol: &[u8]) -> Option<Self> {
        fn key(symbol: &[u8]) -> Option<usize> {
            let is_sound = symbol.len() <= 2 && symbol.iter().all(u8::is_ascii_alphabetic);
            is_sound.then(|| symbol.iter().fold(0, |key, letter| key * 32 + usize::from(letter % 32)))
        }
        static BY_KEY: LazyLock<[Option<Element>; 1024]> = LazyLock::new(|| {
            let mut table = [None; 1024];
            let symbols = mendeleev::Element::list().iter().map(|element| (element.symbol(), *element));
            for (symbol, element) in symbols.chain([("D", mendeleev::Element::H)]) {
                key(symbol.as_bytes()).into_iter().for_each(|key| table[key] = Some(Element(element)));
            }
            table
        });
        BY_KEY[key(symbol)?]
    }

    pub fn symbol(self) -> &'static str {
        self.0.symbol()
    }

    pub fn number(self) -> usize {
        self.0.atomic_number() as usize
    }

    pub fn is_hydrogen(self) -> bool {
        self.0 == mendeleev::Element::H
    }

    /// Whether it is one of those that proteins and nucleic acids are made of.
    pub fn is_organic(self) -> bool {
        matches!(self.symbol(), "H" | "C" | "N" | "O" | "P" | "S")
    }

    /// Whether it is no heavier than plutonium.
    pub fn is_natural(self) -> bool {
        self.number() <= 94
    }

    /// Jmol's colours. The commonest are softened: pure primaries hide shading, and white vanishes on paper.
    pub fn color(self) -> Color {
        Color::from_srgb8(match self.symbol() {
            "H" => [0xe2, 0xe2, 0xe2],
            "C" => [0x80, 0x84, 0x8a],
            "N" => [0x40, 0x68, 0xf0],
            "O" => [0xf0, 0x34, 0x2c],
            "S" => [0xf8, 0xd8, 0x38],
            "Cl" => [0x48, 0xd0, 0x48],
            _ => self.0.jmol_color().map_or([0xeb, 0x00, 0x26], |color| [color.r, color.g, color.b]),
        })
    }

    /// In ångström.
    pub fn covalent_radius(self) -> f64 {
        f64::from(COVALENT_RADII_PM.get(self.number() - 1).copied().unwrap_or(170)) / 100.0
    }
}
