//! Facts that programs put in a frame's title or comment.

use std::collections::BTreeMap;

use crate::data::particles::{Cell, Unit};

/// Words after which a unit is that of the coordinates, and not of an energy or a wavelength.
const LENGTH_KEYWORDS: [&str; 12] = [
    "coordinates",
    "coords",
    "positions",
    "x_centroid",
    "geometry",
    "xyz",
    "unit",
    "units",
    "length_unit",
    "length_units",
    "lengths",
    "distances",
];

/// GROMACS ends a title with `t= 10.0 step= 5000`.
pub fn attributes(title: &str) -> BTreeMap<String, String> {
    let after = |mark: &str| format!(" {title}").split_once(mark)?.1.split_whitespace().next().map(str::to_owned);
    let found = [("title", Some(title.trim().to_owned())), ("time", after(" t=")), ("timestep", after(" step="))];
    found.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value.filter(|it| !it.is_empty())?))).collect()
}

/// As in i-PI's `positions{atomic_unit}`, in `units=nm`, `coordinates in a.u.` or just `(Bohr)`.
pub fn unit(title: &str) -> Option<Unit> {
    let title = title.to_lowercase();
    let words = words(&title);
    let stated =
        words.windows(2).find_map(|pair| named(pair[1], &title).filter(|_| LENGTH_KEYWORDS.contains(&pair[0])));
    // Gradients are "per bohr", and a file may have been converted "from bohr".
    let is_of_something_else =
        |word: &&str| ["per", "from", "/"].contains(word) || Unit::named(word) == Some(Unit::Angstrom);
    let says_bohr =
        words.iter().any(|word| ["bohr", "bohrs"].contains(word)) && !words.iter().any(is_of_something_else);
    let alone = if let [word] = words[..] { named(word, &title) } else { None };
    stated.or(alone).or(says_bohr.then_some(Unit::Bohr))
}

/// The cell in the unit of the positions. i-PI states the two apart, as in `cell{angstrom}`.
pub fn in_unit_of_positions(cell: Cell, title: &str) -> Option<Cell> {
    let factor = || {
        let of_cell = Unit::named(title.split_once("cell{")?.1.split_once('}')?.0)?;
        Some(of_cell.in_angstrom()? / unit(title)?.in_angstrom()?)
    };
    factor().map_or(Some(cell), |factor| cell.scaled(factor))
}

/// "Au" is gold, "atomic" and "reduced" are everyday words, and a title may well be "LJ".
fn named(word: &str, title: &str) -> Option<Unit> {
    let is_meant = match word {
        "au" => ["in au", "=au"].iter().any(|phrase| title.contains(phrase)),
        "atomic" | "reduced" | "lj" => title.contains("unit"),
        _ => true,
    };
    Unit::named(word).filter(|_| is_meant)
}

/// Without punctuation, and without the small words between a keyword and its value.
pub fn words(title: &str) -> Vec<&str> {
    let words = title.split(|it: char| it.is_whitespace() || "=:,;#\"'()[]{}".contains(it));
    words.filter(|word| !["", "in", "are"].contains(word)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_unit_of_the_coordinates_counts() {
        for title in
            ["Bohr", "a.u.", "water (bohr)", "Coordinates in atomic units", "units=au", "positions{atomic_unit}"]
        {
            assert_eq!(unit(title), Some(Unit::Bohr), "{title}");
        }
        assert_eq!(unit("t=3 units=\"nm\""), Some(Unit::Nanometre));
        let others = [
            "E = -76.4 a.u.",
            "Au",
            "geometry Au 13",
            "peak at 400 nm",
            "0.01 Eh/bohr",
            "from bohr",
            "xyz atomic model",
        ];
        for title in others {
            assert_eq!(unit(title), None, "{title}");
        }
    }
}
