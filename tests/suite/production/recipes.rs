//! The commands of the manual's page on films, run as they are written there.

use std::fs;

use super::explosion;
use crate::cli::Desk;

/// Runs an array's tasks one after another, and refuses the indices that Slurm's default `MaxArraySize` does.
const SBATCH: &str = r#"sbatch() {
    for option; do case $option in
        --array=0-*) last=${option#--array=0-};;
        --cpus-per-task=*) export SLURM_CPUS_PER_TASK=${option#*=};;
        --export=ALL,*) export "${option#*,}";;
    esac; done
    test "$last" -lt 1001
    cat > job.sh
    for task in $(seq 0 "$last"); do SLURM_ARRAY_TASK_ID=$task sh job.sh; done
}
"#;

/// The block of shell commands that holds `words`.
fn recipe(words: &str) -> &'static str {
    let page = include_str!("../../../docs/films.md");
    let mut blocks = page.split("```sh\n").skip(1).filter_map(|rest| rest.split("```").next());
    blocks.find(|block| block.contains(words)).unwrap()
}

fn assert_gives_the_frames_of_one_process(jobs: &str, count: u32) {
    let desk = Desk::new();
    desk.put("run.xyz", &explosion(2, count));
    let preparation = recipe("mkdir -p frames").replace("1920x1080", "16x12");
    desk.script(&format!("export HOME=$PWD\n{preparation}{jobs}"));
    desk.run("render film.toml --backend cpu --frames all -o whole-####.png");
    assert_eq!(fs::read_dir(desk.path("frames")).unwrap().count(), count as usize);
    for frame in 0..count {
        assert!(desk.read(&format!("frames/{frame:04}.png")) == desk.read(&format!("whole-{frame:04}.png")), "{frame}");
    }
}

#[test]
fn gnu_parallel_gives_the_frames_of_one_process_and_opens_no_gpu() {
    let jobs = recipe("| parallel");
    assert!(jobs.contains("--backend cpu"));
    assert_gives_the_frames_of_one_process(jobs, 27);
}

#[test]
fn a_slurm_array_gives_the_frames_of_one_process_however_many_they_are() {
    for count in [3, 1011] {
        assert_gives_the_frames_of_one_process(&format!("{SBATCH}{}", recipe("sbatch")), count);
    }
}

#[test]
fn joined_pictures_and_our_own_films_keep_their_colours_at_an_odd_size() {
    let desk = Desk::new();
    let render = "raylume render ball.toml --backend cpu --size 65x49 --turntable 3 --set sky.background=#20c040";
    desk.script(&format!("mkdir frames; for name in 'frames/####.png' own.mp4 own.webm; do {render} -o $name; done"));
    desk.script(recipe("ffmpeg -framerate"));
    for film in ["film.mp4", "own.mp4", "own.webm"] {
        let facts = "stream=width,height,color_range,color_space,color_transfer,color_primaries";
        let probed = desk.script(&format!("ffprobe -v error -show_entries {facts} -of csv=p=0 {film}"));
        assert_eq!(probed.trim(), "66,50,tv,bt709,iec61966-2-1,bt709", "{film}");
        desk.script(&format!("ffmpeg -v error -y -i {film} -frames:v 1 first.png"));
        let corner = desk.picture("first.png").into_rgb8()[(1, 1)].0;
        assert!(corner.iter().zip([32, 192, 64]).all(|(level, wanted)| level.abs_diff(wanted) <= 3), "{corner:?}");
    }
}
