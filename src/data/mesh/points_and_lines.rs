//! A model's points and line segments, which have a colour but no size.

use foldhash::fast::RandomState;
use glam::{DVec3, Vec3};
use indexmap::IndexSet;

use super::limits;
use crate::data::check;
use crate::error::InvalidData;
use crate::io::memory;

/// A point, or one end of a line.
#[derive(Clone, Copy)]
pub(crate) struct Vertex {
    pub position: DVec3,
    /// Linear.
    pub color: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LineSegment {
    pub ends: [DVec3; 2],
    /// An index into the palette.
    pub color: u32,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct PointsAndLines {
    pub points: Vec<DVec3>,
    /// Each point's index into the palette.
    pub point_colors: Vec<u32>,
    pub lines: Vec<LineSegment>,
    /// The bits of each distinct colour.
    palette: IndexSet<(u32, u32, u32), RandomState>,
}

impl PointsAndLines {
    pub fn add_point(&mut self, point: Vertex) -> Result<(), InvalidData> {
        let position = check::position(point.position)?;
        memory::reserve(&mut self.points, 1, "the points")?;
        memory::reserve(&mut self.point_colors, 1, "the points")?;
        let color = self.color_index(point.color)?;
        self.points.push(position);
        self.point_colors.push(color);
        Ok(())
    }

    /// The line takes the mean of its ends' colours.
    pub fn add_line(&mut self, [from, to]: [Vertex; 2]) -> Result<(), InvalidData> {
        let ends = [check::position(from.position)?, check::position(to.position)?];
        memory::reserve(&mut self.lines, 1, "the lines")?;
        let color = self.color_index(from.color.midpoint(to.color))?;
        self.lines.push(LineSegment { ends, color });
        Ok(())
    }

    fn color_index(&mut self, color: Vec3) -> Result<u32, InvalidData> {
        check::at_most(self.points.len() + self.lines.len() + 1, limits::TRIANGLES, "points and lines")?;
        if self.palette.len() == self.palette.capacity() {
            // The set is about to double, at a hash, a colour and a slot for each entry.
            memory::claim(self.palette.len() * 32, "the colours")?;
        }
        Ok(self.palette.insert_full(color.to_array().map(f32::to_bits).into()).0 as u32)
    }

    /// The distinct colours, in the order of their indices.
    pub fn palette(&self) -> impl Iterator<Item = Vec3> {
        self.palette.iter().map(|&(r, g, b)| [r, g, b].map(f32::from_bits).into())
    }

    pub fn positions(&self) -> impl Iterator<Item = DVec3> {
        self.points.iter().copied().chain(self.lines.iter().flat_map(|line| line.ends))
    }
}
