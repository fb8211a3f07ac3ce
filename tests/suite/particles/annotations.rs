//! Legends, labels, axes and outlines in the picture.

use raylume::Film;
use raylume::pack::PackedScene;
use raylume::render::{BackendChoice, Renderer, RendererOptions};
use raylume::scene::ColorMap;

use super::Figure;
use super::samples::XYZ;

const SIDE: usize = 240;

struct Picture {
    packed: PackedScene,
    film: Film,
    pixels: Vec<[u8; 4]>,
}

impl Picture {
    fn new(keys: &[&str]) -> Self {
        let small = [".render.width=240", ".render.height=240", ".render.samples=1", ".render.ao_samples=0"];
        let opened = Figure::new("a.xyz", XYZ, &[&small, keys, &["style=spheres"]].concat()).opened;
        let packed = PackedScene::new(&opened.scene, &opened.assets).unwrap();
        let options = RendererOptions { backend: BackendChoice::Cpu, ..RendererOptions::default() };
        let film = Renderer::new(&options).unwrap().film(&packed).unwrap();
        Self { pixels: film.to_rgba8(&opened.scene).as_chunks().0.to_vec(), packed, film }
    }

    /// The annotations alone.
    fn overlay(&self) -> Vec<[f32; 4]> {
        let mut pixels = vec![[0.0; 4]; SIDE * SIDE];
        self.packed.annotate(0, &mut pixels);
        pixels
    }

    /// The column and row of each annotated pixel.
    fn marked(&self) -> Vec<[usize; 2]> {
        let overlay = self.overlay();
        (0..SIDE * SIDE).filter(|&index| overlay[index][3] > 0.0).map(|index| [index % SIDE, index / SIDE]).collect()
    }

    fn shows_an_atom_at(&self, [x, y]: [usize; 2]) -> bool {
        self.packed.cast_all(&[self.packed.view().ray(x as f64 + 0.5, y as f64 + 0.5)])[0].is_some()
    }
}

#[test]
fn nothing_is_drawn_unasked() {
    assert!(!Picture::new(&[]).packed.is_annotated());
    assert!(!Picture::new(&["color_by=q", "legend=false"]).packed.is_annotated());
}

#[test]
fn framing_keeps_the_atoms_clear_of_legend_and_label() {
    for key in ["color_by=q", "color_by=element", "label=step {timestep}"] {
        let picture = Picture::new(&[key]);
        let marked = picture.marked();
        assert!(marked.len() > 50 && !marked.iter().any(|&pixel| picture.shows_an_atom_at(pixel)), "{key}");
    }
}

#[test]
fn the_colour_bar_runs_up_the_map_whatever_the_exposure() {
    let picture = Picture::new(&["color_by=q", "legend.size=0.08", ".render.exposure=-2"]);
    let row_of = |share: f64| {
        let wanted = ColorMap::Viridis.color(share).to_srgb8();
        let is_near = |pixel: &[u8; 4]| (0..3).all(|channel| pixel[channel].abs_diff(wanted[channel]) <= 3);
        picture.pixels.iter().position(is_near).unwrap() / SIDE
    };
    assert!(row_of(1.0) + 60 < row_of(0.5) && row_of(0.5) + 60 < row_of(0.0));
}

#[test]
fn a_label_takes_the_frames_facts() {
    let figure = Figure::new("a.xyz", XYZ, &["frame=1", "label=step {TimeStep}, {frame} {nothing} {"]);
    assert_eq!(figure.particles().label().unwrap(), "step 200, 1 {nothing} {");
    assert!(figure.model().warnings[0].contains("{nothing}"));
}

#[test]
fn the_tripod_points_along_the_files_axes() {
    let picture = Picture::new(&["axes=true", ".camera.direction=0,1,0", "rotate=0,0,180"]);
    let overlay = picture.overlay();
    let marked = picture.marked();
    let middle = |channel: usize| {
        let is_ours =
            |[x, y]: &&[usize; 2]| (0..3).all(|it| overlay[y * SIDE + x][it] <= overlay[y * SIDE + x][channel]);
        let ours: Vec<_> = marked.iter().filter(is_ours).collect();
        [0, 1].map(|axis| ours.iter().map(|pixel| pixel[axis]).sum::<usize>() / ours.len())
    };
    let x = middle(0);
    let z = middle(2);
    assert!(x[0] + 8 < z[0] && z[1] + 8 < x[1], "{x:?} {z:?}");
}

#[test]
fn an_outline_is_a_ring_of_its_width() {
    let keys = ["types.H.hide=true", ".camera.ortho_height=6.08", "outline.width=0.02"];
    let picture = Picture::new(&keys);
    let ring: Vec<_> = picture.overlay().iter().map(|pixel| pixel[3]).collect();
    // The oxygen's radius is 60 pixels, and the line is 4.8 wide.
    for (index, alpha) in ring.into_iter().enumerate() {
        let off = (((index % SIDE) as f64 - 119.5).hypot((index / SIDE) as f64 - 119.5) - 60.0).abs();
        assert!((off > 1.5 || alpha == 1.0) && (off < 3.3 || alpha == 0.0), "{off} {alpha}");
    }
    assert!(picture.film.pixel(120, 60).unwrap()[0] < 0.02);
}

#[test]
fn bands_of_any_height_give_the_same_annotations() {
    let picture = Picture::new(&["color_by=q", "outline=true", "axes=true", "label=water"]);
    let mut banded = vec![[0.0; 4]; SIDE * SIDE];
    for (band, top) in banded.chunks_mut(7 * SIDE).zip((0..).step_by(7)) {
        picture.packed.annotate(top, band);
    }
    assert!(banded == picture.overlay());
}
