//! Messages that float over the picture until what they tell of is dealt with.

use egui::{Align2, Context, Rect, RichText, Ui, vec2};

use super::theme;
use crate::viewer::command::{self, Command, FileCommand};
use crate::viewer::editor::{Audition, Editor};
use crate::viewer::files::{Files, Trouble};

pub fn show(
    context: &Context,
    area: Rect,
    editor: &mut Editor,
    files: &mut Files,
    tracer_error: Option<String>,
    commands: &mut Vec<Command>,
) {
    if context.input(|input| !input.raw.hovered_files.is_empty()) {
        let painter = context.layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("drop")));
        painter.rect_filled(area, 0, egui::Color32::from_black_alpha(170));
        let font = egui::FontId::proportional(24.0);
        painter.text(area.center(), Align2::CENTER_CENTER, "Drop to open", font, egui::Color32::WHITE);
    }
    if files.trouble.is_none() && tracer_error.is_none() && !editor.audition.is_on() {
        return;
    }
    let place = egui::Area::new(egui::Id::unique("banners")).pivot(Align2::CENTER_TOP);
    place.fixed_pos(area.center_top() + vec2(0.0, 10.0)).show(context, |ui| {
        ui.set_max_width((area.width() - 60.0).clamp(120.0, 760.0));
        if files.trouble.as_ref().is_some_and(|trouble| is_dismissed(ui, trouble, commands)) {
            files.trouble = None;
        }
        if let Some(error) = tracer_error {
            let answers = if editor.document.can_undo() { &["Undo the last edit"][..] } else { &[] };
            let answer = banner(ui, "The picture cannot follow the scene.", &error, answers);
            commands.extend(answer.map(|_| command::UNDO.command));
        }
        let silence = match editor.audition.solo {
            Some(solo) => format!("Only light {} shines.", solo + 1),
            None => format!("{} muted.", super::status::count(editor.audition.muted.len(), "light")),
        };
        if editor.audition.is_on() && banner(ui, &silence, "", &["Turn all on"]).is_some() {
            editor.audition = Audition::default();
        }
    });
}

fn is_dismissed(ui: &mut Ui, trouble: &Trouble, commands: &mut Vec<Command>) -> bool {
    let answer = match trouble {
        Trouble::Broken(error) => {
            banner(ui, "The file on disk has a fault. This is its last good scene.", error, &["Dismiss"])
        }
        Trouble::Failed(what, error) => banner(ui, what, error, &["Dismiss"]),
        Trouble::Changed => banner(
            ui,
            "The file has changed on disk, and you have unsaved edits.",
            "",
            &["Keep my edits", "Load the file"],
        ),
    };
    commands.extend((answer == Some(1)).then_some(Command::File(FileCommand::Reload)));
    answer.is_some()
}

/// Returns the index of the button that was clicked.
fn banner(ui: &mut Ui, headline: &str, detail: &str, answers: &[&str]) -> Option<usize> {
    let frame = egui::Frame::popup(ui.style()).inner_margin(egui::Margin::symmetric(12, 7));
    let contents = |ui: &mut Ui| {
        let head = ui.horizontal_wrapped(|ui| {
            ui.colored_label(theme::WARNING, headline);
            Vec::from_iter(answers.iter().map(|answer| ui.button(*answer).clicked()))
        });
        if !detail.is_empty() {
            ui.add(egui::Label::new(RichText::new(detail).monospace()).selectable(true).wrap());
        }
        head.inner.into_iter().position(|clicked| clicked)
    };
    frame.show(ui, contents).inner
}
