"""The scenes of the path-tracing table. They hold only what Mitsuba and Cycles can draw exactly."""

import math
import random
import struct
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

Triple = Sequence[float]
GLASS = "{ color = [1, 1, 1], specular = 0, reflectivity = 0, transparency = 1, ior = 1.5 }"
MIRROR = "{ color = [1, 1, 1], specular = 0, reflectivity = 1 }"
WHITE, RED, GREEN = (0.73, 0.73, 0.73), (0.63, 0.07, 0.05), (0.12, 0.45, 0.1)


def numbers(values: Triple) -> str:
    return str([round(float(value), 4) for value in values])


def matte(color: Triple, emission: Triple = (0, 0, 0)) -> str:
    keys = f"color = {numbers(color)}, emission = {numbers(emission)}"
    return f"{{ {keys}, diffuse = 1, specular = 0, reflectivity = 0 }}"


def lamp(radiance: Triple) -> str:
    return matte((0, 0, 0), radiance)


def box(center: Triple, size: Triple, material: str, turn: float = 0) -> str:
    place = f"center = {numbers(center)}\nsize = {numbers(size)}\nrotate = [0, {turn}, 0]"
    return f"[[boxes]]\n{place}\nmaterial = {material}\n"


def sphere(center: Triple, radius: float, material: str) -> str:
    return f"[[spheres]]\ncenter = {numbers(center)}\nradius = {radius:.4}\nmaterial = {material}\n"


def sun(direction: Triple, intensity: float) -> str:
    keys = f"direction = {numbers(direction)}\nintensity = {intensity}\nangular_radius = 0"
    return f'[[lights]]\ntype = "directional"\n{keys}\n'


def scene(eye: Triple, target: Triple, fov: float, sky: Triple, parts: list[str]) -> str:
    no_lights = "" if any(part.startswith("[[lights]]") for part in parts) else "lights = []\n"
    camera = f"[camera]\nposition = {numbers(eye)}\ntarget = {numbers(target)}\nfov = {fov}\n"
    render = '[render]\nwidth = 320\nheight = 180\nintegrator = "path"\ndenoise = false\nmax_depth = 16\n'
    return "\n".join([no_lights, camera, render, f"[sky]\ncolor = {numbers(sky)}\n", *parts])


def ground() -> str:
    return box((0, -0.5, 0), (60, 1, 60), matte((0.6, 0.6, 0.6)))


def cornell(_: Path) -> str:
    """An open box under one lamp, with two blocks."""
    parts = [
        box((0, -0.05, 0), (3.4, 0.1, 2), matte(WHITE)),
        box((0, 2.05, 0), (3.4, 0.1, 2), matte(WHITE)),
        box((0, 1, -1.05), (3.4, 2.2, 0.1), matte(WHITE)),
        box((-1.75, 1, 0), (0.1, 2.2, 2.2), matte(RED)),
        box((1.75, 1, 0), (0.1, 2.2, 2.2), matte(GREEN)),
        box((0, 2, 0), (0.7, 0.02, 0.5), lamp((17, 13, 8))),
        box((-0.6, 0.61, -0.3), (0.6, 1.2, 0.6), matte(WHITE), 18),
        box((0.6, 0.31, 0.3), (0.6, 0.6, 0.6), matte(WHITE), -17),
    ]
    return scene((0, 1, 3.9), (0, 1, 0), 38, (0, 0, 0), parts)


def room(_: Path) -> str:
    """A furnished room that the sun and the sky light through a window."""
    wall, wood = matte((0.8, 0.78, 0.72)), matte((0.5, 0.3, 0.15))
    parts = [
        sun((0.8, -0.5, -0.25), 4),
        box((0, -0.05, 0), (6.2, 0.1, 6.2), wood),
        box((0, 2.85, 0), (6.2, 0.1, 6.2), wall),
        *(box((0, 1.4, z), (6.2, 2.8, 0.1), wall) for z in (-3.05, 3.05)),
        box((3.05, 1.4, 0), (0.1, 2.8, 6), wall),
        *(box((-3.05, 1.4, z), (0.1, 2.8, 1.4), wall) for z in (-2.3, 2.3)),
        *(box((-3.05, y, 0), (0.1, height, 3.2), wall) for y, height in ((0.35, 0.7), (2.65, 0.3))),
        box((-3.05, 1.6, 0), (0.06, 1.8, 0.08), wall),
        box((0.3, 0.75, -1), (1.8, 0.06, 1), wood),
        *(box((x, 0.36, z), (0.07, 0.7, 0.07), wood) for x in (-0.5, 1.1) for z in (-1.4, -0.6)),
        *(box((1.6, 0.8 + 0.5 * shelf, -2.84), (2, 0.04, 0.3), wood) for shelf in range(4)),
        *(sphere((0.9 + 0.35 * n, 1.45 + n % 2 / 2, -2.84), 0.12, matte((RED, GREEN)[n % 2])) for n in range(5)),
        sphere((0.2, 1.02, -1), 0.23, matte((0.1, 0.25, 0.6))),
    ]
    return scene((1.9, 1.5, 2.7), (-0.6, 1.1, -1.5), 55, (1.5, 1.8, 2.4), parts)


def glass(_: Path) -> str:
    """Glass and a mirror under a small lamp, whose caustics paths can find too."""
    parts = [
        ground(),
        sphere((-3, 5, -2.5), 0.5, lamp((120, 110, 95))),
        sphere((-1.3, 0.71, 0), 0.7, GLASS),
        sphere((0.2, 0.41, 1.1), 0.4, GLASS),
        box((1.6, 0.61, 0.1), (0.9, 1.2, 0.9), GLASS, 30),
        sphere((0.2, 0.61, -1.3), 0.6, MIRROR),
        sphere((-2.4, 0.31, 1), 0.3, matte(RED)),
    ]
    return scene((0, 3, 6), (0, 0.3, 0.3), 32, (0.1, 0.12, 0.16), parts)


def atoms(folder: Path) -> str:
    """A ball of 100,000 atoms."""
    dice = np.random.default_rng(1)
    steps = np.arange(-29, 30)
    places = np.stack(np.meshgrid(steps, steps, steps), -1).reshape(-1, 3) + dice.normal(0, 0.22, (len(steps) ** 3, 3))
    places = places[np.argsort(np.linalg.norm(places, axis=1))[:100_000]]
    rows = "".join(f"Ar {x:.3f} {y:.3f} {z:.3f}\n" for x, y, z in places)
    (folder / "atoms.xyz").write_text(f"{len(places)}\n\n{rows}")
    looks = "material = { diffuse = 1, specular = 0, reflectivity = 0 }\ntypes.Ar.color = [0.8, 0.55, 0.3]"
    model = f'[[models]]\nfile = "atoms.xyz"\nstyle = "spheres"\nradius = 0.45\n{looks}\n'
    return scene((30, 25, 70), (4, 4, 0), 30, (0.5, 0.6, 0.8), [sun((-0.3, -0.8, -0.5), 0.9), model])


def mesh(folder: Path) -> str:
    """A ridged knot of 400,000 triangles."""
    along, around = np.meshgrid(np.linspace(0, math.tau, 2001), np.linspace(0, math.tau, 101), indexing="ij")

    def curve(turn: np.ndarray) -> np.ndarray:
        reach = 2 + np.cos(5 * turn)
        return np.stack([reach * np.cos(3 * turn), np.sin(5 * turn) + 1.6, reach * np.sin(3 * turn)], -1)

    side = np.cross(curve(along + 1e-3) - curve(along), [0, 1, 0])
    above = np.cross(side, curve(along + 1e-3) - curve(along))
    side, above = (axis / np.linalg.norm(axis, axis=-1, keepdims=True) for axis in (side, above))
    radius = 0.42 + 0.05 * np.sin(150 * along) * np.sin(6 * around)
    points = curve(along) + radius[..., None] * (side * np.cos(around)[..., None] + above * np.sin(around)[..., None])
    a, b, c, d = points[:-1, :-1], points[1:, :-1], points[1:, 1:], points[:-1, 1:]
    records = np.zeros(400_000, "3<f4,9<f4,<u2")
    records["f1"] = np.concatenate([a, b, c, a, c, d], -1).reshape(-1, 9)
    (folder / "mesh.stl").write_bytes(bytes(80) + struct.pack("<I", len(records)) + records.tobytes())
    model = f'[[models]]\nfile = "mesh.stl"\nmaterial = {matte((0.8, 0.45, 0.35))}\n'
    return scene((1, 6, 9), (0, 1.2, 0), 32, (0.5, 0.6, 0.8), [sun((-0.5, -0.8, -0.3), 0.9), ground(), model])


def emitters(_: Path) -> str:
    """300 small lamps among pillars."""
    dice = random.Random(1)
    parts = [ground()]
    parts += [box((x, 1.51, z), (0.6, 3, 0.6), matte(WHITE)) for x in range(-9, 10, 3) for z in range(-12, 4, 3)]
    for _lamp in range(300):
        place = (3 * dice.randint(-3, 2) + dice.uniform(0.5, 2.5), dice.uniform(0.2, 3), dice.uniform(-13, 4))
        parts.append(sphere(place, 0.05, lamp([dice.uniform(5, 60) for _channel in range(3)])))
    return scene((1.5, 5, 10), (0, 0.5, -2), 40, (0, 0, 0), parts)


SCENES: list[Callable[[Path], str]] = [cornell, room, glass, atoms, mesh, emitters]


def write_scenes(folder: Path) -> list[Path]:
    folder.mkdir(parents=True, exist_ok=True)
    paths = [folder / f"{make.__name__}.toml" for make in SCENES]
    for path, make in zip(paths, SCENES, strict=True):
        path.write_text(make(folder))
    return paths
