"""Reads the sphere scenes whose layout is in scene_file.h."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


class Scene:
    def __init__(self, path: Path) -> None:
        with path.open("rb") as file:

            def rows(count: int, columns: int) -> NDArray[Any]:
                numbers: NDArray[Any] = np.fromfile(file, "f4", count * columns).reshape(count, columns)
                return numbers

            self.width, self.height, self.depth, self.shadow_samples, self.ao_samples = map(int, rows(1, 5)[0])
            light_count, point_light_count, material_count, sphere_count = map(int, rows(1, 4)[0])
            self.eye, self.forward, self.right, self.up, _target, self.background = rows(6, 3).tolist()
            _fov_y, self.ambient, self.ray_offset = rows(1, 3)[0].tolist()
            self.ground_z, self.ground_half_size, self.ground_material = rows(1, 3)[0].tolist()
            self.lights = rows(light_count + point_light_count, 7)[:light_count].tolist()
            self.materials = rows(material_count, 9)
            self.spheres = rows(sphere_count, 4)
            self.sphere_materials = np.fromfile(file, "u4", sphere_count)
        reflectivity, ior, transparency = self.materials.T[6:]
        self.has_bounces = bool(reflectivity.any() or ior.any())
        self.has_glass = bool(transparency.any())
