"""Times the reading of each scientific format, beside the fastest of MDAnalysis, ASE and gemmi."""

import argparse
import fnmatch
import subprocess
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import ase.io
import gemmi
import MDAnalysis
from ase.calculators.vasp import VaspChargeDensity
from ase.io.cube import read_cube_data
from ase.io.xsf import read_xsf
from install import progress
from MDAnalysis.coordinates.core import reader
from measure import marked_figures
from report import number, table
from samples import WRITERS

HERE = Path(__file__).resolve().parent
TARGET = 2
TOPOLOGIES = ("water.psf", "water.prmtop")
# Each reads a whole file, and returns the number of atoms in all its frames.
Peer = Callable[[str], int]


def frames(path: str) -> int:
    with reader(path) as trajectory:
        return sum(len(frame.positions) for frame in trajectory)


def universe(path: str) -> int:
    coordinates = [str(Path(path).with_name("still.dcd"))] if Path(path).name in TOPOLOGIES else []
    system = MDAnalysis.Universe(path, *coordinates, to_guess=())
    return sum(len(frame.positions) for frame in system.trajectory)


def images(path: str) -> int:
    return sum(map(len, ase.io.read(path, index=":")))


def xsf(path: str) -> int:
    with Path(path).open() as file:
        return len(read_xsf(file, read_data=True)[-1])


def density(path: str) -> int:
    gemmi.read_ccp4_map(path)
    return 0


PEERS: dict[str, dict[str, Peer]] = {
    **{name: {"MDAnalysis": frames} for name in ("water.xtc", "water.trr", "water.dcd", "water.nc", "water.gsd")},
    "water.data": {"MDAnalysis": universe, "ASE": lambda path: len(ase.io.read(path, format="lammps-data"))},
    **{name: {"MDAnalysis": universe} for name in (*TOPOLOGIES, "receptor.pqr", "receptor.pdbqt", "poses.mol2")},
    "ligand.sdf": {"ASE": images},
    # None of them reads BinaryCIF.
    "water.bcif": {"gemmi, as mmCIF": lambda path: gemmi.read_structure(path[:-4] + "cif")[0].count_atom_sites()},
    "framework.cif": {"gemmi": lambda path: len(gemmi.read_small_structure(path).get_all_unit_cell_sites())},
    "POSCAR": {"ASE": images},
    "XDATCAR": {"ASE": images},
    "CHGCAR": {"ASE": lambda path: len(VaspChargeDensity(path).atoms[0])},
    "density.xsf": {"ASE": xsf},
    "orbital.cube": {"ASE": lambda path: len(read_cube_data(path)[1])},
    "density.mrc": {"gemmi": density},
}


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/breadth/reading.sh", description=__doc__)
    parser.add_argument("--only", nargs="+", default=["*"], metavar="FILE", help="names; * is wild")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each reader, of which the best counts")
    parser.add_argument("--size", type=float, default=1, help="scales the inputs")
    parser.add_argument("--build", type=Path, default=HERE.parents[2] / "target/release", help="where libraylume is")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/raylume-breadth", help="for the inputs")
    return parser.parse_args()


def provide(name: str, folder: Path, size: float) -> Path:
    if not (folder / name).exists():
        progress(f"writing {name}")
        (folder / "drafts").mkdir(parents=True, exist_ok=True)
        WRITERS[name](folder / "drafts" / name, size)
        (folder / "drafts" / name).rename(folder / name)
    return folder / name


def row(path: Path, command: list[Path], repeats: int) -> list[str]:
    """The last entry says whether the target is met."""
    ours = [marked_figures(subprocess.check_output(command, text=True)) for _ in range(repeats)]

    def seconds(peer: Peer) -> float:
        start = time.perf_counter()
        if peer(str(path)) != ours[0]["atoms"]:
            sys.exit(f"error: the readers of {path.name} find different numbers of atoms")
        return time.perf_counter() - start

    theirs, peer = min((seconds(read), peer) for peer, read in PEERS[path.name].items() for _ in range(repeats))
    best = min(figures["seconds"] for figures in ours)
    figures = [number(path.stat().st_size, 1, 2**20), number(theirs, 1, 1e-3), number(best, 1, 1e-3)]
    return [path.name, peer, *figures, number(theirs / best, 1), "yes" if theirs >= TARGET * best else "NO"]


def main() -> None:
    given = options()
    warnings.simplefilter("ignore")
    folder = given.cache.resolve() / f"reading-{given.size:g}"
    still, _ = (provide(name, folder, given.size) for name in ("still.dcd", "water.cif"))
    links = ["--extern", f"raylume={given.build / 'libraylume.rlib'}", "-L", f"dependency={given.build / 'deps'}"]
    subprocess.run(["rustc", "--edition=2024", "-O", HERE / "read.rs", *links, "-o", folder / "read"], check=True)
    rows = []
    for name in (name for name in PEERS if any(fnmatch.fnmatch(name, wanted) for wanted in given.only)):
        path = provide(name, folder, given.size)
        progress(name)
        rows.append(row(path, [folder / "read", *([still] if name in TOPOLOGIES else []), path], given.repeats))
    print(table(["file", "against", "MiB", "theirs ms", "ours ms", "ratio", "twice as fast"], rows, text_columns=2))


if __name__ == "__main__":
    main()
