//! Shading normals for OBJ and PLY corners that have none: angle-weighted means (Thürmer and Wüthrich 1998).

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::BATCH;
use super::polygon_soup::Corner;
use crate::data::mesh::Face;

/// Faces that meet at a greater angle than this keep a sharp edge.
const CREASE_DEGREES: f32 = 50.0;
/// A creased vertex with more faces than this, such as a cone's tip, takes each face's own normal.
const MOST_FACES_COMPARED: usize = 128;

/// OBJ's smoothing groups. Faces are smoothed only within a group, and never in the group [`SmoothingGroups::FLAT`].
#[derive(Default)]
pub(super) struct SmoothingGroups {
    /// The first triangle and the group of each run.
    runs: Vec<(usize, u32)>,
}

impl SmoothingGroups {
    const FLAT: u32 = 0;
    /// The group of faces that come before any is named.
    const UNNAMED: u32 = u32::MAX;

    pub fn start(&mut self, triangle: usize, group: u32) {
        self.runs.pop_if(|(first, _)| *first == triangle);
        if self.runs.last().map_or(Self::UNNAMED, |(_, group)| *group) != group {
            self.runs.push((triangle, group));
        }
    }

    fn of(&self, triangle: usize) -> u32 {
        let started = &self.runs[..self.runs.partition_point(|(first, _)| *first <= triangle)];
        started.last().map_or(Self::UNNAMED, |(_, group)| *group)
    }

    /// The group of all of so many `triangles`, if they have the same.
    fn only(&self, triangles: usize) -> Option<u32> {
        self.runs.iter().all(|(first, _)| !(1..triangles).contains(first)).then(|| self.of(0))
    }

    /// Marks the vertices that a flat face has, or faces of two groups.
    fn mark_borders(&self, corners: &[Corner], is_creased: &mut [bool]) {
        let mut group_at = vec![None; is_creased.len()];
        for (index, corner) in corners.iter().enumerate() {
            let group = self.of(index / 3);
            let vertex = corner.position as usize;
            is_creased[vertex] |= group == Self::FLAT || *group_at[vertex].get_or_insert(group) != group;
        }
    }
}

/// Gives each corner that lacks a normal the angle-weighted mean of its group's faces around it, up to any crease.
pub(super) fn fill_in(
    positions: &[DVec3],
    triangles: &mut [[Corner; 3]],
    groups: &SmoothingGroups,
    normals: &mut Vec<Vec3>,
) {
    let only_group = groups.only(triangles.len());
    let given = normals.len();
    let lacks = |normals: &[Vec3], corner: &Corner| {
        normals[..given].get(corner.normal as usize).is_none_or(|normal| *normal == Vec3::ZERO)
    };
    // A face that is left without normals is flat shaded.
    if only_group == Some(SmoothingGroups::FLAT)
        || !triangles.as_flattened().iter().any(|corner| lacks(normals, corner))
    {
        return;
    }
    let face = |[a, b, c]: &[Corner; 3]| Face::new([a, b, c].map(|corner| positions[corner.position as usize]));
    let faces: Vec<Face> = triangles.par_iter().with_min_len(BATCH).map(face).collect();
    let corners = triangles.as_flattened_mut();
    let weighted = |corner: usize| faces[corner / 3].normal * faces[corner / 3].angles[corner % 3];

    // Where every face lies within half the crease angle of the mean, the mean serves them all.
    let mut means = vec![Vec3::ZERO; positions.len()];
    corners.iter().enumerate().for_each(|(index, corner)| means[corner.position as usize] += weighted(index));
    means.par_iter_mut().with_min_len(BATCH).for_each(|mean| *mean = mean.normalize_or_zero());
    let half_crease_cosine = (CREASE_DEGREES / 2.0).to_radians().cos();
    let mut is_creased = vec![false; positions.len()];
    for (index, corner) in corners.iter().enumerate() {
        let normal = faces[index / 3].normal;
        let vertex = corner.position as usize;
        is_creased[vertex] |= normal != Vec3::ZERO && normal.dot(means[vertex]) < half_crease_cosine;
    }
    if only_group.is_none() {
        groups.mark_borders(corners, &mut is_creased);
    }
    normals.append(&mut means);
    let mut creased = Vec::new();
    for (index, corner) in corners.iter_mut().enumerate().filter(|(_, corner)| lacks(normals, corner)) {
        corner.normal = given as u32 + corner.position;
        if is_creased[corner.position as usize] {
            creased.push((corner.position, groups.of(index / 3), index));
        }
    }

    // Elsewhere each corner takes the mean of the faces that lie near its own.
    let crease_cosine = CREASE_DEGREES.to_radians().cos();
    creased.par_sort_unstable();
    for fan in creased.chunk_by(|a, b| (a.0, a.1) == (b.0, b.1)) {
        let first = normals.len();
        for &(_, group, corner) in fan {
            let own = faces[corner / 3].normal;
            let mut normal = own;
            let mut known = None;
            if group != SmoothingGroups::FLAT && fan.len() <= MOST_FACES_COMPARED {
                let near = fan.iter().filter(|(.., other)| faces[other / 3].normal.dot(own) >= crease_cosine);
                normal = near.map(|&(.., other)| weighted(other)).sum::<Vec3>().normalize_or(own);
                known = normals[first..].iter().position(|other| *other == normal);
            }
            corners[corner].normal = known.map_or(normals.len(), |offset| first + offset) as u32;
            normals.extend(known.is_none().then_some(normal));
        }
    }
}
