//! What unattended use needs: layers, sequences, formats, faults, limits and tooling.

mod confinement;
mod descriptors;
mod faults;
mod formats;
mod holding;
mod inputs;
mod jobs;
mod layers;
mod limits;
mod memory;
mod recipes;
mod sequences;
mod tooling;
mod wording;

use std::ffi::OsString;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use image::Rgba32FImage;
use serde_json::Value;

use crate::cli::Desk;

/// A small, quick picture.
const QUICK: &str = "--backend cpu --size 64x48 --samples 1";

impl Desk {
    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn attempt(&self, line: &str) -> Output {
        self.command(line).output().unwrap()
    }

    fn floats(&self, name: &str) -> Rgba32FImage {
        self.picture(name).into_rgba32f()
    }

    fn stats(&self) -> Value {
        serde_json::from_slice(&self.read("stats.json")).unwrap()
    }

    /// Every name in the folder, in order.
    fn names(&self) -> Vec<OsString> {
        let mut names: Vec<_> = fs::read_dir(self.0.path()).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        names
    }

    /// A shell's command, in which `raylume` is the one under test.
    fn shell(&self, script: &str) -> Command {
        let folder = PathBuf::from(env!("CARGO_BIN_EXE_raylume")).with_file_name("");
        let mut command = Command::new("bash");
        command.args(["-ec", script]).current_dir(self.0.path());
        command.env("PATH", format!("{}:{}", folder.display(), std::env::var("PATH").unwrap()));
        command
    }

    /// Runs a script that must succeed, and returns its stdout.
    fn script(&self, script: &str) -> String {
        let output = self.shell(script).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// The most memory that a command holds, in MiB.
    fn peak_memory(&self, line: &str) -> f64 {
        self.script(&format!("command time -f %M -o peak raylume {line}; cat peak")).trim().parse::<f64>().unwrap()
            / 1024.0
    }
}

/// A cube of `side`³ particles that drifts, swells and heats up.
fn explosion(side: u32, frames: u32) -> String {
    let mut text = String::new();
    for frame in 0..frames {
        writeln!(text, "{}\nProperties=species:S:1:pos:R:3:heat:R:1", side.pow(3)).unwrap();
        for index in 0..side.pow(3) {
            let [x, y, z] = [index % side, index / side % side, index / side / side].map(|at| at * (3 + frame));
            writeln!(text, "Ar {} {y} {z} {}", x + 2 * frame, index * frame).unwrap();
        }
    }
    text
}
