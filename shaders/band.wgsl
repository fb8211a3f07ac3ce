// The entry point: adds one sample of some tiles to a band of the picture, a workgroup for each tile.

const TILE_WIDTH = 8u;
const TILE = vec2(TILE_WIDTH, TILE_HEIGHT);

@compute @workgroup_size(TILE_WIDTH, TILE_HEIGHT)
fn render_band(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_id) within: vec3u) {
    let lane = within.y * TILE_WIDTH + within.x;
    scratch_lane = lane % SCRATCH_LANES;
    let size = vec2(uniforms.width, batch.rows);
    let tiles = (size + (TILE - 1u)) / TILE;
    let tile = (batch.first_tile + group.x) * batch.tile_stride % (tiles.x * tiles.y);
    let row = tile / tiles.x;
    // Scattered tiles could line up in a few columns, so each row is shifted by an amount of its own.
    let shift = select(hash(row) % tiles.x, 0u, batch.tile_stride == 1u);
    let position = vec2((tile + shift) % tiles.x, row) * TILE + within.xy;
    // After a cut-off the host starts the band again, so the rest of it is not worth tracing.
    if all(position < size) && !(IS_SOFTWARE && atomicLoad(&film.cut_off) != 0u) {
        add_sample(position);
    }

    // Metal reports work that it has killed as complete, so a tile signs off once all its pixels are stored.
    storageBarrier();
    if lane == 0u {
        atomicAdd(&film.receipts, batch.receipt);
    }
}

fn add_sample(position: vec2u) {
    let index = position.y * uniforms.width + position.x;
    if HAS_CATCHER {
        first_catcher_slot = batch.rows * uniforms.width + index * batch.catcher_slots;
    }
    let pixel = position + vec2(0u, batch.top);
    let rng = new_sampler(pixel);
    let radiance = trace(camera_ray(pixel, rng), rng);

    if !measures_catchers() {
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
    } else if catchers_met > batch.catcher_slots {
        atomicMax(&film.catcher_slots_wanted, catchers_met);
    }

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
