"""The results as Markdown tables, aligned so that they also read well in a terminal, and as JSON."""

import json
from dataclasses import asdict

from measure import Results
from ratios import Ratio, ratios

# Heading, figure, its unit and its decimals.
TIME_COLUMNS = [
    ("render s", "render", 1, 4),
    ("build s", "build", 1, 4),
    ("process s", "process", 1, 3),
    ("peak MiB", "peak_kb", 1024, 0),
    ("Mrays", "rays", 1e6, 2),
]


def number(value: float | None, decimals: int, unit: float = 1) -> str:
    return "" if value is None else f"{value / unit:.{decimals}f}"


def table(headings: list[str], rows: list[list[str]], text_columns: int) -> str:
    """The columns after the first `text_columns` are aligned to the right."""
    widths = [max(map(len, column)) for column in zip(headings, *rows)]
    rule = ["-" * (width - 1) + ("-" if i < text_columns else ":") for i, width in enumerate(widths)]

    def line(cells: list[str]) -> str:
        padded = (cell.ljust(widths[i]) if i < text_columns else cell.rjust(widths[i]) for i, cell in enumerate(cells))
        return f"| {' | '.join(padded)} |\n"

    return "".join(map(line, [headings, rule, *rows]))


def times_table(results: Results) -> str:
    rows = [
        [scene, name, *(number(figures.get(figure), decimals, unit) for _, figure, unit, decimals in TIME_COLUMNS)]
        for scene, cases in results.items()
        for name, figures in cases.items()
    ]
    return table(["scene", "renderer", *(heading for heading, *_ in TIME_COLUMNS)], rows, text_columns=2)


def ratio_row(ratio: Ratio) -> list[str]:
    verdict = "" if ratio.target is None else "yes" if ratio.ratio >= ratio.target else "NO"
    seconds = [number(ratio.their_seconds, 4), number(ratio.our_seconds, 4)]
    return [
        ratio.comparison,
        ratio.scene,
        ratio.against,
        *seconds,
        number(ratio.ratio, 2),
        number(ratio.target, 1),
        verdict,
    ]


def as_markdown(results: Results, conditions: dict[str, object]) -> str:
    sections = ["".join(f"- {name}: {value}\n" for name, value in conditions.items()), times_table(results)]
    if rows := list(map(ratio_row, ratios(results))):
        headings = ["comparison", "scene", "against", "theirs s", "ours s", "ratio", "target", "met"]
        sections.append(table(headings, rows, text_columns=3))
    return "\n".join(sections)


def as_json(results: Results, conditions: dict[str, object]) -> str:
    return json.dumps({**conditions, "times": results, "ratios": list(map(asdict, ratios(results)))}, indent=1) + "\n"
