//! Elements by their masses.

use crate::data::particles::{ColumnValues, Element, Particles, is_mass_column};

/// Hydrogen to uranium, from IUPAC's standard atomic weights. An element with no stable isotope has 0.
const ATOMIC_WEIGHTS: [f64; 92] = [
    1.008, 4.0026, 6.94, 9.0122, 10.81, 12.011, 14.007, 15.999, 18.998, 20.180, 22.990, 24.305, 26.982, 28.085, 30.974,
    32.06, 35.45, 39.95, 39.098, 40.078, 44.956, 47.867, 50.942, 51.996, 54.938, 55.845, 58.933, 58.693, 63.546, 65.38,
    69.723, 72.630, 74.922, 78.971, 79.904, 83.798, 85.468, 87.62, 88.906, 91.224, 92.906, 95.95, 0.0, 101.07, 102.91,
    106.42, 107.87, 112.41, 114.82, 118.71, 121.76, 127.60, 126.90, 131.29, 132.91, 137.33, 138.91, 140.12, 140.91,
    144.24, 0.0, 150.36, 151.96, 157.25, 158.93, 162.50, 164.93, 167.26, 168.93, 173.05, 174.97, 178.49, 180.95,
    183.84, 186.21, 190.23, 192.22, 195.08, 196.97, 200.59, 204.38, 207.2, 208.98, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0,
    232.04, 231.04, 238.03,
];
/// Wide enough for older tables, and too narrow to take a united CH₂ (14.027) for nitrogen.
const RELATIVE_TOLERANCE: f64 = 7e-4;
/// A weight may be rounded to two decimals, which matters for hydrogen.
const ROUNDING: f64 = 0.005;

pub fn element(mass: f64) -> Option<Element> {
    let matches = |&weight: &f64| weight > 0.0 && (mass - weight).abs() < (weight * RELATIVE_TOLERANCE).max(ROUNDING);
    let index = ATOMIC_WEIGHTS.iter().position(matches)?;
    Element::from_number(index + 1)
}

pub fn column(particles: &Particles) -> Option<&[f64]> {
    particles.columns.iter().find_map(|column| match &column.values {
        ColumnValues::Numbers(masses) if is_mass_column(&column.name) => Some(&masses[..]),
        _ => None,
    })
}

/// Each kind's mass, unless there are none or they differ within a kind.
pub fn of_kinds(particles: &Particles) -> Option<Vec<f64>> {
    let mut of_kinds = vec![None; particles.naming.kinds.len()];
    for (&code, &mass) in particles.naming.codes.iter().zip(column(particles)?) {
        if *of_kinds[code as usize].get_or_insert(mass) != mass {
            return None;
        }
    }
    of_kinds.into_iter().collect()
}

/// Whether every kind weighs what some element does. Whole numbers alone are likelier made up.
pub fn name_elements(particles: &Particles) -> bool {
    of_kinds(particles).is_some_and(|masses| {
        masses.iter().all(|&mass| element(mass).is_some()) && masses.iter().any(|mass| mass.fract() != 0.0)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_mass_names_its_element_and_no_near_miss_does() {
        let symbol = |mass| element(mass).map_or("-", Element::symbol);
        let masses = [1.01, 1.00794, 12.01, 14.01, 55.85, 58.71, 107.868, 196.9665, 238.029, 1.0, 14.027, 72.0, 0.0];
        assert_eq!(masses.map(symbol).join(" "), "H H C N Fe Ni Ag Au U - - - -");
    }
}
