//! Joins the shader's files into one text, since WGSL has no imports, and traces a compiler's messages back to them.

use std::fmt::Write;

struct ShaderFile {
    /// From the repository's root.
    path: &'static str,
    text: &'static str,
}

macro_rules! shader_files {
    ($($name:literal,)*) => {
        &[$(ShaderFile { path: concat!("shaders/", $name), text: include_str!(concat!("../../../shaders/", $name)) }),*]
    };
}

/// The ray tracing kernel. WGSL needs no order among declarations.
const KERNEL: &[ShaderFile] = shader_files![
    "types.wgsl",
    "math.wgsl",
    "sampling.wgsl",
    "camera.wgsl",
    "accel/closest_hit.wgsl",
    "accel/crossings.wgsl",
    "accel/culling/cone.wgsl",
    "accel/culling/occluders.wgsl",
    "accel/intersect.wgsl",
    "accel/mesh.wgsl",
    "accel/scratch.wgsl",
    "accel/transmittance.wgsl",
    "accel/traversal.wgsl",
    "accel/triangle.wgsl",
    "shading/any_hit.wgsl",
    "shading/bsdf/albedo.wgsl",
    "shading/bsdf/fresnel.wgsl",
    "shading/bsdf/ggx.wgsl",
    "shading/bsdf/highlight.wgsl",
    "shading/bsdf/layers.wgsl",
    "shading/bsdf/mod.wgsl",
    "shading/bsdf/pbr.wgsl",
    "shading/bsdf/phong.wgsl",
    "shading/bsdf/scattering.wgsl",
    "shading/bsdf/specular.wgsl",
    "shading/bsdf/thin_film.wgsl",
    "shading/ghost.wgsl",
    "shading/emitters/distant.wgsl",
    "shading/emitters/light_bvh.wgsl",
    "shading/emitters/mod.wgsl",
    "shading/emitters/shapes.wgsl",
    "shading/lights.wgsl",
    "shading/material.wgsl",
    "shading/medium.wgsl",
    "shading/mesh_point.wgsl",
    "shading/pattern.wgsl",
    "shading/ray_cone.wgsl",
    "shading/shading_frame.wgsl",
    "shading/sky.wgsl",
    "shading/surface.wgsl",
    "shading/texture.wgsl",
    "shading/texture_mapping.wgsl",
    "integrator/guides.wgsl",
    "integrator/path/catcher.wgsl",
    "integrator/path/caustics.wgsl",
    "integrator/path/emission.wgsl",
    "integrator/path/next_event.wgsl",
    "integrator/path/spectrum.wgsl",
    "integrator/path/state.wgsl",
    "integrator/path/trace.wgsl",
    "integrator/path/vertex.wgsl",
    "integrator/whitted/direct_light.wgsl",
    "integrator/whitted/environment_light.wgsl",
    "integrator/whitted/history.wgsl",
    "integrator/whitted/pbr.wgsl",
    "integrator/whitted/phong.wgsl",
    "integrator/whitted/shade.wgsl",
    "integrator/whitted/trace.wgsl",
    "integrator/whitted/tracer.wgsl",
    "integrator/whitted/visibility.wgsl",
    "band.wgsl",
];

/// What messages call the declarations that `variant.rs` adds after the files.
const GENERATED: &str = "<variant>";
/// In a naga diagnostic, this starts the line with the place, and this ends the margin of a quoted line.
const PLACE_MARK: &str = "┌─";
const MARGIN_MARK: char = '│';

/// The kernel's files, then the declarations that specialise it.
pub fn join(declarations: &str) -> String {
    KERNEL.iter().flat_map(|file| file.text.lines()).chain(declarations.lines()).flat_map(|line| [line, "\n"]).collect()
}

/// The file and line that a line of the joined text came from. Lines count from 1.
fn origin(mut line: usize) -> (&'static str, usize) {
    for file in KERNEL {
        let length = file.text.lines().count();
        if line <= length {
            return (file.path, line);
        }
        line -= length;
    }
    (GENERATED, line)
}

/// Rewrites a diagnostic about the joined text, so that its places and quoted lines are those of the files.
pub fn locate(diagnostic: &str) -> String {
    let mut located = String::new();
    let mut named_path = "";
    for line in diagnostic.lines() {
        if let Some((indent, joined_line, column)) = parse_place(line) {
            let (path, number) = origin(joined_line);
            named_path = path;
            _ = writeln!(located, "{indent}{PLACE_MARK} {path}:{number}:{column}");
        } else if let Some((margin, code)) = line.split_once(MARGIN_MARK)
            && let Ok(joined_line) = margin.trim().parse()
        {
            let (path, number) = origin(joined_line);
            // One diagnostic may quote several files, such as those of a call and of its function.
            if std::mem::replace(&mut named_path, path) != path {
                _ = writeln!(located, "{:width$}{PLACE_MARK} {path}:{number}", "", width = margin.len());
            }
            _ = writeln!(located, "{number:width$} {MARGIN_MARK}{code}", width = margin.len() - 1);
        } else {
            _ = writeln!(located, "{line}");
        }
    }
    located.trim_end().to_owned()
}

/// The indent, line and column of `┌─ NAME:LINE:COLUMN`.
fn parse_place(line: &str) -> Option<(&str, usize, &str)> {
    let (indent, place) = line.split_once(PLACE_MARK)?;
    let (place, column) = place.rsplit_once(':')?;
    Some((indent, place.rsplit_once(':')?.1.parse().ok()?, column))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::device::tuning::Tuning;
    use crate::gpu::pipelines::shader_tests::validate;
    use crate::gpu::pipelines::variant::{Variant, compile_module};
    use crate::gpu::{Context, Wanted};

    /// The kernel, with `fault` put before the last function of one file, and the `PATH:LINE:` of that place.
    fn with_fault(file: &ShaderFile, fault: &str) -> Option<(String, String)> {
        let mut lines: Vec<_> = file.text.lines().map(String::from).collect();
        let clean = lines.join("\n");
        let index = lines.iter().rposition(|line| line.starts_with("fn "))?;
        lines[index].insert_str(0, fault);
        let source = Variant::default().source(&Tuning::default()).replace(&clean, &lines.join("\n"));
        Some((source, format!("{}:{}:", file.path, index + 1)))
    }

    #[test]
    fn a_syntax_error_in_any_file_names_its_file_and_line() {
        let faulty: Vec<_> = KERNEL.iter().filter_map(|file| with_fault(file, "? ")).collect();
        assert!(faulty.len() > KERNEL.len() / 2);
        for (source, place) in faulty {
            let message = validate(&source).unwrap_err();
            assert!(message.contains(&place), "{place} is not in {message}");
        }
    }

    #[test]
    fn a_devices_error_names_the_file_and_line() {
        let context = Context::open(Wanted::Any).unwrap();
        // The first fails in naga's parser, and the second in its validator.
        for fault in ["const FAULT = NO_SUCH_NAME; ", "fn fault() { break; } "] {
            let (source, place) = KERNEL.iter().rev().find_map(|file| with_fault(file, fault)).unwrap();
            let message = compile_module(&context, &source, &Tuning::default()).unwrap_err().to_string();
            let line = place.split(':').nth(1).unwrap();
            assert!(message.contains(&place) && message.contains(&format!(" {line} {MARGIN_MARK}")), "{message}");
        }
    }
}
