"""usage: cycles_path.py SCENE.toml OUT.exr SAMPLES [denoise]

Path traces a scene with Blender's Cycles on the CPU, with no clamping or blurring. It prints the seconds beyond those
of a frame of one sample, which stand for loading and building.
"""

import math
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix, Vector
from physical_scene import Material, Scene, load

NODES = {"lambert": "ShaderNodeBsdfDiffuse", "mirror": "ShaderNodeBsdfAnisotropic", "glass": "ShaderNodeBsdfGlass"}


def place(data: Any, position: Sequence[float] = (0, 0, 0), direction: Sequence[float] | None = None) -> Any:
    made = bpy.data.objects.new("part", data)
    bpy.context.scene.collection.objects.link(made)
    if direction is not None:
        back = -Vector(direction).normalized()
        right = Vector((0, 1, 0)).cross(back).normalized()
        made.rotation_euler = Matrix((right, back.cross(right), back)).transposed().to_euler()
    made.location = position
    return made


def surface(looks: Material) -> Any:
    made = bpy.data.materials.new("surface")
    nodes, links = made.node_tree.nodes, made.node_tree.links
    node = nodes.new(NODES[looks.kind])
    node.inputs["Color"].default_value = (*(looks.albedo if looks.kind == "lambert" else (1, 1, 1)), 1)
    node.inputs["Roughness"].default_value = 0
    if looks.kind == "glass":
        node.inputs["IOR"].default_value = looks.ior
    if any(looks.emission):
        glow, both = nodes.new("ShaderNodeEmission"), nodes.new("ShaderNodeAddShader")
        glow.inputs["Color"].default_value = (*looks.emission, 1)
        links.new(node.outputs[0], both.inputs[0])
        links.new(glow.outputs[0], both.inputs[1])
        node = both
    links.new(node.outputs[0], nodes["Material Output"].inputs["Surface"])
    return made


def add_spheres(looks: Material, rows: np.ndarray) -> None:
    # Cycles' points have no inside, and are not sampled as lights.
    if looks.kind == "glass" or any(looks.emission):
        for *center, radius in rows.tolist():
            subdivisions = 7 if looks.kind == "glass" else 4
            bpy.ops.mesh.primitive_ico_sphere_add(subdivisions=subdivisions, radius=radius, location=center)
            bpy.ops.object.shade_smooth()
            bpy.context.object.data.materials.append(surface(looks))
        return
    centers = bpy.data.meshes.new("centers")
    centers.from_pydata(rows[:, :3].tolist(), [], [])
    centers.attributes.new("radius", "FLOAT", "POINT").data.foreach_set("value", rows[:, 3].ravel())
    bpy.ops.object.select_all(action="DESELECT")
    bpy.context.view_layer.objects.active = place(centers)
    bpy.context.object.select_set(True)
    bpy.ops.object.convert(target="POINTCLOUD")
    bpy.context.object.data.materials.append(surface(looks))


def build(scene: Scene) -> None:
    stage = bpy.context.scene
    for given in scene.meshes:
        mesh = bpy.data.meshes.new("mesh")
        mesh.from_pydata(given.points.tolist(), [], given.faces.tolist())
        mesh.materials.append(surface(given.material))
        place(mesh)
    for looks, rows in scene.spheres.items():
        add_spheres(looks, rows)
    for keys in scene.keys["lights"]:
        light = bpy.data.lights.new("light", "SUN" if "direction" in keys else "POINT")
        light.color = keys.get("color", (1, 1, 1))
        light.shadow_soft_size = 0
        light.energy = keys["intensity"] * (math.pi if "direction" in keys else 4 * math.pi**2)
        if "direction" in keys:
            light.angle = 0
        place(light, keys.get("position", (0, 0, 0)), keys.get("direction"))
    stage.world = bpy.data.worlds.new("sky")
    stage.world.node_tree.nodes["Background"].inputs["Color"].default_value = (*scene.keys["sky"]["color"], 1)

    camera = scene.keys["camera"]
    lens = bpy.data.cameras.new("camera")
    lens.sensor_fit = "VERTICAL"
    lens.clip_start = 1e-3
    lens.angle_y = math.radians(camera["fov"])
    stage.camera = place(lens, camera["position"], np.subtract(camera["target"], camera["position"]).tolist())


def seconds(samples: int) -> float:
    bpy.context.scene.cycles.samples = samples
    start = time.perf_counter()
    bpy.ops.render.render(write_still=True)
    return time.perf_counter() - start


def main(path: str, output: str, samples: str, denoise: str = "") -> None:
    scene = load(Path(path))
    bpy.ops.wm.read_factory_settings(use_empty=True)
    build(scene)
    render, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    render.engine = "CYCLES"
    render.filepath = str(Path(output).resolve())
    render.resolution_x, render.resolution_y = scene.keys["render"]["width"], scene.keys["render"]["height"]
    render.image_settings.file_format = "OPEN_EXR"
    render.use_persistent_data = True
    cycles.pixel_filter_type = "BOX"
    cycles.use_adaptive_sampling = cycles.use_denoising = False
    cycles.sample_clamp_indirect = cycles.blur_glossy = cycles.light_sampling_threshold = 0
    bounces = scene.keys["render"]["max_depth"] - 1
    cycles.max_bounces = cycles.diffuse_bounces = cycles.glossy_bounces = cycles.transmission_bounces = bounces

    seconds(1)
    overhead = seconds(1)
    cycles.use_denoising = bool(denoise)
    print(f"@render={seconds(int(samples) + 1) - overhead}")


main(*sys.argv[1:])
