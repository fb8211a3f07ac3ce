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


def protein_capsid() -> Iterable[str]:
    """300,000 atoms in 1,500 α-helices of 25 residues, with no records of their secondary structure."""
    # Each atom's distance from the helix's axis, and its angle and height beyond those of Cα.
    atoms = {"N": (1.56, -27, -0.92), "CA": (2.28, 0, 0), "C": (1.68, 27, 1.07), "O": (1.92, 20, 2.26)}
    atoms |= {"CB": (3.3, -18, -0.8), "CG": (4.6, -9, -0.9), "CD1": (5.6, -20, -1.5), "CD2": (5.2, 2, 0.2)}
    helices, residues = 1500, 25
    yield f"capsid\n{helices * residues * len(atoms)}\n"
    for helix in range(helices):
        # The helices stand on a Fibonacci spiral over the sphere.
        polar, azimuth = math.acos(1 - (2 * helix + 1) / helices), helix * math.pi * (3 - math.sqrt(5))
        out = (math.sin(polar) * math.cos(azimuth), math.sin(polar) * math.sin(azimuth), math.cos(polar))
        south = (math.cos(polar) * math.cos(azimuth), math.cos(polar) * math.sin(azimuth), -math.sin(polar))
        east = (-math.sin(azimuth), math.cos(azimuth), 0)
        for residue in range(residues):
            for name, (radius, angle, height) in atoms.items():
                turn = math.radians(100 * residue + angle)
                x, y, z = radius * math.cos(turn), radius * math.sin(turn), 125 + 1.5 * residue + height
                position = "".join(f"{(x * s + y * e + z * o) / 10:8.3f}" for s, e, o in zip(south, east, out))
                yield f"{residue + 1:5}LEU  {name:>5}{1:5}{position}\n"
    yield "0 0 0\n"


WRITERS: dict[str, Callable[[], Iterable[str] | Iterable[bytes]]] = {
    "waves.cube": cube,
    "waves.chgcar": chgcar,
    "waves.mrc": mrc,
    "capsid.xyz": capsid,
    "capsid.gro": protein_capsid,
}
