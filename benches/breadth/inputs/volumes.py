"""Volumes, and a shell of atoms the size of a virus's capsid."""

import math
import random
import struct
from array import array
from collections.abc import Callable, Iterable


def rows(side: int) -> Iterable[list[float]]:
    """A sum of three sines, whose isosurfaces fill the whole grid."""
    wave = [math.sin(index * 10 * math.pi / side) for index in range(side)]
    for first in wave:
        for second in wave:
            yield [first + second + third for third in wave]


def numbers(side: int, spelling: str) -> Iterable[str]:
    for row in rows(side):
        for start in range(0, side, 4):
            yield spelling * 4 % tuple(row[start : start + 4]) + "\n"


def cube() -> Iterable[str]:
    yield "waves\n\n1 0.0 0.0 0.0\n128 0.2 0.0 0.0\n128 0.0 0.2 0.0\n128 0.0 0.0 0.2\n6 6.0 9.0 9.0 9.0\n"
    yield from numbers(128, "%13.5E")


def chgcar() -> Iterable[str]:
    yield "waves\n1.0\n12 0 0\n0 12 0\n0 0 12\nC\n1\nDirect\n0.5 0.5 0.5\n\n128 128 128\n"
    yield from numbers(128, "%18.10E")


def mrc() -> Iterable[bytes]:
    header = struct.pack("<10i6f3i", *[256] * 3, 2, *[0] * 3, *[256] * 6, *[90] * 3, 1, 2, 3)
    yield (header.ljust(208, b"\0") + b"MAP DA").ljust(1024, b"\0")
    yield from (array("f", row).tobytes() for row in rows(256))


def capsid() -> Iterable[str]:
    """300,000 atoms at a protein's density."""
    dice = random.Random(7)
    yield "300000\n\n"
    for _ in range(300_000):
        direction = [dice.gauss(0, 1) for _ in range(3)]
        scale = dice.uniform(128, 150) / math.hypot(*direction)
        yield "C {:.3f} {:.3f} {:.3f}\n".format(*(scale * part for part in direction))


WRITERS: dict[str, Callable[[], Iterable[str] | Iterable[bytes]]] = {
    "waves.cube": cube,
    "waves.chgcar": chgcar,
    "waves.mrc": mrc,
    "capsid.xyz": capsid,
}
