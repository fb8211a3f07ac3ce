//! BinaryCIF, in a file that uses each of its encodings.

use super::super::{assert_refused, gzip};
use super::stored;

type Packed = Vec<u8>;

fn packed(value: impl serde::Serialize) -> Packed {
    rmp_serde::to_vec(&value).unwrap()
}

fn bytes(bytes: &[u8]) -> Packed {
    [&[0xc4, bytes.len() as u8], bytes].concat()
}

fn list(items: &[Packed]) -> Packed {
    [vec![0xdc, 0, items.len() as u8], items.concat()].concat()
}

fn map(entries: &[(&str, Packed)]) -> Packed {
    let body = entries.iter().flat_map(|(key, value)| [packed(key), value.clone()].concat());
    [0x80 + entries.len() as u8].into_iter().chain(body).collect()
}

fn step(kind: &str, keys: &[(&str, i32)]) -> Packed {
    map(&Vec::from_iter(keys.iter().map(|&(key, value)| (key, packed(value))).chain([("kind", packed(kind))])))
}

/// Signed bytes, which the `steps` then turn into the values.
fn encoded(data: &[i8], steps: &[Packed]) -> Packed {
    let steps = [steps, &[step("ByteArray", &[("type", 1)])]].concat();
    map(&[("encoding", list(&steps)), ("data", bytes(bytemuck::cast_slice(data)))])
}

/// Words of one letter.
fn letters(letters: &str, indices: &[u8]) -> Packed {
    let unsigned = list(&[step("ByteArray", &[("type", 4)])]);
    let words = map(&[
        ("kind", packed("StringArray")),
        ("stringData", packed(letters)),
        ("offsets", bytes(&Vec::from_iter(0..=letters.len() as u8))),
        ("offsetEncoding", unsigned.clone()),
        ("dataEncoding", unsigned),
    ]);
    map(&[("encoding", list(&[words])), ("data", bytes(indices))])
}

/// Two models of two atoms, under a header that claims so many `rows`.
pub fn sample(rows: u64) -> Vec<u8> {
    let column = |name: &str, data, mask| map(&[("name", packed(name)), ("data", data), ("mask", mask)]);
    let plain = |name, data| column(name, data, packed(()));
    let packing = step("IntegerPacking", &[("byteCount", 1)]);
    let x = [step("FixedPoint", &[("factor", 100)]), step("Delta", &[("origin", 50)]), packing];
    let columns = [
        plain("type_symbol", letters("CO", &[0, 1, 0, 1])),
        plain("Cartn_x", encoded(&[0, 127, 3, -128, -2, 100], &x)),
        plain(
            "Cartn_y",
            encoded(&[0, 1, 2, 4], &[step("IntervalQuantization", &[("min", 1), ("max", 2), ("numSteps", 5)])]),
        ),
        plain("Cartn_z", encoded(&[7, 4], &[step("RunLength", &[])])),
        column("label_alt_id", letters("A", &[0; 4]), encoded(&[0, 1, 2, 0], &[])),
        plain("pdbx_PDB_model_num", encoded(&[1, 1, 2, 2], &[])),
    ];
    let atoms = map(&[("name", packed("_atom_site")), ("rowCount", packed(rows)), ("columns", list(&columns))]);
    map(&[("version", packed("0.3.0")), ("dataBlocks", list(&[map(&[("categories", list(&[atoms]))])]))])
}

#[test]
fn every_encoding_is_undone_and_each_model_is_a_frame() {
    let first = stored("a.bcif.gz", gzip(sample(4)), &[]);
    first.assert_centers(&[[0.5, 1.0, 7.0], [1.8, 1.25, 7.0]]);
    assert_eq!([first.values("type"), first.values("altloc")], ["C O", "A "]);
    let second = stored("no-hint", sample(4), &["frame=1"]);
    second.assert_centers(&[[0.5, 1.5, 7.0], [1.5, 2.0, 7.0]]);
    assert_eq!(second.frame_count(), 2);
}

#[test]
fn a_false_count_and_a_cut_file_are_refused() {
    assert_refused("a.bcif", sample(90_000_000), &[], "\"_atom_site.type_symbol\" is damaged: it has 4 values for");
    assert_refused("a.bcif", &sample(4)[..200], &[], "cut short");
}
