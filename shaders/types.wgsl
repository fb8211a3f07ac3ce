// The scene as the kernel sees it. The structs in bindings are documented at their Rust twins, in
// `src/pack/layout.rs` and `src/gpu/layout.rs`.
//
// `src/gpu/variant.rs` joins these files and adds the constants `HAS_*`, `TREE_DEPTH` and `MOST_BRANCHES`, so that
// a scene's pipeline holds only the code that the scene needs. Drivers inline every call: give a big function few
// call sites.

const FAR = 1e30f;
const MOST_LIGHTS = 256u;

struct Frame {
    eye: vec3f,
    width: u32,
    forward: vec3f,
    height: u32,
    right: vec3f,
    pixel_size: f32,
    down: vec3f,
    orthographic: u32,
    sky_up: vec3f,
    aperture: f32,
    sky_level: vec3f,
    focus_distance: f32,
    sky_rise: vec3f,
    sky_light: f32,
    ambient_light: vec3f,
    ao_distance: f32,
    jitter: u32,
    sample_size: f32,
    max_depth: u32,
    min_weight: f32,
    shadow_samples: u32,
    shadow_floor: f32,
    ao_samples: u32,
    light_count: u32,
    seed: u32,
    hide_sky: u32,
    padding: vec2u,
    sky_front: vec3f,
    sky_intensity: f32,
}

const DIRECTIONAL = 1u;
const FADES = 2u;
const SPOT = 4u;

struct Light {
    position: vec3f,
    flags: u32,
    color: vec3f,
    radius: f32,
    attenuation: vec3f,
    inverse_range: f32,
    axis: vec3f,
    cos_outer: f32,
    cone_scale: f32,
    index: u32,
    padding: vec2u,
}

struct Material {
    emission: vec3f,
    ambient: f32,
    diffuse: f32,
    specular: f32,
    shininess: f32,
    reflectivity: f32,
    tint: f32,
    transparency: f32,
    ior: f32,
    flags: u32,
    absorption: vec3f,
    alpha: f32,
    metallic: f32,
    roughness: f32,
    alpha_cutoff: f32,
    padding: u32,
}

struct Paint {
    color: vec3f,
    material: u32,
}

struct Coat {
    paint: Paint,
    material: Material,
}

struct Sphere {
    center: vec3f,
    radius: f32,
}

struct Tag {
    paint: u32,
    order: u32,
}

const BOX = 0u;
const CYLINDER = 1u;
const TRIANGLE = 2u;
const PLANE = 3u;
const GRID = 4u;

struct Shape {
    a: vec3f,
    kind: u32,
    b: vec3f,
    magnitude: f32,
    c: vec3f,
    size_x: f32,
    d: vec3f,
    size_y: f32,
}

const LEAF = 0x80000000u;
const COUNT_SHIFT = 28u;
const NO_LINK = 0xffffffffu;

struct Sibling {
    center: vec3f,
    link: u32,
    half_size: vec3f,
    padding: u32,
}

struct World {
    root: u32,
    first_loose: u32,
    end_loose: u32,
    first_sphere: u32,
}

struct Batch {
    top: u32,
    rows: u32,
    first_tile: u32,
    row_stride: u32,
    sample: u32,
    continues: u32,
    divisor: u32,
    proof_turns: u32,
    first_ray: u32,
    end_ray: u32,
    ao_rays: u32,
    light_rays: u32,
    first_light: u32,
    end_light: u32,
    padding: vec2u,
}

struct Film {
    // Set by any invocation whose loops the driver ended early.
    cut_off: atomic<u32>,
    pixels: array<vec4f>,
}

@group(0) @binding(0) var<uniform> batch: Batch;
@group(0) @binding(1) var<uniform> frame: Frame;
@group(0) @binding(2) var<uniform> lights: array<Light, MOST_LIGHTS>;
@group(0) @binding(3) var<uniform> world: World;
@group(0) @binding(4) var<storage, read_write> film: Film;
@group(0) @binding(5) var<storage> spheres: array<Sphere>;
@group(0) @binding(6) var<storage> shapes: array<Shape>;
@group(0) @binding(7) var<storage> tags: array<Tag>;
@group(0) @binding(8) var<storage> nodes: array<Sibling>;
@group(0) @binding(9) var<storage> coats: array<Coat>;

// A ray with a unit direction.
struct Ray {
    origin: vec3f,
    direction: vec3f,
}

const HAS_FLATS = HAS_TRIANGLES || HAS_PLANES;
const HAS_SHAPES = HAS_SOLIDS || HAS_FLATS;

// Primitives are numbered through `shapes`, then on through `spheres`.
fn is_sphere(primitive: u32) -> bool {
    return !HAS_SHAPES || (HAS_SPHERES && primitive >= world.first_sphere);
}

fn sphere_of(primitive: u32) -> Sphere {
    return spheres[primitive - world.first_sphere];
}

fn is_flat(shape: Shape) -> bool {
    return !HAS_SOLIDS || (HAS_FLATS && shape.kind >= TRIANGLE);
}

// Of a flat shape.
fn is_triangle(shape: Shape) -> bool {
    return !HAS_PLANES || (HAS_TRIANGLES && shape.kind == TRIANGLE);
}

fn is_glass(primitive: u32) -> bool {
    return HAS_GLASS && coats[tags[primitive].paint].material.transparency > 0.0;
}

// A batch may trace only some of the shadow and occlusion rays of each hit. Of the `count` that are numbered from
// `first` on, these are its own.
fn own_rays(first: u32, count: u32) -> vec2u {
    return clamp(vec2(batch.first_ray, batch.end_ray), vec2(first), vec2(first + count)) - first;
}

// 1 in the batch that adds the terms which need no such ray, and 0 in the others.
fn base_share() -> f32 {
    return f32(batch.first_ray == 0u);
}
