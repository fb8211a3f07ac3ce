// The entry point: adds one sample of some tiles to a band of the picture, a workgroup for each tile.

const TILE_SIDE = 8u;

@compute @workgroup_size(TILE_SIDE, TILE_SIDE)
fn render_band(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) within: vec3u) {
    let size = vec2(frame.width, batch.rows);
    let tiles = (size + (TILE_SIDE - 1u)) / TILE_SIDE;
    let tile = batch.first_tile + group.x;
    let place = vec2(tile % tiles.x, tile / tiles.x * batch.row_stride % tiles.y) * TILE_SIDE + within.xy;
    // After a cut-off the host starts the band again, so the rest of it is not worth tracing.
    if any(place >= size) || atomicLoad(&film.cut_off) != 0u {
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
