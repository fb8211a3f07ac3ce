// The scene as the kernel sees it. The structs in bindings are documented at their Rust twins, in
// `src/pack/layout.rs` and `src/gpu/bindings/layout.rs`.
//
// `src/gpu/pipelines` joins these files and adds the constants `HAS_*`, the sizes of stacks and of tiles, so that
// a scene's pipeline holds only the code that the scene needs. Drivers inline every call: give a big function few
// call sites.

const FAR = 1e30f;
const SHARP_ALPHA = 0.03f;
const MOST_LIGHTS = 256u;

struct Uniforms {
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
    near: f32,
    far: f32,
    sky_front: vec3f,
    sky_intensity: f32,
}

const DIRECTIONAL = 1u;
const FADES = 2u;
const SPOT = 4u;
const AREA = 8u;
const DISK = 16u;

struct PackedLight {
    position: vec3f,
    flags: u32,
    color: vec3f,
    radius: f32,
    attenuation: vec3f,
    inverse_range: f32,
    axis: vec3f,
    cos_outer: f32,
    half_width: vec3f,
    cone_scale: f32,
    half_height: vec3f,
    index: u32,
}

const PBR = 1u;
const CATCHER = 2u;
const OWN = 4u;
const ONE_SIDED = 8u;
const THIN = 16u;
const UNLIT = 32u;
const MASK = 64u;
const BLEND = 128u;
const SEE_THROUGH = 256u;
const GHOST = 1u << 9u;
const UNBENDING = 1u << 10u;
const MEDIUM = 1u << 11u;
const ABSORBS = 1u << 12u;
const UNTINTED = 1u << 13u;
const DISPERSES = 1u << 19u;
const CASTS_CAUSTICS = 1u << 20u;
const TEXTURED = 1u << 21u;

struct PackedMaterial {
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
    opacity: f32,
    priority: u32,
    dispersion: f32,
    layers: u32,
    texture: u32,
    texture_repeats: f32,
    padding: array<u32, 3>,
}

struct PackedLayers {
    sheen: vec3f,
    sheen_roughness: f32,
    specular_color: vec3f,
    clearcoat: f32,
    diffuse_transmission_color: vec3f,
    diffuse_transmission: f32,
    clearcoat_roughness: f32,
    clearcoat_f0: f32,
    anisotropy: f32,
    anisotropy_rotation: f32,
    iridescence: f32,
    iridescence_ior: f32,
    iridescence_thickness: f32,
    least_iridescence_thickness: f32,
}

struct GpuAppearance {
    color: vec3f,
    group: u32,
    material: PackedMaterial,
}

struct Sphere {
    center: vec3f,
    radius: f32,
}

struct PrimitiveInfo {
    appearance: u32,
    id: u32,
}

const BOX = 0u;
const CYLINDER = 1u;
const TRIANGLE = 2u;
const PLANE = 3u;
const GRID = 4u;

struct PackedShape {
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
const PRIMITIVE_BITS = (1u << COUNT_SHIFT) - 1u;
const INSTANCE = 0xf0000000u;
const NO_LINK = 0xffffffffu;

struct Bvh4Node {
    corner: vec3f,
    step_x: f32,
    low: vec3u,
    step_y: f32,
    high: vec3u,
    step_z: f32,
    links: vec4u,
}

struct WorldLayout {
    root: u32,
    first_loose: u32,
    end_loose: u32,
    first_sphere: u32,
    first_instance: u32,
    first_instance_row: u32,
    first_texture_row: u32,
}

// In place of the first of some `mesh_rows`.
const ABSENT = 0u;

struct Instance {
    mesh_from_packed: mat3x4f,
    root: u32,
    magnitude: f32,
    textures: u32,
    padding: u32,
    packed_from_mesh: mat3x4f,
    normals: u32,
    tangents: u32,
    uvs: u32,
    colors: u32,
}

struct SkyTables {
    size: vec2u,
    irradiance_size: vec2u,
    cells: vec2u,
    slot_count: u32,
    padding: u32,
}

struct Batch {
    top: u32,
    rows: u32,
    first_tile: u32,
    tile_stride: u32,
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
    catcher_slots: u32,
    path_slots: u32,
    measures_catchers: u32,
    receipt: u32,
    guided_end: u32,
}

struct Film {
    // Set by any invocation whose loops the driver ended early.
    cut_off: atomic<u32>,
    // The sum of the receipts of all finished tiles.
    receipts: atomic<u32>,
    // The most catchers that a sample met, if it had too few slots for them.
    catcher_slots_wanted: atomic<u32>,
    pixels: array<vec4f>,
}

@group(0) @binding(0) var<uniform> batch: Batch;
@group(0) @binding(1) var<uniform> uniforms: Uniforms;
@group(0) @binding(2) var<uniform> lights: array<PackedLight, MOST_LIGHTS>;
@group(0) @binding(3) var<uniform> world: WorldLayout;
@group(0) @binding(4) var<uniform> sky_map: SkyTables;
@group(0) @binding(5) var<storage, read_write> film: Film;
@group(0) @binding(6) var<storage> spheres: array<Sphere>;
@group(0) @binding(7) var<storage> shapes: array<PackedShape>;
@group(0) @binding(8) var<storage> nodes: array<Bvh4Node>;
@group(0) @binding(9) var<storage> appearances: array<GpuAppearance>;
// All meshes' triangles, then their vertices' attributes and their textures' settings, then the settings of the
// scene's own textures, then the instances.
@group(0) @binding(10) var<storage> mesh_rows: array<vec4u>;
@group(0) @binding(11) var atlas: texture_2d_array<f32>;
@group(0) @binding(12) var sky_radiance: texture_2d<f32>;
@group(0) @binding(13) var sky_irradiance: texture_2d<f32>;
@group(0) @binding(14) var sky_slots: texture_2d<u32>;
@group(0) @binding(15) var primitive_infos: texture_2d<u32>;
@group(0) @binding(16) var layer_rows: texture_2d<f32>;
@group(0) @binding(17) var<uniform> lighting: LightingTables;
@group(0) @binding(18) var<storage> emitter_rows: array<vec4u>;
@group(0) @binding(19) var<storage> photons: Photons;

// Its direction is a unit vector, except in a mesh's space, where it keeps the scene's distances.
struct Ray {
    origin: vec3f,
    direction: vec3f,
}

const HAS_FLATS = HAS_TRIANGLES || HAS_PLANES;
const HAS_SHAPES = HAS_SOLIDS || HAS_FLATS;

const HAS_ONLY_MESHES = HAS_MESHES && !HAS_SHAPES && !HAS_SPHERES;

const NOTHING = 0xffffffffu;

// Primitives are numbered through `shapes`, then on through `spheres` and the instances.
fn is_instance(primitive: u32) -> bool {
    return HAS_ONLY_MESHES || (HAS_MESHES && primitive >= world.first_instance);
}

// The primitive must not be an instance.
fn is_sphere(primitive: u32) -> bool {
    return !HAS_SHAPES || (HAS_SPHERES && primitive >= world.first_sphere);
}

fn sphere_of(primitive: u32) -> Sphere {
    return spheres[primitive - world.first_sphere];
}

const INSTANCE_ROWS = 8u;

// The compiler drops the reads of the fields that a caller leaves unused.
fn instance_of(primitive: u32) -> Instance {
    let row = world.first_instance_row + (primitive - world.first_instance) * INSTANCE_ROWS;
    let header = mesh_rows[row + 3u];
    let attributes = mesh_rows[row + 7u];
    return Instance(
        matrix_at(row), header.x, bitcast<f32>(header.y), header.z, header.w,
        matrix_at(row + 4u), attributes.x, attributes.y, attributes.z, attributes.w,
    );
}

fn matrix_at(row: u32) -> mat3x4f {
    return mat3x4f(float_row(row), float_row(row + 1u), float_row(row + 2u));
}

const INFOS_IN_ROW = 8192u;

fn info_of(primitive: u32) -> PrimitiveInfo {
    let texel = textureLoad(primitive_infos, vec2(primitive % INFOS_IN_ROW, primitive / INFOS_IN_ROW), 0);
    return PrimitiveInfo(texel.x, texel.y);
}

const LAYERS_IN_ROW = 1024u;

fn layers_at(index: u32) -> PackedLayers {
    let first = vec2(index % LAYERS_IN_ROW * 5u, index / LAYERS_IN_ROW);
    let a = textureLoad(layer_rows, first, 0);
    let b = textureLoad(layer_rows, first + vec2(1u, 0u), 0);
    let c = textureLoad(layer_rows, first + vec2(2u, 0u), 0);
    let d = textureLoad(layer_rows, first + vec2(3u, 0u), 0);
    let e = textureLoad(layer_rows, first + vec2(4u, 0u), 0);
    return PackedLayers(a.xyz, a.w, b.xyz, b.w, c.xyz, c.w, d.x, d.y, d.z, d.w, e.x, e.y, e.z, e.w);
}

fn is_flat(shape: PackedShape) -> bool {
    return !HAS_SOLIDS || (HAS_FLATS && shape.kind >= TRIANGLE);
}

// The shape must be flat.
fn is_triangle(shape: PackedShape) -> bool {
    return !HAS_PLANES || (HAS_TRIANGLES && shape.kind == TRIANGLE);
}

// The flags of its material.
fn flags_of(primitive: u32) -> u32 {
    return appearances[info_of(primitive).appearance].material.flags;
}

fn is_see_through(primitive: u32) -> bool {
    return HAS_GLASS && has(flags_of(primitive), SEE_THROUGH);
}

fn float_row(row: u32) -> vec4f {
    return bitcast<vec4f>(mesh_rows[row]);
}
