//! Finds and parses the JSON of a `.gltf` or `.glb` file.

use serde_json::Value;

use super::schema::{Document, Versioned};
use crate::error::mesh::{MeshError, Result, malformed};
use crate::import::mesh::text;

/// The document, and a binary file's own buffer.
pub(super) fn open(bytes: &[u8]) -> Result<(Document, Option<&[u8]>)> {
    let (json, binary_chunk) = match bytes.strip_prefix(b"glTF") {
        Some(rest) => chunks(rest)?,
        None => (bytes, None),
    };
    let not_gltf = |error| malformed(format!("the JSON is not sound glTF: {error}"));
    let Versioned { asset } = serde_json::from_slice(json).map_err(not_gltf)?;
    if asset.version.split('.').next() != Some("2") {
        return Err(wrong_version(text::quoted(asset.version.as_bytes())));
    }
    Ok((parse(json).map_err(not_gltf)?, binary_chunk))
}

/// glTF lets an integer be spelt `3.0` or `1e3`. Few files do, so only they pay for a tree of all their values.
fn parse(json: &[u8]) -> serde_json::Result<Document> {
    serde_json::from_slice(json).or_else(|error_with_place| {
        let mut tree = serde_json::from_slice(json)?;
        respell_integers(&mut tree);
        serde_json::from_value(tree).map_err(|_| error_with_place)
    })
}

fn respell_integers(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(respell_integers),
        Value::Object(entries) => entries.values_mut().for_each(respell_integers),
        _ => {
            if let Some(number) = value.as_f64().filter(|&number| f64::from(number as u32) == number) {
                *value = (number as u32).into();
            }
        }
    }
}

fn wrong_version(version: impl std::fmt::Display) -> MeshError {
    malformed(format!("the file is glTF version {version}; export it as glTF 2.0"))
}

fn chunks(mut bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>)> {
    let version = word(&mut bytes)?;
    if version != 2 {
        return Err(wrong_version(version));
    }
    let length = word(&mut bytes)?;
    let mut bytes = take(&mut bytes, length.saturating_sub(12))?;
    let json = chunk(&mut bytes, b"JSON")?.ok_or_else(|| malformed("the file's first chunk is not JSON"))?;
    // Some writers pad with zeros where spaces belong.
    let json = &json[..json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)];
    Ok((json, if bytes.is_empty() { None } else { chunk(&mut bytes, b"BIN\0")? }))
}

/// Takes the next chunk, and returns its data if it is of this kind.
fn chunk<'a>(bytes: &mut &'a [u8], kind: &[u8]) -> Result<Option<&'a [u8]>> {
    let length = word(bytes)?;
    let is_wanted = take(bytes, 4)? == kind;
    Ok(is_wanted.then_some(take(bytes, length)?))
}

fn word(bytes: &mut &[u8]) -> Result<usize> {
    Ok(u32::from_le(bytemuck::pod_read_unaligned(take(bytes, 4)?)) as usize)
}

fn take<'a>(bytes: &mut &'a [u8], count: usize) -> Result<&'a [u8]> {
    let missing = count.saturating_sub(bytes.len());
    bytes.split_off(..count).ok_or_else(|| malformed(format!("the file is cut short by {missing} bytes")))
}
