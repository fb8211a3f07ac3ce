"""Warm crystals in each particle format."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product

FCC = [(0.0, 0.0, 0.0), (0.5, 0.5, 0.0), (0.5, 0.0, 0.5), (0.0, 0.5, 0.5)]
ZINC_BLENDE = [(x + shift, y + shift, z + shift) for x, y, z in FCC for shift in (0.0, 0.25)]
ALANINE = ["N", "CA", "C", "O", "CB"]
CIF_TAGS = (
    "group_PDB id type_symbol label_atom_id label_alt_id label_comp_id label_asym_id label_entity_id label_seq_id "
    "pdbx_PDB_ins_code Cartn_x Cartn_y Cartn_z occupancy B_iso_or_equiv pdbx_formal_charge auth_seq_id auth_comp_id "
    "auth_asym_id auth_atom_id pdbx_PDB_model_num"
)


@dataclass(frozen=True)
class Crystal:
    cells: int
    edge: float
    basis: list[tuple[float, float, float]]
    elements: tuple[str, str]
    frames: int = 1

    @property
    def count(self) -> int:
        return self.cells**3 * len(self.basis)

    @property
    def side(self) -> float:
        return self.cells * self.edge

    def atoms(self, frame: int) -> Iterator[tuple[int, float, float, float, float]]:
        """Each atom's number, position and a value from 0 to 1."""
        chance, edge = random.Random(frame).random, self.edge
        cells = range(self.cells)
        for index, (i, j, k, (x, y, z)) in enumerate(product(cells, cells, cells, self.basis)):
            x, y, z = (i + x) * edge + chance() * 0.2, (j + y) * edge + chance() * 0.2, (k + z) * edge + chance() * 0.2
            yield index + 1, x, y, z, chance()


def xyz(crystal: Crystal) -> Iterator[str]:
    yield f"{crystal.count}\nwarm crystal\n"
    for number, x, y, z, _ in crystal.atoms(0):
        yield f"{crystal.elements[number % 2]} {x:.6f} {y:.6f} {z:.6f}\n"


def extended_xyz(crystal: Crystal) -> Iterator[str]:
    side = crystal.side
    yield f'{crystal.count}\nLattice="{side} 0 0 0 {side} 0 0 0 {side}" Properties=species:S:1:pos:R:3:forces:R:3\n'
    for number, x, y, z, force in crystal.atoms(0):
        values = "".join(f"{value:17.8f}" for value in (x, y, z, force, -force, force / 3))
        yield f"{crystal.elements[number % 2]:2}{values}\n"


def dump(crystal: Crystal) -> Iterator[str]:
    for frame in range(crystal.frames):
        yield f"ITEM: TIMESTEP\n{frame * 100}\nITEM: NUMBER OF ATOMS\n{crystal.count}\nITEM: BOX BOUNDS pp pp pp\n"
        yield f"0 {crystal.side}\n" * 3 + "ITEM: ATOMS id type x y z c_pe\n"
        for number, x, y, z, energy in crystal.atoms(frame):
            yield f"{number} {number % 2 + 1} {x:g} {y:g} {z:g} {energy - 4:g}\n"


def gro(crystal: Crystal) -> Iterator[str]:
    yield f"warm crystal\n{crystal.count}\n"
    for number, x, y, z, _ in crystal.atoms(0):
        names = f"{number // 5 % 100_000:5}ALA  {ALANINE[number % 5]:>5}{number % 100_000:5}"
        yield f"{names}{x / 10:8.3f}{y / 10:8.3f}{z / 10:8.3f}\n"
    yield f"{crystal.side / 10:10.5f}" * 3 + "\n"


def pdb(crystal: Crystal) -> Iterator[str]:
    for frame in range(crystal.frames):
        yield f"MODEL     {frame + 1:4}\n"
        for number, x, y, z, heat in crystal.atoms(frame):
            name = ALANINE[number % 5]
            names = f"ATOM  {number % 100_000:5}  {name:3} ALA A{number // 5 % 10_000:4}"
            yield f"{names}    {x:8.3f}{y:8.3f}{z:8.3f}  1.00{heat * 90:6.2f}           {name[0]}  \n"
        yield "ENDMDL\n"


def mmcif(crystal: Crystal) -> Iterator[str]:
    yield "data_crystal\nloop_\n" + "".join(f"_atom_site.{tag}\n" for tag in CIF_TAGS.split())
    for number, x, y, z, heat in crystal.atoms(0):
        name, residue = ALANINE[number % 5], number // 5
        names = f"ATOM {number:<7} {name[0]} {name:3} . ALA A 1 {residue:<6} ?"
        yield f"{names} {x:<8.3f} {y:<8.3f} {z:<8.3f} 1.00 {heat * 90:<6.2f} ? {residue:<6} ALA A {name:3} 1\n"
    yield "#\n"


MILLION = Crystal(63, 3.7, FCC, ("Cu", "Ni"))
WRITERS: dict[str, Callable[[], Iterator[str]]] = {
    "million.xyz": lambda: xyz(MILLION),
    "million.extxyz": lambda: extended_xyz(MILLION),
    "million.dump": lambda: dump(MILLION),
    "million.gro": lambda: gro(MILLION),
    "million.pdb": lambda: pdb(MILLION),
    "million.cif": lambda: mmcif(MILLION),
    "carbide.extxyz": lambda: extended_xyz(Crystal(32, 4.36, ZINC_BLENDE, ("Si", "C"))),
    "cell.extxyz": lambda: extended_xyz(Crystal(2, 4.36, ZINC_BLENDE, ("Si", "C"))),
    "long.dump": lambda: dump(Crystal(14, 3.7, FCC, ("Cu", "Ni"), frames=400)),
    "long.pdb": lambda: pdb(Crystal(14, 3.7, FCC, ("Cu", "Ni"), frames=200)),
}
