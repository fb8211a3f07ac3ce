//! From the text of a selection to a tree of conditions, by recursive descent.
//!
//! `not` binds most tightly, then `and`, then `or`. As in VMD, `within R of` and `same C as` take all that follows them.

use std::convert::Infallible;

use super::arithmetic::{self, Expression, Relation};
use super::cursor::{Cursor, Word};
use super::{COLUMN_KEYWORDS, Mistake};
use crate::error::check::{self, MAGNITUDE};

/// A set of atoms that one word names.
#[derive(Clone, Copy, PartialEq)]
pub enum NamedSet {
    All,
    None,
    Protein,
    Nucleic,
    Water,
    Ion,
    Lipid,
    Ligand,
    Backbone,
    Sidechain,
    Hydrogen,
    Heavy,
}

const SETS: [(&str, NamedSet); 15] = [
    ("all", NamedSet::All),
    ("none", NamedSet::None),
    ("protein", NamedSet::Protein),
    ("nucleic", NamedSet::Nucleic),
    ("water", NamedSet::Water),
    ("waters", NamedSet::Water),
    ("ion", NamedSet::Ion),
    ("ions", NamedSet::Ion),
    ("lipid", NamedSet::Lipid),
    ("lipids", NamedSet::Lipid),
    ("ligand", NamedSet::Ligand),
    ("backbone", NamedSet::Backbone),
    ("sidechain", NamedSet::Sidechain),
    ("hydrogen", NamedSet::Hydrogen),
    ("noh", NamedSet::Heavy),
];
/// Words that are short for a column and one of its values.
const SHORTHANDS: [(&str, [&str; 2]); 8] = [
    ("helix", ["secondary_structure", "helix"]),
    ("sheet", ["secondary_structure", "strand"]),
    ("strand", ["secondary_structure", "strand"]),
    ("coil", ["secondary_structure", "coil"]),
    ("carbon", ["element", "C"]),
    ("nitrogen", ["element", "N"]),
    ("oxygen", ["element", "O"]),
    ("sulfur", ["element", "S"]),
];
const OTHER_KEYWORDS: [&str; 9] =
    ["not", "within", "exwithin", "pbwithin", "same", "chain", "element", "type", "index"];

pub enum Condition<'a> {
    Set(NamedSet, Word<'a>),
    /// The column has one of the values.
    Listed {
        column: Word<'a>,
        values: Vec<Value<'a>>,
    },
    /// Each relation holds between the expressions on its two sides.
    Compared {
        first: Expression<Word<'a>>,
        others: Vec<(Relation, Expression<Word<'a>>)>,
    },
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
    Within {
        keyword: Word<'a>,
        distance: f64,
        of: Box<Self>,
    },
    Same {
        column: Word<'a>,
        like: Box<Self>,
    },
}

pub enum Value<'a> {
    One(Word<'a>),
    /// Both ends count.
    Range([Word<'a>; 2]),
}

/// Every word that can start a condition, but for the columns' own names.
pub fn keywords<'a>() -> impl Iterator<Item = &'a str> {
    SETS.iter().map(|(word, _)| *word).chain(COLUMN_KEYWORDS.iter().map(|(word, _)| *word)).chain(OTHER_KEYWORDS)
}

impl Condition<'_> {
    /// Calls `visit` with the name of each column that it uses, and with none where it needs the residues.
    pub fn visit_columns(&self, visit: &mut dyn FnMut(Option<&str>)) {
        match self {
            Self::Set(NamedSet::All | NamedSet::None | NamedSet::Hydrogen | NamedSet::Heavy, _) => {}
            Self::Set(..) => visit(None),
            Self::Listed { column, .. } => visit(Some(column.text).filter(|_| !column.is("residue"))),
            Self::Compared { first, others } => {
                for side in [first].into_iter().chain(others.iter().map(|(_, side)| side)) {
                    let Ok(_) = side.try_map(&mut |column| {
                        visit(Some(column.text).filter(|_| !column.is("residue")));
                        Ok::<_, Infallible>(())
                    });
                }
            }
            Self::Not(inner) => inner.visit_columns(visit),
            Self::All(parts) | Self::Any(parts) => parts.iter().for_each(|part| part.visit_columns(visit)),
            Self::Within { of, .. } => {
                visit(None);
                of.visit_columns(visit);
            }
            Self::Same { column, like } => {
                visit(Some(column.text).filter(|_| !column.is("residue")));
                like.visit_columns(visit);
            }
        }
    }
}

type Parsed<'a> = Result<Condition<'a>, Mistake>;

pub fn parse(text: &str) -> Parsed<'_> {
    let mut cursor = Cursor::new(text);
    let condition = any(&mut cursor)?;
    match cursor.rest().chars().next() {
        None => Ok(condition),
        Some(')') => Err(cursor.mistake("this bracket closes none")),
        Some(_) => Err(cursor.mistake("expected `and` or `or`")),
    }
}

fn any<'a>(cursor: &mut Cursor<'a>) -> Parsed<'a> {
    joined(cursor, "or", |cursor| joined(cursor, "and", term).map(Condition::All)).map(Condition::Any)
}

fn joined<'a>(
    cursor: &mut Cursor<'a>,
    keyword: &str,
    part: fn(&mut Cursor<'a>) -> Parsed<'a>,
) -> Result<Vec<Condition<'a>>, Mistake> {
    let mut parts = vec![part(cursor)?];
    while cursor.take_keyword(keyword) {
        parts.push(part(cursor)?);
    }
    Ok(parts)
}

fn term<'a>(cursor: &mut Cursor<'a>) -> Parsed<'a> {
    if cursor.take_keyword("not") {
        return Ok(Condition::Not(Box::new(cursor.nested(term)?)));
    }
    let mut ahead = *cursor;
    if let Ok(first) = arithmetic::sum(&mut ahead)
        && arithmetic::take_relation(&mut { ahead }).is_some()
    {
        *cursor = ahead;
        return comparison(cursor, first);
    }
    let opening = cursor.mistake("this bracket is never closed");
    if cursor.take_sign("(") {
        let inner = cursor.nested(any)?;
        return match cursor.take_sign(")") {
            true => Ok(inner),
            false if cursor.rest().is_empty() => Err(opening),
            false => Err(cursor.mistake("expected `and`, `or` or a closing bracket")),
        };
    }
    let expected = cursor.mistake("expected a selection, such as `protein` or `name CA`");
    let word = cursor.word()?.filter(|word| !word.is("and") && !word.is("or")).ok_or(expected)?;
    if let Some((_, set)) = SETS.into_iter().find(|(known, _)| word.is(known)) {
        Ok(Condition::Set(set, word))
    } else if ["within", "exwithin", "pbwithin"].into_iter().any(|keyword| word.is(keyword)) {
        let expected = cursor.mistake("expected a distance, as in `within 5 of ligand`");
        let distance = cursor.word()?.and_then(|word| word.text.parse().ok());
        let distance = distance.filter(|distance| (0.0..=MAGNITUDE).contains(distance)).ok_or(expected)?;
        Ok(Condition::Within { keyword: word, distance, of: after_keyword(cursor, "of")? })
    } else if let Some((_, meaning)) = SHORTHANDS.into_iter().find(|(known, _)| word.is(known)) {
        let [column, value] = meaning.map(|text| Word { text, ..word.clone() });
        Ok(Condition::Listed { column, values: vec![Value::One(value)] })
    } else if word.is("same") {
        let expected = cursor.mistake("expected `residue` or a column, as in `same residue as ligand`");
        let column = cursor.word()?.filter(|word| !word.is("as")).ok_or(expected)?;
        Ok(Condition::Same { column, like: after_keyword(cursor, "as")? })
    } else {
        list(cursor, word)
    }
}

fn after_keyword<'a>(cursor: &mut Cursor<'a>, keyword: &str) -> Result<Box<Condition<'a>>, Mistake> {
    if !cursor.take_keyword(keyword) {
        return Err(cursor.mistake(format!("expected `{keyword}`")));
    }
    cursor.nested(any).map(Box::new)
}

fn comparison<'a>(cursor: &mut Cursor<'a>, first: Expression<Word<'a>>) -> Parsed<'a> {
    // A name stands for itself after `==`, where the column is one that holds names.
    let holds_names = |word: &Word<'_>| ["name", "resname", "chain", "element", "type"].iter().any(|it| word.is(it));
    let is_negated = cursor.rest().starts_with("!=");
    if let Expression::Column(column) = &first
        && (is_negated || cursor.rest().starts_with('='))
        && (holds_names(column) || cursor.rest().trim_start_matches(['!', '=', ' ']).starts_with(['"', '\'']))
    {
        arithmetic::take_relation(cursor);
        let listed = list(cursor, column.clone())?;
        return Ok(if is_negated { Condition::Not(Box::new(listed)) } else { listed });
    }
    let mut others = Vec::new();
    while let Some(relation) = arithmetic::take_relation(cursor) {
        others.push((relation, arithmetic::sum(cursor)?));
    }
    Ok(Condition::Compared { first, others })
}

fn list<'a>(cursor: &mut Cursor<'a>, column: Word<'a>) -> Parsed<'a> {
    let mut values = Vec::new();
    loop {
        let mut ahead = *cursor;
        let Some(word) = ahead.word()? else { break };
        // A residue may be called ION or AND, so capitals are a name where a name must come.
        let is_lower_case = !word.text.contains(char::is_uppercase);
        let is_operator = (word.is("and") || word.is("or")) && (is_lower_case || !values.is_empty());
        if is_operator || !values.is_empty() && is_lower_case && keywords().any(|keyword| word.is(keyword)) {
            break;
        }
        *cursor = ahead;
        values.push(if cursor.take_keyword("to") {
            let expected = cursor.mistake("expected the end of the range");
            Value::Range([word, cursor.word()?.filter(|end| !end.is("and") && !end.is("or")).ok_or(expected)?])
        } else {
            Value::One(word)
        });
        cursor.take_sign(",");
    }
    if !values.is_empty() {
        return Ok(Condition::Listed { column, values });
    }
    let sets = SETS.iter().map(|(word, _)| *word);
    Err(column.mistake(match check::likely(column.text, sets) {
        _ if keywords().any(|keyword| column.is(keyword)) => "values or a comparison must follow it".to_owned(),
        Some(set) => format!("no selection has this name; did you mean \"{set}\"?"),
        None => "no selection has this name, and a column needs values or a comparison after it".to_owned(),
    }))
}
