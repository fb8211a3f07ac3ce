"""Writes a seeded file of each format, of the size that real ones have. `size` scales them all."""

import math
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import ase.build
import ase.io
import gemmi
import gsd.hoomd
import MDAnalysis
import msgpack
import numpy as np

WATERS = 33_000
FRAMES = 100
NAMES, ELEMENTS, MASSES, CHARGES = (
    ("OW", "HW1", "HW2"),
    ("O", "H", "H"),
    (15.9994, 1.008, 1.008),
    (-0.834, 0.417, 0.417),
)
SPACING = 3.1


def side(size: float) -> int:
    return round(math.cbrt(WATERS * size))


def water(size: float, frame: int = 0) -> Any:
    """Molecules near the points of a lattice, each turned at random."""
    random = np.random.default_rng(frame)
    oxygens = np.indices([side(size)] * 3).reshape(3, -1).T * SPACING + random.uniform(0, 0.6, (side(size) ** 3, 3))
    arms = random.normal(size=(len(oxygens), 3, 3))
    arms *= np.array([0, 0.96, 0.96])[:, None] / np.linalg.norm(arms, axis=2, keepdims=True)
    return (oxygens[:, None] + arms).reshape(-1, 3).astype("f4")


def atoms(size: float) -> Iterator[tuple[int, int, int, Any]]:
    """Each atom's id, its molecule's, its place in that, and its position."""
    return ((row + 1, row // 3 + 1, row % 3, position) for row, position in enumerate(water(size)))


def bonds(size: float) -> list[tuple[int, int]]:
    return [(oxygen, oxygen + arm) for oxygen in range(1, 3 * side(size) ** 3, 3) for arm in (1, 2)]


def rows(values: Iterable[Any], field: str, in_a_row: int) -> str:
    fields = [field % value for value in values]
    return "".join("".join(fields[start : start + in_a_row]) + "\n" for start in range(0, len(fields), in_a_row))


def trajectory(path: Path, size: float) -> None:
    universe = MDAnalysis.Universe.empty(3 * side(size) ** 3, trajectory=True)
    universe.dimensions = [side(size) * SPACING] * 3 + [90] * 3
    with MDAnalysis.Writer(str(path), len(universe.atoms)) as writer:
        for frame in range(1 if path.stem == "still" else FRAMES):
            universe.atoms.positions = water(size, frame)
            writer.write(universe.atoms)


def hoomd(path: Path, size: float) -> None:
    with gsd.hoomd.open(path, "w") as file:
        for index in range(FRAMES):
            frame, positions = gsd.hoomd.Frame(), water(size, index)
            frame.configuration.box = [side(size) * SPACING] * 3 + [0] * 3
            frame.particles.N, frame.particles.position = len(positions), positions
            frame.particles.types, frame.particles.typeid = ["O", "H"], [0, 1, 1] * (len(positions) // 3)
            file.append(frame)


def lammps_data(size: float) -> Iterator[str]:
    yield f"Water\n\n{len(water(size))} atoms\n{len(bonds(size))} bonds\n2 atom types\n1 bond types\n\n"
    yield from (f"0 {side(size) * SPACING} {axis}lo {axis}hi\n" for axis in "xyz")
    yield "\nMasses\n\n1 15.9994\n2 1.008\n\nAtoms # full\n\n"
    for atom, molecule, place, (x, y, z) in atoms(size):
        yield f"{atom} {molecule} {min(place, 1) + 1} {CHARGES[place]} {x:.6f} {y:.6f} {z:.6f} 0 0 0\n"
    yield "\nBonds\n\n"
    yield from (f"{number} 1 {a} {b}\n" for number, (a, b) in enumerate(bonds(size), 1))


def psf(size: float) -> Iterator[str]:
    yield f"PSF\n\n       1 !NTITLE\n REMARKS Water\n\n{len(water(size)):8} !NATOM\n"
    for atom, molecule, place, _ in atoms(size):
        names = f"W    {molecule % 10_000:<4} TIP3 {NAMES[place]:4} {ELEMENTS[place]}T  "
        yield f"{atom:8} {names} {CHARGES[place]:10.6f} {MASSES[place]:13.4f}           0\n"
    yield f"\n{len(bonds(size)):8} !NBOND: bonds\n" + rows((end for bond in bonds(size) for end in bond), "%8d", 8)


def prmtop(size: float) -> Iterator[str]:
    count = side(size) ** 3
    text, whole, real = ("20a4", "%-4s", 20), ("10I8", "%8d", 10), ("5E16.8", "%16.8E", 5)
    sections: list[tuple[str, tuple[str, str, int], Iterable[Any]]] = [
        ("TITLE", text, ["WAT"]),
        ("POINTERS", whole, [3 * count, 2, 2 * count, *[0] * 8, count, *[0] * 19]),
        ("ATOM_NAME", text, NAMES * count),
        ("CHARGE", real, [18.2223 * charge for charge in CHARGES] * count),
        ("ATOMIC_NUMBER", whole, [8, 1, 1] * count),
        ("MASS", real, MASSES * count),
        ("RESIDUE_LABEL", text, ["WAT"] * count),
        ("RESIDUE_POINTER", whole, range(1, 3 * count, 3)),
        ("BONDS_INC_HYDROGEN", whole, [value for a, b in bonds(size) for value in (3 * a - 3, 3 * b - 3, 1)]),
        ("BONDS_WITHOUT_HYDROGEN", whole, []),
        *((f"{term}_{which}_HYDROGEN", whole, []) for term in ("ANGLES", "DIHEDRALS") for which in ("INC", "WITHOUT")),
        ("AMBER_ATOM_TYPE", text, ["OW", "HW", "HW"] * count),
    ]
    yield "%VERSION  VERSION_STAMP = V0001.000\n"
    for flag, (name, field, in_a_row), values in sections:
        yield f"%FLAG {flag}\n%FORMAT({name})\n" + (rows(values, field, in_a_row) or "\n")


def records(size: float, ending: Callable[[int], str]) -> Iterator[str]:
    """ATOM records, for a receptor's worth of atoms."""
    for atom, molecule, place, (x, y, z) in atoms(size / 4):
        yield f"ATOM  {atom:5} {NAMES[place]:>4} HOH A{molecule % 10_000:4}    {x:8.3f}{y:8.3f}{z:8.3f}{ending(place)}\n"


def poses(size: float) -> Iterator[tuple[Any, list[tuple[int, int]]]]:
    """A docking run's poses of a chain of 40 carbons."""
    random = np.random.default_rng(0)
    for _ in range(max(2, int(2000 * size))):
        yield np.cumsum(random.normal(size=(40, 3)), axis=0), [(atom, atom + 1) for atom in range(1, 40)]


def sdf(size: float) -> Iterator[str]:
    """One large molecule, since ASE reads no further."""
    positions = np.cumsum(np.random.default_rng(0).normal(size=(99, 3)), axis=0)
    yield "Chain\n\n\n 99 98  0  0  0  0  0  0  0  0999 V2000\n"
    yield from (f"{x:10.4f}{y:10.4f}{z:10.4f} C   0  0  0  0  0  0  0  0  0  0  0  0\n" for x, y, z in positions)
    yield from (f"{atom:3}{atom + 1:3}  1  0\n" for atom in range(1, 99))
    yield "M  END\n$$$$\n"


def mol2(size: float) -> Iterator[str]:
    for positions, pairs in poses(size):
        yield "@<TRIPOS>MOLECULE\npose\n40 39 1\nSMALL\nUSER_CHARGES\n@<TRIPOS>ATOM\n"
        yield from (f"{n} C{n} {x:.4f} {y:.4f} {z:.4f} C.3 1 LIG 0.0\n" for n, (x, y, z) in enumerate(positions, 1))
        yield "@<TRIPOS>BOND\n" + "".join(f"{a} {a} {b} 1\n" for a, b in pairs)


def site_table(size: float) -> dict[str, list[Any]]:
    positions = water(size).astype("f8").round(3)
    count = len(positions)
    table: dict[str, list[Any]] = {"group_PDB": ["HETATM"] * count, "id": list(range(1, count + 1))}
    table |= {"type_symbol": [*ELEMENTS] * (count // 3), "label_atom_id": [*NAMES] * (count // 3)}
    table |= {"label_alt_id": ["."] * count, "label_comp_id": ["HOH"] * count, "label_asym_id": ["A"] * count}
    table |= {"auth_seq_id": [row // 3 + 1 for row in range(count)]}
    table |= {f"Cartn_{axis}": positions[:, index].tolist() for index, axis in enumerate("xyz")}
    return table | {"occupancy": [1.0] * count, "B_iso_or_equiv": [20.0] * count}


def mmcif(size: float) -> Iterator[str]:
    table = site_table(size)
    yield "data_water\nloop_\n" + "".join(f"_atom_site.{name}\n" for name in table)
    yield from (" ".join(map(str, row)) + "\n" for row in zip(*table.values()))


def bcif(path: Path, size: float) -> None:
    integers = {"kind": "ByteArray", "type": 3}

    def encoded(values: list[Any]) -> dict[str, Any]:
        if isinstance(values[0], int):
            return {"data": np.array(values, "<i4").tobytes(), "encoding": [integers]}
        if isinstance(values[0], float):
            fixed = {"kind": "FixedPoint", "factor": 1000, "srcType": 33}
            return {"data": (np.array(values) * 1000).round().astype("<i4").tobytes(), "encoding": [fixed, integers]}
        words, codes = np.unique(values, return_inverse=True)
        offsets = np.cumsum([0, *map(len, words)]).astype("<i4").tobytes()
        encodings = {"dataEncoding": [integers], "offsetEncoding": [integers]}
        strings = {"kind": "StringArray", "stringData": "".join(words), "offsets": offsets, **encodings}
        return {"data": codes.astype("<i4").tobytes(), "encoding": [strings]}

    table = site_table(size)
    columns = [{"name": name, "data": encoded(values), "mask": None} for name, values in table.items()]
    block = {
        "header": "water",
        "categories": [{"name": "_atom_site", "rowCount": len(table["id"]), "columns": columns}],
    }
    path.write_bytes(msgpack.packb({"version": "0.3.0", "encoder": "bench", "dataBlocks": [block]}))


def cif(size: float) -> Iterator[str]:
    """A framework of 7,680 atoms, from 40 sites and 192 operators."""
    yield "data_framework\n" + "".join(f"_cell_length_{edge} 60\n" for edge in "abc")
    yield "".join(f"_cell_angle_{angle} 90\n" for angle in ("alpha", "beta", "gamma"))
    yield "_symmetry_space_group_name_H-M 'F m -3 m'\nloop_\n_symmetry_equiv_pos_as_xyz\n"
    yield from (f"{operator.triplet()}\n" for operator in gemmi.SpaceGroup("F m -3 m").operations())
    yield "loop_\n" + "".join(
        f"_atom_site_{tag}\n" for tag in ("label", "type_symbol", "fract_x", "fract_y", "fract_z")
    )
    steps = [(a, b, c) for a in range(8) for b in range(a) for c in range(b)][:40]
    yield from (f"C{n} C " + " ".join(f"{0.015 + 0.03 * it:.3f}" for it in site) + "\n" for n, site in enumerate(steps))


def crystal(repeats: int, frame: int = 0) -> Any:
    salt = ase.build.sort(ase.build.bulk("NaCl", "rocksalt", a=5.64, cubic=True).repeat(repeats))
    salt.rattle(0.1, seed=frame)
    return salt


def grid(size: float, edge: int) -> Any:
    return np.random.default_rng(0).random([max(8, int(edge * size ** (1 / 3)))] * 3, dtype="f4")


def chgcar(path: Path, size: float) -> None:
    ase.io.write(path, crystal(2), format="vasp", direct=True)
    values = grid(size, 160)
    with path.open("a") as file:
        file.write("\n" + rows(values.shape, "%5d", 3) + rows(values.flat, " %17.11E", 5))


def mrc(path: Path, size: float) -> None:
    density = gemmi.Ccp4Map()
    density.grid = gemmi.FloatGrid(grid(size, 256), gemmi.UnitCell(256, 256, 256, 90, 90, 90), gemmi.SpaceGroup("P1"))
    density.update_ccp4_header()
    density.write_ccp4_map(str(path))


def from_text(parts: Callable[[float], Iterable[str]]) -> Callable[[Path, float], object]:
    return lambda path, size: path.write_text("".join(parts(size)))


WRITERS: dict[str, Callable[[Path, float], object]] = {
    **dict.fromkeys(("water.xtc", "water.trr", "water.dcd", "water.nc", "still.dcd"), trajectory),
    "water.gsd": hoomd,
    "water.data": from_text(lammps_data),
    "water.psf": from_text(psf),
    "water.prmtop": from_text(prmtop),
    "receptor.pqr": from_text(lambda size: records(size, lambda place: f" {CHARGES[place]:7.4f} 1.5000")),
    "receptor.pdbqt": from_text(
        lambda size: records(size, lambda place: f"  1.00  0.00    {CHARGES[place]:6.3f} {('OA', 'HD', 'HD')[place]}")
    ),
    "ligand.sdf": from_text(sdf),
    "poses.mol2": from_text(mol2),
    "water.cif": from_text(mmcif),
    "water.bcif": bcif,
    "framework.cif": from_text(cif),
    "POSCAR": lambda path, size: ase.io.write(path, crystal(5), direct=True),
    "XDATCAR": lambda path, size: ase.io.write(path, [crystal(3, frame) for frame in range(max(2, int(1000 * size)))]),
    "CHGCAR": chgcar,
    "density.xsf": lambda path, size: ase.io.write(path, crystal(2), data=grid(size, 120)),
    "orbital.cube": lambda path, size: ase.io.write(path, crystal(2), data=grid(size, 120)),
    "density.mrc": mrc,
}
