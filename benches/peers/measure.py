"""Runs commands in turn and keeps each one's best figures."""

import json
import os
import re
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import install

# `render`, `build` and `process` in seconds, `peak_kb`, and `rays`. A renderer gives those that it knows.
Figures: TypeAlias = dict[str, float]
# The figures by scene, then by case.
Results: TypeAlias = dict[str, dict[str, Figures]]


def marked_figures(output: str) -> Figures:
    """What our drivers print: `@name=value`."""
    return {name: float(number) for name, number in re.findall(r"@(\w+)=([\d.]+)", output)}


def raylume_figures(output: str) -> Figures:
    stats = json.loads(output[output.index("{") : output.rindex("}") + 1])
    return {**stats["seconds"], "rays": sum(stats["rays"].values())}


def timers(**patterns: str) -> Callable[[str], Figures]:
    """Reads a program's own report, with one pattern for each figure."""
    return lambda output: {name: float(re.findall(pattern, output)[0]) for name, pattern in patterns.items()}


@dataclass(frozen=True)
class Case:
    """One renderer, set up in one way, on one scene. It runs in the folder where its picture and log belong."""

    name: str
    command: Sequence[str | Path]
    read: Callable[[str], Figures] = marked_figures
    environment: Mapping[str, str] = field(default_factory=dict)
    # For programs that fill caches on their first run.
    warm_up: bool = False


class RunError(Exception):
    pass


def run_once(case: Case, folder: Path) -> Figures:
    command = [install.program("/usr/bin/time", "time"), "-f", "@peak_kb=%M", *case.command]
    # A home of their own keeps the user's settings away from the peers, and their caches away from the user.
    environment = {**os.environ, "HOME": str(install.folder("env/home")), **case.environment}
    start = time.perf_counter()
    done = subprocess.run(
        command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False
    )
    seconds = time.perf_counter() - start
    output = done.stdout + done.stderr
    log = folder / f"{case.name}.log"
    log.write_text(output)
    if done.returncode:
        raise RunError(f"{case.name} failed on {folder.name}; {log} ends:\n{output[-800:]}")
    return {**marked_figures(done.stderr), **case.read(output), "process": seconds}


def best_figures(scene: str, cases: list[Case], repeats: int, budget: float) -> dict[str, Figures]:
    """The cases take turns, so that a busy spell hurts all alike. One that fails is reported and left out."""
    folder = install.folder(f"pictures/{scene}")
    runs: dict[str, list[Figures]] = {case.name: [] for case in cases}
    for turn in range(repeats):
        install.progress(f"{scene}: round {turn + 1} of {repeats}")
        for case in cases:
            done = runs.get(case.name)
            if done is None or (done and sum(run["process"] for run in done) >= budget):
                continue
            try:
                if case.warm_up and not done:
                    run_once(case, folder)
                done.append(run_once(case, folder))
            except RunError as error:
                install.progress(f"error: {error}")
                del runs[case.name]
    return {name: {figure: min(run[figure] for run in done) for figure in done[0]} for name, done in runs.items()}
