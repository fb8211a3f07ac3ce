//! The checks that the constructors of meshes, images and sky maps share.

use glam::DVec3;

use crate::error::InvalidData;
use crate::error::check::MAGNITUDE;

pub(super) fn index(what: &'static str, index: u32, count: usize) -> Result<(), InvalidData> {
    if (index as usize) < count { Ok(()) } else { Err(InvalidData::Index { what, index, count }) }
}

pub(super) fn length(what: &'static str, found: usize, expected: usize) -> Result<(), InvalidData> {
    if found == expected { Ok(()) } else { Err(InvalidData::Length { what, found, expected }) }
}

pub(super) fn at_most(count: usize, limit: usize, what: &'static str) -> Result<(), InvalidData> {
    if count <= limit { Ok(()) } else { Err(InvalidData::TooLarge { what, limit }) }
}

/// Fails at the first of `values` that does not meet the `requirement`.
pub(super) fn each<T>(
    what: &'static str,
    values: &[T],
    requirement: &'static str,
    is_met: impl Fn(&T) -> bool,
) -> Result<(), InvalidData> {
    let first_bad = values.iter().position(|value| !is_met(value));
    first_bad.map_or(Ok(()), |index| Err(InvalidData::Value { what, index, requirement }))
}

/// Passes a position that a scene can hold.
#[inline]
pub(crate) fn position(point: DVec3) -> Result<DVec3, InvalidData> {
    if point.abs().cmple(DVec3::splat(MAGNITUDE)).all() { Ok(point) } else { Err(InvalidData::Position(point)) }
}
