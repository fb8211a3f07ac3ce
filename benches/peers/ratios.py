"""The speed targets, and how the measured times stand against them."""

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatch

from contenders import CORES, SCENES, SPHERE_SCENES
from measure import Figures, Results


@dataclass(frozen=True)
class Comparison:
    title: str
    # Patterns of the names of cases, of which the fastest counts.
    theirs: Sequence[str]
    # How many times as fast we aim to be on each scene.
    target: float | None
    # None is every scene and file that both sides drew.
    scenes: Sequence[str] | None = None
    ours: str = "raylume"
    figure: str = "render"
    mean_target: float | None = None


@dataclass(frozen=True)
class Ratio:
    comparison: str
    scene: str
    ratio: float
    target: float | None
    against: str = ""
    their_seconds: float | None = None
    our_seconds: float | None = None


def scaling(threads: int, target: float | None) -> Comparison:
    return Comparison(f"{threads} threads against one", ["scaling-1"], target, ours=f"scaling-{threads}")


COMPARISONS = [
    Comparison("fastest other renderer", ["mitsuba", "ospray", "tachyon", "povray"], 2),
    Comparison("Embree loop, AVX-512", ["embree-avx512-*"], 1.2, SPHERE_SCENES, mean_target=2),
    Comparison("Embree loop, AVX2", ["embree-avx2-*"], 1, SCENES, ours="raylume-avx2"),
    Comparison("Embree's triangles", ["embree-*"], 1.2, ["mesh"]),
    Comparison("Embree's build", ["embree-*"], 1, ["particles"], figure="build"),
    Comparison("Embree's build", ["embree-*"], None, ["mesh"], figure="build"),
    Comparison("POV-Ray, whole process", ["povray"], 4, figure="process"),
    Comparison("Tachyon, whole process", ["tachyon"], 4, figure="process"),
    Comparison("OVITO, whole process", ["ovito"], 10, figure="process"),
    Comparison("PyMOL, whole process", ["pymol"], 3, figure="process"),
    Comparison("F3D, whole process", ["f3d"], 2, figure="process"),
    *(
        scaling(threads, target)
        for threads, target in sorted(({CORES: None} | {2: 1.9, 16: 13}).items())
        if threads > 1
    ),
]


def ratio_on(comparison: Comparison, scene: str, cases: dict[str, Figures]) -> Ratio | None:
    """None if either side did not run."""
    rivals = [name for name in cases if any(fnmatch(name, pattern) for pattern in comparison.theirs)]
    if not rivals or comparison.ours not in cases:
        return None
    theirs, fastest = min((cases[name][comparison.figure], name) for name in rivals)
    ours = cases[comparison.ours][comparison.figure]
    return Ratio(comparison.title, scene, theirs / ours, comparison.target, fastest, theirs, ours)


def ratios(results: Results) -> Iterator[Ratio]:
    for comparison in COMPARISONS:
        scenes = comparison.scenes or list(results)
        found = [ratio for scene in scenes if (ratio := ratio_on(comparison, scene, results.get(scene, {})))]
        yield from found
        if comparison.mean_target and len(found) == len(scenes):
            mean = statistics.geometric_mean(each.ratio for each in found)
            yield Ratio(comparison.title, "geometric mean", mean, comparison.mean_target)
