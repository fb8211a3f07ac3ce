//! Tests on the folder of real files, and its list of what they hold.

mod meshes;
mod particles;
mod proteins;
mod science;

use std::collections::HashMap;
use std::path::PathBuf;

/// By the heading of each column.
type Row = HashMap<String, String>;

fn path(name: &str) -> PathBuf {
    PathBuf::from(std::env::var_os("RAYLUME_CORPUS").expect("RAYLUME_CORPUS names the corpus's folder")).join(name)
}

fn manifest() -> Vec<Row> {
    rows_of("MANIFEST.tsv")
}

fn rows_of(manifest: &str) -> Vec<Row> {
    let text = std::fs::read_to_string(path(manifest)).unwrap();
    let (header, rows) = text.split_once('\n').unwrap();
    let cells = |line: &str| line.split('\t').map(String::from).collect::<Vec<_>>();
    rows.lines().map(|row| cells(header).into_iter().zip(cells(row)).collect()).collect()
}
