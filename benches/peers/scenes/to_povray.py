"""POV-Ray's scene language, for scenes of spheres without ambient occlusion."""

from collections.abc import Iterable
from pathlib import Path

from .description import Light, Material, Scene


def vector(numbers: Iterable[float]) -> str:
    x, y, z = numbers
    return f"<{x:.7g},{y:.7g},{z:.7g}>"


def block(name: str, *contents: str) -> str:
    return name + "{" + " ".join(contents) + "}"


def light_source(light: Light, soft: bool) -> str:
    size = 2 * light.radius
    area = f"area_light x*{size},y*{size},4,4 circular orient jitter" if soft else ""
    return block("light_source", vector(light.position), "rgb", vector(light.color), area)


def declaration(name: str, material: Material, ambient: float) -> str:
    finish = block(
        "finish",
        f"ambient {0 if material.transparency else ambient} diffuse {material.diffuse}",
        f"specular {material.specular} roughness {1 / material.shininess}",
        "reflection{0,1 fresnel on} conserve_energy" if material.ior else f"reflection {material.reflectivity}",
    )
    pigment = block("pigment", f"rgb {vector(material.color)} transmit {material.transparency}")
    interior = block("interior", f"ior {material.ior}") if material.ior else ""
    return f"#declare {name}=" + block("material", block("texture", pigment, finish), interior)


def sphere_groups(scene: Scene, index: int) -> list[str]:
    """The spheres of one material."""
    rows = scene.spheres[scene.sphere_materials == index].tolist()
    if not rows:
        return []
    kind = "union" if len(rows) > 1 else "object"
    spheres = "\n".join(f"sphere{{{vector(centre)},{radius:.7g}}}" for *centre, radius in rows)
    material = block("material", f"M{index}")
    if not scene.materials[index].transparency:
        return [block(kind, spheres, material)]
    # An unseen opaque twin casts the shadow of glass, as the reference work asks.
    return [block(kind, spheres, material, "no_shadow"), block(kind, spheres, "pigment{rgb 0} no_image no_reflection")]


def write(scene: Scene, path: Path) -> None:
    forward, right, up = scene.camera_axes()
    axes = f"direction {vector(forward)} right {vector(2 * right)} up {vector(2 * up)}"
    lines = [
        "#version 3.7;",
        block("global_settings", f"assumed_gamma 1 max_trace_level {scene.depth} adc_bailout 1e-9"),
        block("background", "rgb", vector(scene.background)),
        block("camera", "location", vector(scene.eye), axes),
        *(light_source(light, soft=scene.shadow_samples > 1) for light in scene.lights),
    ]
    for index, material in enumerate(scene.materials):
        lines += [declaration(f"M{index}", material, scene.ambient), *sphere_groups(scene, index)]
    if scene.ground:
        corners = scene.ground.corners()
        outline = ",".join(map(vector, corners + corners[:1]))
        lines.append(block("polygon", f"5,{outline}", block("material", f"M{scene.ground.material}")))
    path.write_text("\n".join(lines) + "\n")
