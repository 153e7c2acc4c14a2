"""Writes the figures in docs/performance.md and README.md, from the JSON of the benchmark or of the meter.

Each table replaces the text between a line `<!-- NAME -->` and a line `<!-- end of NAME -->`.
"""

import argparse
import json
import re
import sys
from collections import defaultdict
from itertools import groupby
from pathlib import Path
from typing import Any

Record = dict[str, Any]
Cases = dict[str, list[Record]]  # the benchmark's records by case, each list starting with a summary

PAGE, CHART, README = "docs/performance.md", "docs/performance.svg", "README.md"

# The columns of the table of rivals, and the names of the contestants that go in each.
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
# The cases and the columns of the README's table, with their titles there.
HEADLINE_CASES = {"harris": "Harris", "pmlseg": "pmlseg", "blur": "box blur"}
HEADLINE_COLUMNS = {
    "unfused": "unfused",
    "yardstick": "a shader tuned for the job",
    "Halide-Vulkan": "Halide on Vulkan",
    "Taichi-Vulkan": "Taichi on Vulkan",
    "native OpenCV": "native OpenCV",
    "native Halide": "native Halide",
}
# The columns of the GPU table, by the meter's name for the figure: the title, and how the meter gets it.
GPU_COLUMNS = {
    "vector": ("vector", "counted"),
    "float": ("float", "counted"),
    "load_coalescing": ("loads", "counted"),
    "store_coalescing": ("stores", "counted"),
    "registers": ("registers", "counted"),
    "dram_bytes": ("DRAM bytes", "estimated"),
    "RX6800": ("RX 6800", "estimated"),
    "H100": ("H100", "estimated"),
}
SHARES = ("load_coalescing", "store_coalescing", "RX6800", "H100")


# ---- Markdown ----


def number(value: float) -> str:
    return f"{value:.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:.2f}"


def share(value: float) -> str:
    return f"{value:.0%}" if value >= 0.1 else f"{value:.1%}"


def cell(text: str) -> str:
    return re.sub(r"([\\|*_<`])", r"\\\1", text)


def markdown(header: list[str], alignment: str, rows: list[list[str]]) -> str:
    rule = ["--:" if side == ">" else "---" for side in alignment]
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))


def with_block(path: Path, name: str, text: str) -> str:
    """The file's contents, with the text between the markers of that name."""
    start, end = f"<!-- {name} -->\n", f"<!-- end of {name} -->\n"
    before, _, rest = path.read_text().partition(start)
    _, found, after = rest.partition(end)
    if not found:
        raise ValueError(f"{path} lacks the lines {start.strip()} and {end.strip()}")
    return f"{before}{start}{text.rstrip()}\n\n{end}{after}"


# ---- The benchmark ----


def figures_of(records: list[Record]) -> list[Record]:
    return [record for record in records if "figure" in record]


def column_of(figure: Record) -> tuple[str, bool] | None:
    """The column that a figure belongs in, if any, and whether the column shows its reciprocal."""
    above, _, below = figure["figure"].removesuffix(", for equal work").partition(" / ")
    for column, rival in COLUMNS.items():
        if re.fullmatch(rival, above) and below == "Freshet":
            return column, False
        if re.fullmatch(rival, below) and above.startswith("Freshet"):
            return column, True
    return None


def inverted(figure: Record) -> Record:
    result = {**figure, "value": 1 / figure["value"]}
    if "target" in figure:
        _, side, limit = figure["target"].split()
        result["target"] = f"at {'least' if side == 'most' else 'most'} {1 / float(limit):.2f}"
    return result


def multiples(records: list[Record]) -> dict[str, Record]:
    """A case's figures by column, each as a multiple of Freshet's time."""
    placed = ((column_of(figure), figure) for figure in figures_of(records))
    return {place[0]: inverted(figure) if place[1] else figure for place, figure in placed if place}


def with_target(figure: Record) -> str:
    value = f"{figure['value']:.0f}" if figure["value"] % 1 == 0 else number(figure["value"])
    if "target" not in figure:
        return value
    target = figure["target"].replace("at most ", "≤").replace("at least ", "≥")
    return f"{value} ({target})" if figure["met"] else f"**{value}** ({target})"


def rivals_table(cases: Cases) -> str:
    rows = []
    for name, records in cases.items():
        cells = {
            column: number(figure["value"]) if figure.get("met", True) else with_target(figure)
            for column, figure in multiples(records).items()
        }
        if cells:
            rows.append([f"`{name}`", *(cells.get(column, "") for column in COLUMNS)])
    return markdown(["case", *COLUMNS], "<" + ">" * len(COLUMNS), rows)


def own_time(records: list[Record]) -> str:
    """Freshet is a case's first contestant. Where its name says more than that, the rest follows the time."""
    ours = next((record for record in records if "median_ms" in record), None)
    if not ours:
        return ""
    median, least, most = (number(ours[f"{which}_ms"]) for which in ("median", "least", "most"))
    remark = ours["contestant"].removeprefix("Freshet").lstrip(", ")
    return f"{median} ({least}–{most})" + (f", {cell(remark)}" if remark else "")


def cases_table(cases: Cases) -> str:
    rows = []
    for name, (heading, *records) in cases.items():
        others = [
            f"{cell(figure['figure'])}: {with_target(figure)}"
            for figure in figures_of(records)
            if not column_of(figure)
        ]
        size = heading["size"].replace(" ", "")
        rows.append([f"`{name}`", cell(heading["summary"]), size, own_time(records), "<br>".join(others)])
    return markdown(["case", "what it is", "size", "Freshet, ms", "other figures"], "<<<><", rows)


def absences(cases: Cases) -> str:
    where = defaultdict(list)
    for name, records in cases.items():
        for record in records:
            if "absent" in record:
                where[record["contestant"], record["absent"]].append(f"`{name}`")
    return "\n".join(
        f"- {cell(who)} did not run {', '.join(names)}: {cell(why)}." for (who, why), names in where.items()
    )


def cpu_tables(report: Record, cases: Cases) -> str:
    met = [record["met"] for record in report["results"] if "met" in record]
    device = f"{cell(report['device'])}, {cell(report['driver'])}"
    return f"""\
Freshet {report["version"]} on {device}, with {report["host_cores"]} host cores.
{sum(met)} of {len(met)} targets are met. A miss is in bold, with its target in brackets.

Each figure in this table is a multiple of Freshet's time, so above 1 Freshet is faster than the rival. "At 10x" is
Freshet itself on ten times the data, for equal work, and "unfused at 10x" is against Freshet at that size.

{rivals_table(cases)}

Freshet's time is a median, with the least and the most. "A / B" is A's time divided by B's.

{cases_table(cases)}

{absences(cases)}"""


def headline_table(cases: Cases) -> str:
    rows = []
    for name, title in HEADLINE_CASES.items():
        if name in cases:
            figures = multiples(cases[name])
            cells = [number(figures[each]["value"]) if each in figures else "" for each in HEADLINE_COLUMNS]
            rows.append([f"{title}, {cases[name][0]['size']}", *cells])
    return markdown(["", *HEADLINE_COLUMNS.values()], "<" + ">" * len(HEADLINE_COLUMNS), rows)


def draw(cases: Cases, path: Path) -> None:
    from matplotlib import pyplot, ticker  # here, because nothing else needs it installed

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


def write_cpu(report: Record, root: Path) -> None:
    if "results" not in report:
        raise ValueError("the JSON is not from the benchmark")
    if any(any(each) if isinstance(each, list) else each for each in report["overrides"].values()):
        raise ValueError("the benchmark ran with overrides, but the page is of the scheduler's own choices")
    cases = {
        name: list(records) for name, records in groupby(report["results"], lambda record: record["case"])
    }
    page = with_block(root / PAGE, "cpu tables", cpu_tables(report, cases))
    readme = with_block(root / README, "headline table", headline_table(cases))
    draw(cases, root / CHART)
    (root / PAGE).write_text(page)
    (root / README).write_text(readme)


# ---- The meter ----


def gpu_target(target: Record) -> str:
    figure, limit = target["figure"], target["limit"]
    if figure == "vector_over_float":
        wanted = f"vector ≤{limit:g} x float"
    elif figure == "dispatches":
        wanted = f"dispatches ≤{limit:g}"
    elif figure == "memory":
        wanted = f"memory instructions ≤{limit:g}"
    else:
        side = "≤" if target["at_most"] else "≥"
        wanted = f"{GPU_COLUMNS[figure][0]} {side}{share(limit) if figure in SHARES else format(limit, 'g')}"
    return f"{wanted}: {'met' if target['met'] else '**missed**'}"


def gpu_cell(figure: str, value: float | None) -> str:
    if value is None:
        return ""
    return share(value) if figure in SHARES else str(value) if isinstance(value, int) else number(value)


def gpu_row(name: str, case: Record) -> list[str]:
    values = {**case, **case["per_element"], "registers": max(each["registers"] for each in case["shaders"])}
    values |= {gpu: estimate["roofline"] for gpu, estimate in case["estimates"].items()}
    size = "x".join(map(str, case["shape"])) + (f", {case['steps']} steps" if case["steps"] else "")
    cells = [gpu_cell(figure, values[figure]) for figure in GPU_COLUMNS]
    return [f"`{name}`", size, *cells, "<br>".join(map(gpu_target, case["targets"]))]


def gpu_table(report: Record) -> str:
    met = [target["met"] for case in report["cases"].values() for target in case["targets"]]
    header = [
        "case",
        "size",
        *(f"{title}<br>({source})" for title, source in GPU_COLUMNS.values()),
        "targets",
    ]
    rows = [gpu_row(name, case) for name, case in report["cases"].items()]
    return f"""\
The shaders are compiled by Mesa {report["mesa"]}. {sum(met)} of {len(met)} targets are met.

{markdown(header, "<<" + ">" * len(GPU_COLUMNS) + "<", rows)}"""


def write_gpu(report: Record, root: Path) -> None:
    if "cases" not in report:
        raise ValueError("the JSON is not from the meter's cases")
    if report["overrides"] or report["small"]:
        raise ValueError("the meter ran with overrides or --check, but the page is of its plain run")
    if failed := [name for name, case in report["cases"].items() if "error" in case or case["words_wrong"]]:
        raise ValueError(f"the meter could not follow {', '.join(failed)}")
    (root / PAGE).write_text(with_block(root / PAGE, "gpu table", gpu_table(report)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=("cpu", "gpu"), help="the benchmark's figures, or the meter's")
    parser.add_argument("json", type=Path)
    parser.add_argument("--root", type=Path, default=Path(__file__).parent.parent, help="of the checkout")
    options = parser.parse_args()
    try:
        write = write_cpu if options.part == "cpu" else write_gpu
        write(json.loads(options.json.read_text()), options.root)
    except json.JSONDecodeError as error:
        sys.exit(f"page.py: {options.json} is not JSON: {error}")
    except (OSError, ValueError) as error:
        sys.exit(f"page.py: {error}")


if __name__ == "__main__":
    main()
