"""Reads the part of a Raylume scene that Mitsuba and Cycles can both draw exactly.

Materials are Lambert's, a perfect mirror or clear glass, each with an optional emission. Lights are directional, or
points with attenuation [0, 0, 1], and the sky is one colour. Objects are spheres, boxes, an XYZ file and a binary STL.
"""

import math
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

CORNERS = np.array([[x, y, z] for x in (-0.5, 0.5) for y in (-0.5, 0.5) for z in (-0.5, 0.5)])
QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])
SIDES = QUADS[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


@dataclass(frozen=True)
class Material:
    kind: str
    albedo: tuple[float, ...]
    ior: float
    emission: tuple[float, ...]


@dataclass(frozen=True)
class Mesh:
    material: Material
    points: np.ndarray
    faces: np.ndarray


@dataclass(frozen=True)
class Scene:
    keys: dict[str, Any]
    # Rows of x, y, z and radius.
    spheres: dict[Material, np.ndarray]
    meshes: list[Mesh]


def material(keys: dict[str, Any]) -> Material:
    kind = "glass" if keys.get("transparency") == 1 else "mirror" if keys.get("reflectivity") == 1 else "lambert"
    albedo = tuple(channel * keys.get("diffuse", 0.7) for channel in keys.get("color", (1, 1, 1)))
    return Material(kind, albedo, keys.get("ior", 1), tuple(keys.get("emission", (0, 0, 0))))


def box(keys: dict[str, Any]) -> Mesh:
    points = CORNERS * keys["size"]
    for axis, degrees in enumerate(keys.get("rotate", ())):
        others = [(axis + 1) % 3, (axis + 2) % 3]
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        points[:, others] = points[:, others] @ np.array([[cos, sin], [-sin, cos]])
    return Mesh(material(keys["material"]), points + keys["center"], SIDES)


def stl(path: Path, looks: Material) -> Mesh:
    corners = np.frombuffer(path.read_bytes(), "3<f4,9<f4,<u2", offset=84)["f1"].reshape(-1, 3)
    points, indices = np.unique(corners, axis=0, return_inverse=True)
    return Mesh(looks, points, indices.reshape(-1, 3))


def load(path: Path) -> Scene:
    keys = tomllib.loads(path.read_text())
    rows: dict[Material, list[Any]] = {}
    meshes = [box(part) for part in keys.get("boxes", ())]
    for sphere in keys.get("spheres", ()):
        rows.setdefault(material(sphere["material"]), []).append([*sphere["center"], sphere["radius"]])
    for model in keys.get("models", ()):
        file = path.parent / model["file"]
        if file.suffix == ".stl":
            meshes.append(stl(file, material(model["material"])))
            continue
        centers = np.loadtxt(file, skiprows=2, usecols=(1, 2, 3))
        looks = material({**model["material"], "color": next(iter(model["types"].values()))["color"]})
        rows.setdefault(looks, []).extend(np.c_[centers, np.full(len(centers), model["radius"])])
    return Scene(keys, {looks: np.array(spheres, "f4") for looks, spheres in rows.items()}, meshes)
