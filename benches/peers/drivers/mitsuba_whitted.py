"""The reference work of scenes/description.py as one Dr.Jit kernel over Mitsuba's ray queries, for sphere scenes.

Of the figures printed, `render` is the kernel alone; `frame` adds tracing the Python and compiling it.
"""

import argparse
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import drjit as dr
import mitsuba as mi
import numpy as np
from scene_file import Scene

# Dr.Jit's arrays, whose classes exist only once a variant is set.
Float: TypeAlias = Any
Uint: TypeAlias = Any
Mask: TypeAlias = Any
Vector: TypeAlias = Any
# A ray still to be traced: origin, direction, weight and level. Level 0 means no ray.
Pending: TypeAlias = tuple[Any, ...]
# The next ray, the refracted rays that wait, the colour so far, the count of rays and the seed.
PathState: TypeAlias = tuple[Pending, list[Pending], Vector, Uint, Uint]

FAR = 1e30
# From this many spheres on, they are one `ellipsoids` shape instead of a `sphere` each.
ONE_SHAPE_FROM = 10_000


class Surface(NamedTuple):
    hit: Mask
    point: Vector
    normal: Vector
    inside: Mask
    start: Vector
    albedo: Vector
    diffuse: Float
    specular: Float
    shininess: Float
    reflectivity: Float
    ior: Float
    transparency: Float


@contextmanager
def timed(name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    print(f"@{name}={time.perf_counter() - start:.5f}")


def ray(origin: Vector, direction: Vector, reach: Float) -> Any:
    query = mi.Ray3f(mi.Point3f(origin), direction)
    query.maxt = mi.Float(reach)
    return query


def no_ray() -> Pending:
    return mi.Vector3f(0), mi.Vector3f(0), mi.Float(0), mi.UInt32(0)


def choose(mask: Mask, a: Pending, b: Pending) -> Pending:
    return tuple(dr.select(mask, x, y) for x, y in zip(a, b))


class Geometry:
    """The spheres as Mitsuba's shapes."""

    def __init__(self, spheres: Any) -> None:
        self.sphere_of_shape = None
        if len(spheres) < ONE_SHAPE_FROM:
            shapes = [mi.load_dict({"type": "sphere", "center": s[:3], "radius": s[3]}) for s in spheres.tolist()]
            ids = [dr.reinterpret_array(mi.UInt32, mi.ShapePtr(shape))[0] for shape in shapes]
            sphere_of_shape = np.zeros(max(ids) + 1, "u4")
            sphere_of_shape[ids] = range(len(ids))
            self.sphere_of_shape = mi.UInt32(sphere_of_shape)
        else:
            # Centre, three radii and a quaternion.
            rows = np.zeros((len(spheres), 10), "f4")
            rows[:, :3], rows[:, 3:6], rows[:, 9] = spheres[:, :3], spheres[:, 3:], 1
            shapes = [mi.load_dict({"type": "ellipsoids", "data": mi.TensorXf(rows), "extent": 1.0})]
        named = {f"shape{i}": shape for i, shape in enumerate(shapes)}
        self.world = mi.load_dict({"type": "scene", **named}, optimize=False)
        dr.sync_thread()

    def closest(self, query: Any, coherent: bool) -> tuple[Mask, Float, Uint]:
        """Whether a sphere is hit, how far away, and which."""
        found = self.world.ray_intersect_preliminary(query, coherent=coherent)
        hit = found.is_valid()
        if self.sphere_of_shape is None:
            return hit, found.t, found.prim_index
        shape = dr.reinterpret_array(mi.UInt32, found.shape)
        return hit, found.t, dr.gather(mi.UInt32, self.sphere_of_shape, shape, hit)


class Tracer:
    def __init__(self, scene: Scene, geometry: Geometry) -> None:
        self.scene, self.geometry = scene, geometry
        self.coherent = not scene.has_bounces
        self.spheres = mi.Float(scene.spheres.ravel())
        self.sphere_materials = mi.UInt32(scene.sphere_materials)
        self.materials = mi.Float(scene.materials.ravel())

    def surface(self, origin: Vector, direction: Vector) -> Surface:
        scene = self.scene
        to_ground = (scene.ground_z - origin.z) / direction.z
        landing, half_size = origin + direction * to_ground, scene.ground_half_size
        on_ground = (to_ground > 0) & (abs(landing.x) < half_size) & (abs(landing.y) < half_size)
        query = ray(origin, direction, dr.select(on_ground, to_ground, FAR))
        on_sphere, distance, index = self.geometry.closest(query, self.coherent)

        sphere = dr.gather(mi.Vector4f, self.spheres, index, on_sphere)
        centre = mi.Vector3f(sphere.x, sphere.y, sphere.z)
        point = origin + direction * dr.select(on_sphere, distance, to_ground)
        normal = dr.select(on_sphere, dr.normalize(point - centre), mi.Vector3f(0, 0, 1))
        point = dr.select(on_sphere, centre + normal * sphere.w, mi.Vector3f(point.x, point.y, scene.ground_z))

        material = dr.gather(mi.UInt32, self.sphere_materials, index, on_sphere)
        material = dr.select(on_sphere, material, int(scene.ground_material))
        red, green, blue, *finish, transparency = (
            dr.gather(mi.Float, self.materials, material * 9 + k) for k in range(9)
        )
        inside = (dr.dot(normal, direction) > 0) & (transparency > 0)
        normal = dr.select(inside, -normal, normal)
        start = point + normal * scene.ray_offset
        albedo = mi.Vector3f(red, green, blue)
        return Surface._make([on_sphere | on_ground, point, normal, inside, start, albedo, *finish, transparency])

    def open_share(self, count: int, seed: Uint, active: Mask, ray_through: Callable[[Float, Float], Any]) -> Float:
        """The share of `count` rays that hit nothing, of points jittered over a 4x4 polar grid on the unit disk."""

        def step(cell: Uint, total: Float, state: Uint) -> tuple[Uint, Float, Uint]:
            state = state * 747796405 + 2891336453
            noise = (state ^ (state >> 15)) * 0x85EBCA6B
            radius = dr.sqrt((mi.Float(cell >> 2) + mi.Float(noise >> 16) / 65536) / 4)
            y, x = dr.sincos((mi.Float(cell & 3) + mi.Float(noise & 65535) / 65536) * (math.pi / 2))
            blocked = self.geometry.world.ray_test(ray_through(radius * x, radius * y))
            return cell + 1, total + dr.select(blocked, 0, 1 / count), state

        first = (mi.UInt32(0), mi.Float(0), mi.UInt32(seed))
        return dr.while_loop(first, lambda cell, *_: active & (cell < count), step)[1]

    def open_sky(self, surface: Surface, seed: Uint) -> Float:
        u, v = mi.coordinate_system(surface.normal)

        def ray_through(x: Float, y: Float) -> Any:
            return ray(surface.start, u * x + v * y + surface.normal * dr.safe_sqrt(1 - x * x - y * y), FAR)

        return self.open_share(self.scene.ao_samples, seed, surface.hit, ray_through)

    def visibility(self, start: Vector, to_light: Vector, radius: float, lit: Mask, seed: Uint) -> Float:
        axis, distance = dr.normalize(to_light), dr.norm(to_light)
        if self.scene.shadow_samples == 1:
            blocked = self.geometry.world.ray_test(ray(start, axis, distance), self.coherent, lit)
            return dr.select(lit & ~blocked, mi.Float(1), 0)
        u, v = mi.coordinate_system(axis)

        def ray_through(x: Float, y: Float) -> Any:
            return ray(start, dr.normalize(to_light + (u * x + v * y) * radius), distance)

        return self.open_share(self.scene.shadow_samples, seed, lit, ray_through)

    def shade(self, surface: Surface, direction: Vector, seed: Uint) -> tuple[Vector, Uint]:
        """The local colour, and the count of rays that it took."""
        scene, rays = self.scene, mi.UInt32(0)
        ambient = scene.ambient * (1 - surface.transparency)
        if scene.ao_samples:
            ambient *= self.open_sky(surface, seed)
            rays += dr.select(surface.hit, mi.UInt32(scene.ao_samples), 0)
        color = surface.albedo * ambient
        for number, light in enumerate(scene.lights):
            position, strength, radius = mi.Vector3f(light[:3]), mi.Vector3f(light[3:6]), light[6]
            to_light = position - surface.start
            axis = dr.normalize(to_light)
            facing = dr.dot(surface.normal, axis)
            lit = surface.hit & ~surface.inside & (facing > 0)
            seen = self.visibility(surface.start, to_light, radius, lit, seed + number)
            rays += dr.select(lit, mi.UInt32(scene.shadow_samples), 0)
            alignment = dr.maximum(dr.dot(surface.normal, dr.normalize(axis - direction)), 1e-3)
            highlight = surface.specular * alignment**surface.shininess
            color += (surface.albedo * surface.diffuse * facing + highlight) * strength * seen
        return dr.select(surface.hit, color, mi.Vector3f(scene.background)), rays

    def follow(self, surface: Surface, current: Pending, stack: list[Pending]) -> tuple[Pending, list[Pending]]:
        """The next ray and the stack: a reflection goes first, and a refraction waits."""
        _, direction, weight, level = current
        cos_in, eta = -dr.dot(surface.normal, direction), dr.select(surface.inside, surface.ior, 1 / surface.ior)
        cos_out_squared = 1 - eta * eta * (1 - cos_in * cos_in)
        cos_out = dr.safe_sqrt(cos_out_squared)
        across = (eta * cos_in - cos_out) / (eta * cos_in + cos_out)
        parallel = (cos_in - eta * cos_out) / (cos_in + eta * cos_out)
        reflectance = dr.select(surface.ior > 0, (dr.square(across) + dr.square(parallel)) / 2, surface.reflectivity)
        reflects = surface.hit & (level < self.scene.depth) & (reflectance > 0)
        mirrored = (surface.start, direction + surface.normal * (2 * cos_in), weight * reflectance, level + 1)
        if not self.scene.has_glass:
            return choose(reflects, mirrored, no_ray()), stack

        refracts = reflects & (surface.transparency > 0) & (cos_out_squared > 0)
        refracted = (
            surface.point - surface.normal * self.scene.ray_offset,
            dr.normalize(direction * eta + surface.normal * (eta * cos_in - cos_out)),
            weight * surface.transparency * (1 - reflectance),
            level + 1,
        )
        slots = zip([refracted, *stack[:-1]], stack, [*stack[1:], no_ray()])
        new_stack = [choose(refracts, pushed, choose(reflects, kept, popped)) for pushed, kept, popped in slots]
        return choose(reflects, mirrored, stack[0]), new_stack

    def bounce(self, current: Pending, stack: list[Pending], color: Vector, rays: Uint, seed: Uint) -> PathState:
        origin, direction, weight, _ = current
        surface = self.surface(origin, direction)
        local, local_rays = self.shade(surface, direction, seed)
        return *self.follow(surface, current, stack), color + weight * local, rays + 1 + local_rays, seed

    def frame(self) -> tuple[Uint, Uint]:
        """Each pixel's packed colour, and each one's count of rays."""
        scene = self.scene
        index = dr.arange(mi.UInt32, scene.width * scene.height)
        # Blocks of 4x4 pixels keep a vector's lanes together.
        block, blocks_across = index >> 4, scene.width // 4
        x, y = block % blocks_across * 4 + (index & 3), block // blocks_across * 4 + ((index >> 2) & 3)
        u, v = (mi.Float(x) + 0.5) * 2 / scene.width - 1, 1 - (mi.Float(y) + 0.5) * 2 / scene.height
        direction = dr.normalize(mi.Vector3f(scene.forward) + mi.Vector3f(scene.right) * u + mi.Vector3f(scene.up) * v)
        state = (
            (mi.Vector3f(scene.eye), direction, mi.Float(1), mi.UInt32(1)),
            [no_ray() for _ in range(scene.depth - 1 if scene.has_glass else 0)],
            mi.Vector3f(0),
            mi.UInt32(0),
            mi.sample_tea_32(index, mi.UInt32(7))[0],
        )
        if scene.has_bounces:
            _, _, color, rays, _ = dr.while_loop(state, lambda current, *_: current[3] > 0, self.bounce)
        else:
            _, _, color, rays, _ = self.bounce(*state)
        byte = mi.Vector3u(dr.clip(color, 0, 1) * 255 + 0.5)
        image = dr.empty(mi.UInt32, scene.width * scene.height)
        dr.scatter(image, byte.x | byte.y << 8 | byte.z << 16, y * scene.width + x)
        dr.eval(image, rays)
        dr.sync_thread()
        return image, rays


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scene", type=Path, help="a .bin file from write_scenes.py")
    parser.add_argument("picture", type=Path, help="the .ppm file to write")
    parser.add_argument("--variant", default="llvm_ad_rgb", help="cuda_ad_rgb runs on an NVIDIA GPU")
    parser.add_argument("--frames", type=int, default=1, help="those after the first are warm")
    parser.add_argument("--threads", type=int, default=2)
    options = parser.parse_args()
    mi.set_variant(options.variant)
    dr.set_thread_count(options.threads)

    scene = Scene(options.scene)
    with timed("build"):
        geometry = Geometry(scene.spheres)
    tracer = Tracer(scene, geometry)
    for _ in range(options.frames):
        dr.kernel_history_clear()
        with timed("frame"), dr.scoped_set_flag(dr.JitFlag.KernelHistory):
            image, rays = tracer.frame()
        print(f"@render={sum(kernel['execution_time'] for kernel in dr.kernel_history()) / 1000:.5f}")
    print(f"@rays={rays.numpy().sum(dtype='u8')}")
    rgb = image.numpy().view("u1").reshape(-1, 4)[:, :3]
    options.picture.write_bytes(f"P6\n{scene.width} {scene.height}\n255\n".encode() + rgb.tobytes())


if __name__ == "__main__":
    main()
