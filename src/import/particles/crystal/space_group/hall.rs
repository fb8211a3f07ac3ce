//! Hall symbols, which spell out a space group's generators: Hall, Acta Cryst. A37, 517 (1981), and International Tables
//! for Crystallography B, appendix 1.4.2.

use glam::{DAffine3, DMat3, DVec3};

use super::{MAX_OPERATORS, operator};
use crate::import::particles::parse::words::numbers;

/// The operators of a symbol such as `-P 2ybc` or `P 31 2 (0 0 4)`.
pub fn operators(symbol: &str) -> Option<Vec<DAffine3>> {
    let symbol = symbol.to_lowercase().replace('_', " ");
    let (symbol, basis) = symbol.split_once('(').unwrap_or((&symbol, "0 0 0)"));
    let mut words = symbol.split_whitespace();
    let lattice = words.next()?;
    let centering = centering(lattice.trim_start_matches('-'))?;
    let mut generators = Vec::from_iter(
        centering
            .iter()
            .map(|&sixths| DVec3::from(sixths.map(f64::from)) / 6.0)
            .chain(DVec3::AXES)
            .map(DAffine3::from_translation),
    );
    if lattice.starts_with('-') {
        generators.push(DAffine3::from_scale(DVec3::NEG_ONE));
    }
    let mut previous = None;
    for (place, word) in words.enumerate() {
        let (generator, rotation) = generator(word, place, previous).filter(|_| place < 4)?;
        generators.push(generator);
        previous = Some(rotation);
    }
    previous?;
    let basis = change_of_basis(basis.trim_end().strip_suffix(')')?)?;
    generators.iter_mut().for_each(|generator| *generator = basis * *generator * basis.inverse());
    operator::group(&generators, MAX_OPERATORS)
}

/// The lattice's centring vectors, in sixths.
fn centering(letter: &str) -> Option<&'static [[u8; 3]]> {
    Some(match letter {
        "p" => &[],
        "a" => &[[0, 3, 3]],
        "b" => &[[3, 0, 3]],
        "c" => &[[3, 3, 0]],
        "i" => &[[3, 3, 3]],
        "f" => &[[0, 3, 3], [3, 0, 3]],
        "r" => &[[4, 2, 2]],
        "s" => &[[2, 2, 4]],
        "t" => &[[2, 4, 2]],
        _ => return None,
    })
}

/// An operator, or a shift of the origin in twelfths.
fn change_of_basis(text: &str) -> Option<DAffine3> {
    match numbers(text.as_bytes()).as_deref() {
        Some(&[x, y, z]) => Some(DAffine3::from_translation(DVec3::new(x, y, z) / 12.0)),
        _ => operator::parse(text.as_bytes(), true),
    }
}

#[derive(Clone, Copy)]
struct Rotation {
    order: u8,
    /// The edge that it turns about, or that its diagonal axis is perpendicular to.
    edge: usize,
}

/// One word of the symbol. An axis that is left out follows from the word's `place` and the rotation before it.
fn generator(word: &str, place: usize, previous: Option<Rotation>) -> Option<(DAffine3, Rotation)> {
    let sign = if word.starts_with('-') { -1.0 } else { 1.0 };
    let (digit, marks) = word.trim_start_matches('-').as_bytes().split_first()?;
    let order = digit.checked_sub(b'0')?;
    let usual_axis = match (place, order, previous.map(|rotation| rotation.order)) {
        (1, 2, Some(2 | 4)) => b'x',
        (1, 2, Some(3 | 6)) => b'\'',
        (2, 3, _) => b'*',
        _ => b'z',
    };
    let is_axis = |mark: &u8| b"xyz'\"*".contains(mark);
    let axis = marks.iter().copied().rfind(is_axis).unwrap_or(usual_axis);
    let named_edge = b"xyz".iter().position(|letter| marks.contains(letter) || *letter == axis);
    let edge = named_edge.or(previous.map(|rotation| rotation.edge).filter(|_| axis != b'*')).unwrap_or(2);
    let about_z = match (order, axis) {
        (1, _) => "x,y,z",
        (2, b'\'') => "-y,-x,-z",
        (2, b'"') => "y,x,-z",
        (3, b'*') => "z,x,y",
        (_, b'\'' | b'"' | b'*') => return None,
        (2, _) => "-x,-y,z",
        (3, _) => "-y,x-y,z",
        (4, _) => "-y,x,z",
        (6, _) => "x-y,x,z",
        _ => return None,
    };
    let [x, y, z] = [1, 2, 3].map(|step| DVec3::AXES[(edge + step) % 3]);
    let z_to_edge = DMat3::from_cols(x, y, z);
    let matrix = z_to_edge * operator::parse(about_z.as_bytes(), false)?.matrix3 * z_to_edge.transpose() * sign;
    let translation = |mark: &u8| match *mark {
        b'a'..=b'c' => Some(DVec3::AXES[usize::from(mark - b'a')] / 2.0),
        b'u'..=b'w' => Some(DVec3::AXES[usize::from(mark - b'u')] / 4.0),
        b'n' => Some(DVec3::splat(0.5)),
        b'd' => Some(DVec3::splat(0.25)),
        b'1'..=b'5' => Some(z * f64::from(mark - b'0') / f64::from(order)),
        _ => None,
    };
    let translation = marks.iter().filter(|mark| !is_axis(mark)).map(translation).sum::<Option<DVec3>>()?;
    Some((DAffine3::from_mat3_translation(matrix, translation), Rotation { order, edge }))
}
