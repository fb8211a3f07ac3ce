//! Coordination and crystal structure, on lattices whose answers are known.

use raylume::assets::ColumnSummary;
use raylume::glam::{DMat3, DVec3};

use super::Figure;
use super::samples::{CUBE, FCC, crystal, xyz};

fn analysed(text: &str, keys: &[&str]) -> Figure {
    Figure::new("a.xyz", text, &[keys, &["color_by=structure", "radius_by=coordination"]].concat())
}

#[test]
fn the_smallest_cell_of_each_lattice_is_recognised() {
    let hexagonal = [[3.0, 0.0, 0.0], [1.5, 6.75f64.sqrt(), 0.0], [0.0, 0.0, 24f64.sqrt()]];
    let cases = [
        (crystal(CUBE, &FCC), "fcc", 12.0),
        (crystal(hexagonal, &[[0.0; 3], [1.0 / 3.0, 1.0 / 3.0, 0.5]]), "hcp", 12.0),
        (crystal(CUBE, &[[0.0; 3], [0.5; 3]]), "bcc", 14.0),
        (crystal([[8.0, 0.0, 0.0], CUBE[1], CUBE[2]], &[[0.0; 3], [0.5, 0.0, 0.0]]), "other", 6.0),
    ];
    for (text, structure, neighbors) in cases {
        let figure = analysed(&text, &[]);
        assert!(figure.values("structure").split(' ').all(|found| found == structure), "{structure}");
        assert_eq!(figure.contents("coordination"), ColumnSummary::Range(Some([neighbors; 2])), "{structure}");
    }
}

#[test]
fn the_middle_of_an_icosahedron_is_ico() {
    let golden = (1.0 + 5f64.sqrt()) / 2.0;
    let signs = [(1.0, golden), (1.0, -golden), (-1.0, golden), (-1.0, -golden)];
    let shell = signs.into_iter().flat_map(|(a, b)| [[0.0, a, b], [a, b, 0.0], [b, 0.0, a]]).map(DVec3::from);
    assert_eq!(analysed(&xyz("", "1", shell.chain([DVec3::ZERO])), &[]).counts("structure"), [0, 0, 0, 1, 12]);
}

#[test]
fn a_vacancy_and_free_surfaces_stand_out_in_a_warm_crystal() {
    let dice = &mut fastrand::Rng::with_seed(1);
    let corners = (0..125).map(|index| DVec3::from([index % 5, index / 5 % 5, index / 25].map(f64::from)));
    let sites = corners.flat_map(|corner| FCC.map(|site| (corner + DVec3::from(site)) / 5.0));
    let mut shares: Vec<_> = sites.map(|site| site.to_array().map(|share| share + dice.f64() * 0.008)).collect();
    shares.remove(4 * 62);
    let text = crystal(CUBE.map(|edge| edge.map(|length| length * 5.0)), &shares);
    assert_eq!(analysed(&text, &[]).counts("structure"), [487, 0, 0, 0, 12]);
    assert_eq!(analysed(&text, &["periodic=[true,true,false]"]).counts("structure"), [387, 0, 0, 0, 112]);
}

#[test]
fn coordination_equals_a_count_over_all_pairs_and_images() {
    let edges = [[9.0, 0.0, 0.0], [4.0, 7.0, 0.0], [-2.0, 1.0, 3.0]];
    let dice = &mut fastrand::Rng::with_seed(2);
    let mut shares: Vec<_> = (0..60).map(|_| [(); 3].map(|()| dice.f64() * 2.0 - 0.5)).collect();
    shares.push([0.5, 1e5, 0.5]);
    let figure = analysed(&crystal(edges, &shares), &["cutoff=3.5", "periodic=[true,false,true]"]);
    let count = |from: &[f64; 3]| {
        let steps = (-5..=5).flat_map(|x| (-5..=5).map(move |z| DVec3::new(x.into(), 0.0, z.into())));
        let offsets = steps.flat_map(|step| shares.iter().map(move |to| DVec3::from(*to) + step - DVec3::from(*from)));
        (offsets.filter(|&offset| (DMat3::from_cols_array_2d(&edges) * offset).length() <= 3.5).count() - 1).to_string()
    };
    assert_eq!(figure.values("coordination"), shares.iter().map(count).collect::<Vec<_>>().join(" "));
}
