"""Times Raylume's path tracer beside Mitsuba's and Cycles's, by the time that each takes to reach the same error."""

import argparse
import os
from dataclasses import dataclass
from pathlib import Path

import mitsuba as mi
import numpy as np
from path_scenes import SCENES, write_scenes

import install
from measure import Case, raylume_figures, run_once
from report import table

HERE = Path(__file__).resolve().parent
PEER_SAMPLES = 64
DENOISED_SAMPLES = 32
OUR_SAMPLES = [4, 8, 16, 32, 64, 128, 256, 512]
REFERENCE_SAMPLES = 1024
BLOCK = 20
STANDARD_ERRORS = 4


@dataclass(frozen=True)
class Render:
    picture: np.ndarray
    seconds: float


def run(case: Case, scene: Path) -> Render:
    folder = install.folder(f"pictures/path-{scene.stem}")
    seconds = run_once(case, folder)["render"]
    return Render(np.array(mi.Bitmap(str(folder / f"{case.name}.exr")), "f8")[..., :3], seconds)


def raylume(binary: Path, scene: Path, name: str, samples: int, *settings: str) -> Render:
    options = [f"--samples={samples}", "--backend=cpu", "--stats=-", *(f"--set=render.{it}" for it in settings)]
    return run(Case(name, [binary, "render", scene, "-o", f"{name}.exr", *options], raylume_figures), scene)


def mitsuba(scene: Path, samples: int = PEER_SAMPLES) -> Render:
    command: list[str | Path] = [install.mitsuba_python(), HERE / "mitsuba_path.py", scene, "mitsuba.exr"]
    environment = {"DRJIT_LIBLLVM_PATH": str(install.llvm_library()), "OPENBLAS_NUM_THREADS": "1"}
    return run(Case("mitsuba", [*command, str(samples)], environment=environment), scene)


def cycles(scene: Path, name: str, *options: str) -> Render:
    return run(Case(name, [install.cycles_python(), HERE / "cycles_path.py", scene, f"{name}.exr", *options]), scene)


def error(picture: np.ndarray, reference: np.ndarray) -> float:
    """The relative mean squared error, without the worst pixel in a thousand, so that no one firefly decides it."""
    errors = np.sort(((picture - reference) ** 2 / (reference**2 + 0.01)).mean(-1), axis=None)
    return float(errors[: -len(errors) // 1000].mean())


def seconds_to_reach(goal: float, binary: Path, scene: Path, reference: np.ndarray, denoise: str) -> float:
    """Doubles the samples until the error is below `goal`, and interpolates between the last two renders."""
    errors, seconds = [], []
    for samples in OUR_SAMPLES:
        render = raylume(binary, scene, f"raylume-denoise-{denoise}", samples, f"denoise={denoise}")
        errors.append(error(render.picture, reference))
        seconds.append(render.seconds)
        if errors[-1] <= goal:
            return float(np.exp(np.interp(-np.log(goal), -np.log(errors[-2:]), np.log(seconds[-2:]))))
    return float("inf")


def worst_block(picture: np.ndarray, reference: np.ndarray) -> float:
    """The largest difference of a block's mean, in standard errors after 1% is allowed."""

    def blocks(values: np.ndarray) -> np.ndarray:
        height, width = values.shape[:2]
        return values.mean(-1).reshape(height // BLOCK, BLOCK, width // BLOCK, BLOCK)

    differences = blocks(picture - reference)
    excess = np.abs(differences.mean((1, 3))) - 0.01 * blocks(reference).mean((1, 3))
    return float((excess / (differences.std((1, 3)) / BLOCK + 1e-9)).max(initial=0))


def row(binary: Path, scene: Path) -> list[str]:
    install.progress(f"{scene.stem}: the reference, and then each renderer")
    reference = raylume(binary, scene, "reference", REFERENCE_SAMPLES, "seed=1").picture
    peers = [mitsuba(scene), cycles(scene, "cycles", str(PEER_SAMPLES))]
    ours = [seconds_to_reach(error(peer.picture, reference), binary, scene, reference, "false") for peer in peers]
    denoised = cycles(scene, "cycles-denoised", str(DENOISED_SAMPLES), "denoise")
    ours.append(seconds_to_reach(error(denoised.picture, reference), binary, scene, reference, "true"))

    cells = [scene.stem]
    for peer, seconds in zip([*peers, denoised], ours, strict=True):
        cells += [f"{peer.seconds:.2f}", f"{peer.seconds / seconds:.1f}"]
    witness = peers[0].picture
    if worst_block(witness, reference) > STANDARD_ERRORS:
        # A block that has had none of a caustic's rare bright samples looks too dark, and too sure of it.
        witness = mitsuba(scene, REFERENCE_SAMPLES).picture
    bias = reference.mean() / witness.mean() - 1
    return [*cells, f"{bias:+.2%}", f"{worst_block(witness, reference):.1f}"]


def main() -> None:
    names = [make.__name__ for make in SCENES]
    parser = argparse.ArgumentParser(prog="run.sh paths", description=__doc__)
    parser.add_argument("--scenes", nargs="+", choices=names, default=names, metavar="NAME", help="of %(choices)s")
    parser.add_argument("--raylume", type=Path, default=HERE.parents[2] / "target/release/raylume", metavar="FILE")
    options = parser.parse_args()
    mi.set_variant("scalar_rgb")

    conditions = f"- processor: {install.cpu_info('model name')}\n- load: {os.getloadavg()[0]:.1f}\n\n"
    scenes = [scene for scene in write_scenes(install.folder("inputs/path")) if scene.stem in options.scenes]
    headings = ["scene", "Mitsuba s", "ratio", "Cycles s", "ratio", "denoised s", "ratio", "bias", "worst block"]
    text = conditions + table(headings, [row(options.raylume.absolute(), scene) for scene in scenes], text_columns=1)
    print(text)
    (install.folder("report") / "paths.md").write_text(text)


if __name__ == "__main__":
    main()
