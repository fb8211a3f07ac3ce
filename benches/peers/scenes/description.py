"""A scene in a form that favours no renderer.

The reference work, with z up, linear 8-bit output and one ray through each pixel's centre:

    local  = ambient * albedo * AO + sum over the lights with N.L > 0 of
             visibility * light * (diffuse * albedo * N.L + specular * (N.H)^shininess)
    mirror = reflectivity, or the exact dielectric Fresnel term F where ior > 0
    glass  = transparency * (1 - F)

Light does not fall off. Depth 5 is the camera's hit and four bounces, with no cut-off by weight. Glass blocks
shadow rays, and hits from inside it are not lit. A soft shadow takes 4x4 jittered samples of a disk that faces the
hit, and is shaded from the disk's centre. AO rays are cosine-weighted and of any length.
"""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

WIDTH, HEIGHT = 1920, 1080
UP = (0, 0, 1)
GOLDEN_ANGLE = 2.399963

Array: TypeAlias = NDArray[Any]
Triple: TypeAlias = tuple[float, float, float]


def unit(vectors: ArrayLike) -> Array:
    """A vector, or each row of a table of them, scaled to length 1."""
    vectors = np.asarray(vectors, float)
    scaled: Array = vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)
    return scaled


def basis(normal: Array) -> tuple[Array, Array]:
    """Two unit vectors at right angles to a unit vector and to each other."""
    tangent = unit(np.cross((0, 1, 0) if abs(normal[1]) < 0.9 else (1, 0, 0), normal))
    return tangent, np.cross(normal, tangent)


class Material(NamedTuple):
    color: Triple
    diffuse: float = 0.9
    specular: float = 0.0
    shininess: int = 1
    reflectivity: float = 0.0
    ior: float = 0.0
    transparency: float = 0.0


class Light(NamedTuple):
    position: Triple
    color: Triple
    radius: float = 0.0


class Ground(NamedTuple):
    """A level square around the z axis."""

    z: float
    half_size: float
    material: int = 0

    def corners(self) -> list[Triple]:
        half = self.half_size
        return [(-half, -half, self.z), (half, -half, self.z), (half, half, self.z), (-half, half, self.z)]


class Mesh(NamedTuple):
    """A closed surface, wound anticlockwise as seen from outside."""

    positions: Array
    normals: Array
    triangles: Array
    material: int


@dataclass(frozen=True)
class Scene:
    eye: Triple
    target: Triple
    fov_y: float
    background: Triple
    ambient: float
    lights: list[Light]
    materials: list[Material]
    # How far from a surface the drivers start its secondary rays.
    ray_offset: float
    # Rows of x, y, z and radius.
    spheres: Array = field(default_factory=lambda: np.empty((0, 4)))
    sphere_materials: Array = field(default_factory=lambda: np.empty(0, int))
    mesh: Mesh | None = None
    ground: Ground | None = None
    depth: int = 5
    shadow_samples: int = 1
    ao_samples: int = 0

    def camera_axes(self) -> tuple[Array, Array, Array]:
        """Forward, right and up. The last two reach the picture's edge at distance 1."""
        forward = unit(np.subtract(self.target, self.eye))
        right = unit(np.cross(forward, UP))
        half_height = math.tan(math.radians(self.fov_y) / 2)
        return forward, right * half_height * WIDTH / HEIGHT, np.cross(right, forward) * half_height

    def point_lights(self) -> list[Light]:
        """For renderers without area lights: each disk as one point light for each shadow sample."""
        count = self.shadow_samples
        points = []
        for light in self.lights:
            u, v = basis(unit(np.subtract(self.target, light.position)))
            share = tuple(np.divide(light.color, count))
            for i in range(count):
                distance = light.radius * math.sqrt((i + 0.5) / count) if count > 1 else 0
                angle = i * GOLDEN_ANGLE
                position = np.add(light.position, distance * (u * math.cos(angle) + v * math.sin(angle)))
                points.append(Light(tuple(position), share))
        return points

    def each_sphere(self) -> list[tuple[list[float], int]]:
        """Each sphere's row and material as plain numbers, which format much faster than NumPy's."""
        return list(zip(self.spheres.tolist(), self.sphere_materials.tolist()))
