//! The command on a simulated hardware GPU, `tests/data/faulty_driver.rs`, which drops work or is lost.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};
use std::sync::LazyLock;

use serde_json::{Value, json};

use crate::cli::{Desk, assert_one_error};

/// Its estimated cost is worth a GPU, though all that its rays meet is sky.
const LARGE: &str = "render = { width = 320, height = 320, samples = 64, ao_samples = 127 }
    lights = [{ position = [0, 9, 0] }]
    models = [{ file = 'water.xyz' }]
    camera = { position = [0, 0, -9], target = [0, 0, -10] }";

/// Runs `line` with the simulated GPU as the only adapter.
fn run(desk: &Desk, line: &str, fault: &str) -> Output {
    static LIBRARY: LazyLock<String> = LazyLock::new(|| {
        let library = format!("{}/libfaulty_driver.so", env!("CARGO_TARGET_TMPDIR"));
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/data/faulty_driver.rs");
        let mut compiler = Command::new("rustc");
        let output = compiler.args(["--edition=2021", "--crate-type=cdylib", "-o", &library]).arg(source).output();
        assert!(output.as_ref().is_ok_and(|output| output.status.success()), "{output:?}");
        library
    });
    let driver = json!({ "file_format_version": "1.0.0", "ICD": { "library_path": *LIBRARY, "api_version": "1.1.0" } });
    desk.put("driver.json", &driver.to_string());
    let mut command = desk.command(line);
    for variable in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"] {
        command.env(variable, desk.0.path().join("driver.json"));
    }
    command.env("WGPU_BACKEND", "vulkan").env("RAYLUME_CACHE", desk.0.path().join("cache"));
    command.env("FAULT", fault).output().unwrap()
}

fn stats(output: &Output) -> Value {
    serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))
}

/// The sky map is large enough to be uploaded in a submission of its own.
#[test]
fn a_fault_in_any_submission_is_an_error_and_never_another_picture() {
    let desk = Desk::new();
    image::Rgb32FImage::from_pixel(512, 256, [0.5; 3].into()).save(desk.0.path().join("sky.exr")).unwrap();
    desk.put(
        "sky.toml",
        "sky.map = 'sky.exr'\nspheres = [{ radius = 1 }]\nrender = { width = 8, height = 8, samples = 2 }",
    );
    let render = |fault: String| run(&desk, "render sky.toml -o out.png --backend gpu --stats -", &fault);
    let mut submissions = 0;
    loop {
        let lost = render(format!("lose:{}", submissions + 1));
        if lost.status.success() {
            break;
        }
        submissions += 1;
        assert_one_error(&lost, &["the GPU was lost"]);
        let dropped = render(format!("drop:{submissions}"));
        assert_one_error(&dropped, &["the GPU dropped part of its work"]);
        for output in [lost, dropped] {
            assert_eq!(String::from_utf8_lossy(&output.stderr).lines().count(), 1, "{output:?}");
            assert_eq!(
                (&stats(&output)["backend"], &stats(&output)["error"]["kind"]),
                (&"gpu".into(), &"machine".into())
            );
        }
        assert!(!desk.0.path().join("out.png").exists());
    }
    assert!(submissions >= 3, "an upload, a dispatch and a read-back took only {submissions} submissions");
}

#[test]
fn auto_takes_the_gpu_only_for_a_large_picture_and_keeps_its_pipeline() {
    let desk = Desk::new();
    let cache = desk.0.path().join("cache");
    for line in ["render ball.toml -o out.png", "render ball.toml --turntable 40 -o ##.png"] {
        assert_eq!(stats(&run(&desk, &format!("{line} --stats -"), ""))["backend"], "cpu");
    }
    assert!(!cache.exists());
    desk.put("large.toml", LARGE);
    let large = stats(&run(&desk, "render large.toml -o out.png --stats -", ""));
    assert_eq!((&large["backend"], &large["device"]), (&"gpu".into(), &"Simulated GPU".into()));
    assert_eq!(fs::read_dir(cache).unwrap().count(), 1);
}

#[test]
fn the_stats_name_the_cpu_once_it_has_taken_over() {
    let desk = Desk::new();
    desk.put("large.toml", LARGE);
    desk.run("render large.toml -o cpu.png --backend cpu");
    for (fault, cause) in [("lose:2", "was lost"), ("drop:2", "dropped part")] {
        let output = run(&desk, "render large.toml -o out.png --stats -", fault);
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success() && !messages.contains("panic"), "{messages}");
        let stats = stats(&output);
        assert!(stats["backend"] == "cpu" && stats["device"] != "Simulated GPU", "{stats}");
        assert!(stats["warnings"][0].as_str().unwrap().contains(cause), "{stats}");
        assert!(desk.read("out.png") == desk.read("cpu.png"));
    }
}
