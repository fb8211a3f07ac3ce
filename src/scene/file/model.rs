//! The keys of `[[models]]`.

use super::record::{Keys, Record};
use crate::scene::Model;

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
        super::particles::keys(&mut self.particles, keys);
    }
}
