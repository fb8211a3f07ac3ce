"""The binary file that our own drivers read. Its layout is in drivers/scene_file.h."""

from pathlib import Path

import numpy as np

from .description import HEIGHT, WIDTH, Ground, Scene


def write(scene: Scene, path: Path) -> None:
    points = scene.point_lights()
    numbers: list[float] = [WIDTH, HEIGHT, scene.depth, scene.shadow_samples, scene.ao_samples]
    numbers += [len(scene.lights), len(points), len(scene.materials), len(scene.spheres)]
    numbers += [*scene.eye, *np.concatenate(scene.camera_axes()), *scene.target, *scene.background]
    numbers += [scene.fov_y, scene.ambient, scene.ray_offset, *(scene.ground or Ground(z=0, half_size=0))]
    for light in scene.lights + points:
        numbers += [*light.position, *light.color, light.radius]
    for material in scene.materials:
        numbers += [*material.color, *material[1:]]
    parts = [np.array(numbers, "f4"), scene.spheres.astype("f4"), scene.sphere_materials.astype("u4")]
    if mesh := scene.mesh:
        counts = np.array([len(mesh.positions), len(mesh.triangles), mesh.material], "u4")
        parts += [counts, mesh.positions.astype("f4"), mesh.normals.astype("f4"), mesh.triangles.astype("u4")]
    path.write_bytes(b"".join(part.tobytes() for part in parts))
