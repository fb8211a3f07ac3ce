//! The keys of `[[models]]`.

use super::field::Field;
use super::record::{Keys, Record};
use crate::scene::Model;

impl Model {
    /// The keys of particle files that are not at their defaults.
    pub(crate) fn particle_keys(&self) -> Vec<String> {
        let written = Self { particles: self.particles.clone(), ..Self::blank() }.write();
        let keys = written.iter().flat_map(|table| table.needed()).map(|(key, _)| key.get().to_owned());
        keys.filter(|key| key != "file").collect()
    }
}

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
        keys.key("lights", &mut self.lights);
        super::particles::keys(&mut self.particles, keys);
    }
}
