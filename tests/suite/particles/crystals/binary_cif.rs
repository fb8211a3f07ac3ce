//! BinaryCIF.

use super::super::{assert_refused, gzip};
use super::stored;

/// Two models of two atoms, in columns that between them use every encoding.
const MODELS: &[u8] = include_bytes!("../../../data/particles/formats/models.bcif");

#[test]
fn every_encoding_is_undone_and_each_model_is_a_frame() {
    let first = stored("a.bcif.gz", gzip(MODELS), &[]);
    first.assert_centers(&[[0.5, 1.0, 7.0], [1.8, 1.25, 7.0]]);
    assert_eq!([first.values("type"), first.values("altloc")], ["C O", "A "]);
    let second = stored("no-hint", MODELS, &["frame=1"]);
    second.assert_centers(&[[0.5, 1.5, 7.0], [1.5, 2.0, 7.0]]);
    assert_eq!(second.frame_count(), 2);
}

#[test]
fn a_false_count_and_a_cut_file_are_refused() {
    let count = memchr::memmem::find(MODELS, b"rowCount").unwrap() + "rowCount".len();
    let claims_more = [&MODELS[..count], &[0xce], &90_000_000_u32.to_be_bytes(), &MODELS[count + 1..]].concat();
    assert_refused("a.bcif", claims_more, &[], "\"_atom_site.type_symbol\" is damaged: it has 4 values for");
    assert_refused("a.bcif", &MODELS[..200], &[], "cut short");
}
