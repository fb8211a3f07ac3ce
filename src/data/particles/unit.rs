//! The units of length that files state.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Angstrom,
    Bohr,
    Picometre,
    Nanometre,
    Micrometre,
    Centimetre,
    Metre,
    /// Multiples of a model's own length, as in Lennard-Jones units.
    Reduced,
}

impl Unit {
    /// From a word in lower case.
    pub fn named(word: &str) -> Option<Self> {
        Some(match word {
            "å" | "ang" | "angstrom" | "angstroms" | "angstroem" | "ångström" => Self::Angstrom,
            "bohr" | "bohrs" | "au" | "a.u." | "a.u" | "atomic" | "atomic_unit" => Self::Bohr,
            "pm" | "picometer" | "picometers" | "picometre" | "picometres" => Self::Picometre,
            "nm" | "nanometer" | "nanometers" | "nanometre" | "nanometres" => Self::Nanometre,
            "lj" | "reduced" => Self::Reduced,
            _ => return None,
        })
    }

    /// From the name of a LAMMPS `units` style.
    pub fn of_lammps_style(style: &str) -> Option<Self> {
        Some(match style.to_lowercase().as_str() {
            "real" | "metal" => Self::Angstrom,
            "electron" => Self::Bohr,
            "nano" => Self::Nanometre,
            "micro" => Self::Micrometre,
            "cgs" => Self::Centimetre,
            "si" => Self::Metre,
            "lj" => Self::Reduced,
            _ => return None,
        })
    }

    pub fn in_angstrom(self) -> Option<f64> {
        Some(match self {
            Self::Angstrom => 1.0,
            // CODATA 2022.
            Self::Bohr => 0.529_177_210_544,
            Self::Picometre => 0.01,
            Self::Nanometre => 10.0,
            Self::Micrometre => 1e4,
            Self::Centimetre => 1e8,
            Self::Metre => 1e10,
            Self::Reduced => return None,
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Angstrom => "ångström",
            Self::Bohr => "bohr",
            Self::Picometre => "picometres",
            Self::Nanometre => "nanometres",
            Self::Micrometre => "micrometres",
            Self::Centimetre => "centimetres",
            Self::Metre => "metres",
            Self::Reduced => "reduced units",
        }
    }
}
