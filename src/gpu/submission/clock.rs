//! Times a band on the device's own clock.

use std::time::Duration;

use wgpu::BufferUsages;

use crate::gpu::device::upload::buffer;

/// Where the time of a render on the GPU went.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GpuTimes {
    /// From the start of each band's first dispatch to the end of its last, if the device has timestamp queries.
    pub tracing: Option<Duration>,
    /// Copying the pixels to the host, by the wall clock.
    pub read_back: Duration,
}

/// A band's first and last tick.
pub type Ticks = [u64; 2];

#[derive(Debug)]
pub struct Clock {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
}

impl Clock {
    pub fn new(device: &wgpu::Device) -> Option<Self> {
        let descriptor =
            wgpu::QuerySetDescriptor { label: Some("band's ticks"), ty: wgpu::QueryType::Timestamp, count: 2 };
        let usage = BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC;
        device.features().contains(wgpu::Features::TIMESTAMP_QUERY).then(|| Self {
            queries: device.create_query_set(&descriptor),
            resolved: buffer(device, "band's ticks", size_of::<Ticks>() as u64, usage),
        })
    }

    /// For a compute pass that may be the band's first, its last, or both.
    pub fn writes(&self, first: bool, last: bool) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        (first || last).then(|| wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: first.then_some(0),
            end_of_pass_write_index: last.then_some(1),
        })
    }

    pub fn copy_ticks(&self, encoder: &mut wgpu::CommandEncoder, target: &wgpu::Buffer, offset: u64) {
        encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
        encoder.copy_buffer_to_buffer(&self.resolved, 0, target, offset, self.resolved.size());
    }

    pub fn elapsed(queue: &wgpu::Queue, [first, last]: Ticks) -> Duration {
        Duration::from_nanos((last.saturating_sub(first) as f64 * f64::from(queue.get_timestamp_period())) as u64)
    }
}
