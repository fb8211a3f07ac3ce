"""usage: mitsuba_path.py SCENE.toml OUT.exr SAMPLES [SEED]

Path traces a scene with Mitsuba 3, and prints the seconds of a warm frame.
"""

import math
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np
from physical_scene import Material, Mesh, Scene, load

# More spheres than this load much faster as one shape.
MANY_SPHERES = 2000
MOST_SAMPLES_AT_ONCE = 256


def rgb(values: Sequence[float], scale: float = 1) -> dict[str, Any]:
    return {"type": "rgb", "value": [scale * value for value in values]}


def surface(looks: Material) -> dict[str, Any]:
    bsdf = {
        "lambert": {"type": "twosided", "side": {"type": "diffuse", "reflectance": rgb(looks.albedo)}},
        "mirror": {"type": "conductor", "material": "none"},
        "glass": {"type": "dielectric", "int_ior": looks.ior, "ext_ior": 1.0},
    }[looks.kind]
    emitter = {"emitter": {"type": "area", "radiance": rgb(looks.emission)}} if any(looks.emission) else {}
    return {"bsdf": bsdf, **emitter}


def mesh(given: Mesh) -> Any:
    properties = mi.Properties()
    for name, part in surface(given.material).items():
        properties[name] = mi.load_dict(part)
    made = mi.Mesh("mesh", len(given.points), len(given.faces), props=properties)
    buffers = mi.traverse(made)
    buffers["vertex_positions"] = given.points.astype("f4").ravel()
    buffers["faces"] = given.faces.astype("u4").ravel()
    buffers.update()
    return made


def parts_of(scene: Scene) -> list[Any]:
    parts = [mesh(given) for given in scene.meshes]
    for looks, rows in scene.spheres.items():
        if len(rows) < MANY_SPHERES:
            parts += [{"type": "sphere", "center": row[:3], "radius": row[3], **surface(looks)} for row in rows.tolist()]
        else:
            data = np.c_[rows[:, :3], rows[:, [3, 3, 3]], np.tile([0, 0, 0, 1], (len(rows), 1))].astype("f4")
            parts.append({"type": "ellipsoids", "data": mi.TensorXf(data), "extent": 1.0, **surface(looks)})
    for light in scene.keys["lights"]:
        power = rgb(light.get("color", (1, 1, 1)), math.pi * light["intensity"])
        if "direction" in light:
            parts.append({"type": "directional", "direction": light["direction"], "irradiance": power})
        else:
            parts.append({"type": "point", "position": light["position"], "intensity": power})
    if any(scene.keys["sky"]["color"]):
        parts.append({"type": "constant", "radiance": rgb(scene.keys["sky"]["color"])})
    return parts


def main(path: str, output: str, samples: str, seed: str = "0") -> None:
    mi.set_variant("llvm_ad_rgb")
    scene = load(Path(path))
    camera, render = scene.keys["camera"], scene.keys["render"]
    sensor = {
        "type": "perspective",
        "fov": camera["fov"],
        "fov_axis": "y",
        "sampler": {"type": "multijitter"},
        "to_world": mi.ScalarTransform4f().look_at(camera["position"], camera["target"], [0, 1, 0]),
        "film": {"type": "hdrfilm", "width": render["width"], "height": render["height"], "rfilter": {"type": "box"}},
    }
    parts = {f"part{index}": part for index, part in enumerate(parts_of(scene))}
    integrator = {"type": "path", "max_depth": render["max_depth"] + 1}
    world = mi.load_dict({"type": "scene", "integrator": integrator, "sensor": sensor, **parts})

    each = min(int(samples), MOST_SAMPLES_AT_ONCE)
    # The first frame compiles the kernel.
    np.array(mi.render(world, spp=each))
    start = time.perf_counter()
    seeds = range(1000 * int(seed), 1000 * int(seed) + int(samples) // each)
    picture = np.mean([np.array(mi.render(world, spp=each, seed=seed)) for seed in seeds], axis=0)
    print(f"@render={time.perf_counter() - start}")
    mi.Bitmap(picture).write(output)


main(*sys.argv[1:])
