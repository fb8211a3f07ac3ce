//! What the command does, done by a caller of the library.

use raylume::data::Particles;
use raylume::error::JobError;
use raylume::job::{Event, FrameRange, InitJob, JobStats, RenderJob, Summary};
use raylume::render::{Aov, Backend, BackendChoice};
use raylume::scene::{Model, Opened, Override, Source};
use raylume::storage::MemoryStorage;
use raylume::{Error, Material, RendererOptions, Scene, Shape};
use serde_json::json;

use super::{QUICK, explosion};
use crate::cli::Desk;

/// The size and the samples of [`QUICK`].
fn quick() -> [Override; 3] {
    ["render.width=64", "render.height=48", "render.samples=1"].map(|text| text.parse().unwrap())
}

impl Desk {
    fn job(&self, output: &str) -> RenderJob {
        let mut job = RenderJob::new(self.path(output));
        job.renderer.backend = BackendChoice::Cpu;
        job
    }

    fn open(&self, name: &str) -> Result<Opened, Error> {
        Source::File(self.path(name)).open(&quick())
    }

    fn render(&self, job: RenderJob, input: &str) -> Result<JobStats, Error> {
        job.run(|| self.open(input), |_| {})
    }
}

/// Two atoms that move apart, as frames in memory and as a file's text.
fn parting(frames: u32) -> (Vec<Particles>, String) {
    let frame = |number| Particles::new([[0.0; 3], [f64::from(4 + number), 1.0, 0.0]])?.with_types(["Ar", "Ne"]);
    let text = (0..frames).map(|number| format!("2\n\nAr 0 0 0\nNe {} 1 0\n", 4 + number)).collect();
    ((0..frames).map(|number| frame(number).unwrap()).collect(), text)
}

#[test]
fn layers_and_aovs_are_the_commands_files() {
    let desk = Desk::new();
    desk.put(
        "lit.toml",
        "lights = [{}, { type = 'directional' }]\nplanes = [{ material.kind = 'shadow' }]\nspheres = [{ center = [0, 1, 0], radius = 1 }]",
    );
    let expected = desk.json(&format!("render lit.toml {QUICK} --layers --aov depth,id -o command.exr --stats -"));
    let mut job = desk.job("library.exr");
    job.layers = true;
    job.aovs = vec![Aov::Depth, Aov::Id];
    let mut shares = Vec::new();
    let mut starts = Vec::new();
    let listen = |event: Event<'_>| match event {
        Event::Progress(share) => shares.push(share),
        Event::Started { backend, .. } => starts.push(backend),
        _ => panic!("{event:?}"),
    };
    let stats = serde_json::to_value(job.run(|| desk.open("lit.toml"), listen).unwrap()).unwrap();
    for tag in ["", "base.", "light-1.", "light-2.", "depth.", "id."] {
        assert!(desk.read(&format!("library.{tag}exr")) == desk.read(&format!("command.{tag}exr")), "{tag}");
    }
    assert!(starts == [Backend::Cpu] && shares.is_sorted() && shares.last() == Some(&1.0), "{starts:?} {shares:?}");
    assert!(stats.as_object().unwrap().keys().eq(expected.as_object().unwrap().keys()));
    assert!(["backend", "rays", "frames", "warnings"].iter().all(|key| stats[key] == expected[key]), "{stats}");
}

#[test]
fn numbered_files_are_the_commands_and_resume() {
    let desk = Desk::new();
    desk.put("run.xyz", &explosion(2, 4));
    desk.run(&format!("render run.xyz {QUICK} --frames all -o command-##.png"));
    let render = |frames: FrameRange| {
        let mut job = desk.job("library-##.png");
        job.frames = Some(frames);
        job.skip_existing = true;
        desk.render(job, "run.xyz")
    };
    assert_eq!(render("1..:2".parse().unwrap()).unwrap().rendered_frames, 2);
    let stats = render((0..9).into()).unwrap();
    assert_eq!([stats.rendered_frames, stats.skipped_frames], [2, 2]);
    assert_eq!(stats.warnings, ["the range of frames reaches past the end: frames count from 0 to 3"]);
    assert!((0..4).all(|at| desk.read(&format!("library-0{at}.png")) == desk.read(&format!("command-0{at}.png"))));
    assert!(matches!(render((4..5).into()), Err(Error::Job(JobError::NoSuchFrame { frame: 4, last: 3 }))));
}

#[test]
fn frames_in_memory_give_the_pictures_and_the_summary_of_a_file() {
    let desk = Desk::new();
    let (frames, text) = parting(3);
    desk.put("run.xyz", &text);
    desk.run(&format!("render run.xyz {QUICK} --frames all -o file-#.png"));
    let opened = Opened::automatic(Model::new(frames), &quick()).unwrap();

    let mut expected = desk.json("info run.xyz --json");
    expected["format"] = json!(null);
    let summary = serde_json::to_value(Summary::of(&opened).unwrap()).unwrap();
    for key in ["format", "atoms", "frames", "spheres", "planes", "bounds", "types", "columns"] {
        assert_eq!(summary[key], expected[key], "{key}");
    }

    let mut job = desk.job("memory-#.png");
    job.frames = Some(FrameRange::ALL);
    assert_eq!(job.run(|| Ok(opened), |_| {}).unwrap().rendered_frames, 3);
    assert!((0..3).all(|at| desk.picture(&format!("memory-{at}.png")) == desk.picture(&format!("file-{at}.png"))));
}

#[test]
fn a_summary_is_the_json_of_info() {
    let desk = Desk::new();
    desk.put("part.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    desk.put("both.toml", "models = [{ file = 'part.obj' }, { file = 'water.xyz' }]\n[[boxes]]\nsize = [1, 1, 1]");
    for name in ["ball.toml", "water.xyz", "part.obj", "both.toml"] {
        let summary = Summary::of(&desk.open(name).unwrap()).unwrap();
        assert_eq!(serde_json::to_value(summary).unwrap(), desk.json(&format!("info {name} --json")), "{name}");
    }
    let both = Summary::of(&desk.open("both.toml").unwrap()).unwrap();
    assert_eq!([both.boxes, both.triangles, both.atoms], [1, 1, 3]);
    let text = both.to_string();
    let [_, mesh, water] = Vec::from_iter(text.split("\nmodel "))[..] else { panic!("{text}") };
    assert!(mesh.ends_with("part.obj") && water.contains("\ntypes      H (2), O (1)\n"), "{text}");

    let mut scene = Scene::default();
    scene.add(Shape::sphere([1.0, 0.0, 0.0], 2.0), Material::default());
    let summary = serde_json::to_value(Summary::of(&Opened::new(scene).unwrap()).unwrap()).unwrap();
    assert_eq!(summary["spheres"], 1);
    assert_eq!(summary["bounds"], json!([[-1.0, -2.0, -2.0], [3.0, 2.0, 2.0]]));
}

#[test]
fn a_cancelled_job_keeps_its_finished_frames_and_leaves_nothing_else() {
    let desk = Desk::new();
    let mut job = desk.job("turn-#.png");
    job.turntable = Some(4.try_into().unwrap());
    let monitor = job.monitor();
    let cancel_halfway = |_: Event<'_>| {
        if monitor.progress() > 0.5 {
            monitor.cancel();
        }
    };
    assert!(matches!(job.run(|| desk.open("ball.toml"), cancel_halfway), Err(Error::Cancelled)));
    let rendered = monitor.stats().rendered_frames;
    let pictures = (0..rendered).map(|number| format!("turn-{number}.png"));
    let expected = Vec::from_iter(["ball.toml".to_owned()].into_iter().chain(pictures).chain(["water.xyz".to_owned()]));
    assert!((2..4).contains(&rendered), "{rendered}");
    assert!(desk.names().iter().eq(expected.iter().map(String::as_str)), "{:?}", desk.names());
}

#[test]
fn a_job_refuses_wrong_settings_before_it_reads_and_never_replaces_an_input() {
    let desk = Desk::new();
    let refusal = |output: &str, change: fn(&mut RenderJob)| {
        let mut job = desk.job(output);
        change(&mut job);
        let error = job.run(|| panic!("the scene was read"), |_| {}).unwrap_err();
        assert!(error.is_bad_input(), "{error}");
        error.to_string()
    };
    assert_eq!(refusal("a.mp4", |_| {}), JobError::VideoWithoutMotion.to_string());
    assert_eq!(refusal("a.png", |job| job.frames = Some(FrameRange::ALL)), JobError::UnnumberedSequence.to_string());
    assert!(refusal("#.png", |job| job.frames = Some((3..3).into())).contains("empty range"));
    assert!(refusal("a.mp4", |job| job.fps = f64::NAN).contains("`fps` must be"));
    assert!(refusal("missing/a.png", |_| {}).contains("does not exist"));

    desk.render(desk.job("own.png"), "water.xyz").unwrap();
    let error = desk.render(desk.job("own.png"), "own.png").unwrap_err().to_string();
    assert!(error.contains("this job also uses it"), "{error}");
}

#[test]
fn init_writes_the_commands_file() {
    let desk = Desk::new();
    desk.run("init command.toml --from water.xyz");
    let mut job = InitJob::new(desk.path("library.toml"));
    job.source = Source::File(desk.path("water.xyz"));
    job.run(|_| {}).unwrap();
    assert!(desk.read("library.toml") == desk.read("command.toml"));
    let refused = job.run(|_| {});
    assert!(matches!(refused, Err(Error::Job(JobError::Exists(path))) if path == job.output));
}

#[test]
fn init_reads_data_and_pictures_from_any_storage() {
    let desk = Desk::new();
    desk.run(&format!("render water.xyz {QUICK} -o water.png"));
    let files = MemoryStorage::default();
    ["water.xyz", "water.png"].into_iter().for_each(|name| files.insert(name, desk.read(name)));
    let mut job = InitJob::new(desk.path("unused.toml"));
    job.storage = files.into();
    for name in ["water.xyz", "water.png"] {
        desk.run(&format!("init command.toml --force --from {name}"));
        job.source = Source::File(name.into());
        let scene = job.scene(|event| panic!("{event:?}")).unwrap();
        assert_eq!(scene.camera, Scene::load(desk.path("command.toml")).unwrap().camera, "{name}");
        assert_eq!(Summary::of(&Opened::new(scene).unwrap()).unwrap().atoms, 3, "{name}");
    }
}

#[test]
fn the_back_ends_are_compared() {
    let mut starts = Vec::new();
    let listen = |event: Event<'_>| {
        if let Event::Started { backend, .. } = event {
            starts.push(backend);
        }
    };
    let difference = Desk::new().open("ball.toml").unwrap().compare_backends(&RendererOptions::default(), listen);
    assert!(difference.unwrap().agrees());
    assert_eq!(starts, [Backend::Cpu, Backend::Gpu]);
}
