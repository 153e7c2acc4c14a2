"""Words a report: as a summary, as a row of the table, and as machine code with its counts."""

from . import model
from .capture import Sample
from .isa import Listing
from .report import Report, spills
from .sampling import Measurement


def show(value: float | None, form: str) -> str:
    return "-" if value is None else format(value, form)


COUNTS = (
    "{vector:.1f} vector instructions ({float:.1f} float), {scalar:.1f} scalar, "
    "{shared:.1f} shared accesses, {memory:.2f} memory instructions, {dram_bytes:.1f} DRAM bytes"
)
COMMANDS = (
    "{dispatches:g} dispatches ({empty_dispatches:g} empty), {barriers:g} barriers, {submissions:g} "
    "submissions; staging has {staging[barriers]:g} of the barriers and {staging[submissions]:g} submissions"
)
SHADER = """\
{dispatches:g} dispatches of {invocations} invocations in {workgroups} workgroups
sampled {workgroups_sampled} workgroups, checked {words_checked} words, {words_wrong} wrong
{registers} registers, {spills} spills, {scratch_bytes} bytes of scratch a wave, {shared_bytes} shared bytes
occupancy {occupancy} waves, {workgroup_barriers} workgroup barriers
{dependent_loads} dependent loads, of which {dependent_misses} miss"""


def efficiency_text(report: Report) -> str:
    loads, stores = (show(report[f"{kind}_coalescing"], ".0%") for kind in ("load", "store"))
    banks = show(report["bank_conflicts"], ".2f")
    return f"coalescing: loads {loads}, stores {stores}; bank conflicts: {banks}"


def undefined_text(report: Report) -> list[str]:
    count = report["words_undefined"]
    return [f"{count} stored words come from unwritten shared memory"] if count else []


def summary(report: Report, verbose: bool) -> str:
    lines = [
        ("an element: " if report["elements"] > 1 else "in all: ") + COUNTS.format(**report["per_element"]),
        efficiency_text(report),
        COMMANDS.format(**report),
        f"{report['words_checked']} stored words checked against lavapipe, {report['words_wrong']} wrong",
    ]
    lines += undefined_text(report)
    if report["unchecked_shaders"]:
        lines.append("nothing could be checked in: " + ", ".join(report["unchecked_shaders"]))
    for name, each in report["estimates"].items():
        share = f", {each['roofline']:.1%} of the roofline" if each["roofline"] else ""
        bounds = ", ".join(f"{bound} {part:.0%}" for bound, part in each["bounds"].items())
        lines.append(f"{name}, estimated: {each['microseconds']:.0f} us{share}; {bounds}")
    return "\n".join(lines + shaders_text(report) if verbose else lines)


def shaders_text(report: Report) -> list[str]:
    return [line for shader in report["shaders"] for line in shader_text(shader)]


def shader_text(shader: Report) -> list[str]:
    details = SHADER.format(**shader).splitlines()
    details += [COUNTS.format(**shader["per_element"]), efficiency_text(shader)]
    for name, each in shader["estimates"].items():
        times = ", ".join(f"{resource} {time:.1f}" for resource, time in each["microseconds"].items())
        details.append(f"{name}: bound by {each['bound']}; us a dispatch: {times}")
    return ["", shader["name"], *(f"    {line}" for line in details)]


TARGET_NAMES = {
    "dram_bytes": "DRAM",
    "vector_over_float": "vector/float",
    "load_coalescing": "load",
    "store_coalescing": "store",
}
ROW = "{:<10}{:>7}{:>7}{:>7}{:>7}{:>7}{:>6}{:>6}{:>6}{:>5}{:>5}{:>4}{:>5}{:>4}" + "{:>8}{:>7} {:<7}" * len(
    model.GPUS
)
HEADING = (
    ROW.format(
        *(
            "case",
            "vector",
            "float",
            "shared",
            "memory",
            "DRAM",
            "load",
            "store",
            "banks",
            "disp",
            "barr",
            "sub",
        ),
        *("regs", "occ"),
        *(title for gpu in model.GPUS for title in (gpu.name, "roof", "bound")),
    )
    + " targets"
)


def row(name: str, report: Report, verbose: bool) -> str:
    """Its barriers and submissions leave out those of staging. Registers and occupancy are the worst shader's."""
    if "error" in report:
        return f"{name:<10} FAILED"
    shaders = report["shaders"]
    each = report["per_element"]
    cells = [name, *(f"{each[key]:.1f}" for key in ("vector", "float", "shared"))]
    cells += [f"{each['memory']:.2f}", f"{each['dram_bytes']:.1f}"]
    cells += [show(report[key], ".0%") for key in ("load_coalescing", "store_coalescing")]
    cells += [show(report["bank_conflicts"], ".2f"), f"{report['dispatches']:g}"]
    cells += [f"{report[key] - report['staging'][key]:g}" for key in ("barriers", "submissions")]
    cells += [max(shader["registers"] for shader in shaders), min(shader["occupancy"] for shader in shaders)]
    for times in report["estimates"].values():
        cells += [
            f"{times['microseconds']:.0f}us",
            show(times["roofline"], ".1%"),
            next(iter(times["bounds"])),
        ]
    notes = [target_text(target) for target in report["targets"]]
    notes += ["SPILLS"] * any(map(spills, shaders)) + ["WRONG WORDS"] * bool(report["words_wrong"])
    notes += undefined_text(report)
    line = f"{ROW.format(*cells)} {', '.join(notes)}".rstrip()
    return "\n".join([line, *shaders_text(report), ""]) if verbose else line


def target_text(target: Report) -> str:
    name = TARGET_NAMES.get(target["figure"], target["figure"])
    if target["at_most"]:
        wanted = f"{name} <= {target['limit']:g}"
    else:
        wanted = f"{name} >= {target['limit']:.0%}"
    if target["figure"] == "vector_over_float":  # which has no column
        wanted += f" ({show(target['value'], '.2f')})"
    return f"{wanted} {'met' if target['met'] else 'MISSED'}"


def listing(sample: Sample, code: Listing, measured: Measurement) -> str:
    labels = {index: label for label, index in code.labels.items()}
    lines = [f"; {sample.pipeline.label}", "; Before each instruction: how often an average wave runs it."]
    for index, (instruction, turns) in enumerate(zip(code.instructions, measured.turns, strict=True)):
        if index in labels:
            lines.append(f"{labels[index]}:")
        lines.append(f"{turns:9.2f}  {instruction.text}")
    return "\n".join(lines) + "\n"
