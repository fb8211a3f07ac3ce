//! Meshopt, Draco and Basis Universal data. Without the feature `gltf-codecs`, `no_codecs.rs` takes this file's place.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use draco_core::{DataType, DecodeLimits, DecoderBuffer, MeshDecoder};
use optimesh::{indexcodec, vertexcodec, vertexfilter};

use super::accessor::{Accessor, Component};
use super::schema::{self, Document, Meshopt};
use crate::error::mesh::{MeshError, Result, malformed};

/// With every codec at hand, a document needs no fallback.
pub(super) fn choose_fallbacks(document: Document) -> Result<Document> {
    Ok(document)
}

pub(super) fn expand_meshopt(meshopt: &Meshopt, packed: &[u8]) -> Result<Vec<u8>> {
    fn broken(error: impl std::fmt::Debug) -> MeshError {
        malformed(format!("its meshopt data is broken ({error:?})"))
    }
    let count = meshopt.count as usize;
    let stride = usize::from(meshopt.byte_stride);
    let mode = meshopt.mode.as_str();
    if mode == "ATTRIBUTES" && (4..=256).contains(&stride) && stride % 4 == 0 {
        let mut bytes = vec![0; count * stride];
        vertexcodec::decode_vertex_buffer(&mut bytes, count, stride, packed).map_err(broken)?;
        return unfilter(bytes, meshopt.filter.as_deref().unwrap_or("NONE"), stride);
    }
    let decode = match (mode, stride) {
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => indexcodec::decode_index_buffer::<u32>,
        ("INDICES", 2 | 4) => indexcodec::decode_index_sequence::<u32>,
        _ => return Err(malformed(format!("meshopt has no mode {mode:?} for {count} elements of {stride} bytes"))),
    };
    let mut indices = vec![0; count];
    decode(&mut indices, packed).map_err(broken)?;
    Ok(indices.into_iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
}

fn unfilter(bytes: Vec<u8>, filter: &str, stride: usize) -> Result<Vec<u8>> {
    fn through<T: bytemuck::Pod>(bytes: &[u8], decode: fn(&mut [T])) -> Vec<u8> {
        let mut values = bytemuck::pod_collect_to_vec(bytes);
        decode(&mut values);
        bytemuck::pod_collect_to_vec(&values)
    }
    Ok(match (filter, stride) {
        ("NONE", _) => bytes,
        ("OCTAHEDRAL", 4) => through(&bytes, vertexfilter::decode_filter_oct8),
        ("OCTAHEDRAL", 8) => through(&bytes, vertexfilter::decode_filter_oct16),
        ("QUATERNION", 8) => through(&bytes, vertexfilter::decode_filter_quat),
        ("EXPONENTIAL", _) => through(&bytes, vertexfilter::decode_filter_exp),
        ("COLOR", 4) => through(&bytes, vertexfilter::decode_filter_color8),
        ("COLOR", 8) => through(&bytes, vertexfilter::decode_filter_color16),
        _ => return Err(malformed(format!("meshopt has no filter {filter:?} for elements of {stride} bytes"))),
    })
}

/// A decoded Draco primitive.
pub(super) struct DracoMesh(draco_core::Mesh);

impl DracoMesh {
    /// `corners` is the number of indices that the document declares, which bounds what the data may claim.
    pub fn decode(packed: &[u8], corners: usize) -> Result<Self> {
        let allowed = DecodeLimits::default().with_max_faces(corners as u64).with_max_points(3 * corners as u64);
        let mut mesh = draco_core::Mesh::new();
        let decoded = MeshDecoder::new().decode(&mut DecoderBuffer::new(packed).with_limits(allowed), &mut mesh);
        decoded.map_err(|error| malformed(format!("its Draco data is broken: {error}")))?;
        if mesh.num_points() > 3 * corners {
            return Err(malformed("its Draco data has far more vertices than its triangles can use"));
        }
        Ok(Self(mesh))
    }

    pub fn indices(&self) -> Vec<u32> {
        self.0.faces().as_flattened().iter().map(|point| point.0).collect()
    }

    pub fn attribute(&self, id: usize, declared: &schema::GltfAccessor) -> Result<Accessor<'static>> {
        let found = u32::try_from(id).ok().and_then(|id| self.0.attribute_by_unique_id(id));
        let attribute = found.ok_or_else(|| malformed(format!("the Draco data has no attribute {id}")))?;
        let width = usize::from(attribute.num_components()).clamp(1, 4);
        let unit = Component::from_code(declared.component_type)?.unit();
        let is_normalized = declared.normalized && attribute.data_type() != DataType::Float32;
        let values = attribute.read_f32s(self.0.num_points(), width);
        Ok(Accessor::from_floats(&values, width, is_normalized.then_some(unit)))
    }
}

/// A KTX2 image in Basis Universal's ETC1S or UASTC. An error is the reason why it cannot be decoded.
pub(in crate::import::mesh) struct BasisImage<'a>(Transcoder<'a>);

impl<'a> BasisImage<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, String> {
        if !is_one_plain_ktx2_image(bytes) {
            return Err("its header does not describe one flat image".to_owned());
        }
        Transcoder::new(bytes).map(Self).map_err(|error| not_basis(&error))
    }

    /// Its width and height.
    pub fn size(&self) -> (u32, u32) {
        self.0.base_dimensions()
    }

    pub fn to_rgba8(&self) -> Result<Vec<u8>, String> {
        self.0.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(|error| not_basis(&error))
    }
}

fn not_basis(error: &basisu::Error) -> String {
    format!("it is not sound ETC1S or UASTC data ({error:?})")
}

/// The transcoder allocates whatever a header claims, so the claims are checked first.
fn is_one_plain_ktx2_image(bytes: &[u8]) -> bool {
    let Some(header) = bytes.as_chunks().0.first_chunk::<26>() else { return false };
    let [width, height, layers, faces, expanded_low, expanded_high] =
        [5, 6, 8, 9, 24, 25].map(|word| u64::from(u32::from_le_bytes(header[word])));
    let blocks = width.div_ceil(4) * height.div_ceil(4);
    layers <= 1 && faces == 1 && (expanded_high << 32 | expanded_low) / 16 <= blocks
}
