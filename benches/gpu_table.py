"""Prints a report of `raylume bench --backend gpu --json` as a table of milliseconds."""

import json
import sys
from pathlib import Path

COLUMNS = ["build", "compile", "first", "best", "median", "gpu", "read_back"]


def cell(seconds: float | None) -> str:
    return f"{'-':>11}" if seconds is None else f"{seconds * 1e3:11.2f}"


def main() -> None:
    report = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
    print(f"{report['device']}, start-up {report['start_up'] * 1e3:.0f} ms")
    print(f"{'ms':24}" + "".join(f"{column:>11}" for column in COLUMNS))
    for scene in report["scenes"]:
        print(f"{Path(scene['name']).name:24}" + "".join(cell(scene["seconds"][column]) for column in COLUMNS))


if __name__ == "__main__":
    main()
