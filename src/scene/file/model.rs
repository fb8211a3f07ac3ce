//! The keys of `[[models]]`.

use super::field::choices;
use super::record::{Keys, Record};
use crate::scene::{Model, ParticleOptions, ParticleStyle, TypeOptions};

impl Record for Model {
    fn blank() -> Self {
        Self::new("")
    }

    fn keys(&mut self, keys: &mut Keys<'_>) {
        keys.key("name", &mut self.name);
        keys.required("file", &mut self.file);
        keys.key("material", &mut self.material);
        keys.key("scale", &mut self.scale);
        keys.key("rotate", &mut self.rotate);
        keys.key("translate", &mut self.translate);
        particle_keys(&mut self.particles, keys);
    }
}

fn particle_keys(options: &mut ParticleOptions, keys: &mut Keys<'_>) {
    keys.key("style", &mut options.style);
    keys.key("radius", &mut options.radius);
    keys.key("types", &mut options.types);
}

choices!(ParticleStyle, "spheres" => ParticleStyle::Spheres);

impl Record for TypeOptions {
    fn blank() -> Self {
        Self::default()
    }

    fn keys(&mut self, keys: &mut Keys<'_>) {
        keys.key("color", &mut self.color);
        keys.key("radius", &mut self.radius);
        keys.key("hide", &mut self.hide);
    }
}
