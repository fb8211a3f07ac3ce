//! The controls that panels are made of. Each has a [`Caption`], which ties it to its key in the scene file.

mod caption;
mod choice;
mod color;
mod dialog;
mod layout;
mod number;
mod slider;
mod text;

pub use caption::{Caption, SceneTable, caption};
pub use choice::{Choice, actions, buttons, choice, drop_down, list_row, switch, tabs};
pub use color::{color, color_button, color_controls, swatch};
pub use dialog::{answer, modal};
pub use layout::{columns, fold, label, note, optional, row, section, unlabelled_row};
pub use number::{add_number, number, numbers, vector};
pub use slider::{SliderRow, fraction, slider};
pub use text::{text, words};
