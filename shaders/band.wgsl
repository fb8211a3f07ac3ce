// The entry point: adds one sample of some tiles to a band of the picture, a workgroup for each tile.

const TILE_WIDTH = 8u;
const TILE = vec2(TILE_WIDTH, TILE_HEIGHT);
// After the band's pixels come two slots for the `Guides` of each, and then one for its current sample's brightness.
const GUIDE_SLOTS = select(0u, 3u, HAS_GUIDES);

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
    let first_slot = batch.rows * uniforms.width * (1u + GUIDE_SLOTS) + index * (batch.catcher_slots + batch.path_slots);
    if HAS_CATCHER {
        first_catcher_slot = first_slot;
    }
    let pixel = position + vec2(0u, batch.top);
    let rng = new_sampler(pixel);
    let radiance = integrate(camera_ray(pixel, rng), rng, first_slot);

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
        if HAS_GUIDES {
            add_guides(index, camera_ray(pixel, rng), radiance);
        }
    } else if catchers_met > batch.catcher_slots {
        atomicMax(&film.catcher_slots_wanted, catchers_met);
    }

    if !loops_still_run() {
        atomicStore(&film.cut_off, 1u);
    }
}

// Adds this pass's part of a pixel's `Guides`, which src/film/guides.rs describes.
fn add_guides(index: u32, ray: Ray, radiance: Radiance) {
    let starts_sample = batch.first_ray == 0u;
    var traced = GuideSums();
    if starts_sample && batch.sample < batch.guided_end {
        traced = trace_guides(ray);
    }

    // A sample may take several passes, and only their sum is to be squared.
    let pixel_count = batch.rows * uniforms.width;
    let earlier = select(film.pixels[3u * pixel_count + index].x, 0.0, starts_sample);
    let brightness = earlier + dot(radiance.color, vec3(1.0 / 3.0)) + 0.5 * radiance.clear;
    film.pixels[3u * pixel_count + index].x = brightness;

    let slot = pixel_count + 2u * index;
    var albedo_and_depth = vec4(traced.albedo, traced.depth);
    var normal_and_square = vec4(traced.normal, brightness * brightness - earlier * earlier);
    if batch.continues != 0u {
        albedo_and_depth += film.pixels[slot];
        normal_and_square += film.pixels[slot + 1u];
    }
    let count = f32(max(batch.divisor, 1u));
    film.pixels[slot] = albedo_and_depth / count;
    film.pixels[slot + 1u] = normal_and_square / count;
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
