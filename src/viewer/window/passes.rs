//! Splits the input of a slow frame, so that no gesture is lost in it.

use egui::{Event, RawInput};

/// egui sees only where the pointer ends up in a pass, so a press, a move and a release that come together are no
/// drag to it. Each button's event therefore gets a pass of its own.
pub fn split(mut input: RawInput) -> Vec<RawInput> {
    let is_button = |event: &Event| matches!(event, Event::PointerButton { .. });
    let events = std::mem::take(&mut input.events);
    let mut runs = events.chunk_by(|a, b| !is_button(a) && !is_button(b)).map(<[Event]>::to_vec);
    let rest = RawInput { dropped_files: Vec::new(), ..input.clone() };
    let first = RawInput { events: runs.next().unwrap_or_default(), ..input };
    std::iter::once(first).chain(runs.map(|events| RawInput { events, ..rest.clone() })).collect()
}
