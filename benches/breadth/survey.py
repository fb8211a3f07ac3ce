"""Times each of Raylume's features through the command line, the viewer and the library."""

import argparse
import fnmatch
import json
import resource
import subprocess
import sys
from pathlib import Path

from install import progress
from measure import Case, Figures, RunError, marked_figures, run_once
from report import number, table

import inputs
from features import COMMANDS

HERE = Path(__file__).resolve().parent
LIBRARY = "library"
# Heading, figure, its unit and its decimals.
Column = tuple[str, str, float, int]
COMMAND_COLUMNS: list[Column] = [
    *((f"{name} s", name, 1, 3) for name in ("load", "build", "render", "write", "process", "cpu")),
    ("peak MiB", "peak_kb", 1024, 0),
]
VIEWER_COLUMNS: list[Column] = [
    (f"{name.replace('_', ' ')} ms", name, 1e-3, 1)
    for name in ("first_picture", "moving_median", "moving_worst", "input_worst", "converged", "edit_worst", "pick")
]


def options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="benches/breadth/run.sh", description=__doc__)
    parser.add_argument("--only", nargs="+", default=["*"], metavar="CASE", help="names or their starts; * is wild")
    parser.add_argument("--list", action="store_true", help="print each case's command, and run none")
    parser.add_argument("--repeats", type=int, default=1, help="runs of each case, of which the best counts")
    parser.add_argument("--raylume", type=Path, default=HERE.parents[1] / "target/release/raylume", help="the binary")
    parser.add_argument("--cache", type=Path, default=Path.home() / ".cache/raylume-breadth", help="for the inputs")
    return parser.parse_args()


def json_in(output: str) -> dict[str, Figures | list[Figures]]:
    found: dict[str, Figures | list[Figures]] = json.JSONDecoder().raw_decode(output)[0] if output[:1] == "{" else {}
    return found


def reported_figures(output: str) -> Figures:
    """From `--stats` or `bench --viewer`. Other commands report none."""
    report = json_in(output)
    figures = report.get("seconds") or report.get("scenes") or {}
    figures = figures[0] if isinstance(figures, list) else figures
    return {name: value for name, value in figures.items() if isinstance(value, float)}


def command_case(name: str, raylume: Path, folder: Path) -> Case:
    words = COMMANDS[name].split()
    for file in filter(inputs.is_input, (word.rpartition("=")[2] for word in words)):
        inputs.provide(file, folder)
    # As in a shell, `!` marks a command that must fail.
    start: list[str | Path] = ["sh", "-c", '! "$@"', "sh", raylume] if words[0] == "!" else [raylume]
    stats = ["--stats", "-"] if words[0] == "render" else []
    command = [*start, *(word for word in words if word != "!"), *stats]
    return Case("latest", command, reported_figures, {"MESA_SHADER_CACHE_DISABLE": "true"})


def library_case(raylume: Path, folder: Path) -> Case:
    """Links with the library beside the binary. `cargo bench` would build it all again, for the tests' features."""
    rlib, dependencies = raylume.with_name("libraylume.rlib"), raylume.with_name("deps")
    links = ["--extern", f"raylume={rlib}", "-L", f"dependency={dependencies}"]
    subprocess.run(["rustc", "--edition=2024", "-O", HERE / "library.rs", *links, "-o", folder / LIBRARY], check=True)
    return Case("latest", [folder / LIBRARY], marked_figures)


def best_figures(case: Case, folder: Path, repeats: int) -> Figures:
    def run() -> Figures:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        figures = run_once(case, folder)
        return {**figures, "cpu": sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before}

    runs = [run() for _ in range(repeats)]
    return {name: min(figures[name] for figures in runs) for name in runs[0]}


def tables(results: dict[str, Figures]) -> list[str]:
    calls = [[name, number(time, 1, 1e-6)] for name, time in results.get(LIBRARY, {}).items() if name[:5] == "call_"]
    viewed = [name for name in results if name.startswith("viewer/")]
    commands = [name for name in results if name not in (*viewed, LIBRARY)]

    def of_cases(names: list[str], columns: list[Column]) -> str:
        rows = [
            [name, *(number(results[name].get(it), digits, unit) for _, it, unit, digits in columns)] for name in names
        ]
        return table(["case", *(heading for heading, *_ in columns)], rows, text_columns=1) if rows else ""

    library = table([LIBRARY, "µs a call"], [[name[5:], time] for name, time in calls], text_columns=1) if calls else ""
    return list(filter(None, [of_cases(commands, COMMAND_COLUMNS), of_cases(viewed, VIEWER_COLUMNS), library]))


def main() -> int:
    given = options()
    names = [name for name in (*COMMANDS, LIBRARY) if any(fnmatch.fnmatch(name, f"{it}*") for it in given.only)]
    if given.list:
        print("\n".join(f"{name:28}{COMMANDS.get(name, 'library.rs')}" for name in names))
        return 0
    raylume, folder = given.raylume.resolve(), given.cache.resolve()
    if not names or not raylume.is_file():
        sys.exit("error: no case matches; see --list" if not names else "error: run `cargo build --release` first")
    folder.mkdir(parents=True, exist_ok=True)
    results = {}
    for name in names:
        try:
            case = library_case(raylume, folder) if name == LIBRARY else command_case(name, raylume, folder)
            progress(name)
            results[name] = best_figures(case, folder, given.repeats)
        except (RunError, subprocess.CalledProcessError) as error:
            progress(f"error: {name}: {error}")
    print(subprocess.check_output([raylume, "devices"], text=True))
    print("\n".join(tables(results)))
    return int(len(results) < len(names))


if __name__ == "__main__":
    sys.exit(main())
