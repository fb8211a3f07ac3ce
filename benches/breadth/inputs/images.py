"""Textures and sky maps. Their rows repeat, but too far apart for a compressor to notice."""

import math
import random
import struct
import zlib
from collections.abc import Callable, Iterator
from itertools import pairwise

DISTINCT_ROWS = 16


def grain(length: int, seed: int) -> bytes:
    """A slow wave with as much noise as a photograph has."""
    chance = random.Random(seed).random
    return bytes(int(150 + 60 * math.sin(index / 700) + 8 * chance()) for index in range(length))


def differences(values: bytes, offset: int) -> bytes:
    return values[:1] + bytes((after - before + offset) % 256 for before, after in pairwise(values))


def png(side: int, seed: int) -> bytes:
    def chunk(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    def row(index: int) -> bytes:
        steps = differences(grain(side, seed * DISTINCT_ROWS + index), 0)
        return b"\1" + bytes(step for step in steps for _ in range(3))

    pixels = zlib.compress(b"".join(map(row, range(DISTINCT_ROWS))) * (side // DISTINCT_ROWS), 1)
    header = struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", pixels) + chunk(b"IEND", b"")


def radiance(width: int) -> Iterator[bytes]:
    def row(index: int) -> bytes:
        colors = grain(width * 3, index)
        literals = b"".join(b"\x80" + colors[start : start + 128] for start in range(0, len(colors), 128))
        return struct.pack(">BBH", 2, 2, width) + literals + b"\xc0\x80" * (width // 64)

    yield f"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {width // 2} +X {width}\n".encode()
    yield from list(map(row, range(DISTINCT_ROWS))) * (width // 2 // DISTINCT_ROWS)


def open_exr(width: int) -> Iterator[bytes]:
    """Half floats, zipped in blocks of 16 rows."""
    window = struct.pack("<4i", 0, 0, width - 1, width // 2 - 1)
    attributes = [
        (b"channels\0chlist", b"".join(name + struct.pack("<x4i", 1, 0, 1, 1) for name in (b"B", b"G", b"R")) + b"\0"),
        (b"compression\0compression", b"\3"),
        (b"dataWindow\0box2i", window),
        (b"displayWindow\0box2i", window),
        (b"lineOrder\0lineOrder", b"\0"),
        (b"pixelAspectRatio\0float", struct.pack("<f", 1)),
        (b"screenWindowCenter\0v2f", bytes(8)),
        (b"screenWindowWidth\0float", struct.pack("<f", 1)),
    ]
    fields = b"".join(name + struct.pack("<xi", len(body)) + body for name, body in attributes)
    header = b"v/1\1\2\0\0\0" + fields + b"\0"
    halves = b"".join(struct.pack("<e", level / 199) for level in grain(width * 3 * 16, 0))
    block, count = zlib.compress(differences(halves[::2] + halves[1::2], 128)), width // 2 // 16
    yield header
    yield from (struct.pack("<Q", len(header) + 8 * count + index * (8 + len(block))) for index in range(count))
    yield from (struct.pack("<2i", index * 16, len(block)) + block for index in range(count))


WRITERS: dict[str, Callable[[], Iterator[bytes]]] = {
    "sky-8k.hdr": lambda: radiance(8192),
    "sky-8k.exr": lambda: open_exr(8192),
}
