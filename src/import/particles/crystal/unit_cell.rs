//! Fills a unit cell from the sites of its asymmetric unit.

use std::collections::HashMap;

use foldhash::fast::RandomState;
use glam::{DAffine3, DMat3, DVec3, IVec3};

use crate::data::particles::{Element, FULL_OCCUPANCY, limits};
use crate::error::OutOfMemory;
use crate::io::memory;

/// In ångström. Whole atoms this near each other are one, whose coordinates were rounded.
const SAME_ATOM: f64 = 0.4;
/// The same for the images of a partly occupied site, which may truly be split around a symmetry element.
const SAME_PLACE: f64 = 0.05;
/// The least width of a bin, in ångström. Most searches then stay within one or two.
const BIN_WIDTH: f64 = 2.0;
/// The sites that are enough to tell two origins apart.
const SAMPLED_SITES: usize = 32;

#[derive(Clone, Copy, Debug)]
pub struct Site {
    pub fractional: DVec3,
    pub element: Option<Element>,
    pub occupancy: f64,
}

/// One of a site's places in the cell.
#[derive(Clone, Copy, Debug)]
pub struct Image {
    pub site: usize,
    pub fractional: DVec3,
}

/// Only images of one class can be the same atom.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Class {
    /// Some programs list every atom beside the operators, so whole atoms are compared across sites.
    Element(usize),
    Site(usize),
}

/// The distinct images of each site in turn. It stops once there are more than a frame may hold.
pub fn fill(sites: &[Site], operators: &[DAffine3], edges: DMat3) -> Result<Vec<Image>, OutOfMemory> {
    let mut images = Vec::new();
    let mut bins = Bins::new(edges);
    for (index, site) in sites.iter().enumerate() {
        if images.len() > limits::PARTICLES {
            break;
        }
        let (class, tolerance) = match site.element.filter(|_| site.occupancy >= FULL_OCCUPANCY) {
            Some(element) => (Class::Element(element.number()), SAME_ATOM),
            None => (Class::Site(index), SAME_PLACE),
        };
        memory::reserve(&mut images, operators.len(), "the atoms of the unit cell")?;
        for operator in operators {
            let fractional = inside(operator.transform_point3(site.fractional));
            if operators.len() == 1 || bins.insert(class, fractional, tolerance) {
                images.push(Image { site: index, fractional });
            }
        }
    }
    Ok(images)
}

/// The shortest distance between atoms, in sums of their covalent radii. The wrong origin makes atoms collide.
pub fn clearance(sites: &[Site], operators: &[DAffine3], edges: DMat3) -> f64 {
    let sites = Vec::from_iter(sites.iter().filter(|site| site.occupancy >= 0.5).take(SAMPLED_SITES));
    let radius = |site: &Site| site.element.map_or(1.0, Element::covalent_radius);
    let mut least = f64::INFINITY;
    for (index, site) in sites.iter().enumerate() {
        for other in &sites[index..] {
            let images = operators.iter().map(|operator| operator.transform_point3(other.fractional));
            let distances = images.map(|image| distance(site.fractional, image, edges));
            let nearest = distances.filter(|&distance| distance > SAME_PLACE).fold(f64::INFINITY, f64::min);
            least = least.min(nearest / (radius(site) + radius(other)));
        }
    }
    least
}

/// A coordinate that rounding left just short of 1 becomes 0.
fn inside(fractional: DVec3) -> DVec3 {
    (fractional - (fractional + 1e-9).floor()).max(DVec3::ZERO)
}

fn distance(a: DVec3, b: DVec3, edges: DMat3) -> f64 {
    (edges * (a - b - (a - b).round())).length()
}

/// Points of a periodic cell, sorted into bins.
struct Bins {
    edges: DMat3,
    /// The distances between opposite faces.
    widths: DVec3,
    counts: DVec3,
    /// The last point in each bin.
    lasts: HashMap<(Class, IVec3), usize, RandomState>,
    /// Each point, and the one before it in its bin.
    points: Vec<(DVec3, Option<usize>)>,
}

impl Bins {
    fn new(edges: DMat3) -> Self {
        let widths = DVec3::from([0, 1, 2].map(|axis| edges.inverse().row(axis).length().recip()));
        let counts = (widths / BIN_WIDTH).floor().clamp(DVec3::ONE, DVec3::splat(1e6));
        Self { edges, widths, counts, lasts: HashMap::default(), points: Vec::new() }
    }

    /// Adds a point and returns true, unless one of its class is within `tolerance`.
    fn insert(&mut self, class: Class, point: DVec3, tolerance: f64) -> bool {
        let margin = (tolerance / self.widths).min(DVec3::splat(0.5));
        let [from, own, to] = [point - margin, point, point + margin].map(|at| (at * self.counts).floor().as_ivec3());
        let key = |bin: IVec3| (class, bin.rem_euclid(self.counts.as_ivec3()));
        let plane = |z| (from.y..=to.y).flat_map(move |y| (from.x..=to.x).map(move |x| IVec3::new(x, y, z)));
        let is_taken = (from.z..=to.z).flat_map(plane).any(|bin| {
            let mut chain = std::iter::successors(self.lasts.get(&key(bin)).copied(), |&index| self.points[index].1);
            chain.any(|index| distance(self.points[index].0, point, self.edges) < tolerance)
        });
        if !is_taken {
            let before = self.lasts.insert(key(own), self.points.len());
            self.points.push((point, before));
        }
        !is_taken
    }
}
