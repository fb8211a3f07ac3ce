//! How large each element's atoms are, and which elements give up electrons to which.

use super::element::Element;

/// Pauling's rule: an atom's van der Waals radius is about this much more than its covalent one, in ångström.
const VAN_DER_WAALS_EXCESS: f64 = 0.76;

impl Element {
    /// Whether it is a metal. The metalloids B, Si, Ge, As and Sb are neither this nor non-metals.
    pub fn is_metal(self) -> bool {
        !self.is_nonmetal() && !matches!(self.symbol(), "B" | "Si" | "Ge" | "As" | "Sb")
    }

    /// Tellurium counts, since it is the anion in its compounds.
    pub fn is_nonmetal(self) -> bool {
        self.bondi_radius().is_some()
    }

    /// Whether it takes electrons from `other`, a metal or a metalloid, when the two are bonded.
    pub fn is_anion_to(self, other: Self) -> bool {
        match self.symbol() {
            "N" | "O" | "F" | "S" | "Cl" | "Se" | "Br" | "Te" | "I" => true,
            "H" | "C" | "P" => other.is_electropositive(),
            _ => false,
        }
    }

    /// Groups 1 to 5, the f block and aluminium: the metals whose hydrides and carbides are like salts.
    fn is_electropositive(self) -> bool {
        matches!(self.number(), 3 | 4 | 11..=13 | 19..=23 | 37..=41 | 55..=73 | 87..)
    }

    /// The alkali metals, and Ge, Sn, Sb, Tl, Pb and Bi with their lone pairs, whose ions hold their anions far off.
    pub fn is_loosely_coordinated(self) -> bool {
        matches!(self.number(), 3 | 11 | 19 | 32 | 37 | 50 | 51 | 55 | 81..=83 | 87)
    }

    pub fn is_noble_gas(self) -> bool {
        matches!(self.number(), 2 | 10 | 18 | 36 | 54)
    }

    /// In ångström.
    pub fn van_der_waals_radius(self) -> f64 {
        self.bondi_radius().unwrap_or_else(|| self.covalent_radius() + VAN_DER_WAALS_EXCESS)
    }

    /// Half the distance between neighbours in the pure metal, in ångström.
    pub fn metallic_radius(self) -> f64 {
        let in_pm = |first: usize, row: &[u16]| f64::from(row[self.number() - first]);
        let radius_pm = match self.number() {
            3..=4 => in_pm(3, &[152, 112]),
            11..=13 => in_pm(11, &[186, 160, 143]),
            19..=31 => in_pm(19, &[227, 197, 162, 147, 134, 128, 127, 126, 125, 124, 128, 134, 135]),
            37..=50 => in_pm(37, &[248, 215, 180, 160, 146, 139, 136, 134, 134, 137, 144, 151, 167, 151]),
            55..=63 => in_pm(55, &[265, 222, 187, 182, 182, 181, 183, 180, 204]),
            64..=71 => in_pm(64, &[180, 177, 178, 176, 176, 176, 193, 174]),
            72..=84 => in_pm(72, &[159, 146, 139, 137, 135, 136, 139, 144, 151, 170, 175, 154, 168]),
            90..=94 => in_pm(90, &[179, 163, 156, 155, 159]),
            _ => return self.covalent_radius(),
        };
        radius_pm / 100.0
    }

    /// From Bondi, "van der Waals volumes and radii", J. Phys. Chem. 1964, for the non-metals alone.
    fn bondi_radius(self) -> Option<f64> {
        Some(match self.symbol() {
            "H" => 1.20,
            "He" => 1.40,
            "C" => 1.70,
            "N" => 1.55,
            "O" => 1.52,
            "F" => 1.47,
            "Ne" => 1.54,
            "P" | "S" => 1.80,
            "Cl" => 1.75,
            "Ar" => 1.88,
            "Se" => 1.90,
            "Br" => 1.85,
            "Kr" => 2.02,
            "Te" => 2.06,
            "I" => 1.98,
            "Xe" => 2.16,
            _ => return None,
        })
    }
}
