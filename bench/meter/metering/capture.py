"""Runs a program on lavapipe under the shim of capture/, and reads what that wrote."""

import json
import os
import subprocess
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

from . import MeterError, tools


@dataclass(frozen=True)
class Pipeline:
    label: str
    spirv: Path
    entry: str
    constants: tuple[tuple[int, int, int], ...]  # specialization: id, bytes, value


@dataclass(frozen=True)
class Descriptor:
    set: int
    binding: int
    element: int
    type: int  # a VkDescriptorType
    before: Path
    after: Path


@dataclass
class Sample:
    """The first dispatch of a pipeline with one grid and sizes of bindings. It stands for `count`."""

    pipeline: Pipeline
    groups: list[int]
    push: list[int]
    descriptors: list[Descriptor]  # by set, binding and element
    count: int


@dataclass
class Capture:
    samples: list[Sample] = field(default_factory=list)
    # Submissions that dispatch nothing are the host's uploads, downloads and clearing. They are kept apart.
    work: Counter[str] = field(default_factory=Counter)
    staging: Counter[str] = field(default_factory=Counter)


def run(parts: tools.Parts, command: list[str], directory: Path) -> Capture:
    preload = f"{parts.shim} {os.environ.get('LD_PRELOAD', '')}".strip()
    environment = tools.environment_for("lvp", LD_PRELOAD=preload, METER_CAPTURE=str(directory))
    if status := subprocess.run(command, env=environment, stdout=sys.stderr, check=False).returncode:
        raise MeterError(f"{command[0]} ended with status {status}")
    capture = Capture()
    for log in sorted(directory.glob("*/log")):
        read_process(log, capture)
    if not capture.samples:
        raise MeterError(f"{command[0]} dispatched nothing, or did not link the Vulkan loader")
    return capture


def read_process(log: Path, capture: Capture) -> None:
    uses: Counter[int] = Counter()
    for submission in log.read_text().split("submit\n")[1:]:
        totals = capture.work if "dispatch" in submission else capture.staging
        totals["submissions"] += 1
        for line in submission.splitlines():
            match line.split():
                case ["dispatch", sample]:
                    totals["dispatches"] += 1
                    uses[int(sample)] += 1
                case ["barrier", _]:
                    totals["barriers"] += 1
                case [kind, size]:
                    totals["transfers"] += 1
                    totals[f"{kind}_bytes"] += int(size)
    capture.work["empty_dispatches"] += uses.pop(-1, 0)
    capture.samples += [read_sample(log.parent, number, count) for number, count in sorted(uses.items())]


def read_sample(directory: Path, number: int, count: int) -> Sample:
    fields = json.loads((directory / f"s{number}.json").read_text())
    descriptors = []
    for index, (set_number, binding, element, kind) in enumerate(fields["descriptors"]):
        before, after = (directory / f"s{number}.{index}.{when}" for when in ("before", "after"))
        descriptors.append(
            Descriptor(set_number, binding, element, kind, before, after if after.exists() else before)
        )
    pipeline = read_pipeline(directory / f"p{fields['pipeline']}")
    return Sample(pipeline, fields["groups"], fields["push"], descriptors, count)


def read_pipeline(stem: Path) -> Pipeline:
    fields = json.loads(stem.with_suffix(".json").read_text())
    name = stem.with_suffix(".name")
    label = f"{stem.name} ({name.read_text(errors='replace')})" if name.exists() else stem.name
    constants = tuple((int(key), size, value) for key, (size, value) in fields["constants"].items())
    return Pipeline(label, stem.with_suffix(".spv"), fields["entry"], constants)
