//! Solo and mute: ways to see what each light does. They are not part of the scene.

use std::collections::BTreeSet;

use crate::scene::{Light, Lights};

#[derive(Debug, Default, PartialEq)]
pub struct SoloMute {
    pub solo: Option<usize>,
    pub muted: BTreeSet<usize>,
}

impl SoloMute {
    pub fn is_on(&self) -> bool {
        *self != Self::default()
    }

    pub fn shines(&self, light: usize) -> bool {
        self.solo.map_or(!self.muted.contains(&light), |solo| solo == light)
    }

    pub fn toggle_solo(&mut self, light: usize) {
        self.solo = (self.solo != Some(light)).then_some(light);
    }

    pub fn toggle_mute(&mut self, light: usize) {
        if !self.muted.remove(&light) {
            self.muted.insert(light);
            self.solo.take_if(|solo| *solo == light);
        }
    }

    /// The lights, with those that are off at zero intensity so that each keeps its index. None if all shine.
    pub fn applied_to(&self, lights: &[Light]) -> Option<Lights> {
        let dimmed = |(index, light): (usize, &Light)| {
            Light::new(light.kind(), light.color(), if self.shines(index) { light.intensity() } else { 0.0 }).ok()
        };
        self.is_on().then(|| Lights::list(lights.iter().enumerate().filter_map(dimmed)).ok())?
    }

    /// Renumbers the lights after one that has been removed.
    pub fn remove(&mut self, light: usize) {
        let shifted = |index: usize| (index != light).then(|| index - usize::from(index > light));
        self.solo = self.solo.and_then(shifted);
        self.muted = self.muted.iter().copied().filter_map(shifted).collect();
    }
}
