// The state of a path between two vertices.

// It has scattered at least once. Surfaces that light goes straight through do not count.
const SCATTERED = 1u;
// It has done more than pass through glass.
const REFLECTED = 2u;
// It has left a broad lobe.
const AFTER_BROAD = 4u;
// It has scattered again since then, so any light that it runs into is indirect.
const INDIRECT = 8u;
// It last left a sharp lobe of a surface that photons are aimed at.
const FROM_CASTER = 16u;

// The slots of the film that hold a path from one pass to the next.
const PATH_SLOTS = 8u;

struct Path {
    ray: Ray,
    is_live: bool,
    // The share of the radiance ahead that reaches the pixel.
    throughput: vec3f,
    // The part of `throughput` that comes from radiance changing with the refractive index. Roulette ignores it.
    index_scale: f32,
    // The last vertex at which it scattered, and the pdf of its direction from there: `FAR` for a delta lobe.
    previous: Receiver,
    pdf: f32,
    // What it has brought in this pass.
    sum: Radiance,
    // Its `pixel` changes at each step, which gives each its own sample points.
    rng: Sampler,
    flags: u32,
    // How often it has scattered.
    depth: u32,
    cone: RayCone,
    // In nanometres, or 0 until dispersion has split it from white light.
    wavelength: f32,
    interior: Interior,
    ghosts: Ghosts,
}

fn path_from_camera(ray: Ray, rng: Sampler) -> Path {
    var path: Path;
    path.ray = ray;
    path.is_live = true;
    path.throughput = vec3(1.0);
    path.index_scale = 1.0;
    path.previous.point = ray.origin;
    path.pdf = FAR;
    path.rng = rng;
    path.cone = camera_cone(ray.direction);
    return path;
}

// Whether photons carry the light of small emitters along this path: from a broad lobe on, it has met only sharp ones.
fn is_caustic(path: Path) -> bool {
    return has(path.flags, AFTER_BROAD) && has(path.flags, FROM_CASTER);
}

// Adds light that has been weighted by the throughput. It is clamped if it `is_indirect`.
fn add_light(path: ptr<function, Path>, light: vec3f, is_indirect: bool) {
    let largest = max_element(light);
    let is_clamped = is_indirect && largest > lighting.settings.clamp;
    // One overflow, among thousands of samples, must not spoil a pixel.
    if dot(light, vec3(1.0)) < FAR {
        (*path).sum.color += select(light, light * (lighting.settings.clamp / largest), is_clamped);
    }
}

// The weight of a sample by the power heuristic, where the other technique would have given it with `other_pdf`.
fn power_heuristic(pdf: f32, other_pdf: f32) -> f32 {
    let ratio = min(other_pdf / max(pdf, 1e-30), 1e18);
    return 1.0 / (ratio * ratio + 1.0);
}

// Only software drivers, whose loops are limited, take a path in several passes.
fn store_path(path: Path, slot: u32) {
    film.pixels[slot] = vec4(path.ray.origin, path.pdf);
    film.pixels[slot + 1u] = vec4(path.ray.direction, path.index_scale);
    film.pixels[slot + 2u] = vec4(path.throughput, path.wavelength);
    film.pixels[slot + 3u] = vec4(path.previous.point, path.cone.width);
    film.pixels[slot + 4u] = vec4(path.previous.normal, path.cone.spread);
    film.pixels[slot + 5u] = bitcast<vec4f>(vec4(path.rng.pixel, path.flags, path.depth, u32(path.is_live)));
    film.pixels[slot + 6u] = bitcast<vec4f>(path.interior.words);
    film.pixels[slot + 7u] = bitcast<vec4f>(path.ghosts.words);
}

fn load_path(slot: u32) -> Path {
    let origin = film.pixels[slot];
    let direction = film.pixels[slot + 1u];
    let throughput = film.pixels[slot + 2u];
    let point = film.pixels[slot + 3u];
    let normal = film.pixels[slot + 4u];
    let words = bitcast<vec4u>(film.pixels[slot + 5u]);
    return Path(
        Ray(origin.xyz, direction.xyz), words.w != 0u, throughput.xyz, direction.w, Receiver(point.xyz, normal.xyz),
        origin.w, Radiance(), Sampler(words.x, 1u), words.y, words.z, RayCone(point.w, normal.w), throughput.w,
        Interior(bitcast<vec4u>(film.pixels[slot + 6u])), Ghosts(bitcast<vec4u>(film.pixels[slot + 7u])),
    );
}
