//! The scenes that are compiled in.

/// A scene file that comes with Raylume.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Preset {
    /// What [`Preset::named`] knows it by.
    pub name: &'static str,
    /// The file.
    pub text: &'static str,
}

macro_rules! presets {
    ($($name:literal),+ $(,)?) => {
        &[$(Preset { name: $name, text: include_str!(concat!("../../../scenes/", $name, ".toml")) }),+]
    };
}

impl Preset {
    /// Every preset, the default first.
    pub const ALL: &[Self] = presets![
        "showcase",
        "single",
        "three",
        "mirrors",
        "rainbow",
        "glass",
        "shapes",
        "materials",
        "lights",
        "two-point",
        "primaries",
        "penumbra",
        "prism",
        "cornell",
        "caustics",
        "spectrum",
        "gem",
        "drink",
        "product"
    ];

    /// A preset by name.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|preset| preset.name == name)
    }
}

impl Default for Preset {
    fn default() -> Self {
        Self::ALL[0]
    }
}
