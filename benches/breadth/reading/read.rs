//! Reads every frame of a file, with all its columns and bonds, and prints how long that took.
//!
//! Usage: `read FILE [TOPOLOGY]`

use std::time::Instant;

use raylume::Error;
use raylume::data::Particles;

fn main() -> Result<(), Error> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let start = Instant::now();
    let frames = match &arguments[..] {
        [file] => Particles::frames_of(file)?,
        [file, topology] => Particles::frames_with_topology(file, topology)?,
        _ => panic!("usage: read FILE [TOPOLOGY]"),
    };
    // Counting first would pass over a text file twice.
    let mut atoms = frames.frame(0)?.positions().len();
    let mut index = 1;
    while let Ok(frame) = frames.frame(index) {
        atoms += frame.positions().len();
        index += 1;
    }
    println!("@seconds={:.6} @atoms={atoms}", start.elapsed().as_secs_f64());
    Ok(())
}
