// Shades hits on Blinn-Phong materials.

fn prepare_phong(hit: ptr<function, ShadingPoint>) {
    var bsdf = (*hit).bsdf;
    init_phong_bsdf(&bsdf, (*hit).surface);
    (*hit).bsdf = bsdf;
    (*hit).lit = true;
    (*hit).needs_environment = bsdf.phong.body > 0.0;
    (*hit).sky_rays = batch.ao_rays;
}

fn shade_phong(parent: Branch, hit: ShadingPoint, environment: EnvironmentLight, direct: DirectLight) -> Scattered {
    let surface = hit.surface;
    let material = surface.material;
    let ambient = (material.ambient + uniforms.ambient_light) * environment.ambient_occlusion;
    let lighting = ambient + environment.skylight * (material.diffuse * uniforms.sky_light);
    let indirect = surface.params.color * hit.bsdf.phong.body * lighting + material.emission * base_share();
    var out: Scattered;
    out.color = parent.throughput * (indirect + direct.contribution);

    let sampled = phong_sample(hit.bsdf, surface);
    if HAS_GLASS && material.transparency > 0.0 {
        out.refracted = refracted_branch(parent, surface, sampled.transmission.direction);
        out.refracted.throughput = lobe_throughput(sampled.transmission, parent.throughput);
        if !has(material.flags, ABSORBS) {
            out.refracted.pdf = pdf_beyond(parent, sampled.transmission.color * sampled.transmission.scale);
        }
    }
    if HAS_MIRRORS || HAS_GLASS {
        out.reflected = reflected_branch(parent, surface, sampled.reflection.direction);
        out.reflected.throughput = lobe_throughput(sampled.reflection, parent.throughput);
    }
    return out;
}
