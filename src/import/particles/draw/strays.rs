//! The few particles that are so far from the rest that a view of all would show nothing.

use std::collections::HashSet;

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::selection::Selection;
use super::sizes::Sizes;
use crate::import::particles::subject::Subject;
use crate::represent::{ModelShapes, Strays};

/// The particles that tell where the bulk is, at most.
const SAMPLES: usize = 1000;
/// In radii of the ball that holds three quarters of the particles. To take in one that is farther off, the view would
/// leave the bulk less than a third of its width.
const FARTHEST: f64 = 5.0;
/// Strays are no more than this share of all, or in a small system no more than a molecule's few atoms.
const MOST_SHARE: f64 = 0.02;
const A_FEW: usize = 6;

/// Where most particles are, and those that are not there.
pub struct Bulk {
    pub middle: DVec3,
    /// The spheres that are far from it, in order.
    pub strays: Vec<u32>,
}

impl Bulk {
    /// Adds the rods of `shapes` that start or end at a stray.
    pub fn with_bonds(self, shapes: &ModelShapes) -> Strays {
        let key = |point: Vec3| point.to_array().map(f32::to_bits);
        let centers = self.strays.iter().map(|&sphere| key(shapes.spheres[sphere as usize].truncate()));
        let centers: HashSet<_, foldhash::fast::RandomState> = centers.collect();
        let rods =
            shapes.rods.par_iter().positions(|rod| centers.contains(&key(rod.from)) || centers.contains(&key(rod.to)));
        Strays { rods: rods.map(|rod| rod as u32).collect(), spheres: self.strays }
    }
}

/// None unless there are strays.
pub fn find(subject: &Subject, selection: &Selection, sizes: &Sizes<'_>) -> Option<Bulk> {
    let count = selection.len();
    let sample = (0..count).step_by((count / SAMPLES) | 1);
    let mut sample = Vec::from_iter(sample.map(|sphere| selection.numbered(subject, selection.number(sphere))));
    let half = sample.len().checked_sub(1)? / 2;
    let median = |axis: usize| {
        sample.select_nth_unstable_by(half, |a, b| a.position[axis].total_cmp(&b.position[axis])).1.position[axis]
    };
    let middle = DVec3::from([0, 1, 2].map(median));
    // Balls and sticks are small for their spacing, hence the diameters.
    let outer = sample.iter().map(|&it| it.position.distance(middle) + 4.0 * f64::from(sizes.radius(it)));
    let mut outer = Vec::from_iter(outer);
    let farthest = FARTHEST * *outer.select_nth_unstable_by((sample.len() - 1) * 3 / 4, f64::total_cmp).1;

    let far = selection.instances(subject).enumerate().filter(|&(_, it)| {
        it.position.distance_squared(middle) > farthest * farthest
            && it.position.distance(middle) - FARTHEST * f64::from(sizes.radius(it)) > farthest
    });
    let strays: Vec<u32> = far.map(|(sphere, _)| sphere as u32).collect();
    let most = ((count as f64 * MOST_SHARE) as usize).max(A_FEW.min(count / 3));
    (1..=most).contains(&strays.len()).then_some(Bulk { middle, strays })
}

/// What the user should know of `count` strays.
pub fn remark(count: usize) -> String {
    match count {
        1 => "1 particle is far from the rest, and outside the automatic view".to_owned(),
        _ => format!("{count} particles are far from the rest, and outside the automatic view"),
    }
}
