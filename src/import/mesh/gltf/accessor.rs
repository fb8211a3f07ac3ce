//! Typed, checked views of a buffer.

use std::borrow::Cow;

use super::buffers::Buffers;
use super::schema::{self, Sparse, SparsePart, get};
use crate::error::mesh::{Result, malformed};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    pub fn from_code(code: u32) -> Result<Self> {
        match code {
            5120 => Ok(Self::I8),
            5121 => Ok(Self::U8),
            5122 => Ok(Self::I16),
            5123 => Ok(Self::U16),
            5125 => Ok(Self::U32),
            5126 => Ok(Self::F32),
            _ => Err(malformed(format!("{code} is not a `componentType`"))),
        }
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The value that stands for 1 in normalised data.
    pub fn unit(self) -> f64 {
        match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::U32 => u32::MAX.into(),
            Self::F32 => 1.0,
        }
    }

    /// The component at `place` in an element.
    #[inline]
    fn read(self, element: &[u8], place: usize) -> f64 {
        match self {
            Self::I8 => element[place].cast_signed().into(),
            Self::U8 => element[place].into(),
            Self::I16 => i16::from_le_bytes(element.as_chunks().0[place]).into(),
            Self::U16 => u16::from_le_bytes(element.as_chunks().0[place]).into(),
            Self::U32 => u32::from_le_bytes(element.as_chunks().0[place]).into(),
            Self::F32 => f32::from_le_bytes(element.as_chunks().0[place]).into(),
        }
    }
}

/// `count` elements of `width` components, all of which lie within its bytes.
pub(super) struct Accessor<'a> {
    pub count: usize,
    pub width: usize,
    component: Component,
    /// What a component is divided by, if it is normalised.
    unit: Option<f64>,
    bytes: Cow<'a, [u8]>,
    stride: usize,
    /// The elements that sparse storage replaces, in order.
    replaced: Vec<(u32, &'a [u8])>,
}

impl<'a> Accessor<'a> {
    pub fn new(buffers: &'a Buffers, index: usize) -> Result<Self> {
        let accessor = get(&buffers.document.accessors, index, "accessor")?;
        Self::open(buffers, accessor).map_err(|error| error.within(format!("accessor {index}")))
    }

    /// Over values that are already decoded.
    #[cfg(feature = "gltf-codecs")]
    pub fn from_floats(values: &[f32], width: usize, unit: Option<f64>) -> Self {
        let bytes = values.iter().flat_map(|value| value.to_le_bytes()).collect();
        let count = values.len() / width;
        let stride = width * 4;
        Self { count, width, component: Component::F32, unit, bytes, stride, replaced: Vec::new() }
    }

    fn open(buffers: &'a Buffers, accessor: &schema::GltfAccessor) -> Result<Self> {
        let component = Component::from_code(accessor.component_type)?;
        let count = accessor.count as usize;
        let width = accessor.shape as usize;
        let size = width * component.size();
        let (bytes, stride) = match accessor.buffer_view {
            None => (&[0; 64][..], 0),
            Some(view) => {
                let bytes = buffers.view(view)?;
                let stride = usize::from(buffers.document.buffer_views[view].byte_stride).max(size);
                let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
                (part(bytes, accessor.byte_offset, length)?, stride)
            }
        };
        let replaced = accessor.sparse.as_ref().map_or(Ok(Vec::new()), |sparse| replacements(buffers, sparse, size))?;
        if let Some((index, _)) = replaced.last().filter(|(index, _)| *index >= accessor.count) {
            return Err(malformed(format!("the sparse index {index} is out of range for {count} elements")));
        }
        let unit = (accessor.normalized && component != Component::F32).then(|| component.unit());
        Ok(Self { count, width, component, unit, bytes: bytes.into(), stride, replaced })
    }

    #[inline]
    fn element(&self, index: u32) -> &[u8] {
        match self.replaced.binary_search_by_key(&index, |(index, _)| *index) {
            Ok(place) => self.replaced[place].1,
            Err(_) => &self.bytes[index as usize * self.stride..],
        }
    }

    /// Fails unless there are `count` elements of `width` components, or more of either.
    pub fn require(&self, count: usize, width: usize) -> Result<()> {
        if self.count < count {
            return Err(malformed(format!("it has {} elements, and {count} are needed", self.count)));
        }
        if self.width < width {
            return Err(malformed(format!("its `type` has {} components, and {width} are needed", self.width)));
        }
        Ok(())
    }

    /// The element at `index`, which is below `count`. Components that it lacks come from `padding`.
    #[inline]
    pub fn get<const N: usize>(&self, index: u32, mut padding: [f32; N]) -> [f32; N] {
        let element = self.element(index);
        for (place, value) in padding.iter_mut().enumerate().take(self.width) {
            let raw = self.component.read(element, place);
            *value = self.unit.map_or(raw, |unit| (raw / unit).max(-1.0)) as f32;
        }
        padding
    }

    pub fn indices(&self) -> Result<Vec<u32>> {
        if self.width != 1 || self.component == Component::F32 {
            return Err(malformed("indices must be scalar integers"));
        }
        Ok((0..self.count as u32).map(|index| self.component.read(self.element(index), 0) as i64 as u32).collect())
    }
}

fn part(view: &[u8], offset: usize, length: usize) -> Result<&[u8]> {
    let end = offset.saturating_add(length);
    let held = view.len();
    view.get(offset..end).ok_or_else(|| malformed(format!("it needs {end} bytes of a buffer view that has {held}")))
}

fn replacements<'a>(buffers: &'a Buffers, sparse: &Sparse, element_size: usize) -> Result<Vec<(u32, &'a [u8])>> {
    let items = |source: &SparsePart, size: usize| {
        let length = size.saturating_mul(sparse.count as usize);
        part(buffers.view(source.buffer_view)?, source.byte_offset, length).map(|bytes| bytes.chunks_exact(size))
    };
    let index_type = Component::from_code(sparse.indices.component_type)?;
    let indices = items(&sparse.indices, index_type.size())?.map(|index| index_type.read(index, 0) as u32);
    let mut replaced: Vec<_> = indices.zip(items(&sparse.values, element_size)?).collect();
    replaced.sort_by_key(|(index, _)| *index);
    Ok(replaced)
}
