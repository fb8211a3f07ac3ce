"""Times Raylume's CPU back end beside other renderers, and sets the ratios against the project's targets."""

import argparse
import os
import sys
from pathlib import Path

import install
import report
from contenders import CONTENDERS, CORES, SCENES, Setup, default_pictures
from measure import Case, best_figures

RELEASE_BUILD = install.SOURCES.parents[1] / "target/release/raylume"


def positive(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def existing_file(text: str) -> Path:
    if not Path(text).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not a file")
    return Path(text).absolute()


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="run.sh", description=__doc__)
    add = parser.add_argument
    add("--only", nargs="+", choices=CONTENDERS, default=list(CONTENDERS), metavar="NAME", help="of %(choices)s")
    add("--scenes", nargs="*", choices=SCENES, metavar="NAME", help="of %(choices)s; name none to time only files")
    add("--particles", type=existing_file, metavar="FILE", help="also time OVITO's default figure of this file")
    add("--proteins", nargs="+", type=existing_file, default=[], metavar="FILE", help="also time PyMOL's cartoons")
    add("--model", type=existing_file, metavar="FILE", help="also time F3D's preview of this file")
    add("--repeats", type=positive, default=5, metavar="N", help="the best of these runs counts (%(default)s)")
    add("--budget", type=float, default=4, metavar="S", help="seconds after which a case is not repeated (%(default)s)")
    add("--threads", type=positive, default=2, metavar="N", help="for every renderer, on the scenes (%(default)s)")
    add("--raylume", type=Path, default=RELEASE_BUILD, metavar="FILE", help="the binary (the release build)")
    add("--output", type=Path, default=install.HOME / "report", metavar="DIR", help="for results.md and results.json")
    return parser.parse_args()


def runnable(names: list[str]) -> list[str]:
    lacking = [name for name in names if (isa := CONTENDERS[name].isa) and not install.cpu_has(isa)]
    if lacking:
        install.progress(f"Left out, because this processor lacks the instructions: {', '.join(lacking)}")
    return [name for name in CONTENDERS if name in names and name not in lacking]


def prepare(options: argparse.Namespace) -> dict[str, list[Case]]:
    """The cases of each scene or file. All installing happens here, before anything is timed."""
    setup = Setup(options.raylume.absolute(), options.threads)
    names = runnable(options.only)
    has_files = options.particles or options.proteins or options.model
    times_raylume = has_files or any(name.startswith(("raylume", "scaling")) for name in names)
    if times_raylume and not setup.raylume.is_file():
        raise install.SetupError(f"{setup.raylume} is missing. Run `cargo build --release`, or name one with --raylume")

    plan: dict[str, list[Case]] = {}
    for scene in SCENES if options.scenes is None else options.scenes:
        contenders = [CONTENDERS[name] for name in names if scene in CONTENDERS[name].scenes]
        plan[scene] = [case for contender in contenders for case in contender.cases(scene, setup)]
    if source := options.particles:
        plan[source.name] = default_pictures("ovito", install.ovito_python(), "ovito_figure.py", source, setup)
    for source in options.proteins:
        plan[source.name] = default_pictures("pymol", install.pymol_python(), "pymol_cartoon.py", source, setup)
    if source := options.model:
        plan[source.name] = default_pictures("f3d", install.f3d_python(), "f3d_preview.py", source, setup)
    return {scene: cases for scene, cases in plan.items() if cases}


def compare(options: argparse.Namespace) -> bool:
    """Returns whether every case ran."""
    options.output.mkdir(parents=True, exist_ok=True)
    conditions = {
        "processor": install.cpu_info("model name"),
        "cores": CORES,
        "load": round(os.getloadavg()[0], 1),
        "threads": options.threads,
        "repeats": options.repeats,
    }
    plan = prepare(options)
    results = {scene: best_figures(scene, cases, options.repeats, options.budget) for scene, cases in plan.items()}
    markdown = report.as_markdown(results, conditions)
    print(markdown, flush=True)
    (options.output / "results.md").write_text(markdown)
    (options.output / "results.json").write_text(report.as_json(results, conditions))
    install.progress(f"The tables are in {options.output}, and the pictures and logs in {install.folder('pictures')}")
    return all(case.name in results[scene] for scene, cases in plan.items() for case in cases)


def main() -> None:
    try:
        if not compare(parse_options()):
            sys.exit("error: some cases failed, and are missing from the tables")
    except (install.SetupError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
