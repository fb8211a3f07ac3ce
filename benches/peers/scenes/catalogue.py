"""The six benchmark scenes."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from .description import UP, Array, Ground, Light, Material, Mesh, Scene, Triple, basis, unit


def studio() -> Scene:
    """Nine spheres of paint, plastic, chrome and glass under four lights."""

    def plastic(color: Triple) -> Material:
        return Material(color, diffuse=0.85, specular=0.6, shininess=64, ior=1.5)

    # x, y, radius and material of spheres that rest on the ground.
    balls = [
        (0, 1.5, 1.3, 6),
        (-1.5, -1.3, 0.9, 7),
        (1.7, -1.9, 0.65, 7),
        (-3.4, 1.2, 1, 1),
        (3.2, 0.9, 1, 4),
        (0.2, -2.6, 0.45, 3),
        (3.6, -1.5, 0.55, 2),
        (-3.6, -1.6, 0.55, 5),
        (1.3, -0.3, 0.45, 6),
    ]
    return Scene(
        eye=(0, -9.5, 4.2),
        target=(0, 0, 0.5),
        fov_y=34,
        background=(0.45, 0.6, 0.85),
        ambient=0.08,
        lights=[
            Light((-6, -6, 9), (0.5, 0.47, 0.42), radius=1.2),
            Light((7, -4, 6), (0.22, 0.25, 0.3), radius=1.2),
            Light((2, 8, 8), (0.25, 0.25, 0.25), radius=1.2),
            Light((-1, -10, 4), (0.15, 0.15, 0.15), radius=1.2),
        ],
        materials=[
            Material((0.75, 0.73, 0.7)),
            Material((0.9, 0.35, 0.2)),
            Material((0.25, 0.7, 0.35)),
            plastic((0.9, 0.1, 0.1)),
            plastic((0.1, 0.3, 0.9)),
            plastic((0.95, 0.8, 0.1)),
            Material((0.8, 0.8, 0.85), diffuse=0.1, specular=0.8, shininess=256, reflectivity=0.8),
            Material((1, 1, 1), diffuse=0, specular=0.8, shininess=256, ior=1.5, transparency=1),
        ],
        ray_offset=5e-4,
        spheres=np.array([(x, y, radius, radius) for x, y, radius, _ in balls]),
        sphere_materials=np.array([material for *_, material in balls]),
        ground=Ground(z=0, half_size=40),
    )


def flake(centre: Array, radius: float, axis: Array, generations: int) -> Iterator[tuple[float, ...]]:
    """A sphere and its descendants: nine children a third its size, six round the equator and three above."""
    yield (*centre, radius)
    if generations == 0:
        return
    tilt = math.asin(math.sqrt(2 / 3))
    places = [(15 + 60 * i, 0.0) for i in range(6)] + [(45 + 120 * i, tilt) for i in range(3)]
    u, v = basis(axis)
    for degrees, elevation in places:
        azimuth = math.radians(degrees)
        outward = (u * math.cos(azimuth) + v * math.sin(azimuth)) * math.cos(elevation) + axis * math.sin(elevation)
        yield from flake(centre + outward * radius * 4 / 3, radius / 3, outward, generations - 1)


def sphereflake() -> Scene:
    """7,381 mirrors, after Eric Haines's Standard Procedural Databases."""
    spheres = np.array(list(flake(np.zeros(3), 0.5, unit(UP), generations=4)))
    return Scene(
        eye=(2.1, 1.3, 1.7),
        target=(0, 0, 0),
        fov_y=45,
        background=(0.078, 0.361, 0.753),
        ambient=0.08,
        lights=[Light(position, (0.45, 0.45, 0.45)) for position in ((4, 3, 2), (1, -4, 4), (-3, 1, 5))],
        materials=[
            Material((1, 0.75, 0.33), diffuse=0.8),
            Material((1, 0.9, 0.7), diffuse=0.5, specular=0.5, shininess=64, reflectivity=0.5),
        ],
        ray_offset=2e-5,
        spheres=spheres,
        sphere_materials=np.ones(len(spheres), int),
        ground=Ground(z=-0.5, half_size=12),
    )


def particles() -> Scene:
    """A ball of a million spheres, cut from a jittered cubic lattice and coloured in layers."""
    count = 1_000_000
    lattice = np.mgrid[-63:64, -63:64, -63:64].reshape(3, -1).T
    nearest = np.sort(np.argsort((lattice * lattice).sum(1), kind="stable")[:count])
    centres = np.round(lattice[nearest] + np.random.default_rng(1).uniform(-0.14, 0.14, (count, 3)), 4)
    colors = [(0.9, 0.3, 0.25), (0.95, 0.7, 0.25), (0.35, 0.75, 0.4), (0.3, 0.5, 0.9)]
    return Scene(
        eye=(70, -150, 60),
        target=(0, 0, 0),
        fov_y=40,
        background=(0.05, 0.06, 0.09),
        ambient=0.3,
        lights=[Light((300, -350, 400), (0.6, 0.58, 0.55)), Light((-350, -300, 100), (0.3, 0.32, 0.36))],
        materials=[Material(color, specular=0.3, shininess=32) for color in colors],
        ray_offset=1e-3,
        spheres=np.column_stack([centres, np.full(count, 0.35)]),
        sphere_materials=((centres[:, 2] + 64) // 16).astype(int) % len(colors),
    )


def closed_surface(points: Array, material: int) -> Mesh:
    """A smooth mesh through a grid of points that wraps around in both directions."""

    def slope(axis: int) -> Array:
        difference: Array = np.roll(points, -1, axis) - np.roll(points, 1, axis)
        return difference

    index = np.arange(points.size // 3).reshape(points.shape[:2])
    along, around = np.roll(index, -1, 0), np.roll(index, -1, 1)
    opposite = np.roll(along, -1, 1)
    triangles = np.stack([index, around, opposite, index, opposite, along], -1)
    normals = unit(np.cross(slope(1), slope(0)))
    return Mesh(points.reshape(-1, 3), normals.reshape(-1, 3), triangles.reshape(-1, 3), material)


def knot(rings: int, sides: int) -> Array:
    """A grid of points on a bumpy tube around a (4, 7) torus knot that lies just above z = 0."""
    along = np.linspace(0, math.tau, rings, endpoint=False)[:, None, None]
    around = np.linspace(0, math.tau, sides, endpoint=False)[None, :, None]
    outward = np.concatenate([np.cos(4 * along), np.sin(4 * along), 0 * along], -1)
    from_core = outward * np.cos(7 * along) + np.sin(7 * along) * unit(UP)
    path = 2.6 * outward + 1.1 * from_core + 1.52 * unit(UP)
    sideways = unit(np.cross(np.roll(path, -1, 0) - np.roll(path, 1, 0), from_core))
    radius = 0.37 + 0.04 * np.sin(170 * along + around) * np.sin(5 * around)
    points: Array = path + radius * (from_core * np.cos(around) + sideways * np.sin(around))
    return points


def mesh() -> Scene:
    """A million triangles in strands that hide, shadow and mirror one another."""
    return Scene(
        eye=(0, -8.6, 6.2),
        target=(0, -0.5, 1.1),
        fov_y=35,
        background=(0.45, 0.6, 0.85),
        ambient=0.1,
        lights=[
            Light((-7, -6, 10), (0.55, 0.52, 0.47)),
            Light((8, -5, 6), (0.27, 0.3, 0.35)),
            Light((2, 8, 9), (0.25, 0.25, 0.25)),
        ],
        materials=[
            Material((0.75, 0.73, 0.7)),
            Material((0.85, 0.35, 0.15), diffuse=0.8, specular=0.5, shininess=64, reflectivity=0.2),
        ],
        ray_offset=5e-5,
        mesh=closed_surface(knot(rings=5000, sides=100), material=1),
        ground=Ground(z=0, half_size=40),
        depth=3,
    )


SCENES: dict[str, Callable[[], Scene]] = {
    "studio": studio,
    "studio_soft": lambda: replace(studio(), shadow_samples=16),
    "sphereflake": sphereflake,
    "particles": particles,
    "particles_ao": lambda: replace(particles(), ao_samples=16),
    "mesh": mesh,
}
