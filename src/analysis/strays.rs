//! Strays: particles that are so far from the rest that a view of all would show nothing.

use glam::DVec3;
use rayon::prelude::*;

/// The most particles that are sampled to locate the bulk.
const SAMPLES: usize = 1000;
/// In radii of the ball that holds three quarters of the particles. To take in one that is farther off, the view would
/// leave the bulk less than a third of its width.
const FARTHEST: f64 = 5.0;
/// A few strays are no more than this fraction of all, or in a small system no more than a molecule's atoms.
const MAX_FRACTION: f64 = 0.02;
const A_FEW: usize = 6;
/// In radii of the core, the ball that holds three fifths of the particles. More than a few are strays only if they
/// are this far off, where the bulk would be a speck.
const FARTHEST_FOR_MANY: f64 = 12.0;

/// Where most particles are, and those that are not there.
pub struct Bulk {
    pub middle: DVec3,
    /// The spheres that are far from it, in order.
    pub strays: Vec<u32>,
}

impl Bulk {
    /// Looks for strays among `count` spheres, and returns nothing if there are none.
    pub fn find(
        count: usize,
        center: impl Fn(usize) -> DVec3 + Sync,
        radius: impl Fn(usize) -> f64 + Sync,
    ) -> Option<Self> {
        let mut sample = Vec::from_iter((0..count).step_by((count / SAMPLES) | 1).map(|it| (it, center(it))));
        let half = sample.len().checked_sub(1)? / 2;
        let median = |axis: usize| {
            let (_, (_, center), _) = sample.select_nth_unstable_by(half, |(_, a), (_, b)| a[axis].total_cmp(&b[axis]));
            center[axis]
        };
        let middle = DVec3::from([0, 1, 2].map(median));
        // Two diameters are added, since the spheres of a ball-and-stick model are small for their spacing.
        let mut outer = Vec::from_iter(sample.iter().map(|&(it, center)| center.distance(middle) + 4.0 * radius(it)));
        outer.sort_by(f64::total_cmp);
        let core = outer[sample.len() * 3 / 5];
        let most = outer[(sample.len() - 1) * 3 / 4];

        let is_beyond = |sphere: u32, limit: f64| {
            let squared = center(sphere as usize).distance_squared(middle);
            squared > limit * limit && squared.sqrt() - FARTHEST * radius(sphere as usize) > limit
        };
        let spheres = (0..count as u32).into_par_iter().with_min_len(4096);
        let outliers: Vec<u32> = spheres.filter(|&sphere| is_beyond(sphere, FARTHEST * core.min(most))).collect();
        let beyond = |limit: f64| Vec::from_iter(outliers.iter().copied().filter(|&sphere| is_beyond(sphere, limit)));
        let few = ((count as f64 * MAX_FRACTION) as usize).max(A_FEW.min(count / 3));
        let far = beyond(FARTHEST * most);
        let very_far = beyond(FARTHEST_FOR_MANY * core);
        let strays = if very_far.len() > few {
            outliers
        } else if far.len() > few {
            very_far
        } else {
            far
        };
        (!strays.is_empty()).then_some(Self { middle, strays })
    }
}
