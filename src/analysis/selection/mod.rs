//! Selections of atoms, in the language of VMD (Humphrey, Dalke and Schulten 1996).

mod arithmetic;
mod cursor;
mod evaluate;
mod parse;
mod pattern;
mod within;

use std::ops::Range;

use super::{RESIDUE_COLUMNS, TypedFrame};
use crate::data::particles::{Cell, ColumnView, Element};
use crate::error::{Error, Invalid};

/// VMD's keywords for columns that have other names here, with the columns that each stands for, best first.
const COLUMN_KEYWORDS: [(&str, &[&str]); 7] = [
    ("name", &["name", "type"]),
    ("resname", &["resname", "residue"]),
    ("resid", &["resid", "residue_id", "mol"]),
    ("segname", &["segname", "segment"]),
    ("segid", &["segid", "segment"]),
    ("beta", &["beta", "b_factor"]),
    ("serial", &["serial", "id"]),
];
/// The most characters of a selection that a message quotes.
const MAX_QUOTED: usize = 200;

/// The particles that a selection chooses from.
pub trait Selectable: Sync {
    fn frame(&self) -> &TypedFrame;
    fn cell(&self) -> Option<Cell>;
    /// One for each type.
    fn elements(&self) -> &[Option<Element>];
    fn column_names(&self) -> Vec<&str>;
    /// One of the columns that are named, for the scene's `key`.
    fn column(&self, key: &str, name: &str) -> Result<ColumnView<'_>, Error>;
}

/// What is wrong with a selection, and where.
#[derive(Debug)]
struct Mistake {
    /// In bytes.
    span: Range<usize>,
    cause: String,
}

impl Mistake {
    fn in_key(self, key: &str, text: &str) -> Invalid {
        let Self { span, cause } = self;
        let place = match &text[span.clone()] {
            "" => "the end".to_owned(),
            word => format!("{}, character {}", quoted(word), text[..span.start].chars().count() + 1),
        };
        Invalid::new(key, format!("has a mistake at {place} of {}: {cause}", quoted(text)))
    }
}

fn quoted(text: &str) -> String {
    let end = text.char_indices().nth(MAX_QUOTED).map_or(text.len(), |(end, _)| end);
    let shown = text[..end].replace(char::is_control, " ");
    format!("\"{shown}{}\"", if end < text.len() { "..." } else { "" })
}

/// Whether each particle is in the selection `text`, which is the value of the scene's `key`. If none is, a warning
/// says so.
pub fn select(atoms: &dyn Selectable, key: &str, text: &str, warnings: &mut Vec<String>) -> Result<Vec<bool>, Error> {
    let condition = parse::parse(text).map_err(|mistake| mistake.in_key(key, text))?;
    let mut evaluation = evaluate::Evaluation::new(atoms, key, text);
    let is_selected = evaluation.of(&condition)?;
    if !is_selected.contains(&true) {
        let cause = evaluation.first_empty_term.map(|cause| format!(": {cause}")).unwrap_or_default();
        warnings.push(format!("the selection {} is empty{cause}", quoted(text)));
    }
    Ok(is_selected)
}

/// The bytes of a selection that are wrong whatever it selects from, and why.
#[cfg(feature = "viewer")]
pub fn mistake(text: &str) -> Option<(Range<usize>, String)> {
    parse::parse(text).err().map(|mistake| (mistake.span, mistake.cause))
}

/// The columns of a file, in lower case, that a selection may use. One that has a mistake uses none.
pub fn columns(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    if let Ok(condition) = parse::parse(text) {
        condition.visit_columns(&mut |name| match name.map(str::to_lowercase) {
            Some(name) => {
                found.extend(spellings(&name).iter().map(|&spelling| spelling.to_owned()));
                found.push(name);
            }
            None => found.extend(RESIDUE_COLUMNS.map(String::from)),
        });
    }
    found
}

/// The columns that one of VMD's keywords stands for.
pub fn spellings(keyword: &str) -> &'static [&'static str] {
    COLUMN_KEYWORDS.iter().find(|(known, _)| known.eq_ignore_ascii_case(keyword)).map_or(&[], |(_, columns)| columns)
}
