//! The eigenvectors of a small symmetric matrix, and the principal axes of some points.

use glam::{DMat3, DVec3};

/// Jacobi's method doubles its digits with each sweep.
const SWEEPS: usize = 12;

/// Unit vectors, from the greatest eigenvalue's to the least's. Those of equal eigenvalues keep the order of the axes.
pub fn symmetric_eigenvectors<const N: usize>(mut matrix: [[f64; N]; N]) -> [[f64; N]; N] {
    let mut vectors: [[f64; N]; N] = std::array::from_fn(|row| std::array::from_fn(|column| f64::from(row == column)));
    let pairs = (0..N).flat_map(|p| (p + 1..N).map(move |q| [p, q]));
    for [p, q] in std::iter::repeat_n(pairs, SWEEPS).flatten() {
        if matrix[p][q] == 0.0 {
            continue;
        }
        // This turn in the plane of two axes clears the element that couples them.
        let (sin, cos) = (0.5 * (2.0 * matrix[p][q] / (matrix[p][p] - matrix[q][q])).atan()).sin_cos();
        let turn = |a: f64, b: f64| (cos * a + sin * b, cos * b - sin * a);
        for row in &mut matrix {
            (row[p], row[q]) = turn(row[p], row[q]);
        }
        for rows in [&mut matrix, &mut vectors] {
            let [first, second] = [rows[p], rows[q]];
            rows[p] = std::array::from_fn(|column| turn(first[column], second[column]).0);
            rows[q] = std::array::from_fn(|column| turn(first[column], second[column]).1);
        }
    }
    let mut order: [usize; N] = std::array::from_fn(|index| index);
    order.sort_by(|&a, &b| matrix[b][b].total_cmp(&matrix[a][a]));
    order.map(|index| vectors[index])
}

/// The directions in which points spread most, less and least. Where they spread alike, x comes before y and y before z.
pub fn principal_axes(points: &[DVec3]) -> [DVec3; 3] {
    let mean = points.iter().sum::<DVec3>() / points.len().max(1) as f64;
    let outer = |offset: DVec3| DMat3::from_cols(offset * offset.x, offset * offset.y, offset * offset.z);
    let covariance: DMat3 = points.iter().map(|&point| outer(point - mean)).sum();
    let preference = DMat3::from_diagonal(DVec3::new(2e-5, 1e-5, 0.0) * covariance.diagonal().element_sum());
    symmetric_eigenvectors((covariance + preference).to_cols_array_2d()).map(DVec3::from)
}
