//! The keys of `[[models]]`.

use std::path::PathBuf;

use crate::error::Invalid;
use crate::scene::file::data::Data;
use crate::scene::file::field::{Field, Schema, choose};
use crate::scene::file::in_memory;
use crate::scene::file::node::Node;
use crate::scene::file::record::{Keys, Record};
use crate::scene::{Format, Model, ModelSource};

impl Model {
    /// The keys of particle files that are not at their defaults.
    pub(crate) fn particle_keys(&self) -> Vec<String> {
        let written =
            Self { topology: self.topology.clone(), particles: self.particles.clone(), ..Self::blank() }.write();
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
        keys.required("file", &mut self.source);
        let mut format = self.stated_format();
        keys.key("format", &mut format);
        self.format = format.map(|format| format.name().to_owned());
        keys.key("topology", &mut self.topology);
        keys.key("variant", &mut self.variant);
        keys.key("material", &mut self.material);
        keys.key("opacity", &mut self.opacity);
        keys.key("scale", &mut self.scale);
        keys.key("rotate", &mut self.rotate);
        keys.key("translate", &mut self.translate);
        keys.key("lights", &mut self.lights);
        super::particles::keys(&mut self.particles, keys);
    }
}

impl Field for ModelSource {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        in_memory::refuse_marker(node)?;
        PathBuf::read(node).map(Self::File)
    }

    fn write(&self) -> Option<Data> {
        if let Self::File(path) = self { path.write() } else { Some(in_memory::marker()) }
    }

    fn schema() -> Schema {
        PathBuf::schema()
    }
}

impl Field for Format {
    fn read(node: Node<'_>) -> Result<Self, Invalid> {
        let choices = Vec::from_iter(Self::all().map(|format| (format.name(), format)));
        node.text().and_then(Self::named).map_or_else(|| choose(node, &choices), Ok)
    }

    fn write(&self) -> Option<Data> {
        Some(Data::text(self.name()))
    }

    fn schema() -> Schema {
        serde_json::json!({ "enum": Vec::from_iter(Self::all().map(Self::name)) })
    }
}
