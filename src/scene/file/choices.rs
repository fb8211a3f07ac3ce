//! For `auto = true`: the automatic choices of a bare data file, as overrides of the keys that a scene leaves out.

use toml_edit::Table;

use super::Override;
use super::data::{Data, Entry};
use super::keys::root;
use super::node::Node;
use super::text::Text;
use crate::error::Error;
use crate::scene::Scene;

/// The keys of a table that settle one matter between them. If a scene states one, the choice of none is used.
const ALTERNATIVES: [(&str, &[&str]); 2] =
    [("camera", &["direction", "position", "from_model"]), ("sky", &["color", "top", "bottom", "map", "intensity"])];

/// The keys that a scene's text gives, with its overrides.
pub(crate) struct StatedKeys(Table);

impl StatedKeys {
    pub(super) fn new(text: &Text, overrides: &[Override]) -> Result<Self, Error> {
        let mut root = text.parse()?.into_table();
        overrides.iter().try_for_each(|change| change.apply(&mut root))?;
        Ok(Self(root))
    }

    /// A scene that was made in code states the keys that are not at their defaults.
    pub fn of_scene(scene: &Scene) -> Result<Self, Error> {
        Self::new(&Text::new("scene", &scene.to_toml()), &[])
    }

    /// Whether the key at `path` is stated, or one of its alternatives.
    pub fn settles(&self, path: &[&str]) -> bool {
        let has = |path: &[&str]| path.iter().try_fold(Node::Table(&self.0), |node, step| node.child(step)).is_some();
        let is_among =
            |(table, keys): &&(&str, &[&str])| path[0] == *table && path.get(1).is_some_and(|key| keys.contains(key));
        has(path) || ALTERNATIVES.iter().filter(is_among).any(|(table, keys)| keys.iter().any(|key| has(&[table, key])))
    }

    /// What turns `before` into `after`, for each key that is not stated. Of the models, only the first counts.
    pub fn choices(&self, before: &Scene, after: &Scene) -> Result<Vec<Override>, Error> {
        let mut choices = Vec::new();
        self.collect(&[], &root::sections(before), &root::sections(after), &mut choices);
        choices.iter().map(|choice| Ok(choice.parse::<Override>()?.standing_for("auto = true"))).collect()
    }

    fn collect(&self, path: &[&str], before: &[Entry], after: &[Entry], choices: &mut Vec<String>) {
        for entry in after {
            let old = before.iter().find(|old| old.key == entry.key).and_then(|old| old.value.as_ref());
            let path = [path, &[entry.key.as_str()]].concat();
            match (&path[..], old, entry.needed()) {
                (["models"], Some(Data::List(old)), Some(Data::List(new))) => {
                    self.collect(&["models", "0"], old[0].entries(), new[0].entries(), choices);
                }
                ([_], Some(Data::Table(old)), Some(Data::Table(new))) => self.collect(&path, old, new, choices),
                (_, _, Some(new)) if old != Some(new) && !self.settles(&path) => {
                    choices.push(format!("{}={new}", path.join(".")));
                }
                _ => {}
            }
        }
    }
}
