//! Symmetry operators, which act on fractional coordinates.

use glam::{DAffine3, DMat3, DVec3, DVec4};

use crate::import::particles::parse::words::number;

/// From the form `-y, x-y, z+1/3`. There is none unless it keeps volumes, or `may_scale` and it is invertible.
pub fn parse(text: &[u8], may_scale: bool) -> Option<DAffine3> {
    let text = Vec::from_iter(text.iter().filter(|&&byte| byte > b' ' && byte != b'*').map(u8::to_ascii_lowercase));
    let mut parts = text.split(|&byte| byte == b',');
    let mut row = || expression(parts.next()?);
    let rows = [row()?, row()?, row()?];
    let matrix = DMat3::from_cols(rows[0].truncate(), rows[1].truncate(), rows[2].truncate()).transpose();
    let volume = matrix.determinant().abs();
    let is_valid = if may_scale { volume > 1e-3 } else { (volume - 1.0).abs() < 1e-2 };
    is_valid.then(|| DAffine3::from_mat3_translation(matrix, DVec3::from(rows.map(|row| row.w))))
}

/// The factors of x, y and z, and the constant.
fn expression(mut rest: &[u8]) -> Option<DVec4> {
    let mut sum = DVec4::ZERO;
    while !rest.is_empty() {
        let length = rest[1..].iter().position(|byte| b"+-".contains(byte)).map_or(rest.len(), |at| at + 1);
        let term;
        (term, rest) = rest.split_at(length);
        let sign = if term[0] == b'-' { -1.0 } else { 1.0 };
        let term = &term[usize::from(b"+-".contains(&term[0]))..];
        let mut halves = term.splitn(2, |&byte| byte == b'/');
        let numerator = halves.next()?;
        let denominator = halves.next();
        // The letter may end either half, as in `x/2` and `1/2x`.
        let axis = term.iter().find_map(|letter| b"xyz".iter().position(|axis| axis == letter));
        let value = |half: &[u8]| match half {
            [b'x'..=b'z'] => Some(1.0),
            [digits @ .., b'x'..=b'z'] | digits => number(digits),
        };
        sum[axis.unwrap_or(3)] += sign * value(numerator)? / denominator.map_or(Some(1.0), value)?;
    }
    (sum.abs().max_element() < 1e3 && sum.is_finite()).then_some(sum)
}

/// Every product of the generators, with no two a lattice vector apart. There are none if they are more than `most`.
pub fn group(generators: &[DAffine3], most: usize) -> Option<Vec<DAffine3>> {
    // Space groups need twelfths, and their other settings quarters of those.
    let steps = |value: f64| (value * 48.0).round() as i32;
    let key = |operator: &DAffine3| {
        let translation = operator.translation.to_array().map(|value| steps(value).rem_euclid(48));
        (operator.matrix3.to_cols_array().map(steps), translation)
    };
    let mut operators = vec![DAffine3::IDENTITY];
    let mut known = std::collections::HashSet::<_, foldhash::fast::RandomState>::from_iter(operators.iter().map(key));
    let mut next = 0;
    while let Some(&operator) = operators.get(next) {
        let products = generators.iter().map(|generator| *generator * operator);
        operators.extend(products.filter(|product| known.insert(key(product))));
        if operators.len() > most {
            return None;
        }
        next += 1;
    }
    Some(operators)
}
