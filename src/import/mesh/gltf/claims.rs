//! Checks a document's declared counts against the limits, the data that it holds and the free memory.

use super::buffers::Buffers;
use super::schema::{Document, Node, Primitive, get};
use super::{nodes, primitive};
use crate::data::MeshInstance;
use crate::error::mesh::{Result, at_most, malformed};
use crate::import::mesh::limits;
use crate::io::memory;

/// Memory for a corner: its index, before and after it is part of a triangle.
const CORNER_BYTES: usize = 8;
/// Memory for one attribute of a vertex, on average.
const ATTRIBUTE_BYTES: usize = 12;

/// The totals that a document's counts come to.
#[derive(Default)]
pub(super) struct Claims {
    instances: usize,
    /// Before instancing.
    triangles: usize,
    /// Points and lines, after instancing.
    points_and_lines: usize,
    /// Corners and instances for which the file stores no values.
    unstored: usize,
    decoded_bytes: usize,
}

impl Claims {
    pub fn add_node(&mut self, document: &Document, node: &Node) -> Result<()> {
        self.unstored += nodes::copies(document, node)?.map_or(0, |accessor| accessor.unstored());
        Ok(())
    }

    /// Adds a primitive that is drawn `copies` times. Each limit is checked at once, so that no sum overflows.
    pub fn add_primitive(&mut self, document: &Document, primitive: &Primitive, copies: usize) -> Result<()> {
        self.instances = self.instances.saturating_add(copies);
        at_most(self.instances, limits::INSTANCES, "instances")?;
        let (mode, corners) = primitive::mode_and_corner_count(document, primitive)?;
        match mode.triangle_count(corners) {
            Some(count) => self.triangles = self.triangles.saturating_add(count),
            None => self.points_and_lines = self.points_and_lines.saturating_add(corners.saturating_mul(copies)),
        }
        at_most(self.triangles, limits::TRIANGLES, "triangles")?;
        at_most(self.points_and_lines, limits::TRIANGLES, "points and lines")?;

        let Some(&positions) = primitive.attributes.get("POSITION") else { return Ok(()) };
        let vertices = corners.min(get(&document.accessors, positions, "accessor")?.count as usize);
        self.decoded_bytes += corners * CORNER_BYTES + vertices * primitive.attributes.len().min(4) * ATTRIBUTE_BYTES;
        // Draco's accessors have no buffer view of their own.
        if primitive.extensions.draco.is_none() {
            self.unstored += get(&document.accessors, primitive.indices.unwrap_or(positions), "accessor")?.unstored();
        }
        Ok(())
    }

    /// `file_bytes` is the length of the model's own file.
    pub fn check(&self, buffers: &Buffers, file_bytes: usize) -> Result<()> {
        if self.unstored > limits::UNSTORED_ELEMENTS {
            let count = self.unstored;
            return Err(malformed(format!("its accessors claim {count} elements for which the file holds no data")));
        }
        let elements = self.instances + self.triangles + self.points_and_lines;
        let fits = |bytes: usize| elements.saturating_sub(limits::FREE_ELEMENTS) / limits::ELEMENTS_PER_BYTE <= bytes;
        // Only a large model has to fetch its buffers here, to show their true lengths.
        if !fits(file_bytes) {
            let bytes = file_bytes + buffers.fetched_bytes()?;
            if !fits(bytes) {
                return Err(malformed(format!(
                    "it claims {elements} triangles, points and instances, which is far more than its {bytes} bytes hold"
                )));
            }
        }
        // An instance's transform is held twice while it is placed.
        Ok(memory::claim(self.decoded_bytes + 2 * self.instances * size_of::<MeshInstance>(), "the meshes")?)
    }
}
