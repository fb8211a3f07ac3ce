//! Space groups by name or number.
//!
//! `settings.txt` has a line for each setting in International Tables for Crystallography B, table A1.4.2.7, and for some
//! centred cells that papers use: the number, the Hermann-Mauguin symbol, the choice of origin or axes, and the Hall symbol.

pub mod hall;
pub mod operator;

use std::sync::LazyLock;

/// A space group has at most 192, and a supercell of one a multiple of that.
pub const MAX_OPERATORS: usize = 10_000;
/// In degrees.
const ANGLE_TOLERANCE: f64 = 0.2;

/// One way to lay axes and an origin in a space group.
#[derive(Debug)]
pub struct Setting {
    pub number: u32,
    pub name: &'static str,
    /// The origin, `1` or `2`, or the axes, `H` or `R`, if there is a choice.
    pub choice: &'static str,
    pub hall: &'static str,
}

static SETTINGS: LazyLock<Vec<Setting>> = LazyLock::new(|| {
    let setting = |line: &'static str| {
        let mut fields = line.split(';').map(str::trim);
        let number = fields.next()?.parse().ok()?;
        Some(Setting { number, name: fields.next()?, choice: fields.next()?, hall: fields.next()? })
    };
    include_str!("settings.txt").lines().filter_map(setting).collect()
});

/// The setting that a Hermann-Mauguin symbol or a number stands for in a cell with these `angles`. There are two if the
/// origin is left open, and none if the name is unknown.
pub fn settings(name: &str, angles: [f64; 3]) -> Vec<&'static Setting> {
    let (symbol, origin) = compact(name);
    let is_named = |setting: &&Setting| symbol.parse() == Ok(setting.number) || setting.is_spelt(&symbol);
    let named = Vec::from_iter(SETTINGS.iter().filter(is_named));
    let Some(best) = named.iter().find(|setting| setting.suits(angles)).or(named.first()) else { return Vec::new() };
    if !matches!(best.choice, "1" | "2") {
        return vec![best];
    }
    let is_choice = |setting: &&Setting| setting.name == best.name && origin.is_none_or(|it| it == setting.choice);
    named.iter().copied().filter(is_choice).collect()
}

/// A symbol in lower case with no spaces or marks of subscripts, and the origin that it asks for.
fn compact(name: &str) -> (String, Option<&'static str>) {
    let mut text = String::new();
    for letter in name.to_lowercase().chars() {
        match letter {
            '₀'..='₉' => text.extend(char::from_digit(letter as u32 - '₀' as u32, 10)),
            '−' | '–' => text.push('-'),
            // A bar is drawn over the digit before it.
            '\u{304}' | '\u{305}' => text.insert(text.len().saturating_sub(1), '-'),
            _ if letter.is_ascii_alphanumeric() || "-/:#".contains(letter) => text.push(letter),
            _ => {}
        }
    }
    let end = [":", "#", "no", "origin"].iter().filter_map(|mark| text.find(mark)).min().unwrap_or(text.len());
    let (symbol, note) = text.split_at(end);
    let says = |choice: &str| [":", "choice", "origin"].iter().any(|mark| note.contains(&format!("{mark}{choice}")));
    // The ICSD marks the origins S and Z. The cell tells the axes, which it marks H and R.
    let bare = symbol.trim_end_matches(['s', 'z', 'h', 'r']);
    let origin = match &symbol[bare.len()..] {
        mark if mark == "s" || says("1") => Some("1"),
        mark if mark == "z" || says("2") => Some("2"),
        _ => None,
    };
    // The Protein Data Bank writes H for a rhombohedral lattice on hexagonal axes.
    (bare.strip_prefix('h').map_or_else(|| bare.to_owned(), |rest| format!("r{rest}")), origin)
}

impl Setting {
    /// The parts of the name for each direction.
    fn directions(&self) -> impl Iterator<Item = &'static str> {
        self.name.split(' ').skip(1)
    }

    fn is_monoclinic(&self) -> bool {
        (3..=15).contains(&self.number)
    }

    /// Whether a [`compact`] symbol is the name in its short, full, older or newer form.
    fn is_spelt(&self, symbol: &str) -> bool {
        let is_of_lattice = symbol.get(..1).is_some_and(|letter| letter.eq_ignore_ascii_case(&self.name[..1]));
        if !is_of_lattice {
            return false;
        }
        let rest = &symbol[1..];
        let is_short = self.is_monoclinic() && self.directions().any(|part| part != "1" && part == rest);
        is_short
            || self.directions().enumerate().try_fold(rest, |rest, (place, part)| self.after(rest, place, part))
                == Some("")
    }

    /// What follows `part` of the name, if `text` starts with a spelling of it.
    fn after<'a>(&self, text: &'a str, place: usize, part: &str) -> Option<&'a str> {
        let is_centrosymmetric_cubic = matches!(self.number, 200..=206 | 221..);
        let has_full_form =
            is_centrosymmetric_cubic || matches!(self.number, 47..=74 | 123..=142 | 162..=167 | 191..=194);
        let is_plane = part.starts_with(|letter: char| letter.is_alphabetic());
        let axes: &[&str] = match place {
            _ if !is_plane || !has_full_form => &[],
            0 if self.number >= 221 => &["4/", "41/", "42/"],
            _ => &["2/", "21/"],
        };
        let text = axes.iter().find_map(|axis| text.strip_prefix(axis)).unwrap_or(text);
        // The glide plane in a centred face glides both ways, and is now called e.
        let is_double_glide =
            matches!(self.number, 39 | 41 | 64 | 67 | 68) && "ABC".find(&self.name[..1]) == Some(place);
        let other_spelling = match part {
            "-3" if is_centrosymmetric_cubic => "3",
            _ if is_double_glide => "e",
            _ => part,
        };
        text.strip_prefix(part).or_else(|| text.strip_prefix(other_spelling))
    }

    /// Whether a cell with these angles has the setting's unique axis, or its kind of rhombohedral axes.
    fn suits(&self, angles: [f64; 3]) -> bool {
        let is_near = |angle: f64, expected: f64| (angle - expected).abs() < ANGLE_TOLERANCE;
        match self.choice {
            "H" | "R" => (self.choice == "H") == (is_near(angles[0], 90.0) && is_near(angles[2], 120.0)),
            _ if self.is_monoclinic() => {
                self.directions().zip(angles).all(|(part, angle)| part != "1" || is_near(angle, 90.0))
            }
            _ => true,
        }
    }
}
