"""Rewrites the table and the chart of docs/performance.md from the benchmark's JSON: page.py JSON DOCS."""

import json
import re
import sys
from itertools import groupby
from pathlib import Path
from typing import Any

from matplotlib import pyplot, ticker

Record = dict[str, Any]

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


def time_of(contestant: Record) -> str:
    name = cell(contestant["contestant"])
    if "absent" in contestant:
        return f"{name} cannot run: {cell(contestant['absent'])}"
    return f"{name}: {number(contestant['median_ms'])} ({number(contestant['least_ms'])}–{number(contestant['most_ms'])})"


def figure_of(figure: Record) -> str:
    text = f"{cell(figure['figure'])}: {number(figure['value'])}"
    if "target" not in figure:
        return text
    return f"{text} ({figure['target']})" if figure["met"] else f"**{text} ({figure['target']}: missed)**"


def table(report: Record, cases: dict[str, list[Record]]) -> str:
    met = [record["met"] for record in report["results"] if "met" in record]
    lines = [
        f"Freshet {report['version']} on {cell(report['device'])}, {cell(report['driver'])}, "
        f"with {report['host_cores']} host cores. {sum(met)} of {len(met)} targets are met.",
        "",
        "| case | milliseconds: median (least–most) | ratio (target) |",
        "|---|---|---|",
    ]
    for name, (heading, *records) in cases.items():
        about = ", ".join(filter(None, (heading["summary"], heading["size"])))
        times = "<br>".join(time_of(record) for record in records if "contestant" in record)
        figures = "<br>".join(figure_of(record) for record in records if "figure" in record)
        lines.append(f"| `{name}`: {cell(about)} | {times} | {figures} |")
    return "\n".join(lines)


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
    page.write_text(f"{before}<!-- table -->\n{table(report, cases)}\n\n<!-- end of table -->{after}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
