"""Runs some workgroups of a captured dispatch, and averages what they count."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from . import execute, radv
from .capture import Sample
from .memory import SECTOR, Memory, Region, Verdict
from .tables import F32, LANE, WAVE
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


class Dispatch:
    """A sample that is being run on its own copy of the buffers."""

    def __init__(self, sample: Sample, shader: radv.Shader, unwritten: np.ndarray) -> None:
        self.grid, self.shader = sample.groups, shader
        self.unwritten = unwritten  # what each workgroup finds in shared memory
        self.steps = execute.decode(shader.listing)
        self.turns = [0] * len(self.steps)
        self.memory = Memory(sample, shader.code)
        self.arguments = common_arguments(sample, shader.arguments, self.memory)

    def run_group(self, number: int) -> tuple[Workgroup, list[Wave]]:
        position = np.unravel_index(number, self.grid, order="F")
        group = Workgroup(self.memory, Region(self.unwritten.copy()))
        own = [int(position[axis]) for axis in self.shader.arguments.group_axes]
        waves = start_waves(self.shader, group, self.arguments + own)
        while running := [wave for wave in waves if not wave.ended]:
            for wave in running:
                execute.run(wave, self.steps, self.turns)
        return group, waves


def judge(sample: Sample, dispatch: Dispatch, sampled: int, has_floats: bool) -> Verdict:
    """A shader may copy unwritten shared memory where nothing reads it, such as into a row's padding. So if
    words disagree, the workgroups run again with other contents there, and words that change are set aside."""
    every_group = sampled == math.prod(sample.groups)
    verdict = dispatch.memory.check(every_group, has_floats)
    if not verdict.wrong or not len(dispatch.unwritten):
        return verdict
    noise = np.random.default_rng(2).uniform(1, 2, len(dispatch.unwritten) // 4).astype(F32)
    again = Dispatch(sample, dispatch.shader, noise.view(np.uint8))
    for number in choose_groups(sample.groups)[:sampled]:
        again.run_group(number)
    return dispatch.memory.check(every_group, has_floats, again.memory)


@np.errstate(all="ignore")  # inactive lanes compute with whatever they hold
def measure(sample: Sample, shader: radv.Shader) -> Measurement:
    dispatch = Dispatch(sample, shader, np.zeros(shader.statistics["LDS size"], np.uint8))
    memory = dispatch.memory

    totals: Counter[str] = Counter()
    longest: Counter[str] = Counter()
    sectors: Counter[tuple[str, Region]] = Counter()
    sampled = 0
    for number in choose_groups(sample.groups):
        group, waves = dispatch.run_group(number)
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
        turns=[each / (sampled * len(waves)) for each in dispatch.turns],
        verdict=judge(sample, dispatch, sampled, has_floats=totals["float_lanes"] > 0),
    )


def dram_bytes(sectors: Counter[tuple[str, Region]], scale: float) -> float:
    """Each workgroup's own sectors, but no buffer is read more than once, or written more than once."""
    moved: dict[tuple[str, Region], float] = defaultdict(float)
    for (kind, region), count in sectors.items():
        for direction in {"store": ["out"], "atomic": ["in", "out"]}.get(kind, ["in"]):
            moved[direction, region] += count * SECTOR * scale
    return sum(min(size, len(region.data)) for (_, region), size in moved.items())
