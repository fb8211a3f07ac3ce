//! What is painted: in a small window no text covers another or is cut off.
//!
//! The harness itself fails any test in which a character has no glyph.

use egui::epaint::TextShape;
use egui::{Key, Rect, Role, Shape};
use egui_kittest::kittest::Queryable;

use super::User;

const SIZES: [[f32; 2]; 3] = [[1000.0, 600.0], [800.0, 500.0], [640.0, 400.0]];
const TWO_FRAMES: &str = "2\n\nO 0 0 0\nH 1 0 0\n2\n\nO 0 0 0\nH 0 1 0\n";

/// Each text of the last pass, with the rectangle that clips it.
pub fn texts(user: &User) -> Vec<(TextShape, Rect)> {
    let mut shapes = Vec::from_iter(user.harness.output().shapes.iter().map(|it| (&it.shape, it.clip_rect)));
    let mut found = Vec::new();
    while let Some((shape, clip)) = shapes.pop() {
        match shape {
            Shape::Vec(parts) => shapes.extend(parts.iter().map(|part| (part, clip))),
            Shape::Text(text) => found.push((text.clone(), clip)),
            _ => {}
        }
    }
    found
}

fn assert_is_legible(user: &mut User) {
    for _ in 0..4 {
        user.until("the viewer to rest", |user| user.studio().is_at_rest());
    }
    let window = user.harness.ctx.content_rect();
    let mut placed: Vec<(String, Rect)> = Vec::new();
    for (text, clip) in texts(user) {
        let words = text.galley.text().to_owned();
        let whole = text.visual_bounding_rect().shrink(1.0);
        let shown = whole.intersect(clip);
        // A list may be scrolled up and down, but nothing sideways.
        if whole.is_positive() && whole.y_range().intersects(clip.y_range()) {
            let room = clip.intersect(window).x_range();
            assert!(room.contains(whole.left()) && room.contains(whole.right()), "{words:?} is cut off in {window}");
            let covered = placed.iter().find(|(_, other)| other.intersects(shown));
            assert!(covered.is_none(), "{words:?} covers {covered:?} in {window}");
            placed.push((words, shown));
        }
    }
}

#[test]
fn every_page_and_tool_is_legible_in_a_small_window() {
    for size in SIZES {
        for (mut user, subject) in [(User::new(), [-1.0, 1.0, 0.0]), (User::with("run.xyz", TWO_FRAMES), [0.0; 3])] {
            user.resize(size);
            user.key(Key::M);
            assert_is_legible(&mut user);
            for page in ["Lights", "Material", "Objects", "Camera", "Render", "Probe", "Inspect rays"] {
                user.click(page);
                assert_is_legible(&mut user);
            }
            user.click_at(subject);
            assert_is_legible(&mut user);
            for page in ["Rays", "Chosen ray", "Pixel"] {
                user.click(page);
                assert_is_legible(&mut user);
            }
            assert!(user.studio().picture().unwrap().1.height() > 80.0);
        }
    }
}

#[test]
fn every_dialog_has_its_buttons_in_the_smallest_window() {
    let mut user = User::new();
    user.resize([640.0, 400.0]);
    let assert_shows = |user: &User, name: &str| {
        let button = user.harness.get_by_role_and_label(Role::Button, name).rect();
        assert!(user.harness.ctx.content_rect().shrink(10.0).contains_rect(button), "{name} is at {button}");
    };
    for key in [Key::O, Key::E] {
        user.ctrl(key);
        assert_shows(&user, "Cancel");
        user.name_file("absent.gif");
        assert_shows(&user, "Cancel");
        user.click("Cancel");
    }
    user.key(Key::F1);
    assert_shows(&user, "Close");
}

#[test]
fn the_colour_picker_has_all_its_glyphs() {
    let mut user = User::new();
    user.harness.query_all_by_role(Role::ColorWell).next().unwrap().click();
    user.harness.run_steps(4);
    assert!(texts(&user).iter().any(|(text, _)| text.galley.text() == "📋"));
}
