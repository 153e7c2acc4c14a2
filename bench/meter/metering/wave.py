"""The registers and counters of one wave of 64 lanes."""

from collections import Counter, defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from .isa import EXEC, NULL, SCC, Operand, UnknownInstruction
from .memory import Memory, Region
from .tables import LANE, U32, U64, WAVE, WORD, Lanes

HALF = WAVE // 2  # the hardware issues 32 lanes at a time, and skips an idle half
EXEC_MASK = Operand("scalar", EXEC, 2)
SCC_FLAG = Operand("scalar", SCC)
LANE_BITS = U64(1) << LANE.astype(U64)

# How far a load in flight has to go. One that a wait has already covered costs nothing more.
COVERED, NEAR, FAR = range(3)


def to_lanes(bits: int) -> Lanes:
    return LANE_BITS & U64(bits) != 0


def to_bits(lanes: Lanes) -> int:
    return int.from_bytes(np.packbits(lanes, bitorder="little").tobytes(), "little")


def constant_bits(operand: Operand, size: int) -> int:
    """A constant as an operand of `size` bytes."""
    if operand.kind == "integer":
        return operand.value & (1 << 8 * size) - 1
    if operand.kind == "real":
        return int(np.array(float(operand.text), f"f{size}").view(f"u{size}"))
    raise UnknownInstruction(f"operand {operand.text}")


@dataclass
class Workgroup:
    memory: Memory
    shared: Region
    # The sectors touched, by the kind of access and the region.
    sectors: dict[tuple[str, Region], set[int]] = field(default_factory=lambda: defaultdict(set))


class Wave:
    def __init__(self, group: Workgroup, first_shared_register: int, scratch_bytes: int) -> None:
        self.group = group
        self.scalars = [0] * (SCC + 1)
        self.vectors = np.zeros((256, WAVE), U32)
        self.first_shared_register = first_shared_register
        self.scratch = Region(np.zeros(scratch_bytes, np.uint8))
        self.active = to_lanes(0)
        self.halves = 0  # that have an active lane
        self.next = 0  # instruction
        self.waiting = self.ended = False
        self.counts: Counter[str] = Counter()
        self.loads_in_flight: list[int] = []
        self.lines_seen: set[tuple[Region, int]] = set()

    def read_scalar(self, operand: Operand) -> int:
        low = self.scalars[operand.value]
        return low | self.scalars[operand.value + 1] << 32 if operand.width == 2 else low

    def write_scalar(self, operand: Operand, value: int) -> None:
        if operand.value == NULL:
            return
        for index in range(operand.width):
            self.scalars[operand.value + index] = value >> 32 * index & WORD
        if operand.value in (EXEC, EXEC + 1):
            self.active = to_lanes(self.read_scalar(EXEC_MASK))
            self.halves = bool(self.scalars[EXEC]) + bool(self.scalars[EXEC + 1])

    def write_vector(self, register: int, words: Lanes, enabled: Lanes) -> None:
        np.copyto(self.vectors[register], words, where=enabled)
        if register >= self.first_shared_register:
            self.vectors[register, LANE[enabled] ^ HALF] = words[enabled]

    def await_loads(self, most_left: int) -> None:
        """A wait is a round trip if it covers a load that was issued since the last such wait."""
        done = len(self.loads_in_flight) - most_left
        if done > 0:
            farthest = max(self.loads_in_flight[:done])
            self.counts["trips"] += farthest != COVERED
            self.counts["far_trips"] += farthest == FAR
            self.loads_in_flight = [COVERED] * most_left if farthest else self.loads_in_flight[done:]


Action = Callable[[Wave], None]


def scalar_reader(operand: Operand, size: int = 4) -> Callable[[Wave], int]:
    if operand.kind == "scalar":
        return lambda wave: wave.read_scalar(operand)
    value = constant_bits(operand, size)
    return lambda wave: value
