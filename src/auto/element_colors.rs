//! Other colours for the metals of a bare crystal that its legend could not tell apart, such as calcium and strontium.

use glam::Vec3;

use crate::math::Color;
use crate::represent::atoms::StyledFrame;
use crate::scene::{ParticleOptions, TypeOptions};

const SPARE: [[u8; 3]; 6] = [
    [0x6c, 0xae, 0xf0],
    [0xa0, 0x7c, 0xe0],
    [0x3c, 0xb8, 0xa8],
    [0xe8, 0xc0, 0x40],
    [0xf0, 0x8c, 0xc0],
    [0x8c, 0x5c, 0x38],
];
/// The least distance between two colours, in about sRGB's unit cube.
const DISTINCT: f32 = 0.3;
/// A colour whose channels differ by less is a grey.
const GREY: f32 = 0.1;

fn perceived(color: Color) -> Vec3 {
    Vec3::from(color).powf(1.0 / 2.2)
}

/// The entry for one type. A new one starts from what the type had under its element's symbol.
pub(super) fn type_options<'a>(
    styled: &StyledFrame,
    code: usize,
    options: &'a mut ParticleOptions,
) -> &'a mut TypeOptions {
    options.types.entry(styled.frame.types.names[code].clone()).or_insert_with(|| styled.type_options[code].clone())
}

/// With `avoids_grey`, a grey metal gets a colour too, since grey polyhedra read as shadows.
pub(super) fn set_apart(styled: &StyledFrame, avoids_grey: bool, options: &mut ParticleOptions) {
    let mut elements = Vec::from_iter(styled.elements.iter().flatten().copied());
    elements.sort_by_key(|element| (element.is_metal(), element.number()));
    elements.dedup();
    let mut colors = Vec::from_iter(elements.iter().map(|element| perceived(element.color())));
    for (place, element) in elements.iter().enumerate().filter(|(_, element)| element.is_metal()) {
        let stands_out = |color: Vec3, others: &[Vec3]| others.iter().all(|other| other.distance(color) >= DISTINCT);
        let own = colors[place];
        let is_dull = avoids_grey && own.max_element() - own.min_element() < GREY;
        if !is_dull && stands_out(own, &colors[..place]) {
            continue;
        }
        let others = [&colors[..place], &colors[place + 1..]].concat();
        if let Some(spare) = SPARE.map(Color::from_srgb8).into_iter().find(|&it| stands_out(perceived(it), &others)) {
            colors[place] = perceived(spare);
            for code in (0..styled.elements.len()).filter(|&code| styled.elements[code] == Some(*element)) {
                type_options(styled, code, options).color.get_or_insert(spare);
            }
        }
    }
}
