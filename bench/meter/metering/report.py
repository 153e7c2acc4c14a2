"""Adds up a program's dispatches into a report, which is plain data."""

from collections import defaultdict
from typing import Any

from . import model
from .capture import Capture, Sample
from .memory import SECTOR
from .sampling import Amounts, Measurement, scaled
from .tables import WAVE

Report = dict[str, Any]


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def efficiencies(counts: Amounts) -> Report:
    return {
        "load_coalescing": ratio(counts["load_bytes"], counts["load_sectors"] * SECTOR),
        "store_coalescing": ratio(counts["store_bytes"], counts["store_sectors"] * SECTOR),
        "load_lines": ratio(counts["load_lines"], counts["load_requests"]),
        "store_lines": ratio(counts["store_lines"], counts["store_requests"]),
        "bank_conflicts": ratio(counts["bank_cycles"], counts["bank_requests"]),
    }


def per_element(counts: Amounts, elements: float) -> Report:
    """An instruction counts once for each lane that it occupies, and a scalar one for the whole wave."""
    totals = {name: counts[f"{name}_lanes"] for name in ("vector", "float", "shared", "memory")}
    totals |= {
        "scalar": (counts["scalar"] + counts["scalar_loads"]) * WAVE,
        "dram_bytes": counts["dram_bytes"],
    }
    return {name: total / elements for name, total in totals.items()}


def totals_of(sample: Sample, shader: Measurement) -> Amounts:
    totals = scaled(shader.per_group, shader.groups * sample.count)
    return totals | {"dram_bytes": shader.dram_bytes * sample.count}


def describe_shader(sample: Sample, shader: Measurement, elements: int, runs: int) -> Report:
    estimates = {}
    for gpu in model.GPUS:
        times = {name: seconds * 1e6 for name, seconds in model.resources(shader, gpu).items()}
        estimates[gpu.name] = {"bound": max(times, key=times.__getitem__), "microseconds": times}
    return {
        "name": sample.pipeline.label,
        "dispatches": sample.count / runs,
        "invocations": shader.groups * shader.invocations,
        "workgroups": shader.groups,
        "workgroups_sampled": shader.sampled,
        "registers": shader.statistics["VGPRs"],
        "spills": shader.statistics["Spilled VGPRs"] + shader.statistics["Spilled SGPRs"],
        "scratch_bytes": shader.statistics["Scratch size"],
        "shared_bytes": shader.statistics["LDS size"],
        "occupancy": shader.statistics["Subgroups per SIMD"],
        "workgroup_barriers": shader.longest["barriers"],
        "dependent_loads": shader.longest["trips"],
        "dependent_misses": shader.longest["far_trips"],
        "per_element": per_element(totals_of(sample, shader), elements * runs),
        **efficiencies(shader.per_group),
        "words_checked": shader.verdict.checked,
        "words_wrong": shader.verdict.wrong,
        "words_undefined": shader.verdict.undefined,
        "disagreement": shader.verdict.example,
        "estimates": estimates,
    }


def estimate(gpu: model.Gpu, shaders: list[Report], work: Amounts, least_bytes: int | None) -> Report:
    times: Amounts = defaultdict(float)
    for shader in shaders:
        own = shader["estimates"][gpu.name]
        times[own["bound"]] += shader["dispatches"] * own["microseconds"][own["bound"]]
    times["dram"] += transferred(work) / gpu.dram * 1e6
    times["gaps"] += (work["dispatches"] + work["transfers"]) * model.GAP * 1e6
    total = sum(times.values())
    return {
        "microseconds": total,
        "roofline": least_bytes / gpu.dram * 1e6 / total if least_bytes else None,
        "bounds": {
            name: time / total for name, time in sorted(times.items(), key=lambda each: -each[1]) if time
        },
    }


def spills(shader: Report) -> bool:
    return bool(shader["spills"] or shader["scratch_bytes"])


def transferred(commands: Amounts) -> float:
    return 2 * commands["copy_bytes"] + commands["fill_bytes"]


def build(
    capture: Capture, measurements: list[Measurement], elements: int, least_bytes: int | None, runs: int
) -> Report:
    totals: Amounts = defaultdict(float, dram_bytes=transferred(scaled(capture.work, 1)))
    shaders = []
    for sample, shader in zip(capture.samples, measurements, strict=True):
        for name, amount in totals_of(sample, shader).items():
            totals[name] += amount
        shaders.append(describe_shader(sample, shader, elements, runs))
    work, staging = scaled(capture.work, 1 / runs), scaled(capture.staging, 1 / runs)
    return {
        "elements": elements,
        "per_element": per_element(totals, elements * runs),
        **efficiencies(totals),
        "dispatches": work["dispatches"],
        "empty_dispatches": work["empty_dispatches"],
        "barriers": work["barriers"] + staging["barriers"],
        "submissions": work["submissions"] + staging["submissions"],
        "staging": {name: staging[name] for name in ("submissions", "barriers", "copy_bytes", "fill_bytes")},
        "words_checked": sum(shader["words_checked"] for shader in shaders),
        "unchecked_shaders": [shader["name"] for shader in shaders if not shader["words_checked"]],
        "words_wrong": sum(shader["words_wrong"] for shader in shaders),
        "words_undefined": sum(shader["words_undefined"] for shader in shaders),
        "estimates": {gpu.name: estimate(gpu, shaders, work, least_bytes) for gpu in model.GPUS},
        "shaders": shaders,
    }
