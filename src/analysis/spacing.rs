//! How far apart particles are.

use fearless_simd::Level;
use glam::DVec3;
use rayon::prelude::*;

const SAMPLES: usize = 64;

/// The median distance from a particle to the nearest other, over a few of them. With no two apart, it is 1.
pub fn spacing(positions: &[DVec3]) -> f64 {
    if positions.is_empty() {
        return 1.0;
    }
    // The golden ratio keeps the samples out of step with any lattice.
    let sample = |index: usize| (index as f64 * 0.618_033_988_75).fract() * positions.len() as f64;
    let samples: [_; SAMPLES] = std::array::from_fn(|index| positions[sample(index) as usize]);
    // Single precision is enough near the samples' median, which no stray particle can move.
    let median = |mut values: [f64; SAMPLES]| *values.select_nth_unstable_by(SAMPLES / 2, f64::total_cmp).1;
    let origin = DVec3::from([0, 1, 2].map(|axis| median(samples.map(|sample| sample[axis]))));
    let samples = samples.map(|sample| (sample - origin).as_vec3());
    let samples = [0, 1, 2].map(|axis| samples.map(|sample| sample[axis]));
    let far = [f32::INFINITY; SAMPLES];
    let nearest_in = |chunk| fearless_simd::dispatch!(Level::new(), _simd => nearest_to(&samples, chunk, origin));
    let nearer = |a: [f32; SAMPLES], b: [f32; SAMPLES]| std::array::from_fn(|lane| a[lane].min(b[lane]));
    let mut nearest = positions.par_chunks(1 << 14).map(nearest_in).reduce(|| far, nearer);
    nearest.sort_by(f32::total_cmp);
    Some(f64::from(nearest[SAMPLES / 2]).sqrt()).filter(|median| median.is_finite()).unwrap_or(1.0)
}

/// The least squared distance above 0 from each sample to a point. Inlined, it takes the caller's instruction set.
#[inline(always)]
fn nearest_to([xs, ys, zs]: &[[f32; SAMPLES]; 3], points: &[DVec3], origin: DVec3) -> [f32; SAMPLES] {
    let mut nearest = [f32::INFINITY; SAMPLES];
    for point in points {
        let point = (*point - origin).as_vec3();
        for lane in 0..SAMPLES {
            let x = xs[lane] - point.x;
            let y = ys[lane] - point.y;
            let z = zs[lane] - point.z;
            let squared = x * x + y * y + z * z;
            nearest[lane] = if (squared > 0.0) & (squared < nearest[lane]) { squared } else { nearest[lane] };
        }
    }
    nearest
}
