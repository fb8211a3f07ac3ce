//! Strays: the few particles that are so far from the rest that a view of all would show nothing.

use glam::DVec3;
use rayon::prelude::*;

/// The particles that tell where the bulk is, at most.
const SAMPLES: usize = 1000;
/// In radii of the ball that holds three quarters of the particles. To take in one that is farther off, the view would
/// leave the bulk less than a third of its width.
const FARTHEST: f64 = 5.0;
/// Strays are no more than this fraction of all, or in a small system no more than a molecule's few atoms.
const MAX_FRACTION: f64 = 0.02;
const A_FEW: usize = 6;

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
        let farthest = FARTHEST * *outer.select_nth_unstable_by((sample.len() - 1) * 3 / 4, f64::total_cmp).1;

        let is_far = |sphere: usize| {
            let squared = center(sphere).distance_squared(middle);
            squared > farthest * farthest && squared.sqrt() - FARTHEST * radius(sphere) > farthest
        };
        let spheres = (0..count as u32).into_par_iter().with_min_len(4096);
        let strays: Vec<u32> = spheres.filter(|&sphere| is_far(sphere as usize)).collect();
        let most = ((count as f64 * MAX_FRACTION) as usize).max(A_FEW.min(count / 3));
        (1..=most).contains(&strays.len()).then_some(Self { middle, strays })
    }
}
