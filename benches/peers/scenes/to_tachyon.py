"""Tachyon's scene file, for scenes of spheres."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np

from .description import HEIGHT, WIDTH, Material, Scene, unit


def triple(numbers: Iterable[float]) -> str:
    x, y, z = numbers
    return f"{x:.7g} {y:.7g} {z:.7g}"


def mirrored(vector: Iterable[float]) -> str:
    """Tachyon's axes are left-handed."""
    x, y, z = vector
    return triple((-x, y, z))


def camera(scene: Scene) -> str:
    forward, right, up = scene.camera_axes()
    # Tachyon samples the pixels' corners.
    forward = forward - right / WIDTH - up / HEIGHT
    return (
        f"CAMERA ZOOM {0.5 / np.linalg.norm(up)} ASPECTRATIO 1 ANTIALIASING 0 RAYDEPTH {scene.depth} "
        f"CENTER {mirrored(scene.eye)} VIEWDIR {mirrored(forward)} UPDIR {mirrored(unit(up))} END_CAMERA"
    )


def shader_mode(scene: Scene) -> str:
    occlusion = (
        f"AMBIENT_OCCLUSION AMBIENT_COLOR {triple([scene.ambient] * 3)} RESCALE_DIRECT 1 SAMPLES {scene.ao_samples}"
    )
    return f"SHADER_MODE FULL {occlusion if scene.ao_samples else ''} END_SHADER_MODE"


def texture(name: str, material: Material, scene: Scene) -> str:
    """Without Fresnel or refraction, a dielectric is a faint mirror and glass is seen straight through."""
    ambient = 0 if material.transparency or scene.ao_samples else scene.ambient
    mirror = 0.05 if material.ior else material.reflectivity
    return (
        f"TEXDEF {name} AMBIENT {ambient} DIFFUSE {material.diffuse} SPECULAR {mirror} "
        f"OPACITY {1 - 0.9 * material.transparency} PHONG PLASTIC {material.specular} "
        f"PHONG_SIZE {material.shininess} COLOR {triple(material.color)} TEXFUNC 0"
    )


def write(scene: Scene, path: Path) -> None:
    lines = [
        f"BEGIN_SCENE RESOLUTION {WIDTH} {HEIGHT}",
        shader_mode(scene),
        camera(scene),
        f"BACKGROUND {triple(scene.background)}",
    ]
    for light in scene.point_lights():
        lines.append(f"LIGHT CENTER {mirrored(light.position)} RAD 0 COLOR {triple(light.color)}")
    lines += [texture(f"m{index}", material, scene) for index, material in enumerate(scene.materials)]
    for (*centre, radius), material in scene.each_sphere():
        lines.append(f"SPHERE CENTER {mirrored(centre)} RAD {radius:.7g} m{material}")
    if scene.ground:
        # An endless plane, because two large triangles spoil Tachyon's grid: sphereflake takes five times as long.
        lines.append(f"PLANE CENTER 0 0 {scene.ground.z} NORMAL 0 0 1 m{scene.ground.material}")
    path.write_text("\n".join(lines) + "\nEND_SCENE\n")
