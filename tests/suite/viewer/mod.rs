//! The viewer, driven as a user drives it: through its widgets, and in `window` through a real window.

mod atoms;
mod files;
mod keys;
mod layout;
mod panels;
mod picture;
mod window;

use std::cell::{Ref, RefCell};
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::{Event, Key, Modifiers, PointerButton, Pos2, Role};
use egui_kittest::kittest::{NodeT, Queryable};
use egui_kittest::{Harness, Node};
use raylume::glam::DVec3;
use raylume::output::Difference;
use raylume::render::BackendChoice;
use raylume::scene::Source;
use raylume::viewer::{Launch, Picture, Studio};
use raylume::{Light, Renderer, RendererOptions, Scene};
use tempfile::TempDir;

/// Long enough for the slowest machine; it only keeps a fault from hanging the tests.
const PATIENCE: Duration = Duration::from_secs(120);

const SCENE: &str = r#"# Two things on a floor.
[camera]
position = [0, 2, 8]
target = [0, 1, 0]

[render]
width = 400
height = 300
samples = 2
shadow_floor = 0

[[lights]]
position = [-2, 3.5, 1] # the key
radius = 0.2

[[lights]]
position = [3, 9, 12]
intensity = 0.3

[[spheres]]
name = "ball"
center = [-1, 1, 0]
radius = 1
material = "glass"

[[boxes]]
name = "crate"
center = [2, 0.5, 0]
size = [1, 1, 1]

[[planes]]
point = [0, 0, 0]
normal = [0, 1, 0]
"#;

/// Calls `is_done` until it is true.
fn wait_for(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_done() {
        assert!(start.elapsed() < PATIENCE, "waited in vain for {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn on(backend: BackendChoice) -> RendererOptions {
    RendererOptions { backend, ..RendererOptions::default() }
}

/// The pixels of the PNG that `scene` renders to at this size.
fn rendered(scene: Scene, size: [u32; 2]) -> Vec<u8> {
    rendered_on(BackendChoice::Cpu, scene, size)
}

fn rendered_on(backend: BackendChoice, mut scene: Scene, size: [u32; 2]) -> Vec<u8> {
    [scene.render.width, scene.render.height] = size;
    Renderer::new(&on(backend)).unwrap().render(&scene).unwrap().to_rgba8(&scene)
}

/// A viewer without a window, and a folder for its files.
struct User {
    harness: Harness<'static>,
    studio: Rc<RefCell<Option<Studio>>>,
    folder: TempDir,
}

impl User {
    fn new() -> Self {
        Self::with("scene.toml", SCENE)
    }

    fn with(name: &str, text: &str) -> Self {
        Self::with_options(name, text, if name.ends_with(".toml") { &[] } else { &["render.samples=1"] })
    }

    fn with_options(name: &str, text: &str, overrides: &[&str]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), text).unwrap();
        let source = Source::File(folder.path().join(name));
        let overrides: Vec<_> = overrides.iter().map(|text| text.parse().unwrap()).collect();
        let launch =
            Launch { opened: source.open(&overrides).unwrap(), source, overrides, options: on(BackendChoice::Cpu) };
        let studio = Rc::new(RefCell::new(None));
        let to_make = Rc::clone(&studio);
        let to_run = Rc::clone(&studio);
        let builder = Harness::builder().with_size([760.0, 1300.0]);
        let builder =
            builder.with_context_setup(move |context| *to_make.borrow_mut() = Some(Studio::new(context, launch)));
        let harness = builder.build_ui(move |ui| to_run.borrow_mut().as_mut().unwrap().ui(ui));
        let mut user = Self { harness, studio, folder };
        user.rest();
        user
    }

    fn studio(&self) -> Ref<'_, Studio> {
        Ref::map(self.studio.borrow(), |studio| studio.as_ref().unwrap())
    }

    fn scene(&self) -> Scene {
        self.studio().document().scene().clone()
    }

    fn light(&self, index: usize) -> Light {
        self.scene().lights.as_slice()[index]
    }

    fn is_edited(&self) -> bool {
        self.studio().document().is_edited()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    fn write(&self, name: &str, text: &str) {
        let draft = self.path("draft");
        std::fs::write(&draft, text).unwrap();
        std::fs::rename(draft, self.path(name)).unwrap();
    }

    fn until(&mut self, what: &str, is_done: impl Fn(&Self) -> bool) {
        wait_for(what, || {
            self.harness.step();
            is_done(self)
        });
        self.harness.run_steps(2);
    }

    /// Waits until all work is done, and returns the picture.
    fn rest(&mut self) -> Arc<Picture> {
        for _ in 0..2 {
            self.until("the viewer to rest", |user| user.studio().is_at_rest());
        }
        self.try_frame().expect("a picture")
    }

    fn resize(&mut self, size: [f32; 2]) {
        self.harness.set_size(size.into());
        self.harness.run_steps(4);
    }

    fn try_frame(&self) -> Option<Arc<Picture>> {
        self.studio().picture().map(|(frame, _)| Arc::clone(frame))
    }

    /// Checks that the finished picture is what `scene` renders to.
    fn assert_shows(&mut self, scene: Scene) {
        let frame = self.rest();
        let expected = rendered(scene, frame.size);
        let differences = frame.pixels().as_flattened().iter().zip(&expected).map(|(a, b)| a.abs_diff(*b));
        assert!(differences.max() <= Some(1), "{:?}", Difference::between(frame.pixels().as_flattened(), &expected));
    }

    fn sees(&self, text: &str) -> bool {
        self.harness.query_all_by_label_contains(text).next().is_some()
    }

    /// Clicks the last control of this name, which is the one in front.
    fn click(&mut self, name: &str) {
        let is_control =
            |node: &Node<'_>| ![Role::Label, Role::Slider, Role::SpinButton].contains(&node.accesskit_node().role());
        let control = self.harness.query_all_by_label(name).rfind(is_control);
        control.unwrap_or_else(|| panic!("there is no control called {name}")).click();
        self.harness.run_steps(4);
    }

    fn clicks(&mut self, names: &[&str]) {
        names.iter().for_each(|name| self.click(name));
    }

    /// Types into a number's field, and leaves it open.
    fn start_typing(&mut self, name: &str, text: &str) {
        self.harness.get_by_role_and_label(Role::SpinButton, name).focus();
        self.harness.run_steps(2);
        self.harness.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.type_text(text);
    }

    fn set(&mut self, name: &str, text: &str) {
        self.start_typing(name, text);
        self.key(Key::Enter);
    }

    fn type_text(&mut self, text: &str) {
        self.harness.event(Event::Text(text.to_owned()));
        self.harness.run_steps(2);
    }

    /// Answers a file dialog.
    fn name_file(&mut self, name: &str) {
        self.type_text(name);
        self.key(Key::Enter);
    }

    fn key(&mut self, key: Key) {
        self.harness.key_press(key);
        self.harness.run_steps(4);
    }

    fn ctrl(&mut self, key: Key) {
        self.harness.key_press_modifiers(Modifiers::COMMAND, key);
        self.harness.run_steps(4);
    }

    /// Where a point of the scene shows in the window.
    fn place_of(&mut self, point: impl Into<DVec3>) -> Pos2 {
        let (frame, picture) = (self.rest(), self.studio().picture().unwrap().1);
        let [x, y] = frame.stage.packed.view().project(point.into()).unwrap();
        picture.min + egui::vec2(x as f32, y as f32) * picture.height() / frame.size[1] as f32
    }

    /// Presses at the first place, moves through the others and lets go.
    fn stroke(&mut self, button: PointerButton, places: &[Pos2]) {
        let press = |pos, pressed| Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE };
        let moves = places[1..].iter().map(|place| Event::PointerMoved(*place));
        let start = [Event::PointerMoved(places[0]), press(places[0], true)];
        for event in start.into_iter().chain(moves).chain([press(places[places.len() - 1], false)]) {
            self.harness.event(event);
            self.harness.step();
        }
        self.harness.run_steps(4);
    }

    fn click_at(&mut self, point: impl Into<DVec3>) {
        let place = self.place_of(point);
        self.stroke(PointerButton::Primary, &[place]);
    }

    fn drag(&mut self, from: Pos2, by: [f32; 2]) {
        let by = egui::Vec2::from(by);
        self.stroke(PointerButton::Primary, &[from, from + by * 0.4, from + by * 0.7, from + by]);
    }

    fn orbit(&mut self) {
        let corner = self.studio().picture().unwrap().1.left_bottom();
        self.drag(corner + egui::vec2(8.0, -8.0), [60.0, 0.0]);
    }
}
