//! Small volumes. In each, the value at the point (i, j, k) is `i + 10 j + 100 k`, unless it says otherwise.

/// A p orbital on carbon monoxide, in bohr.
pub const CUBE: &str = "Orbital
of CO
    2   -2.000000   -2.000000   -3.000000
    3    2.000000    0.000000    0.000000
    3    0.000000    2.000000    0.000000
    4    0.000000    0.000000    2.000000
    6    6.000000    0.000000    0.000000   -1.000000
    8    8.000000    0.000000    0.000000    1.130000
 0 0 0 0 0 0 0 0 0 0 0 0
 0 0 0 0
 -1.00000E-02 -3.00000E-01  3.00000E-01  1.00000E-02
 0 0 0 0
 0 0 0 0 0 0 0 0 0 0 0 0
";

/// Two orbitals in ångström. The second is the first's negative.
pub const ORBITALS: &str = "

   -1    1.0 2.0 3.0
   -2    0.5 0.0 0.0
    2    0.1 0.5 0.0
    3    0.0 0.0 0.5
    1    1.0    1.0 2.0 3.5
    2    7
    8
 0.0 -0.0 100.0 -100.0 200.0 -200.0
 10.0-10.0 1.1D+02-1.1D+02 210.0 -210.0
 1.0 -1.0 101.0 -101.0 201.0 -201.0
 11.0 -11.0 111.0 -111.0 0.211+003 -211.0
";

/// The second grid is the first's negative.
pub const CHGCAR: &str = "salt
   1.0
     2.0 0.0 0.0
     1.0 2.0 0.0
     0.0 0.0 6.0
   Na Cl
   1 1
Direct
  0.0 0.0 0.0
  0.5 0.5 0.5

   2   2   3
 0.0E+00 0.1E+01 0.10E+02 0.11E+02 0.100E+03
 0.101E+03 0.110E+03 0.111E+03 0.200E+03 0.201E+03
 0.210E+03 0.211E+03
augmentation occupancies   1   2
  0.1E+00 -0.2E-01
augmentation occupancies   2   1
  0.3E+00
 0.1E+01 0.1E+01
   2   2   3
 -.0E+00 -.1E+01 -.10E+02 -.11E+02 -.100E+03
 -.101E+03 -.110E+03 -.111E+03 -.200E+03 -.201E+03
 -.210E+03 -.211E+03
";

pub const XSF: &str = "# a molecule
ATOMS
 8 0.0 0.0 0.0
BEGIN_BLOCK_DATAGRID_3D
 densities
 BEGIN_DATAGRID_3D_rho
  2 2 3
  1.0 2.0 3.0
  1.0 0.0 0.0
  0.5 1.0 0.0
  0.0 0.0 4.0
  0.0 1.0 10.0 11.0
  100.0 101.0 110.0 111.0

  200.0 201.0 210.0 211.0
 END_DATAGRID_3D
END_BLOCK_DATAGRID_3D
";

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
