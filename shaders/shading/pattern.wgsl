// The grids and checkers of planes, box-filtered in closed form.

// A grid's lines take up this share of a square's side.
const GRID_LINE = 0.04f;
// The narrowest filter on a pattern, in periods. Narrower ones drown in rounding.
const SHARPEST_FILTER = 1e-3f;

fn has_pattern(primitive: u32) -> bool {
    return HAS_PLANES && !is_sphere(primitive) && shapes[primitive].kind > PLANE;
}

// A patterned plane's colour, averaged over where a ray `width` wide lands, so that the horizon does not shimmer.
fn pattern_color(primitive: u32, point: vec3f, direction: vec3f, width: f32) -> vec3f {
    let shape = shapes[primitive];
    let is_grid = shape.kind == GRID;
    let period = select(2.0, 1.0, is_grid);
    let duty = select(0.5, GRID_LINE, is_grid);
    let shift = select(0.5, GRID_LINE / 2.0, is_grid);

    let axes = mat2x3f(shape.c, shape.d);
    let frequency = 1.0 / (shape.size_y * period);
    let slant = direction * axes * finite_recip(dot(direction, shape.b));
    let filter_width = clamp(width * frequency * sqrt(slant * slant + 1.0), vec2(SHARPEST_FILTER), vec2(1e3));
    let covered = pulses((point - shape.a) * axes * frequency + shift, duty, filter_width);
    let share = saturate(covered.x + covered.y - covered.x * covered.y * period);
    let appearance = info_of(primitive).appearance;
    return mix(appearances[appearance].color, appearances[appearance + 1u].color, share);
}

// The mean, over `filter_width` around `x`, of a wave that is 1 for the first `duty` of each unit and 0 for the rest.
fn pulses(x: vec2f, duty: f32, filter_width: vec2f) -> vec2f {
    let low = fract(x) - filter_width * 0.5;
    let high = fract(x) + filter_width * 0.5;
    let ends = min(high - floor(high), vec2(duty)) - min(low - floor(low), vec2(duty));
    return ((floor(high) - floor(low)) * duty + ends) / (high - low);
}
