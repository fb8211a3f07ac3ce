//! A crystal's sites that several elements share, or that are partly vacant.

use std::collections::BTreeMap;

use crate::data::particles::{FULL_OCCUPANCY, Particles};

/// Atoms are on one site if their fractional coordinates agree to one part in this many.
const RESOLUTION: f64 = 2000.0;

#[derive(Debug)]
pub struct SharedSites<'a> {
    occupancies: &'a [f64],
    /// The atoms of each such site, the most abundant first.
    sites: Vec<Vec<usize>>,
    /// Each atom's index into `sites`.
    site_of: Vec<Option<u32>>,
}

impl<'a> SharedSites<'a> {
    /// There are none in a crystal whose sites are all full, or in anything but a crystal.
    pub fn new(particles: &'a Particles) -> Option<Self> {
        let occupancies = particles.numbers("occupancy").filter(|_| particles.is_crystal)?;
        let fractional_from_cartesian = particles.cell?.edges.inverse();
        let mut by_place = BTreeMap::<_, Vec<usize>>::new();
        occupancies.iter().find(|&&occupancy| occupancy < FULL_OCCUPANCY)?;
        for (atom, &position) in particles.positions.iter().enumerate() {
            // The offset keeps coordinates of few decimals away from where rounding turns.
            let steps = (fractional_from_cartesian * position * RESOLUTION + 0.4321).floor();
            by_place.entry(steps.to_array().map(|step| step.rem_euclid(RESOLUTION) as u16)).or_default().push(atom);
        }
        let mut sites = Vec::from_iter(by_place.into_values());
        sites.retain(|atoms| atoms.iter().any(|&atom| occupancies[atom] < FULL_OCCUPANCY));
        let mut site_of = vec![None; occupancies.len()];
        for (atoms, site) in sites.iter_mut().zip(0..) {
            atoms.sort_by(|&a, &b| occupancies[b].total_cmp(&occupancies[a]));
            atoms.iter().for_each(|&atom| site_of[atom] = Some(site));
        }
        Some(Self { occupancies, sites, site_of })
    }

    /// The atoms of an atom's site, the most abundant first. A full site of one atom has none.
    pub fn occupants(&self, atom: usize) -> &[usize] {
        self.site_of[atom].map_or(&[], |site| &self.sites[site as usize])
    }

    pub fn occupancy(&self, atom: usize) -> f64 {
        self.occupancies[atom].max(0.0)
    }

    /// Whether another atom stands for its site.
    pub fn is_minor(&self, atom: usize) -> bool {
        self.occupants(atom).first().is_some_and(|&major| major != atom)
    }
}
