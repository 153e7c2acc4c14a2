"""Runs some workgroups of a captured dispatch, and averages what they count."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from . import execute, radv
from .capture import Sample
from .memory import SECTOR, Memory, Region, Verdict
from .tables import LANE, WAVE
from .wave import EXEC_MASK, Wave, Workgroup, to_bits

MOST_GROUPS = 24
MOST_INSTRUCTIONS = 150_000  # no further workgroup starts beyond this


Amounts = defaultdict[str, float]  # by the name of a counter; one that is missing is 0


def scaled(counts: Mapping[str, float], factor: float) -> Amounts:
    return defaultdict(float, {name: count * factor for name, count in counts.items()})


@dataclass(frozen=True)
class Measurement:
    groups: int
    sampled: int
    invocations: int  # in a workgroup
    statistics: dict[str, int]  # the compiler's
    per_group: Amounts  # the means
    longest: Counter[str]  # each counter's greatest value in one wave
    dram_bytes: float  # of the whole dispatch
    turns: list[float]  # how often an average wave runs each instruction
    verdict: Verdict


def choose_groups(grid: list[int]) -> list[int]:
    """A random order, but always the same. Of many it starts in the middle, in case only one is run."""
    total = math.prod(grid)
    order = np.random.default_rng(1).permutation(total)[:MOST_INSTRUCTIONS].tolist()
    if total <= MOST_GROUPS:
        return order
    middle = total // 2 + (grid[0] // 2 if grid[1] * grid[2] % 2 == 0 else 0)
    return [middle, *(each for each in order if each != middle)]


def start_waves(shader: radv.Shader, group: Workgroup, arguments: list[int]) -> list[Wave]:
    width, height, _ = shader.workgroup
    invocations = math.prod(shader.workgroup)
    count = math.ceil(invocations / WAVE)
    waves = []
    for number in range(count):
        wave = Wave(group, shader.first_shared_register, shader.statistics["Scratch size"])
        words = arguments + [number << 6 | count] * shader.arguments.wave_number
        wave.scalars[2 : 2 + len(words)] = words
        index = LANE + number * WAVE
        wave.vectors[:3] = index % width, index // width % height, index // (width * height)
        wave.write_scalar(EXEC_MASK, to_bits(index < invocations))
        waves.append(wave)
    return waves


def common_arguments(sample: Sample, wanted: radv.Arguments, memory: Memory) -> list[int]:
    return [
        *(memory.add_set(number) for number in wanted.sets),
        *[memory.push_pointer] * wanted.push_pointer,
        *(sample.push[word] for word in wanted.push_words),
        *sample.groups * wanted.grid,
    ]


@np.errstate(all="ignore")  # inactive lanes compute with whatever they hold
def measure(sample: Sample, shader: radv.Shader) -> Measurement:
    steps = execute.decode(shader.listing)
    memory = Memory(sample, shader.code)
    arguments = common_arguments(sample, shader.arguments, memory)

    totals: Counter[str] = Counter()
    longest: Counter[str] = Counter()
    sectors: Counter[tuple[str, Region]] = Counter()
    turns = [0] * len(steps)
    sampled = 0
    for number in choose_groups(sample.groups):
        position = np.unravel_index(number, sample.groups, order="F")
        group = Workgroup(memory, Region(np.zeros(shader.statistics["LDS size"], np.uint8)))
        waves = start_waves(
            shader, group, arguments + [int(position[a]) for a in shader.arguments.group_axes]
        )
        while running := [wave for wave in waves if not wave.ended]:
            for wave in running:
                execute.run(wave, steps, turns)

        sampled += 1
        for wave in waves:
            totals.update(wave.counts)
            longest |= wave.counts
        for (kind, region), touched in group.sectors.items():
            totals[f"{kind}_group_sectors"] += len(touched)
            sectors[kind, region] += len(touched)
        # Where most workgroups leave at once, it goes on until it has met one that works.
        enough = sampled >= MOST_GROUPS and (memory.was_written() or not memory.should_change())
        if enough or totals["vector"] + totals["scalar"] > MOST_INSTRUCTIONS:
            break

    groups = math.prod(sample.groups)
    return Measurement(
        groups=groups,
        sampled=sampled,
        invocations=math.prod(shader.workgroup),
        statistics=shader.statistics,
        per_group=scaled(totals, 1 / sampled),
        longest=longest,
        dram_bytes=dram_bytes(sectors, groups / sampled),
        turns=[each / (sampled * len(waves)) for each in turns],
        verdict=memory.check(every_group=sampled == groups, has_floats=totals["float_lanes"] > 0),
    )


def dram_bytes(sectors: Counter[tuple[str, Region]], scale: float) -> float:
    """Each workgroup's own sectors, but no buffer is read more than once, or written more than once."""
    moved: dict[tuple[str, Region], float] = defaultdict(float)
    for (kind, region), count in sectors.items():
        for direction in {"store": ["out"], "atomic": ["in", "out"]}.get(kind, ["in"]):
            moved[direction, region] += count * SECTOR * scale
    return sum(min(size, len(region.data)) for (_, region), size in moved.items())
