"""usage: random_scenes.py FOLDER FIRST COUNT [whitted]

Writes random scenes to train the denoiser on. Each picture is a small part of a larger one.
"""
import json
import math
import random
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

SIDE = 96
Table = dict[str, Any]
between = random.uniform
pick: Callable[[list[Any]], Any] = random.choice


def chance(share: float) -> bool:
    return random.random() < share


def spread(least: float, most: float) -> float:
    return math.exp(between(math.log(least), math.log(most)))


def color(saturation: float = 1, value: float = 0.9) -> list[float]:
    channels = [1 - saturation * random.random() for _ in range(3)]
    return [value * (channel / max(channels)) ** 2 for channel in channels]


def matte() -> Table:
    return {"color": color(pick([0, 0.3, 1]), between(0.3, 0.9)), "diffuse": 1, "specular": 0}


def glass() -> Table:
    extra = pick([{}, {}, {}, {"dispersion": between(0.2, 1.5)}, {"absorption_distance": spread(0.1, 1)}])
    return {"color": color(pick([0, 0, 0.5]), 1), "transparency": 1, "ior": pick([1.33, 1.5, 1.5, 2.4]), "specular": 0, **extra}


def material() -> Table:
    pbr = {"kind": "pbr", "color": color(pick([0.3, 1]), between(0.1, 0.95)), "roughness": pick([0, spread(0.05, 0.8), between(0.2, 0.6)])}
    return random.choice([matte(), matte(), matte(), glass(), glass(), pbr, pbr, {**pbr, "metallic": 1}, {**pbr, "metallic": 1},
                          {**pbr, "transparency": 1, "color": color(0.3, 1)}, {"color": color(), "preset": pick(["plastic", "glossy"])},
                          {"color": [1, 1, 1], "reflectivity": 1, "specular": 0}])


def glow(radiance: float) -> Table:
    return {"color": [0, 0, 0], "specular": 0, "emission": color(pick([0.1, 0.3, 0.8]), radiance)}


def place(low: float = 0, high: float = 0, reach: float = 1.5) -> list[float]:
    return [between(-reach, reach), between(low, high), between(-reach, reach)]


def add_shapes(scene: Table, count: int, look: Callable[[], Table]) -> None:
    for _ in range(count):
        size = spread(0.08, 0.6)
        at = place(size, size + pick([0, 0, 1]))
        table, keys = pick([
            ("spheres", {"center": at, "radius": size}),
            ("spheres", {"center": at, "radius": size}),
            ("boxes", {"center": at, "size": [spread(0.03, 1.2), 1.99 * size, between(0.2, 1)], "rotate": [pick([0, 0, 30]), between(0, 90), 0]}),
            ("cylinders", {"from": [at[0], 0.001, at[2]], "to": pick([at, place(0.3, 2)]), "radius": size * spread(0.05, 0.8)}),
        ])
        scene[table].append({**keys, "material": look()})


def add_atoms(scene: Table, stem: Path, numbers: np.random.Generator) -> None:
    side = int(spread(5, 30))
    sites = np.mgrid[:side, :side, :side].reshape(3, -1).T - side / 2
    waves = np.sin(sites @ numbers.normal(0, 5 / side, (3, 4)) + numbers.random(4) * 6).sum(1)
    sites = sites[(waves > between(-2, 0.5)) & (numbers.random(len(sites)) < pick([1, 0.8, 0.4])) | (np.abs(sites).sum(1) < 2)]
    sites = (sites + numbers.normal(0, pick([0, 0.1, 0.3]), sites.shape)) * 1.5
    elements = numbers.choice(pick([["C", "C", "N", "O", "H"], ["Cu"], ["Au"], ["Si", "O"], ["Ag"]]), len(sites))
    rows = "".join(f"{element} {x:.3f} {y:.3f} {z:.3f}\n" for element, (x, y, z) in zip(elements, sites))
    stem.with_suffix(".xyz").write_text(f"{len(sites)}\n\n{rows}")
    look = pick([{}, {}, {"material": matte()}, {"material": matte()}, {"material": {"kind": "pbr", "metallic": 1, "roughness": 0.3}}])
    turn = [between(0, 20), between(0, 90), 0]
    scene["models"].append({"file": f"{stem.name}.xyz", "radius": between(0.4, 1), "scale": 1.4 / side, "rotate": turn, "translate": [0, 1.1, 0], **look})


def add_mesh(scene: Table, stem: Path, numbers: np.random.Generator) -> None:
    """A wrinkled ball or a rough ground, with a texture or a random material."""
    count = pick([24, 60, 120])
    v, u = np.mgrid[0:1:count * 1j, 0:1:count * 1j].reshape(2, -1)
    is_ground = chance(0.3)
    ball = np.c_[np.sin(np.pi * v) * np.cos(2 * np.pi * u), np.cos(np.pi * v), np.sin(np.pi * v) * np.sin(2 * np.pi * u)]
    points = np.c_[4 * u - 2, 0 * u, 2 - 4 * v] if is_ground else ball
    pitches = np.geomspace(2, spread(4, count / 2), 9)
    bumps = (np.sin(points @ numbers.normal(0, pitches, (3, 9)) + pitches) / pitches).sum(1)
    points = points + ([[0, pick([0, 0.3]), 0]] if is_ground else ball) * bumps[:, None] * between(0.05, 0.3)
    lines = [f"mtllib {stem.name}.mtl", "usemtl skin", f"s {pick([1, 1, 'off'])}"]
    lines += [f"v {x:.4f} {y:.4f} {z:.4f}" for x, y, z in points] + [f"vt {s:.4f} {t:.4f}" for s, t in zip(u, v)]
    corners = [row * count + column + 1 for row in range(count - 1) for column in range(count - 1)]
    lines += ["f " + " ".join(f"{k}/{k}" for k in (at, at + 1, at + count + 1, at + count)) for at in corners]
    stem.with_suffix(".obj").write_text("\n".join(lines) + "\n")
    frequency = np.hypot(*np.meshgrid(np.fft.fftfreq(512), np.fft.rfftfreq(512), indexing="ij")) + spread(0.003, 0.1)
    field = np.fft.irfft2(np.fft.rfft2(numbers.normal(size=(512, 512))) / frequency ** between(1, 3))
    share = np.clip(field / field.std() * spread(0.1, 5) + 0.5, 0, 1)[..., None]
    texels = (share * color(0.7) + (1 - share) * color(1, spread(0.02, 0.6))) ** 0.45
    Image.fromarray((texels * 255).astype("u1")).save(stem.with_suffix(".png"), compress_level=0)
    stem.with_suffix(".mtl").write_text(f"newmtl skin\nKd 1 1 1\nNs {spread(2, 200):.1f}\nmap_Kd {stem.name}.png\n")
    look = {"material": material()} if chance(0.45) else {}
    scene["models"].append({"file": f"{stem.name}.obj", "translate": [0, 0.1 if is_ground else 1.1, 0], **look})


def add_light(scene: Table, is_indoors: bool) -> None:
    at = place(1.8, 2.8, 2) if is_indoors else place(2.5, 5, 4)
    common: Table = {"color": color(0.2, 1), "intensity": between(0.4, 1.2)}
    point = {**common, "intensity": common["intensity"] * at[1] ** 2, "position": at, "attenuation": [0, 0, 1], "radius": pick([0, spread(0.03, 0.15 if is_indoors else 1)])}
    spot = {**point, "type": "spot", "direction": [-value for value in at], "outer_angle": between(50, 100)}
    sun = {**common, "type": "directional", "direction": [-value for value in at], "angular_radius": pick([0, 0, spread(0.3, 15)])}
    scene["lights"].append(pick([point, spot] if is_indoors else [point, spot, sun, sun]))


def add_room(scene: Table, is_path: bool) -> None:
    walls = [([-2.6, 1.5, 1], [0.2, 3.4, 8]), ([2.6, 1.5, 1], [0.2, 3.4, 8]), ([0, 1.5, -2.6], [5.4, 3.4, 0.2]), ([0, 1.5, 5.1], [5.4, 3.4, 0.2])]
    has_skylight = is_path and chance(0.4)
    walls.append(([0, 3.1, between(2.2, 4) if has_skylight else 1], [5.4, 0.2, 8.4]))
    scene["boxes"] += [{"center": center, "size": size, "material": matte()} for center, size in walls]
    if has_skylight:
        scene["sky"] = {"color": color(0.2, spread(1, 5)), "light": 1}
        sun = {"type": "directional", "direction": [between(-0.7, 0.7), -1, between(-0.1, 0.8)], "intensity": spread(1, 6)}
        scene["lights"] += [sun] * chance(0.8)
    elif is_path and chance(0.65):
        side = spread(0.3, 2)
        scene["boxes"].append({"center": place(2.6, 2.98), "size": [side, 0.02, side], "material": glow(between(10, 25) / side ** 2)})
    else:
        add_light(scene, True)


def random_scene(stem: Path, seed: int, may_be_path: bool) -> Table:
    random.seed(seed)
    numbers = np.random.default_rng(seed)
    is_path = may_be_path and chance(0.93)
    render = {"width": SIDE, "height": SIDE, "seed": 100 * seed, "integrator": "path" if is_path else "whitted"}
    if not is_path:
        render |= {"ao_samples": pick([0, 1, 1, 4]), "shadow_samples": pick([1, 1, 4]), "shadow_floor": 0}
    scene: Table = {"render": render, "sky": {"color": [0, 0, 0]}, "lights": [], "spheres": [], "boxes": [], "cylinders": [], "models": []}
    floor: Table = {"material": pick([matte(), matte(), matte(), {"kind": "pbr", "color": color(0.4, 0.6), "roughness": spread(0.05, 0.6)}])}
    if chance(0.2):
        floor |= {"pattern": pick(["checker", "grid"]), "pattern_scale": spread(0.05, 1), "pattern_color": color(1, spread(0.03, 0.6))}
    setting = pick(["room"] * 5 + ["outdoors"] * 5 + ["backdrop"] * 2 + ["emitters"] * 2 * is_path)
    if setting == "room":
        add_room(scene, is_path)
    elif setting == "emitters":
        count, radius = int(spread(40, 500)), spread(0.01, 0.06)
        scene["spheres"] += [{"center": np.add(place(0.1, 2.5, 4), [0, 0, -1]).tolist(), "radius": radius, "material": glow(between(2, 12) / count / radius ** 2)} for _ in range(count)]
    else:
        level = pick([spread(0.02, 0.3), between(0.4, 1)])
        scene["sky"] = pick([{"map": "studio", "rotation": between(0, 360)}, {"color": color(0.2, level), "light": 1},
                             {"top": color(0.4, level), "bottom": color(0.2, level / 2), "light": 1}])
        for _ in range(pick([0, 1, 1, 2]) if "map" in scene["sky"] or level > 0.4 else pick([1, 1, 3])):
            add_light(scene, False)
    if setting == "backdrop":
        render["transparent"], floor = True, {"material": {"kind": "shadow"}}
    subject = pick(["shapes", "shapes", "glass", "glass", "atoms", "atoms", "mesh", "mesh"])
    if setting in ("room", "emitters") or chance(0.5 if subject == "atoms" else 0.9):
        scene["planes"] = [floor]
    add_shapes(scene, {"shapes": pick([12, 25, 50]), "glass": pick([2, 6])}.get(subject, pick([0, 4])), pick([material, material, matte]))
    add_shapes(scene, pick([5, 10]) * (subject == "glass"), glass)
    if subject in ("atoms", "mesh"):
        (add_atoms if subject == "atoms" else add_mesh)(scene, stem, numbers)
    things = [shape["center"] for shape in scene["spheres"][-30:]] if subject in ("shapes", "glass") else []
    target = np.add(pick(things), place(-0.3, 0.1, 0.3)).tolist() if things and chance(0.7) else place(0, 1.7, 0.9)
    scene["camera"] = {"position": [between(-2, 2), between(0.8, 2.8), 4.6], "target": target, "fov": spread(30 if setting == "emitters" else 9, 60)}
    if chance(0.1):
        scene["camera"] |= {"aperture": spread(0.02, 0.15), "focus_distance": between(3, 5)}
    return scene


def inline(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {inline(item)}" for key, item in value.items()) + " }"
    return "[" + ", ".join(map(inline, value)) + "]" if isinstance(value, list) else json.dumps(value)


if __name__ == "__main__":
    folder, first, count = Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[3])
    folder.mkdir(parents=True, exist_ok=True)
    for seed in range(first, first + count):
        stem = folder / f"scene{seed}"
        tables = random_scene(stem, seed, "whitted" not in sys.argv[4:])
        stem.with_suffix(".toml").write_text("".join(f"{key} = {inline(table)}\n" for key, table in tables.items()))
