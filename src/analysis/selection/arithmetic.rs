//! Comparisons of sums and products of columns, such as `sqr(x) + sqr(y) < 25`.

use super::Mistake;
use super::cursor::{Cursor, Word};

pub type Operator = fn(f64, f64) -> f64;
pub type Function = fn(f64) -> f64;
pub type Relation = fn(&f64, &f64) -> bool;

const SUMS: [(&str, Operator); 2] = [("+", |a, b| a + b), ("-", |a, b| a - b)];
const PRODUCTS: [(&str, Operator); 3] = [("*", |a, b| a * b), ("/", |a, b| a / b), ("%", |a, b| a % b)];
const FUNCTIONS: [(&str, Function); 5] =
    [("abs", f64::abs), ("sqr", |x| x * x), ("sqrt", f64::sqrt), ("floor", f64::floor), ("ceil", f64::ceil)];
/// A sign comes before any that it starts with. A missing value is unequal to nothing.
const RELATIONS: [(&str, Relation); 7] = [
    ("<=", f64::le),
    (">=", f64::ge),
    ("==", f64::eq),
    ("!=", |a, b| a.partial_cmp(b).is_some_and(|order| order.is_ne())),
    ("<", f64::lt),
    (">", f64::gt),
    ("=", f64::eq),
];

/// A number for each particle. `C` is a column: first its name, and then its values.
pub enum Expression<C> {
    Number(f64),
    Column(C),
    Call(Function, Box<Self>),
    /// Applied from left to right.
    Chain(Box<Self>, Vec<(Operator, Self)>),
}

impl<C> Expression<C> {
    pub fn try_map<D, E>(&self, map: &mut impl FnMut(&C) -> Result<D, E>) -> Result<Expression<D>, E> {
        Ok(match self {
            Self::Number(number) => Expression::Number(*number),
            Self::Column(column) => Expression::Column(map(column)?),
            Self::Call(function, argument) => Expression::Call(*function, Box::new(argument.try_map(map)?)),
            Self::Chain(first, others) => {
                let first = Box::new(first.try_map(map)?);
                let others = others.iter().map(|(operator, other)| Ok((*operator, other.try_map(map)?)));
                Expression::Chain(first, others.collect::<Result<_, _>>()?)
            }
        })
    }

    pub fn value(&self, of_column: &impl Fn(&C) -> f64) -> f64 {
        match self {
            Self::Number(number) => *number,
            Self::Column(column) => of_column(column),
            Self::Call(function, argument) => function(argument.value(of_column)),
            Self::Chain(first, others) => others
                .iter()
                .fold(first.value(of_column), |sum, (operator, other)| operator(sum, other.value(of_column))),
        }
    }
}

type Parsed<'a> = Result<Expression<Word<'a>>, Mistake>;

pub fn take_relation(cursor: &mut Cursor<'_>) -> Option<Relation> {
    RELATIONS.into_iter().find(|(sign, _)| cursor.take_sign(sign)).map(|(_, relation)| relation)
}

pub fn sum<'a>(cursor: &mut Cursor<'a>) -> Parsed<'a> {
    chain(cursor, &SUMS, |cursor| chain(cursor, &PRODUCTS, signed))
}

fn chain<'a>(
    cursor: &mut Cursor<'a>,
    signs: &[(&str, Operator)],
    operand: fn(&mut Cursor<'a>) -> Parsed<'a>,
) -> Parsed<'a> {
    let first = operand(cursor)?;
    let mut others = Vec::new();
    while let Some((_, operator)) = signs.iter().find(|(sign, _)| cursor.take_sign(sign)) {
        others.push((*operator, operand(cursor)?));
    }
    Ok(if others.is_empty() { first } else { Expression::Chain(Box::new(first), others) })
}

fn signed<'a>(cursor: &mut Cursor<'a>) -> Parsed<'a> {
    if cursor.take_sign("-") {
        return Ok(Expression::Call(|x| -x, Box::new(cursor.nested(signed)?)));
    }
    cursor.take_sign("+");
    let base = operand(cursor)?;
    if cursor.take_sign("^") || cursor.take_sign("**") {
        return Ok(Expression::Chain(Box::new(base), vec![(f64::powf as Operator, cursor.nested(signed)?)]));
    }
    Ok(base)
}

fn operand<'a>(cursor: &mut Cursor<'a>) -> Parsed<'a> {
    if cursor.take_sign("(") {
        let inner = cursor.nested(sum)?;
        return if cursor.take_sign(")") { Ok(inner) } else { Err(cursor.mistake("expected a closing bracket")) };
    }
    let rest = cursor.rest();
    if rest.starts_with(|letter: char| letter.is_ascii_digit() || letter == '.')
        && let Ok((number, length)) = fast_float2::parse_partial::<f64, _>(rest)
    {
        cursor.take(length);
        return Ok(Expression::Number(number));
    }
    let length = rest.find(|letter: char| !letter.is_alphanumeric() && !"_[].".contains(letter)).unwrap_or(rest.len());
    let name = match length {
        0 if rest.starts_with(['"', '\'']) => cursor.word()?,
        0 => None,
        _ => Some(cursor.take(length)),
    };
    let name = name.ok_or_else(|| cursor.mistake("expected a number or a column"))?;
    match FUNCTIONS.into_iter().find(|(known, _)| name.is(known)) {
        Some((_, function)) if cursor.rest().starts_with('(') => {
            Ok(Expression::Call(function, Box::new(operand(cursor)?)))
        }
        _ => Ok(Expression::Column(name)),
    }
}
