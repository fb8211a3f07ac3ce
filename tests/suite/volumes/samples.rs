//! Small volumes. In each, the value at the point (i, j, k) is `i + 10 j + 100 k`, unless it says otherwise.

/// A p orbital on carbon monoxide, in bohr.
pub const CUBE: &str = include_str!("../../data/particles/formats/orbital.cube");

/// Two orbitals in ångström. The second is the first's negative.
pub const ORBITALS: &str = include_str!("../../data/particles/formats/orbitals.cube");

/// The second grid is the first's negative.
pub const CHGCAR: &str = include_str!("../../data/particles/formats/spins.chgcar");

pub const XSF: &str = include_str!("../../data/particles/formats/grid.xsf");

/// A map of 2 × 3 × 2 points along x, y and z, two ångström apart, whose first point is (1, −2, 3).
/// Its values are `i + 10 j + 50 k`.
pub fn mrc(mode: u32, order: [usize; 3], is_big_endian: bool) -> Vec<u8> {
    let shape = order.map(|axis| [2, 3, 2][axis]);
    let mut words = [0u32; 258];
    words[..3].copy_from_slice(&shape);
    words[3] = mode;
    words[4..7].copy_from_slice(&order.map(|axis| [1, -2, 3][axis] as u32));
    words[7..10].copy_from_slice(&[5, 10, 20]);
    words[10..16].copy_from_slice(&[10.0, 20.0, 40.0, 90.0, 90.0, 90.0].map(f32::to_bits));
    words[16..19].copy_from_slice(&order.map(|axis| axis as u32 + 1));
    words[23] = 8;
    let ordered = |little: &[u8]| if is_big_endian { little.iter().rev().copied().collect() } else { little.to_vec() };
    let mut bytes = Vec::from_iter(words.iter().flat_map(|word| ordered(&word.to_le_bytes())));
    bytes[208..212].copy_from_slice(b"MAP ");
    for index in 0..12 {
        let place = [index % shape[0], index / shape[0] % shape[1], index / shape[0] / shape[1]];
        let value: u32 = (0..3).map(|listed| place[listed] * [1, 10, 50][order[listed]]).sum();
        let single = (value as f32).to_bits();
        let half = if value == 0 { 0 } else { ((single >> 13) - (112 << 10)) as u16 };
        bytes.extend(match mode {
            0 => vec![value as u8],
            1 | 6 => ordered(&(value as u16).to_le_bytes()),
            12 => ordered(&half.to_le_bytes()),
            _ => ordered(&single.to_le_bytes()),
        });
    }
    bytes
}
