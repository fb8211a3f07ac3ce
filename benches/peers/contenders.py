"""The command with which each renderer draws each scene."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import install
from measure import Case, raylume_figures, timers

SPHERE_SCENES = ["studio", "studio_soft", "sphereflake", "particles", "particles_ao"]
SCENES = [*SPHERE_SCENES, "mesh"]
CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Setup:
    raylume: Path
    threads: int


@dataclass(frozen=True)
class Contender:
    cases: Callable[[str, Setup], list[Case]]
    scenes: list[str]
    # The instruction set that it needs.
    isa: str | None = None


def raylume_case(name: str, source: Path, setup: Setup, *options: str, warm_up: bool = False) -> Case:
    output = ["-o", f"{name}.png", "--stats", "-"]
    command: list[str | Path] = [setup.raylume, "render", source, "--backend", "cpu", *output, *options]
    return Case(name, command, raylume_figures, warm_up=warm_up)


def raylume(name: str, options: list[str], scene: str, setup: Setup) -> list[Case]:
    return [raylume_case(name, install.scene_file(f"{scene}.toml"), setup, "--threads", str(setup.threads), *options)]


def scaling(scene: str, setup: Setup) -> list[Case]:
    source = install.scene_file(f"{scene}.toml")
    counts = sorted(count for count in {1, 2, 16, CORES} if count <= CORES)
    return [raylume_case(f"scaling-{count}", source, setup, "--threads", str(count)) for count in counts]


def embree(isa: str, scene: str, setup: Setup) -> list[Case]:
    """Every way of querying Embree that wins somewhere."""
    ways = [("native", "coherent"), ("native", "packet")]
    if scene in SPHERE_SCENES:
        ways += [("user", "coherent"), ("user", "packet")]
    driver, source = install.embree_driver(isa), install.scene_file(f"{scene}.bin")
    named = {"-".join(["embree", isa, *way]): way for way in ways}
    return [Case(name, [driver, source, f"{name}.ppm", str(setup.threads), *way]) for name, way in named.items()]


def mitsuba(scene: str, setup: Setup) -> list[Case]:
    files = [install.mitsuba_python(), install.DRIVERS / "mitsuba_whitted.py", install.scene_file(f"{scene}.bin")]
    # NumPy's idle threads would otherwise compete with Dr.Jit's.
    environment = {"DRJIT_LIBLLVM_PATH": str(install.llvm_library()), "OPENBLAS_NUM_THREADS": "1"}
    return [Case("mitsuba", [*files, "mitsuba.ppm", f"--threads={setup.threads}"], environment=environment)]


def ospray(scene: str, setup: Setup) -> list[Case]:
    source = install.scene_file(f"{scene}.bin")
    return [Case("ospray", [install.ospray_driver(), source, "ospray.ppm", str(setup.threads)])]


def tachyon(scene: str, setup: Setup) -> list[Case]:
    program = install.program("tachyon", "tachyon", "tachyon-bin-nox")
    options = ["-numthreads", str(setup.threads), "-format", "PPM", "-o", "tachyon.ppm", "+V"]
    read = timers(build=r"Preprocessing Time: +([\d.]+)", render=r"Ray Tracing Time: +([\d.]+)")
    return [Case("tachyon", [program, install.scene_file(f"{scene}.dat"), *options], read)]


def povray(scene: str, setup: Setup) -> list[Case]:
    # POV-Ray splits its options at spaces, which a relative path does not have.
    source = os.path.relpath(install.scene_file(f"{scene}.pov"), install.folder(f"pictures/{scene}"))
    options = ["+Opovray.ppm", "+FP", "+W1920", "+H1080", f"+WT{setup.threads}", "-D", "-A", "-V", "File_Gamma=1.0"]
    read = timers(build=r"Bounding Time:.*?\(([\d.]+) seconds", render=r"Trace Time:.*?\(([\d.]+) seconds")
    return [Case("povray", [install.program("povray", "povray"), f"+I{source}", *options], read)]


CONTENDERS = {
    "raylume": Contender(partial(raylume, "raylume", []), SCENES),
    "raylume-avx2": Contender(partial(raylume, "raylume-avx2", ["--simd", "avx2"]), SCENES, isa="avx2"),
    "scaling": Contender(scaling, SCENES),
    "embree-avx512": Contender(partial(embree, "avx512"), SCENES, isa="avx512"),
    "embree-avx2": Contender(partial(embree, "avx2"), SCENES, isa="avx2"),
    "mitsuba": Contender(mitsuba, SPHERE_SCENES),
    "ospray": Contender(ospray, SPHERE_SCENES),
    "tachyon": Contender(tachyon, SPHERE_SCENES),
    # POV-Ray has no ambient occlusion.
    "povray": Contender(povray, [scene for scene in SPHERE_SCENES if scene != "particles_ao"]),
}


def default_pictures(peer: str, python: Path, script: str, source: Path, setup: Setup) -> list[Case]:
    """A user's file drawn by Raylume and by a peer, each with its own look and on all cores."""
    ours = raylume_case("raylume", source, setup, "--size", "1920x1080", warm_up=True)
    return [ours, Case(peer, [python, install.DRIVERS / script, source, f"{peer}.png"], warm_up=True)]
