"""Raylume's scene file: the same rays under its light model, which lights glass from inside and lets shadows through."""

import json
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from .description import HEIGHT, UP, WIDTH, Material, Mesh, Scene

# Scenes with this many spheres hand them over as a particle file, one element for each material.
PARTICLE_FILE_FROM = 10_000
ELEMENTS = "CNOS"
# What a dielectric of index 1.5 reflects head-on.
PLASTIC_REFLECTIVITY = 0.04


def value(item: object) -> str:
    if isinstance(item, str | bool):
        return json.dumps(item)
    if isinstance(item, Iterable):
        return f"[{', '.join(map(value, item))}]"
    return f"{item:.7g}"


def table(header: str, **keys: object) -> str:
    return header + "\n" + "".join(f"{key} = {value(item)}\n" for key, item in keys.items())


def settings_tables(scene: Scene) -> list[str]:
    render = table(
        "[render]",
        width=WIDTH,
        height=HEIGHT,
        samples=1,
        max_depth=scene.depth,
        min_weight=0,
        shadow_floor=0,
        soft_shadows=scene.shadow_samples > 1,
        shadow_samples=scene.shadow_samples,
        ao_samples=scene.ao_samples,
    )
    camera = table("[camera]", position=scene.eye, target=scene.target, up=UP, fov=scene.fov_y)
    return [camera, render, table("[sky]", color=scene.background)]


def material_table(index: int, material: Material, ambient: float) -> str:
    is_plastic = material.ior and not material.transparency
    return table(
        f"[materials.m{index}]",
        color=material.color,
        ambient=ambient,
        diffuse=material.diffuse,
        specular=material.specular,
        shininess=material.shininess,
        reflectivity=PLASTIC_REFLECTIVITY if is_plastic else material.reflectivity,
        transparency=material.transparency,
        ior=material.ior or 1,
    )


def write_xyz(scene: Scene, path: Path) -> None:
    rows = (f"{ELEMENTS[material]} {x:.7g} {y:.7g} {z:.7g}\n" for (x, y, z, _), material in scene.each_sphere())
    path.write_text(f"{len(scene.spheres)}\n\n" + "".join(rows))


def write_ply(mesh: Mesh, path: Path) -> None:
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(mesh.positions)}",
        *(f"property float {name}" for name in ("x", "y", "z", "nx", "ny", "nz")),
        f"element face {len(mesh.triangles)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    faces = np.empty(len(mesh.triangles), [("count", "u1"), ("corners", "<i4", 3)])
    faces["count"], faces["corners"] = 3, mesh.triangles
    vertices = np.hstack([mesh.positions, mesh.normals]).astype("<f4")
    path.write_bytes("\n".join(header).encode() + vertices.tobytes() + faces.tobytes())


def write(scene: Scene, path: Path) -> None:
    tables = settings_tables(scene)
    tables += [table("[[lights]]", **light._asdict()) for light in scene.lights]
    tables += [material_table(index, material, scene.ambient) for index, material in enumerate(scene.materials)]
    if len(scene.spheres) < PARTICLE_FILE_FROM:
        for (*centre, radius), material in scene.each_sphere():
            tables.append(table("[[spheres]]", center=centre, radius=radius, material=f"m{material}"))
    else:
        xyz = path.with_suffix(".xyz")
        write_xyz(scene, xyz)
        tables.append(table("[[models]]", file=xyz.name, style="spheres", radius=scene.spheres[0, 3], material="m0"))
        tables += [table(f"[models.types.{name}]", color=look.color) for name, look in zip(ELEMENTS, scene.materials)]
    if scene.mesh:
        ply = path.with_suffix(".ply")
        write_ply(scene.mesh, ply)
        tables.append(table("[[models]]", file=ply.name, material=f"m{scene.mesh.material}"))
    if scene.ground:
        a, b, c, d = scene.ground.corners()
        for corners in ((a, b, c), (a, c, d)):
            tables.append(table("[[triangles]]", vertices=corners, material=f"m{scene.ground.material}"))
    path.write_text("\n".join(tables))
