"""Installs, compiles and generates what a run needs, on first use. Each public function returns where that is."""

import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

SOURCES = Path(__file__).resolve().parent
DRIVERS = SOURCES / "drivers"
HOME = Path(os.environ.get("PEERS_HOME") or "~/.cache/raylume-peers").expanduser().resolve()

# Embree's packets are read as vectors, which strict aliasing would forbid.
CXX_FLAGS = ["-std=c++17", "-O3", "-fno-strict-aliasing", "-Wno-ignored-attributes", "-pthread"]
ISA_FLAGS = {"avx512": ["-march=native"], "avx2": ["-march=x86-64-v3", "-mtune=native"]}
CPU_FEATURES = {"avx512": {"avx512f", "avx512bw", "avx512dq", "avx512vl"}, "avx2": {"avx2", "fma", "bmi2"}}


class SetupError(Exception):
    """Something is missing, and the message says how to get it."""


def progress(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def cpu_info(key: str) -> str:
    fields = (line.partition(":") for line in Path("/proc/cpuinfo").read_text().splitlines())
    return next((text.strip() for name, _, text in fields if name.strip() == key), "")


def cpu_has(isa: str) -> bool:
    return CPU_FEATURES[isa] <= set(cpu_info("flags").split())


def folder(name: str) -> Path:
    path = HOME / name
    path.mkdir(parents=True, exist_ok=True)
    return path


def _run(purpose: str, *command: str | Path) -> None:
    progress(f"{purpose}...")
    if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr, check=False).returncode:
        raise SetupError(f"{purpose} failed: {' '.join(map(str, command))}")


def _is_stale(product: Path, sources: Iterable[Path]) -> bool:
    return not product.exists() or any(source.stat().st_mtime > product.stat().st_mtime for source in sources)


def _apt_install(missing: str, *packages: str) -> None:
    if not shutil.which("apt-get"):
        raise SetupError(f"{missing} is missing. Install this system's equivalent of Debian's {' '.join(packages)}")
    apt = ["apt-get", "-qq"] if os.geteuid() == 0 else ["sudo", "apt-get", "-qq"]
    _run("Updating the package lists", *apt, "update")
    _run(f"Installing {missing}", *apt, "install", "-y", "--no-install-recommends", *packages)


@functools.cache
def program(name: str, *packages: str) -> str:
    """A program from the system's packages."""
    if not shutil.which(name):
        _apt_install(name, *packages)
    return name


@functools.cache
def _system_library(name: str, package: str) -> None:
    if f"lib{name}.so" not in subprocess.check_output(["/sbin/ldconfig", "-p"], text=True):
        _apt_install(f"lib{name}", package)


def _conda(name: str, library: str, *packages: str) -> Path:
    path = folder("env") / name / "lib" / library
    if not path.exists():
        if not shutil.which("micromamba"):
            raise SetupError(
                f"micromamba is missing, and is needed to install {' and '.join(packages)} from conda-forge. "
                "See https://mamba.readthedocs.io, or leave out Embree, OSPRay and Mitsuba with --only"
            )
        prefix = path.parents[1]
        _run(f"Installing {name}", "micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", *packages)
    return path


def _python_with(environment: str, package: str, version: str) -> Path:
    root = folder("env") / environment
    python = root / "bin/python"
    if not any(root.glob(f"lib/*/site-packages/{package}-{version}.dist-info")):
        _run("Making a Python environment (Debian needs python3-venv)", sys.executable, "-m", "venv", root)
        _run(f"Installing {package}", python, "-m", "pip", "install", "-q", f"{package}=={version}")
    return python


def _numpy_python() -> Path:
    return _python_with("venv", "numpy", "2.4.6")


def mitsuba_python() -> Path:
    _numpy_python()
    return _python_with("venv", "mitsuba", "3.9.1")


def llvm_library() -> Path:
    """Dr.Jit fails on Debian's LLVM 14 and 15."""
    return _conda("llvm", "libLLVM.so.20.1", "libllvm20")


def ovito_python() -> Path:
    _system_library("OpenGL", "libopengl0")
    _system_library("EGL", "libegl1")
    return _python_with("ovito", "ovito", "3.18.0")


def cycles_python() -> Path:
    """Blender as a module, which is built for Python 3.11 alone."""
    for name, package in [("Xrender", "libxrender1"), ("Xi", "libxi6"), ("SM", "libsm6"), ("GL", "libgl1")]:
        _system_library(name, package)
    return _python_with("cycles", "bpy", "5.0.1")


def pymol_python() -> Path:
    """The system's Python, for which its PyMOL is built."""
    program("pymol", "pymol")
    return Path("/usr/bin/python3")


def f3d_python() -> Path:
    _system_library("OSMesa", "libosmesa6")
    return _python_with("f3d", "f3d", "4.0.0")


def readers_python() -> Path:
    """With the libraries that read scientific formats, and those that write the samples."""
    for package, version in (("ase", "3.30.0"), ("gemmi", "0.7.5"), ("gsd", "5.0.1"), ("netcdf4", "1.7.6")):
        _python_with("readers", package, version)
    return _python_with("readers", "mdanalysis", "2.11.0")


def _compile(name: str, source: str, library: str, flags: list[str]) -> Path:
    libraries = _conda("ospray", "libospray.so", "ospray=3.2.0", "embree=4.4.1").parent
    binary = folder("drivers") / name
    if _is_stale(binary, [DRIVERS / source, *DRIVERS.glob("*.h"), Path(__file__)]):
        headers = f"-I{libraries.parent / 'include'}"
        linking = [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-Wl,--allow-shlib-undefined", f"-l{library}"]
        compiler = program("g++", "g++")
        _run(f"Compiling {name}", compiler, *CXX_FLAGS, *flags, headers, DRIVERS / source, "-o", binary, *linking)
    return binary


def embree_driver(isa: str) -> Path:
    return _compile(f"embree_{isa}", "embree_loop.cpp", "embree4", ISA_FLAGS[isa])


def ospray_driver() -> Path:
    return _compile("ospray_scivis", "ospray_scivis.cpp", "ospray", ["-march=native"])


def scene_file(name: str) -> Path:
    """One scene in one format, such as `studio.pov`."""
    path = folder("inputs") / name
    if _is_stale(path, (SOURCES / "scenes").glob("*.py")):
        _run(f"Writing {name}", _numpy_python(), SOURCES / "write_scenes.py", path)
    return path
