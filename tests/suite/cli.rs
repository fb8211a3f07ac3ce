//! The `raylume` command, run as a user runs it.

use std::fs;
use std::process::{Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

const BALL: &str = "[render]\nwidth = 33\nheight = 17\nsamples = 1\n[[spheres]]\nradius = 1\n";
const WATER: &str = "3\n\nO 0 0 0\nH 0.76 0.59 0\nH -0.76 0.59 0\n";

/// A folder to run in, with `ball.toml` and `water.xyz`.
pub struct Desk(pub TempDir);

impl Desk {
    pub fn new() -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        desk.put("ball.toml", BALL);
        desk.put("water.xyz", WATER);
        desk
    }

    pub fn put(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn picture(&self, name: &str) -> image::DynamicImage {
        image::load_from_memory(&self.read(name)).unwrap()
    }

    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_raylume"));
        command
            .args(line.split_whitespace())
            .current_dir(self.0.path())
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY");
        command
    }

    /// The command on a machine with no graphics driver.
    pub fn without_adapter(&self, line: &str) -> Output {
        let mut command = self.command(line);
        for variable in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES", "__EGL_VENDOR_LIBRARY_FILENAMES"] {
            command.env(variable, self.0.path().join("no-driver.json"));
        }
        command.output().unwrap()
    }

    /// Runs a command that must succeed, and returns its stdout.
    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.run(line)).unwrap()
    }
}

#[track_caller]
pub fn assert_one_error(output: &Output, parts: &[&str]) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(1), "{message}");
    assert!(message.starts_with("error: ") && message.matches("error: ").count() == 1, "{message}");
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn render_writes_the_picture_and_its_stats() {
    let desk = Desk::new();
    let stats = desk.json("render ball.toml -o out.png --backend cpu --size 40x30 --samples 2 --stats -");
    assert_eq!((&stats["backend"], &stats["rays"]["camera"]), (&json!("cpu"), &json!(2400)));
    assert!(stats["device"].is_string() && stats["rays"].as_object().unwrap().len() == 5);
    assert!(stats["traced_shadow_rays"].as_u64().unwrap() <= stats["rays"]["shadow"].as_u64().unwrap());
    assert!(["load", "build", "render", "write"].iter().all(|key| stats["seconds"][key].as_f64().unwrap() > 0.0));
    let picture = desk.picture("out.png").into_rgb8();
    assert_eq!(picture.dimensions(), (40, 30));
    let [r, g, _] = picture[(20, 15)].0;
    let [sky_r, _, sky_b] = picture[(0, 0)].0;
    assert!(r > g && sky_b > sky_r, "a red ball against a bluish sky");

    assert_eq!(desk.run("render ball.toml -o out.exr --backend gpu --stats stats.json"), "");
    let stats: Value = serde_json::from_slice(&desk.read("stats.json")).unwrap();
    assert_eq!((&stats["backend"], stats.get("rays")), (&json!("gpu"), None));
    assert_eq!(desk.picture("out.exr").color(), image::ColorType::Rgba32F);
}

#[test]
fn the_thread_count_changes_no_byte() {
    let desk = Desk::new();
    for format in ["png", "exr"] {
        for threads in [1, 3] {
            desk.run(&format!("render --preset glass --size 201x150 --samples 2 --backend cpu --threads {threads} -o {threads}.{format}"));
        }
        assert!(desk.read(&format!("1.{format}")) == desk.read(&format!("3.{format}")));
    }
}

#[test]
fn no_sky_bleeds_into_a_transparent_picture() {
    let desk = Desk::new();
    let glow = "spheres.0.material={color=[0,0,0],specular=0,emission=[0.5,0,0]}";
    for backend in ["cpu", "gpu"] {
        desk.run(&format!("render ball.toml -o out.png --backend {backend} --samples 16 --transparent --set sky.color=green --set {glow}"));
        let picture = desk.picture("out.png").into_rgba8();
        assert!(picture.pixels().any(|pixel| (1..255).contains(&pixel[3])) && picture[(0, 0)][3] == 0);
        assert!(picture.pixels().all(|pixel| pixel[3] == 0 || pixel.0[..3] == [188, 0, 0]));
    }
}

#[test]
fn a_data_file_is_models_0_and_its_rig_can_be_changed() {
    let desk = Desk::new();
    let brightness = |options: &str| {
        desk.run(&format!(
            "render water.xyz -o out.png --backend cpu --size 48x32 --samples 1 --set sky.background=[0,0,0] {options}"
        ));
        desk.picture("out.png").into_rgb8().iter().map(|&level| u32::from(level)).sum::<u32>()
    };
    let plain = brightness("");
    assert_eq!(brightness("--set lights.0.type=directional"), plain);
    assert!(brightness("--set lights.0.intensity=0.1") < plain);
    assert!(brightness("--set lights=[]") < brightness("--set lights.0.intensity=0"));
    assert!(brightness("--set models.0.types.H.color=[0,0,0]") < plain);
}

#[test]
fn bad_input_gives_one_message_and_leaves_the_output_alone() {
    let desk = Desk::new();
    desk.put("out.png", "earlier");
    desk.put("key.toml", "[camera]\nfvo = 30");
    desk.put("nan.toml", "[[spheres]]\nradius = 1\ncenter = [0, nan, 0]");
    desk.put("radius.toml", "[[spheres]]\nradius = -1");
    desk.put("model.toml", "[[models]]\nfile = 'gone.xyz'");
    desk.put("broken.xyz", "2\n\nO 0 0 0\nH 0 zero 0\n");
    let cases: &[(&str, &[&str])] = &[
        ("key.toml", &["key.toml:2:1", "did you mean `fov`?"]),
        ("nan.toml", &["nan.toml:3:14", "finite"]),
        ("radius.toml", &["radius.toml:2:1", "greater than 0"]),
        ("model.toml", &["model.toml:2:1", "gone.xyz"]),
        ("gone.toml", &["cannot read gone.toml"]),
        ("gone.xyz", &["gone.xyz"]),
        ("broken.xyz", &["broken.xyz", "4"]),
        ("ball.toml --size 0x10", &["--size 0x10", "from 1 to 32768"]),
        ("ball.toml --size 10x100000", &["--size 10x100000", "from 1 to 32768"]),
        ("water.xyz --samples 0", &["--samples 0", "from 1 to"]),
        ("water.xyz --set models.0.radus=1", &["--set models.0.radus=1", "did you mean `radius`?"]),
        ("ball.toml --stats nowhere/stats.json", &["nowhere", "create it first"]),
        ("ball.toml --stats ./ball.toml", &["also uses it"]),
        ("ball.toml --stats out.png", &["also uses it"]),
    ];
    let files = || fs::read_dir(desk.0.path()).unwrap().count();
    let before = files();
    for (options, parts) in cases {
        assert_one_error(&desk.command(&format!("render {options} -o out.png")).output().unwrap(), parts);
    }
    assert_eq!((desk.read("out.png"), desk.read("ball.toml"), files()), (b"earlier".to_vec(), BALL.into(), before));
}

#[cfg(target_os = "linux")]
#[test]
fn with_no_adapter_gpu_is_an_error_and_auto_uses_the_cpu() {
    let desk = Desk::new();
    desk.put("out.png", "earlier");
    assert_one_error(&desk.without_adapter("render ball.toml -o out.png --backend gpu"), &["adapter", "--backend cpu"]);
    assert_one_error(&desk.without_adapter("check ball.toml"), &["adapter"]);
    assert_eq!(desk.read("out.png"), b"earlier");
    let auto = desk.without_adapter("render ball.toml -o out.png");
    assert!(auto.status.success() && String::from_utf8_lossy(&auto.stderr).contains("on cpu"));
    assert!(
        String::from_utf8_lossy(&desk.without_adapter("devices").stdout).contains("no adapter found\nauto picks cpu")
    );
}

#[cfg(unix)]
#[test]
fn an_output_that_links_to_an_input_is_refused() {
    let desk = Desk::new();
    std::os::unix::fs::symlink("water.xyz", desk.0.path().join("out.png")).unwrap();
    assert_one_error(&desk.command("render water.xyz -o out.png").output().unwrap(), &["also uses it"]);
    assert_eq!(desk.read("water.xyz"), WATER.as_bytes());
}

#[test]
fn wrong_usage_is_status_2() {
    let desk = Desk::new();
    for line in [
        "render ball.toml",
        "render -o out.png",
        "render ball.toml --preset glass -o out.png",
        "render --preset glas -o out.png",
        "render ball.toml -o out.png --size big",
        "render ball.toml -o out.png --set samples",
        "render ball.toml -o out.png --threads 0",
        "draw",
    ] {
        assert_eq!(desk.command(line).output().unwrap().status.code(), Some(2), "{line}");
    }
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let desk = Desk::new();
    for line in ["info ball.toml", "info ball.toml --json", "render ball.toml -o out.png --backend cpu --stats -"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let status =
            desk.command(line).stdin(Stdio::null()).stderr(writer.try_clone().unwrap()).stdout(writer).status();
        assert!(status.unwrap().success(), "{line}");
    }
}

#[test]
fn info_counts_and_bounds() {
    let desk = Desk::new();
    let info = desk.json("info water.xyz --json");
    assert_eq!(
        ["spheres", "triangles", "atoms", "frames", "lights"].map(|key| info[key].as_u64().unwrap()),
        [3, 0, 3, 1, 0]
    );
    let bounds: [[f64; 3]; 2] = serde_json::from_value(info["bounds"].clone()).unwrap();
    assert!(bounds.as_flattened().iter().zip([-0.76, 0.0, 0.0, 0.76, 0.59, 0.0]).all(|(a, b)| (a - b).abs() < 1e-6));
    let info =
        desk.json("info ball.toml --json --set lights=[{}] --set triangles.0.vertices=[[0,0,0],[5,0,0],[0,1,0]]");
    assert_eq!(["spheres", "triangles", "lights"].map(|key| info[key].as_u64().unwrap()), [1, 1, 1]);
    assert_eq!(info["bounds"], json!([[-1.0, -1.0, -1.0], [5.0, 1.0, 1.0]]));
    assert!(desk.run("info ball.toml").contains("spheres    1\n"));
}

#[test]
fn init_writes_a_scene_that_renders_and_never_replaces_one_unasked() {
    let desk = Desk::new();
    desk.run("init new.toml");
    desk.run("render new.toml -o out.png --backend cpu --size 16x9");
    assert_one_error(&desk.command("init ball.toml").output().unwrap(), &["--force"]);
    assert_eq!(desk.read("ball.toml"), BALL.as_bytes());
    desk.run("init ball.toml --force --preset glass");
    assert_eq!(desk.read("ball.toml"), include_bytes!("../../scenes/glass.toml"));
}

#[test]
fn init_from_a_data_file_gives_the_same_picture() {
    let desk = Desk::new();
    desk.put("water.txt", WATER);
    let options = "--format xyz --size 64x48 --samples 1 --set models.0.color_by=x";
    desk.run(&format!("init --from water.txt water.toml {options}"));
    desk.run(&format!("render water.txt -o bare.png --backend cpu {options}"));
    desk.run("render water.toml -o scene.png --backend cpu");
    assert_eq!(desk.picture("bare.png"), desk.picture("scene.png"));
    assert!(String::from_utf8(desk.read("water.toml")).unwrap().contains("color_range = [-0.76, 0.76]"));
}

#[test]
fn info_lists_types_and_columns_and_warns_of_a_frame_cut_short() {
    let desk = Desk::new();
    desk.put("run.xyz", &format!("{WATER}3\n\nO 0"));
    let info = desk.json("info run.xyz --json");
    assert_eq!(info["types"], json!([{ "name": "H", "count": 2 }, { "name": "O", "count": 1 }]));
    assert_eq!(info["columns"][1], json!({ "name": "y", "min": 0.0, "max": 0.59 }));
    let stderr = String::from_utf8(desk.command("info run.xyz").output().unwrap().stderr).unwrap();
    assert_eq!(stderr.matches("warning: run.xyz:8: the last frame is cut short").count(), 1, "{stderr}");
}

#[test]
fn check_bench_and_devices_report() {
    let desk = Desk::new();
    assert!(desk.run("check ball.toml").contains("\nagree: "));
    assert!(desk.run("devices").contains("auto picks "));
    let report = desk.json("bench ball.toml --preset single --size 8x8 --backend cpu --json");
    assert_eq!((&report["scenes"][0]["rays"]["camera"], &report["scenes"][1]["name"]), (&json!(64), &json!("single")));
    assert!(report["scenes"][0]["seconds"]["best"].as_f64().unwrap() > 0.0);
}

#[test]
fn an_instruction_set_of_another_processor_gets_a_warning() {
    let (own, other) = if cfg!(target_arch = "x86_64") { ("sse", "neon") } else { ("neon", "sse") };
    let desk = Desk::new();
    let warns = |level| {
        let output = desk.command(&format!("render ball.toml -o out.png --simd {level}")).output();
        String::from_utf8(output.unwrap().stderr).unwrap().contains("is for another kind of processor")
    };
    assert!(warns(other) && !warns(own));
}
