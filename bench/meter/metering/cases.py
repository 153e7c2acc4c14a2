"""Lists the workloads of cases/cases.c, and judges a report against a workload's targets."""

import json
import subprocess
from dataclasses import dataclass

from .report import Report, ratio, spills
from .text import undefined_text
from .tools import Parts

# Their targets are ceilings; the others are shares.
COUNTS = ("vector", "memory", "dram_bytes", "vector_over_float", "dispatches")


@dataclass(frozen=True)
class Case:
    name: str
    shape: list[int]
    steps: int
    elements: int  # times steps
    least_bytes: int
    targets: dict[str, float]  # by figure; 0 sets none


def listed(parts: Parts, small: bool) -> dict[str, Case]:
    lines = subprocess.check_output([parts.cases, "--list", *["--small"] * small], text=True).splitlines()
    return {case.name: case for case in (Case(**json.loads(line)) for line in lines)}


def judge(case: Case, report: Report) -> list[Report]:
    each = report["per_element"]
    values = {**report, **each, "vector_over_float": ratio(each["vector"], each["float"])}
    values |= {gpu: estimate["roofline"] for gpu, estimate in report["estimates"].items()}
    verdicts = []
    for figure, limit in case.targets.items():
        if limit:
            value, at_most = values[figure], figure in COUNTS
            met = value is not None and (value <= limit if at_most else value >= limit)
            verdicts.append(
                {"figure": figure, "value": value, "limit": limit, "at_most": at_most, "met": met}
            )
    return verdicts


def faults(report: Report) -> list[str]:
    """What --check does not allow, apart from wrong words."""
    found = [
        f"{target['value']:.1f} vector instructions exceed the ceiling of {target['limit']:g}"
        for target in report["targets"]
        if not target["met"]
    ]
    found += [f"{each['name']} spills" for each in report["shaders"] if spills(each)]
    found += undefined_text(report)
    return found if report["words_checked"] else [*found, "no stored word could be checked"]
