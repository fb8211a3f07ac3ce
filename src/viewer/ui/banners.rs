//! Messages that float over the picture until their cause is dealt with.

use egui::{Align2, Context, Rect, RichText, Ui, vec2};

use super::{theme, wording};
use crate::viewer::command::{self, FileCommand, UiCommand};
use crate::viewer::editor::{Editor, SoloMute};
use crate::viewer::files::{FileManager, FileProblem};

pub fn show(
    context: &Context,
    area: Rect,
    editor: &mut Editor,
    files: &mut FileManager,
    tracer_error: Option<String>,
    commands: &mut Vec<UiCommand>,
) {
    if context.input(|input| !input.raw.hovered_files.is_empty()) {
        let painter = context.layer_painter(egui::LayerId::new(egui::Order::Foreground, egui::Id::unique("drop")));
        painter.rect_filled(area, 0, egui::Color32::from_black_alpha(170));
        let font = egui::FontId::proportional(24.0);
        painter.text(area.center(), Align2::CENTER_CENTER, "Drop to open", font, egui::Color32::WHITE);
    }
    if files.problem.is_none() && tracer_error.is_none() && !editor.solo_mute.is_on() {
        return;
    }
    let place = egui::Area::new(egui::Id::unique("banners")).pivot(Align2::CENTER_TOP);
    place.fixed_pos(area.center_top() + vec2(0.0, 10.0)).show(context, |ui| {
        ui.set_max_width((area.width() - 60.0).clamp(120.0, 760.0));
        if files.problem.as_ref().is_some_and(|problem| problem_banner(ui, problem, commands)) {
            files.problem = None;
        }
        if let Some(error) = tracer_error {
            let answers = if editor.document.can_undo() { &["Undo the last edit"][..] } else { &[] };
            let answer = banner(ui, "The scene cannot be rendered.", &error, answers);
            commands.extend(answer.map(|_| command::UNDO.command));
        }
        let headline = match editor.solo_mute.solo {
            Some(solo) => format!("Only light {} shines.", solo + 1),
            None => format!("{} muted.", super::status::count(editor.solo_mute.muted.len(), "light")),
        };
        if editor.solo_mute.is_on() && banner(ui, &headline, "", &["Turn all on"]).is_some() {
            editor.solo_mute = SoloMute::default();
        }
    });
}

/// Returns whether the user dismissed it.
fn problem_banner(ui: &mut Ui, problem: &FileProblem, commands: &mut Vec<UiCommand>) -> bool {
    let answer = match problem {
        FileProblem::Broken(error) => {
            banner(ui, "The file on disk has a fault. This is its last good scene.", error, &["Dismiss"])
        }
        FileProblem::Failed(what, error) => banner(ui, what, error, &["Dismiss"]),
        FileProblem::Changed => banner(
            ui,
            "The file has changed on disk, and you have unsaved edits.",
            "",
            &["Keep my edits", "Load the file"],
        ),
    };
    commands.extend((answer == Some(1)).then_some(UiCommand::File(FileCommand::Reload)));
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
            ui.add(egui::Label::new(RichText::new(wording::of_text(detail)).monospace()).selectable(true).wrap());
        }
        head.inner.into_iter().position(|clicked| clicked)
    };
    frame.show(ui, contents).inner
}
