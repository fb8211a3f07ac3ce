// The entry point: adds one sample of some tiles to a band of the picture, a workgroup for each tile.

const TILE_WIDTH = 8u;
const TILE = vec2(TILE_WIDTH, TILE_HEIGHT);

@compute @workgroup_size(TILE_WIDTH, TILE_HEIGHT)
fn render_band(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) within: vec3u) {
    scratch_lane = (within.y * TILE_WIDTH + within.x) % SCRATCH_LANES;
    let size = vec2(frame.width, batch.rows);
    let tiles = (size + (TILE - 1u)) / TILE;
    let tile = batch.first_tile + group.x;
    let place = vec2(tile % tiles.x, tile / tiles.x * batch.row_stride % tiles.y) * TILE + within.xy;
    // After a cut-off the host starts the band again, so the rest of it is not worth tracing.
    if any(place >= size) || (IS_SOFTWARE && atomicLoad(&film.cut_off) != 0u) {
        return;
    }

    let pixel = place + vec2(0u, batch.top);
    let draw = new_sampler(pixel);
    let radiance = trace(camera_ray(pixel, draw), draw);

    let index = place.y * frame.width + place.x;
    var sum = vec4(radiance.color, radiance.clear);
    if batch.continues != 0u {
        sum += film.pixels[index];
    }
    if batch.divisor != 0u {
        let count = f32(batch.divisor);
        // Subtracting first keeps a clear pixel's alpha exactly 0, however the device rounds a division.
        sum = vec4(sum.rgb / count, select(saturate((count - sum.a) / count), 1.0, sum.a == 0.0));
    }
    film.pixels[index] = sum;

    if !loops_still_run() {
        atomicStore(&film.cut_off, 1u);
    }
}

// Software Vulkan allows an invocation 65,535 turns of all its loops together, and then silently leaves each loop
// after one. If this last loop runs to its end, all the others did.
fn loops_still_run() -> bool {
    var turns = 0u;
    while turns < batch.proof_turns {
        turns++;
    }
    return turns == batch.proof_turns;
}
