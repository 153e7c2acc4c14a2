"""Rewrites the table and the chart of docs/performance.md from the benchmark's JSON: page.py JSON DOCS."""

import json
import re
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

from matplotlib import pyplot, ticker

Record = dict[str, Any]

# The table's columns, and the names of the rivals that go in each.
COLUMNS = {
    "unfused": "unfused",
    "tuned": "tuned",
    "yardstick": "yardstick",
    "copy": "ceiling|best copy",
    "Halide-Vulkan": "Halide-Vulkan",
    "Taichi-Vulkan": "Taichi-Vulkan",
    "native Halide": r"Halide \(native\)",
    "native OpenCV": r"OpenCV \(native\)",
    "at 10x": r"Freshet at \d+x",
    "unfused at 10x": r"unfused at \d+x",
}
# The rivals in the chart. Those on the host are hollow.
MARKS = {
    "unfused": ("s", "#999999"),
    "yardstick": ("D", "#009e73"),
    "Halide-Vulkan": ("o", "#0072b2"),
    "Taichi-Vulkan": ("^", "#d55e00"),
    "Halide (native)": ("o", "#0072b2"),
    "OpenCV (native)": ("v", "#cc79a7"),
    "OpenMP C (native)": ("P", "#e69f00"),
}


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def cell(text: str) -> str:
    return re.sub(r"([\\|*_<`])", r"\\\1", text)


def column_of(figure: Record) -> tuple[str, float] | None:
    """The column that a figure belongs in, if any, and its value as a multiple of Freshet's time."""
    above, _, below = figure["figure"].removesuffix(", for equal work").partition(" / ")
    for column, rival in COLUMNS.items():
        if re.fullmatch(rival, above) and below == "Freshet":
            return column, figure["value"]
        if re.fullmatch(rival, below) and above.startswith("Freshet"):
            return column, 1 / figure["value"]
    return None


def marked(value: float, figure: Record) -> str:
    return number(value) if figure.get("met", True) else f"**{number(value)}**"


def markdown(header: list[str], alignment: str, rows: list[list[str]]) -> str:
    rule = ["--:" if side == ">" else "---" for side in alignment]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def rivals_table(cases: dict[str, list[Record]]) -> str:
    rows = []
    for name, (heading, *records) in cases.items():
        cells = {at[0]: marked(at[1], r) for r in records if "figure" in r and (at := column_of(r))}
        if cells:
            ours = next(record for record in records if record.get("contestant") == "Freshet")
            time = f"{number(ours['median_ms'])} ({number(ours['least_ms'])}–{number(ours['most_ms'])})"
            rows.append(
                [f"`{name}`", heading["size"].replace(" ", ""), time, *(cells.get(c, "") for c in COLUMNS)]
            )
    return markdown(["case", "size", "Freshet, ms", *COLUMNS], "<<>" + ">" * len(COLUMNS), rows)


def targets_table(cases: dict[str, list[Record]]) -> str:
    rows = [
        [f"`{name}`", cell(r["figure"]), marked(r["value"], r), r["target"]]
        for name, records in cases.items()
        for r in records
        if "target" in r and not (r["met"] and column_of(r))
    ]
    return markdown(["case", "figure", "value", "target"], "<<><", rows)


def absences(cases: dict[str, list[Record]]) -> str:
    where = defaultdict(list)
    for name, records in cases.items():
        for record in records:
            if "absent" in record:
                where[record["contestant"], record["absent"]].append(f"`{name}`")
    return "\n".join(
        f"- {cell(who)} did not run {', '.join(names)}: {cell(why)}." for (who, why), names in where.items()
    )


def results(report: Record, cases: dict[str, list[Record]]) -> str:
    met = [record["met"] for record in report["results"] if "met" in record]
    return f"""\
Freshet {report["version"]} on {cell(report["device"])}, {cell(report["driver"])}, with {report["host_cores"]} host cores.
{sum(met)} of {len(met)} targets are met, and misses are in bold.

Freshet's time is a median, with the least and the most. The other columns are multiples of it: above 1, Freshet
is faster. "At 10x" is for equal work, and "unfused at 10x" is against Freshet at that size.

{rivals_table(cases)}

The targets that were missed, and those that have no column above:

{targets_table(cases)}

{absences(cases)}""".rstrip()


def draw(cases: dict[str, list[Record]], path: Path) -> None:
    medians = {
        name: {record["contestant"]: record["median_ms"] for record in records if "median_ms" in record}
        for name, records in cases.items()
    }
    rows = {name: times for name, times in medians.items() if times.keys() & MARKS.keys()}
    pyplot.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "freshet"})
    figure, axes = pyplot.subplots(figsize=(8.5, 1.3 + 0.3 * len(rows)), layout="constrained")
    for rival, (marker, colour) in MARKS.items():
        points = [(t[rival] / t["Freshet"], row) for row, t in enumerate(rows.values()) if rival in t]
        if points:
            fill = "none" if "native" in rival else colour
            axes.plot(
                *zip(*points, strict=True), marker, color=colour, markerfacecolor=fill, label=rival, zorder=3
            )
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    axes.xaxis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.set_xlabel("the rival's time / Freshet's: right of the line, Freshet is faster")
    axes.set_yticks(range(len(rows)), list(rows))
    axes.invert_yaxis()
    axes.grid(axis="y", color="#e5e5e5")
    figure.legend(loc="outside upper center", ncols=4, frameon=False)
    figure.savefig(path, metadata={"Date": None, "Creator": None})


def main(json_path: Path, docs: Path) -> None:
    report = json.loads(json_path.read_text())
    cases = {
        name: list(records) for name, records in groupby(report["results"], lambda record: record["case"])
    }
    page = docs / "performance.md"
    before, rest = page.read_text().split("<!-- table -->")
    _, after = rest.split("<!-- end of table -->")
    draw(cases, docs / "performance.svg")
    page.write_text(f"{before}<!-- table -->\n{results(report, cases)}\n\n<!-- end of table -->{after}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
