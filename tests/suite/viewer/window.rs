//! The real window, on a display of its own (Xvfb), with the mouse and keys of xdotool.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use raylume::Scene;
use raylume::glam::DVec3;
use raylume::render::BackendChoice;
use tempfile::TempDir;

use super::{SCENE, rendered_on, wait_for};

const SCREEN: [usize; 2] = [1200, 700];
const BACKDROP: [u8; 4] = [17, 17, 17, 255];

/// A process that ends with the test.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = (self.0.kill(), self.0.wait());
    }
}

struct Desktop {
    viewer: Option<Running>,
    _server: Running,
    display: String,
    window: String,
    folder: TempDir,
    /// What renders the pictures that the window is compared with.
    backend: BackendChoice,
}

impl Desktop {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("scene.toml"), SCENE).unwrap();
        let mut server = Command::new("Xvfb");
        server.args(["-displayfd", "1", "-nolisten", "tcp", "-noreset", "-nocursor", "-screen", "0"]);
        server.arg(format!("{}x{}x24", SCREEN[0], SCREEN[1])).arg("-fbdir").arg(folder.path());
        let mut server = Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().expect("Xvfb"));
        let number = BufReader::new(server.0.stdout.as_mut().unwrap()).lines().next().expect("a display").unwrap();
        Self {
            viewer: None,
            _server: server,
            display: format!(":{number}"),
            window: String::new(),
            folder,
            backend: BackendChoice::Cpu,
        }
    }

    fn raylume(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_raylume"));
        command.args(arguments.split_whitespace()).current_dir(self.folder.path());
        command.env("DISPLAY", &self.display).env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    fn start(&mut self, arguments: &str, scale: f32) {
        let mut command = self.raylume(arguments);
        self.viewer = Some(Running(command.env("WINIT_X11_SCALE_FACTOR", scale.to_string()).spawn().unwrap()));
        self.find_window();
    }

    fn find_window(&mut self) {
        wait_for("the window", || {
            self.window = self.xdotool("search --onlyvisible --name Raylume");
            !self.window.is_empty()
        });
        self.xdotool("windowfocus --sync WINDOW mousemove 0 0");
    }

    fn xdotool(&self, line: &str) -> String {
        let (mut command, line) = (Command::new("xdotool"), line.replace("WINDOW", &self.window));
        let output = command.args(line.split_whitespace()).env("DISPLAY", &self.display).output().expect("xdotool");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    fn wait_for_title(&self, title: &str) {
        wait_for(title, || self.xdotool("getwindowname WINDOW") == title);
    }

    fn quit(&mut self) {
        self.xdotool("key ctrl+q");
        let mut viewer = self.viewer.take().unwrap();
        wait_for("the viewer to quit", || viewer.0.try_wait().unwrap().is_some());
        assert!(viewer.0.wait().unwrap().success());
    }

    fn saved(&self) -> Scene {
        Scene::load(self.folder.path().join("scene.toml")).unwrap()
    }

    /// The screen's rows. The server keeps them at the end of a file, as blue, green, red and a spare byte.
    fn screen(&self) -> Vec<Vec<[u8; 4]>> {
        let bytes = std::fs::read(self.folder.path().join("Xvfb_screen0")).unwrap();
        let pixels = bytes[bytes.len() - SCREEN[0] * SCREEN[1] * 4..].as_chunks::<4>().0;
        pixels.chunks(SCREEN[0]).map(|row| row.iter().map(|&[b, g, r, _]| [r, g, b, 255]).collect()).collect()
    }

    /// The picture's left, top, width and height, in a window wide enough to have the backdrop on both its sides.
    fn find_picture(screen: &[Vec<[u8; 4]>]) -> Option<[usize; 4]> {
        let rows = Vec::from_iter((0..SCREEN[1]).filter(|&y| screen[y][2] == BACKDROP));
        let (top, height) = (*rows.first()?, rows.len());
        let row = &screen[top + height / 2];
        let left = row.iter().position(|pixel| *pixel != BACKDROP)?;
        let width = row[left..].iter().position(|pixel| *pixel == BACKDROP)?;
        Some([left, top, width, height])
    }

    /// Waits until the window shows the PNG of `scene`, and returns where it shows `point`.
    fn wait_for_picture(&self, scene: &Scene, point: DVec3) -> [f64; 2] {
        let (mut expected, mut place) = (([0; 2], Vec::new()), [0; 4]);
        wait_for("the picture", || {
            let screen = self.screen();
            let Some(found @ [left, top, width, height]) = Self::find_picture(&screen) else { return false };
            let size = [width, height].map(|side| side as u32);
            if expected.0 != size {
                expected = (size, rendered_on(self.backend, scene.clone(), size));
            }
            place = found;
            let shown = screen[top..][..height].iter().flat_map(|row| row[left..][..width].as_flattened());
            shown.zip(&expected.1).all(|(a, b)| a.abs_diff(*b) <= 1)
        });
        let mut sized = scene.clone();
        [sized.render.width, sized.render.height] = expected.0;
        let [x, y] = raylume::PackedScene::new(&sized, &Default::default()).unwrap().view().project(point).unwrap();
        [place[0] as f64 + x, place[1] as f64 + y].map(f64::round)
    }
}

#[test]
fn orbit_pick_edit_undo_save_and_reopen() {
    let mut desktop = Desktop::new();
    let first = desktop.saved();
    desktop.start("view scene.toml --backend cpu", 1.0);
    desktop.xdotool("windowsize WINDOW 900 400 key m");
    desktop.wait_for_picture(&first, DVec3::ZERO);

    // All in one breath, as a quick hand on a slow machine gives it.
    desktop.xdotool("mousemove 200 80 mousedown 1 mousemove 220 80 mousemove 240 90 mouseup 1 key ctrl+s");
    wait_for("the orbit to be saved", || desktop.saved().camera != first.camera);
    let orbited = desktop.saved();
    let [x, y] = desktop.wait_for_picture(&orbited, DVec3::new(2.0, 0.5, 0.0));

    desktop.xdotool(&format!("mousemove {x} {y} click 1 key Delete"));
    desktop.wait_for_title("*scene.toml - Raylume");
    desktop.xdotool("key ctrl+z");
    desktop.wait_for_title("scene.toml - Raylume");
    desktop.xdotool("key ctrl+shift+z");
    desktop.wait_for_title("*scene.toml - Raylume");
    desktop.xdotool("key ctrl+q");
    wait_for("the question", || desktop.screen()[200][2] != BACKDROP);
    desktop.xdotool("key Escape");
    wait_for("the question to go", || desktop.screen()[200][2] == BACKDROP);
    desktop.xdotool("key ctrl+s");
    desktop.wait_for_title("scene.toml - Raylume");
    desktop.quit();
    let mut expected = orbited;
    expected.objects.remove(1);
    assert_eq!(desktop.saved(), expected);

    desktop.start("view scene.toml --backend cpu", 1.0);
    desktop.xdotool("windowsize WINDOW 1000 450 key m");
    desktop.wait_for_picture(&expected, DVec3::ZERO);
}

#[test]
fn an_edit_outlives_hiding_and_any_size_at_any_scale() {
    for scale in [1.5, 2.0] {
        let mut desktop = Desktop::new();
        let mut scene = desktop.saved();
        desktop.start("view scene.toml --backend cpu", scale);
        desktop.xdotool("windowsize WINDOW 1200 420 key m");
        let [x, y] = desktop.wait_for_picture(&scene, DVec3::new(2.4, 0.9, 0.5));
        desktop.xdotool(&format!("mousemove {x} {y} click 1 key Delete"));
        desktop.wait_for_title("*scene.toml - Raylume");
        for change in
            ["windowsize WINDOW 1 1", "windowsize WINDOW 20000 200", "windowsize WINDOW 5000 300", "windowunmap WINDOW"]
        {
            desktop.xdotool(&format!("{change} sleep 0.4"));
        }
        desktop.xdotool("windowsize WINDOW 1200 400 windowmap --sync WINDOW");
        scene.objects.remove(1);
        desktop.wait_for_picture(&scene, DVec3::ZERO);
    }
}

#[test]
fn an_edit_outlives_the_loss_of_the_window_and_its_surface() {
    let mut desktop = Desktop::new();
    let mut scene = desktop.saved();
    desktop.start("view scene.toml --backend cpu", 1.0);
    desktop.xdotool("windowsize WINDOW 900 400 key m");
    let [x, y] = desktop.wait_for_picture(&scene, DVec3::new(2.0, 0.5, 0.0));
    let menus = |desktop: &Desktop| Vec::from_iter(desktop.screen()[..28].iter().map(|row| row[..500].to_vec()));
    let before = menus(&desktop);
    desktop.xdotool(&format!("mousemove {x} {y} click 1 key Delete"));
    scene.objects.remove(1);
    desktop.wait_for_picture(&scene, DVec3::ZERO);

    desktop.xdotool("windowclose WINDOW");
    desktop.find_window();
    desktop.xdotool("windowsize WINDOW 900 400");
    desktop.wait_for_picture(&scene, DVec3::ZERO);
    assert!(menus(&desktop) == before, "the new device has the fonts too");
    desktop.xdotool("key ctrl+s");
    wait_for("the save", || desktop.saved() == scene);
}

#[test]
fn the_gpus_picture_is_shown_through_resizing_and_the_loss_of_the_window() {
    let mut desktop = Desktop::new();
    let mut scene = desktop.saved();
    desktop.start("view scene.toml --backend gpu", 1.0);
    desktop.backend = BackendChoice::Gpu;
    desktop.xdotool("windowsize WINDOW 800 420 sleep 0.2 windowsize WINDOW 900 400 key m");
    let [x, y] = desktop.wait_for_picture(&scene, DVec3::new(2.0, 0.5, 0.0));
    desktop.xdotool(&format!("mousemove {x} {y} click 1 key Delete"));
    desktop.wait_for_title("*scene.toml - Raylume");
    scene.objects.remove(1);

    desktop.xdotool("windowclose WINDOW");
    desktop.find_window();
    desktop.xdotool("windowsize WINDOW 900 400");
    desktop.wait_for_picture(&scene, DVec3::ZERO);
}

#[test]
fn with_no_command_it_opens_the_default_preset() {
    let mut desktop = Desktop::new();
    desktop.start("", 1.0);
    desktop.wait_for_title("showcase - Raylume");
    desktop.quit();
}

#[test]
fn no_display_and_no_adapter_are_told_with_the_cure() {
    let desktop = Desktop::new();
    let mut no_adapter = desktop.raylume("view scene.toml");
    for variable in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"] {
        no_adapter.env(variable, desktop.folder.path().join("no-driver.json"));
    }
    let no_display = desktop.raylume("view scene.toml").env_remove("DISPLAY").output().unwrap();
    for (output, cause) in [(no_adapter.output().unwrap(), "no graphics adapter"), (no_display, "no display")] {
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
        assert!(message.contains(cause) && message.contains("raylume render") && !message.contains(".rs"), "{message}");
    }
}
