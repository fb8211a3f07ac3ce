//! How each kind of value is read and written.

use std::collections::BTreeMap;
use std::fmt::{Display, LowerExp};
use std::path::PathBuf;

use glam::DVec3;
use serde_json::json;
use toml_edit::Value;

use super::data::{Data, Entry};
use super::node::{Node, refuse};
use crate::error::{Invalid, check};
use crate::math::Color;

/// A JSON Schema.
pub(super) type Schema = serde_json::Value;

/// A type that a key can hold.
pub(crate) trait Field: Sized {
    /// An error's path starts below `node`.
    fn read(node: Node<'_>) -> Result<Self, Invalid>;
    /// None leaves the key out.
    fn write(&self) -> Option<Data>;
    /// The values that [`Field::read`] may take.
    fn schema() -> Schema;
}

/// Makes an enum a [`Field`] that is spelt as one of some names: `choices!(Tonemap, "none" => Tonemap::None, ...)`.
macro_rules! choices {
    ($type:ty, $($name:literal => $value:path),+ $(,)?) => {
        impl $crate::scene::file::field::Field for $type {
            fn read(node: $crate::scene::file::node::Node<'_>) -> Result<Self, $crate::error::Invalid> {
                $crate::scene::file::field::choose(node, &[$(($name, $value)),+])
            }

            fn write(&self) -> Option<$crate::scene::file::data::Data> {
                Some($crate::scene::file::data::Data::text(match self { $($value => $name),+ }))
            }

            fn schema() -> $crate::scene::file::field::Schema {
                serde_json::json!({ "enum": [$($name),+] })
            }
        }
    };
}
pub(super) use choices;

/// The choice that `node` names, in either letter case.
pub(crate) fn choose<T: Clone>(node: Node<'_>, choices: &[(&str, T)]) -> Result<T, Invalid> {
    let found = node.text().and_then(|text| choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text)));
    found.map(|(_, value)| value.clone()).ok_or_else(|| {
        let names = choices.iter().map(|(name, _)| *name);
        let listed: Vec<_> = names.clone().map(|name| format!("\"{name}\"")).collect();
        let mut error = node.mismatch(&format!("one of {}", listed.join(", ")));
        if let Some(best) = node.text().and_then(|text| check::likely(text, names)) {
            error.reason += &format!("; did you mean \"{best}\"?");
        }
        error
    })
}

/// The shortest spelling that reads back as `number`.
fn spell<T: Display + LowerExp + Into<f64> + Copy>(number: T) -> Data {
    let size = number.into().abs();
    let plain = size == 0.0 || (1e-5..1e9).contains(&size);
    Data::Atom(if plain { number.to_string() } else { format!("{number:e}").to_lowercase() })
}

impl Field for f64 {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        match node.value() {
            Some(Value::Float(number)) if number.value().is_finite() => Ok(*number.value()),
            Some(Value::Float(_)) => Err(node.mismatch("a finite number")),
            Some(Value::Integer(number)) => Ok(*number.value() as Self),
            _ => Err(node.mismatch("a number")),
        }
    }

    fn write(&self) -> Option<Data> {
        Some(spell(*self))
    }

    fn schema() -> Schema {
        json!({ "type": "number" })
    }
}

impl Field for f32 {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        f64::read(node).map(|number| number as Self)
    }

    fn write(&self) -> Option<Data> {
        Some(spell(*self))
    }

    fn schema() -> Schema {
        f64::schema()
    }
}

impl Field for u32 {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        let whole = f64::read(node).ok().filter(|number| number.fract() == 0.0 && *number >= 0.0);
        let whole = whole.ok_or_else(|| node.mismatch("a whole number, 0 or more"))?;
        Self::try_from(whole as u64).map_err(|_| refuse(format!("is far too large: {whole:e}")))
    }

    fn write(&self) -> Option<Data> {
        Some(Data::Atom(self.to_string()))
    }

    fn schema() -> Schema {
        json!({ "type": "integer", "minimum": 0 })
    }
}

impl Field for i32 {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        let whole = f64::read(node).ok().filter(|number| number.fract() == 0.0);
        let whole = whole.ok_or_else(|| node.mismatch("a whole number"))?;
        Self::try_from(whole as i64).map_err(|_| refuse(format!("is far too large: {whole:e}")))
    }

    fn write(&self) -> Option<Data> {
        Some(Data::Atom(self.to_string()))
    }

    fn schema() -> Schema {
        json!({ "type": "integer" })
    }
}

impl Field for bool {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        node.value().and_then(Value::as_bool).ok_or_else(|| node.mismatch("true or false"))
    }

    fn write(&self) -> Option<Data> {
        Some(Data::Atom(self.to_string()))
    }

    fn schema() -> Schema {
        json!({ "type": "boolean" })
    }
}

impl Field for String {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        node.text().map(str::to_owned).ok_or_else(|| node.mismatch("text in quotes"))
    }

    fn write(&self) -> Option<Data> {
        Some(Data::text(self))
    }

    fn schema() -> Schema {
        json!({ "type": "string" })
    }
}

/// As the file spells it. [`super::paths`] makes it one that this process can open.
impl Field for PathBuf {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        String::read(node).map(Self::from)
    }

    fn write(&self) -> Option<Data> {
        Some(Data::text(&self.to_string_lossy()))
    }

    fn schema() -> Schema {
        String::schema()
    }
}

impl<T: Field> Field for Option<T> {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        T::read(node).map(Some)
    }

    fn write(&self) -> Option<Data> {
        self.as_ref()?.write()
    }

    fn schema() -> Schema {
        T::schema()
    }
}

impl<T: Field + Copy + Default, const N: usize> Field for [T; N] {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        let items = node.value().and_then(Value::as_array).filter(|items| items.len() == N);
        let items = items.ok_or_else(|| node.mismatch(&format!("a list of {N} values in square brackets")))?;
        let mut array = [T::default(); N];
        for (index, (slot, item)) in array.iter_mut().zip(items).enumerate() {
            *slot = T::read(Node::Value(item)).map_err(|error| error.under(index))?;
        }
        Ok(array)
    }

    fn write(&self) -> Option<Data> {
        Some(Data::Atom(Data::List(self.iter().filter_map(T::write).collect()).to_string()))
    }

    fn schema() -> Schema {
        json!({ "type": "array", "items": T::schema(), "minItems": N, "maxItems": N })
    }
}

impl<T: Field> Field for Vec<T> {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        read_each(node, T::read)
    }

    fn write(&self) -> Option<Data> {
        Some(Data::List(self.iter().filter_map(T::write).collect()))
    }

    fn schema() -> Schema {
        json!({ "type": "array", "items": T::schema() })
    }
}

/// Reads every item of a list.
pub(crate) fn read_each<T>(node: Node<'_>, read: impl Fn(Node<'_>) -> Result<T, Invalid>) -> Result<Vec<T>, Invalid> {
    let items = node.list().ok_or_else(|| match node.table() {
        Some(_) => refuse("is a list, so each entry's header takes double brackets, [[like_this]]"),
        None => node.mismatch("a list"),
    })?;
    items.enumerate().map(|(index, item)| read(item).map_err(|error| error.under(index))).collect()
}

impl<T: Field> Field for BTreeMap<String, T> {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        let table = node.table().ok_or_else(|| node.mismatch("a table of names"))?;
        let read = |(name, item)| Ok((str::to_owned(name), T::read(Node::Item(item)).map_err(|e| e.under(name))?));
        table.iter().map(read).collect()
    }

    fn write(&self) -> Option<Data> {
        Some(Data::Table(self.iter().map(|(name, value)| Entry::given(name, value.write())).collect()))
    }

    fn schema() -> Schema {
        json!({ "type": "object", "additionalProperties": T::schema() })
    }
}

impl Field for DVec3 {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        Field::read(node).map(Self::from_array)
    }

    fn write(&self) -> Option<Data> {
        self.to_array().write()
    }

    fn schema() -> Schema {
        <[f64; 3]>::schema()
    }
}

impl Field for Color {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        const WANTED: &str = "a colour: [r, g, b], \"#rrggbb\" or a name (warm, cool, or any of CSS's)";
        let Some(text) = node.text() else {
            return if node.list().is_some() {
                <[f32; 3]>::read(node).map(Self::from)
            } else {
                Err(node.mismatch(WANTED))
            };
        };
        let preset = Self::PRESETS.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        preset.map(|(_, color)| *color).or_else(|| from_hex(text)).or_else(|| from_css_name(text)).ok_or_else(|| {
            let mut error = node.mismatch(WANTED);
            if let Some(best) = check::likely(text, Self::PRESETS.map(|(name, _)| name)) {
                error.reason += &format!("; did you mean \"{best}\"?");
            }
            error
        })
    }

    fn write(&self) -> Option<Data> {
        if let Some((name, _)) = Self::PRESETS.iter().find(|(_, color)| color == self) {
            return Some(Data::text(name));
        }
        let bytes @ [r, g, b] = self.to_srgb8();
        let is_hex = Self::from_srgb8(bytes) == *self && self.to_array().iter().any(|channel| channel.fract() != 0.0);
        if is_hex { Some(Data::text(&format!("#{r:02x}{g:02x}{b:02x}"))) } else { self.to_array().write() }
    }

    fn schema() -> Schema {
        let hex = json!({ "type": "string", "pattern": "^#[0-9a-fA-F]{6}$" });
        let name = json!({ "type": "string", "pattern": "^[a-zA-Z]+$", "description": "A colour's name in CSS" });
        json!({ "anyOf": [<[f32; 3]>::schema(), hex, { "enum": Self::PRESETS.map(|(name, _)| name) }, name] })
    }
}

fn from_css_name(text: &str) -> Option<Color> {
    let is_a_name = text.bytes().all(|byte| byte.is_ascii_alphabetic());
    let named = color::parse_color(text).ok().filter(|_| is_a_name)?.to_alpha_color::<color::Srgb>().to_rgba8();
    (named.a == u8::MAX).then(|| Color::from_srgb8([named.r, named.g, named.b]))
}

fn from_hex(text: &str) -> Option<Color> {
    let digits = text.strip_prefix('#').filter(|hex| hex.len() == 6 && hex.bytes().all(|b| b.is_ascii_hexdigit()))?;
    let [_, r, g, b] = u32::from_str_radix(digits, 16).ok()?.to_be_bytes();
    Some(Color::from_srgb8([r, g, b]))
}
