"""A rippled torus of a million triangles in each mesh format."""

import json
import math
import random
import struct
from collections.abc import Callable, Iterator
from functools import cache
from itertools import accumulate, product

from . import images

AROUND, ACROSS = 1000, 500
Vector = tuple[float, float, float]


@cache
def vertices() -> list[tuple[Vector, Vector, tuple[float, float]]]:
    """Each one's position, normal and texture coordinates."""

    def vertex(u: float, v: float) -> tuple[Vector, Vector, tuple[float, float]]:
        a, b = u * math.tau, v * math.tau
        x, y, z = math.cos(a) * math.cos(b), math.sin(b), math.sin(a) * math.cos(b)
        tube = 1 + 0.06 * math.sin(23 * a) * math.sin(11 * b)
        return (2.5 * math.cos(a) + tube * x, tube * y, 2.5 * math.sin(a) + tube * z), (x, y, z), (u, v)

    return [vertex(i / AROUND, j / ACROSS) for i, j in product(range(AROUND), range(ACROSS))]


def quads() -> Iterator[list[int]]:
    for i, j in product(range(AROUND), range(ACROSS)):
        yield [(i + di) % AROUND * ACROSS + (j + dj) % ACROSS for di, dj in ((0, 0), (0, 1), (1, 1), (1, 0))]


def triangles() -> Iterator[tuple[int, int, int]]:
    for a, b, c, d in quads():
        yield from ((a, b, c), (a, c, d))


def spelt(values: tuple[float, ...], style: str = ".6f") -> str:
    return " ".join(format(value, style) for value in values)


def bare_obj() -> Iterator[str]:
    yield from (f"v {spelt(position)}\n" for position, _, _ in vertices())
    yield from (f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in triangles())


def full_obj() -> Iterator[str]:
    for field, keyword in enumerate(("v", "vn", "vt")):
        yield from (f"{keyword} {spelt(vertex[field])}\n" for vertex in vertices())
    yield from ("f" + "".join(f" {i + 1}/{i + 1}/{i + 1}" for i in quad) + "\n" for quad in quads())


def text_stl() -> Iterator[str]:
    lines = [f"   vertex {spelt(position, 'e')}\n" for position, _, _ in vertices()]
    yield "solid torus\n"
    for a, b, c in triangles():
        normal = spelt(vertices()[a][1], "e")
        yield f" facet normal {normal}\n  outer loop\n{lines[a]}{lines[b]}{lines[c]}  endloop\n endfacet\n"
    yield "endsolid torus\n"


def binary_stl() -> Iterator[bytes]:
    points = [struct.pack("<3f", *position) for position, _, _ in vertices()]
    yield struct.pack("<80xI", 2 * len(points))
    yield from (bytes(12) + points[a] + points[b] + points[c] + bytes(2) for a, b, c in triangles())


def ply_header(encoding: str, rest: str) -> str:
    axes = "".join(f"property float {axis}\n" for axis in "xyz")
    return f"ply\nformat {encoding} 1.0\nelement vertex {len(vertices())}\n{axes}{rest}end_header\n"


FACES = f"element face {2 * AROUND * ACROSS}\nproperty list uchar int vertex_indices\n"


def text_ply() -> Iterator[str]:
    yield ply_header("ascii", FACES)
    yield from (f"{spelt(position)}\n" for position, _, _ in vertices())
    yield from (f"3 {a} {b} {c}\n" for a, b, c in triangles())


def binary_ply() -> Iterator[bytes]:
    yield ply_header("binary_little_endian", FACES).encode()
    yield from (struct.pack("<3f", *position) for position, _, _ in vertices())
    yield from (struct.pack("<B3i", 3, *corners) for corners in triangles())


def point_cloud() -> Iterator[bytes]:
    colors = "".join(f"property uchar {name}\n" for name in ("red", "green", "blue"))
    yield ply_header("binary_little_endian", colors).encode()
    chance = random.Random(0)
    yield from (struct.pack("<3f", *position) + chance.randbytes(3) for position, _, _ in vertices())


def glb(texture_side: int) -> Iterator[bytes]:
    """With colour, roughness and normal textures, unless their side is 0."""
    views = [b"".join(struct.pack(f"<{len(it[field])}f", *it[field]) for it in vertices()) for field in range(3)]
    views.append(b"".join(struct.pack("<3I", *corners) for corners in triangles()))
    textures = range(3 if texture_side else 0)
    views += [images.png(texture_side, seed) for seed in textures]
    views = [view + bytes(-len(view) % 4) for view in views]
    count = len(vertices())
    shapes = [("VEC3", 5126, count), ("VEC3", 5126, count), ("VEC2", 5126, count), ("SCALAR", 5125, 6 * count)]
    maps = {"baseColorTexture": {"index": 0}, "metallicRoughnessTexture": {"index": 1}}
    attributes = {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": attributes, "indices": 3, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": maps, "normalTexture": {"index": 2}} if textures else {}],
        "textures": [{"source": index} for index in textures],
        "images": [{"bufferView": 4 + index, "mimeType": "image/png"} for index in textures],
        "accessors": [
            {"bufferView": index, "type": shape, "componentType": component, "count": length}
            for index, (shape, component, length) in enumerate(shapes)
        ],
        "bufferViews": [
            {"buffer": 0, "byteOffset": end - len(view), "byteLength": len(view)}
            for view, end in zip(views, accumulate(map(len, views)))
        ],
        "buffers": [{"byteLength": sum(map(len, views))}],
    }
    text, body = json.dumps(document).encode(), b"".join(views)
    text += b" " * (-len(text) % 4)
    yield struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(body), len(text), b"JSON") + text
    yield struct.pack("<I4s", len(body), b"BIN") + body


WRITERS: dict[str, Callable[[], Iterator[str] | Iterator[bytes]]] = {
    "bare.obj": bare_obj,
    "full.obj": full_obj,
    "text.stl": text_stl,
    "binary.stl": binary_stl,
    "text.ply": text_ply,
    "binary.ply": binary_ply,
    "cloud.ply": point_cloud,
    "plain.glb": lambda: glb(0),
    "textured.glb": lambda: glb(4096),
}
