"""Scene files: a field of one kind of shape on a floor, under one kind of light."""

import math
import random
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

SHAPES = ["spheres", "boxes", "cylinders", "triangles"]
LIGHTS = {
    "point": "position = {place}\nradius = 0",
    "soft": "position = {place}\nradius = 1",
    "ranged": "position = {place}\nradius = 0\nrange = 14\nattenuation = [1, 0, 0]",
    "spot": 'type = "spot"\nposition = {place}\nouter_angle = 70',
    "directional": 'type = "directional"\ndirection = [-1, -2, -1]\nangular_radius = 3',
    "ambient": 'type = "ambient"',
}
STAGE = '[camera]\nposition = [0, 11, 22]\n\n[[planes]]\npattern = "checker"\nmaterial = "matte"\n'


def listed(*values: float) -> str:
    return "[" + ", ".join(f"{value:.4f}" for value in values) + "]"


def field(table: str, count: int, material: str = "plastic") -> Iterator[str]:
    uniform, size = random.Random(count).uniform, 3 / count**0.42
    yield STAGE
    for _ in range(count):
        center = uniform(-10, 10), uniform(size, size + 3), uniform(-10, 10)
        a, b, c = (listed(*(value + uniform(-size, size) * 2 for value in center)) for _ in range(3))
        keys = {
            "spheres": f"center = {a}\nradius = {size:.4f}",
            "boxes": f"center = {a}\nsize = {listed(size * 2, size, size * 1.5)}\nrotate = {b}",
            "cylinders": f"from = {a}\nto = {b}\nradius = {size / 2:.4f}",
            "triangles": f"vertices = [{a}, {b}, {c}]",
        }
        color = listed(uniform(0.5, 1), uniform(0.5, 1), uniform(0.5, 1))
        yield f'\n[[{table}]]\n{keys[table]}\nmaterial = {{ preset = "{material}", color = {color} }}\n'


def lit(kind: str, count: int) -> Iterator[str]:
    yield from field("spheres", 200)
    for index in range(count):
        turn, distance = index * 2.4, 12 * math.sqrt((index + 0.5) / count)
        keys = LIGHTS[kind].format(place=listed(distance * math.cos(turn), 10, distance * math.sin(turn)))
        yield f"\n[[lights]]\n{keys}\nintensity = {1.5 / count:.4f}\n"


WRITERS: dict[str, Callable[[], Iterator[str]]] = {
    **{f"{table}-{count}.toml": partial(field, table, count) for table in SHAPES for count in (200, 100_000)},
    **{f"{kind}-{count}.toml": partial(lit, kind, count) for kind in LIGHTS for count in (2, 256)},
    "glass.toml": lambda: field("spheres", 200, "glass"),
    "faulty.toml": lambda: chain(field("spheres", 100_000), ["\n[[spheres]]\nradius = -1\n"]),
}
