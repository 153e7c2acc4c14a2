"""Turns instructions into steps, and runs them on a wave.

A decoder removes each modifier that it obeys from `modifiers`. Any that is left makes the instruction
unknown, so none is ever ignored by accident.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from . import MeterError, access, tables
from .isa import SCC, VCC, Instruction, Listing, Operand, UnknownInstruction
from .tables import F32, F64, LANE, MASK, U32, U64, WAVE, Lanes
from .wave import EXEC_MASK, HALF, SCC_FLAG, Action, Wave, constant_bits, scalar_reader, to_bits, to_lanes

MOST_STEPS = 3_000_000  # for one wave, beyond which it is taken to be stuck
LEAST_NORMAL = np.finfo(F32).tiny
SDWA_FIELDS = {  # shift and bits
    "DWORD": (0, 32),
    **{f"WORD_{index}": (16 * index, 16) for index in range(2)},
    **{f"BYTE_{index}": (8 * index, 8) for index in range(4)},
}
BRANCHES = {  # the register tested, and whether the branch is taken if that is zero
    f"s_cbranch_{name}{ending}": (register, if_zero)
    for name, register, endings in (
        ("scc", SCC_FLAG, ("0", "1")),
        ("exec", EXEC_MASK, ("z", "nz")),
        ("vcc", Operand("scalar", VCC, 2), ("z", "nz")),
    )
    for ending, if_zero in zip(endings, (True, False), strict=True)
}

Modifiers = dict[str, str]


@dataclass(frozen=True)
class Step:
    action: Action
    unit: str  # the counter of such instructions
    per_half: dict[str, int] = field(default_factory=dict)  # what each active half adds to other counters


def run(wave: Wave, steps: list[Step], turns: list[int]) -> None:
    """Runs to the next barrier or the end, and adds to the turns of each step that it takes."""
    counts = wave.counts
    wave.waiting = False
    while not wave.waiting:
        step = steps[wave.next]
        turns[wave.next] += 1
        wave.next += 1
        counts[step.unit] += 1
        for name, amount in step.per_half.items():
            counts[name] += amount * wave.halves
        step.action(wave)
        if counts["scalar"] > MOST_STEPS:
            raise MeterError("a wave does not end; it may be waiting for another wave or workgroup")


def decode(listing: Listing) -> list[Step]:
    steps, unknown = [], {}
    for instruction in listing.instructions:
        modifiers = dict(instruction.modifiers)
        try:
            steps.append(decode_one(instruction, modifiers, listing.labels))
            if modifiers:
                raise UnknownInstruction("modifier " + ", ".join(modifiers))
        except UnknownInstruction as reason:
            unknown[instruction.name] = f"\n    {instruction.text}  ({reason})"
    if unknown:
        raise MeterError("unknown instructions:" + "".join(unknown.values()))
    return steps


def decode_one(instruction: Instruction, modifiers: Modifiers, labels: dict[str, int]) -> Step:
    name = instruction.name
    if name in tables.HINTS or name == "s_waitcnt":
        modifiers.clear()
        loads = re.search(r"vmcnt\((\d+)\)", instruction.text)
        return Step((lambda wave: wave.await_loads(int(loads[1]))) if loads else nothing, "hints")
    if name in LANE_MOVES:
        return Step(LANE_MOVES[name](instruction, modifiers), "vector", vector_costs(name, 1))
    if name.startswith("v_"):
        return decode_vector(instruction, modifiers)
    if name.startswith("ds_"):
        return Step(access.decode_shared(instruction, modifiers), "shared", {"shared_lanes": HALF})
    if name.startswith("buffer_"):
        return Step(access.decode_buffer(instruction, modifiers), "memory", {"memory_lanes": HALF})
    if name.startswith("scratch_"):
        return Step(access.decode_scratch(instruction, modifiers), "memory", {"memory_lanes": HALF})
    if name.startswith(("s_load_dword", "s_buffer_load_dword")):
        return Step(access.decode_scalar_load(instruction, modifiers), "scalar_loads")
    return Step(decode_control(instruction, labels) or decode_scalar(instruction), "scalar")


def nothing(wave: Wave) -> None:
    pass


# ---- Scalar instructions ----


def decode_control(instruction: Instruction, labels: dict[str, int]) -> Action | None:
    name, operands = instruction.name, instruction.operands

    def stop(wave: Wave) -> None:
        wave.waiting, wave.ended = True, name == "s_endpgm"
        wave.counts["barriers"] += not wave.ended

    def jump(wave: Wave) -> None:
        if name == "s_branch" or (wave.read_scalar(BRANCHES[name][0]) == 0) == BRANCHES[name][1]:
            wave.next = labels[operands[0].text]

    def read_address(wave: Wave) -> None:
        wave.write_scalar(operands[0], wave.group.memory.code_address + instruction.address + 4)

    if name in ("s_barrier", "s_endpgm"):
        return stop
    if (name == "s_branch" or name in BRANCHES) and operands[0].text in labels:
        return jump
    if name == "s_setreg_b32" and "FLAT_SCR" in instruction.text:  # each wave has its own scratch region
        return nothing
    return read_address if name == "s_getpc_b64" else None


def decode_scalar(instruction: Instruction) -> Action:
    name, operands = instruction.name, instruction.operands
    saving = re.fullmatch(r"s_(\w+)_saveexec_b64", name)
    known = tables.SCALAR | tables.SCALAR_TESTED | tables.SCALAR_FLAGGED | tables.SCALAR_COMPARISONS
    function = tables.LOGIC.get(saving[1]) if saving else known.get(name)
    if not function:
        raise UnknownInstruction("opcode")
    target = operands[0]
    shown = (
        operands if name in tables.SCALAR_COMPARISONS or name in tables.READS_DESTINATION else operands[1:]
    )
    hidden = [EXEC_MASK] if saving else [SCC_FLAG] if name in tables.READS_SCC else []
    readers = [scalar_reader(each, 8 if name.endswith("64") else 4) for each in shown + hidden]

    def action(wave: Wave) -> None:
        sources = [read(wave) for read in readers]
        result = function(*sources)
        if name in tables.SCALAR:
            wave.write_scalar(target, result)
        elif name in tables.SCALAR_TESTED:
            wave.write_scalar(target, result)
            wave.scalars[SCC] = int(result & (1 << 32 * target.width) - 1 != 0)
        elif name in tables.SCALAR_FLAGGED:
            wave.write_scalar(target, result[0])
            wave.scalars[SCC] = int(result[1])
        elif saving:
            wave.write_scalar(target, sources[-1])
            wave.write_scalar(EXEC_MASK, result)
            wave.scalars[SCC] = int(wave.halves != 0)
        else:
            wave.scalars[SCC] = int(result)

    return action


# ---- Vector instructions ----

Reader = Callable[[Wave], Lanes]
Writer = Callable[[Wave, Lanes, Lanes], None]  # takes the values, and the lanes that are enabled


def vector_costs(name: str, cycles: int) -> dict[str, int]:
    is_float = re.search(r"_f(16|32|64)$", name) and not re.search("cvt|pack", name)
    return {"vector_lanes": HALF, "vector_cycles": cycles} | ({"float_lanes": HALF} if is_float else {})


def decode_vector(instruction: Instruction, modifiers: Modifiers) -> Step:
    name, operands = instruction.name, instruction.operands
    if name.startswith("v_cmpx_"):
        name, operands = name.replace("cmpx", "cmp"), [EXEC_MASK, *operands]
    if name in tables.READS_DESTINATION:
        operands = [*operands, operands[0]]
    if "clamp" in modifiers and f"{name}_clamp" in tables.VECTOR:
        name += "_clamp" + modifiers.pop("clamp")
    operation = tables.VECTOR.get(name)
    if not operation:
        raise UnknownInstruction("opcode")
    if len(operands) != len(operation.results) + len(operation.sources):
        raise UnknownInstruction("number of operands")

    sources = zip(operands[len(operation.results) :], operation.sources, strict=True)
    readers = [
        vector_reader(operand, kind, modifiers.pop(f"src{index}_sel", "DWORD"))
        for index, (operand, kind) in enumerate(sources)
    ]
    writers = [
        vector_writer(operands[index], kind, modifiers) for index, kind in enumerate(operation.results)
    ]
    cross_lanes = decode_dpp(modifiers) if instruction.encoding == "dpp" else None

    def action(wave: Wave) -> None:
        values, enabled = [read(wave) for read in readers], wave.active
        if cross_lanes:
            values[0], enabled = cross_lanes(values[0], enabled)
        result = operation.function(*values)
        for write, each in zip(writers, result if len(writers) > 1 else [result], strict=True):
            write(wave, each, enabled)

    return Step(action, "vector", vector_costs(name, operation.cycles))


def bits_reader(operand: Operand, kind: type) -> Reader:
    """Gives the operand's 64 bits for a type of that size, and otherwise 32."""
    size = np.dtype(kind).itemsize
    container = U64 if size == 8 else U32
    if operand.kind == "vector" and size == 8:
        return lambda wave: tables.join(wave.vectors[operand.value + 1], wave.vectors[operand.value])
    if operand.kind == "vector":
        return lambda wave: wave.vectors[operand.value]
    if operand.kind == "scalar":
        return lambda wave: np.full(WAVE, wave.read_scalar(operand), container)
    is_high_word = kind is F64 and operand.text.startswith("0x") and operand.value <= tables.WORD
    constant = np.full(WAVE, constant_bits(operand, size) << 32 * is_high_word, container)
    return lambda wave: constant


def vector_reader(operand: Operand, kind: type, selection: str) -> Reader:
    if kind is MASK:
        read_mask = scalar_reader(operand, 8)
        return lambda wave: to_lanes(read_mask(wave))
    read_bits = bits_reader(operand, kind)
    shift, bits = SDWA_FIELDS[selection]
    unsigned = np.dtype(f"u{np.dtype(kind).itemsize}")
    sign = unsigned.type(1 << 8 * unsigned.itemsize - 1)

    def read(wave: Wave) -> Lanes:
        value = read_bits(wave)
        if bits < 32:
            value = value << 32 - shift - bits
            value = (value.view(tables.I32) if operand.sign_extend else value) >> 32 - bits
        value = value.astype(unsigned, copy=False)
        if operand.absolute:
            value = value & ~sign
        return (value ^ sign if operand.negate else value).view(kind)

    return read


def vector_writer(operand: Operand, kind: type, modifiers: Modifiers) -> Writer:
    if kind is MASK:
        return lambda wave, values, enabled: wave.write_scalar(operand, to_bits((values != 0) & enabled))
    size = np.dtype(kind).itemsize
    is_float = np.issubdtype(kind, np.floating)
    scale = int(modifiers.pop("mul", 1)) / int(modifiers.pop("div", 1)) if is_float else 1
    clamp = is_float and modifiers.pop("clamp", None) is not None
    shift, bits = SDWA_FIELDS[modifiers.pop("dst_sel", "WORD_0" if size == 2 else "DWORD")]
    rest = modifiers.pop("dst_unused", "UNUSED_PRESERVE")
    if rest not in ("UNUSED_PAD", "UNUSED_PRESERVE"):
        raise UnknownInstruction(rest)
    written = U32((1 << bits) - 1 << shift)

    def write(wave: Wave, values: Lanes, enabled: Lanes) -> None:
        values = (values if scale == 1 else values * scale).astype(kind, copy=False)
        if clamp:
            values = np.fmin(np.fmax(values, 0), 1)
        if kind is F32:
            values = flush_denormals(wave, values, enabled)
        words = values.view(f"u{size}")
        if size == 8:
            wave.write_vector(operand.value + 1, (words >> U64(32)).astype(U32), enabled)
        words = words.astype(U32, copy=False)
        if bits < 32:
            kept = wave.vectors[operand.value] & ~written if rest == "UNUSED_PRESERVE" else U32(0)
            words = words << shift & written | kept
        wave.write_vector(operand.value, words, enabled)

    return write


def flush_denormals(
    wave: Wave,
    values: Lanes,
    enabled: Lanes,
) -> Lanes:
    small = np.abs(values) < LEAST_NORMAL
    if not values[small & enabled].any():
        return values
    wave.group.memory.underflowed = True
    return np.where(small, values * F32(0), values)


# ---- Between lanes ----


def fetch_from(lanes: Lanes, read_inactive: bool, zero_if_absent: bool, allowed: Lanes) -> tables.Function:
    """Reads other lanes. One whose source is outside its row, or inactive, reads 0 or is disabled."""

    def fetch(values: Lanes, active: Lanes) -> tuple[Lanes, Lanes]:
        present = (lanes >= 0) & (active[lanes] | read_inactive)
        fetched = np.where(present, values[lanes], values.dtype.type(0))
        return fetched, active & allowed & (present | zero_if_absent)

    return fetch


def decode_dpp(modifiers: Modifiers) -> tables.Function:
    control = next((name for name in modifiers if name in tables.DPP), None)
    if not control:
        raise UnknownInstruction("DPP control")
    lanes = tables.DPP[control](*map(int, re.findall(r"\d+", modifiers.pop(control))))
    rows, banks = (int(modifiers.pop(name, "0xf"), 0) for name in ("row_mask", "bank_mask"))
    allowed = (rows >> LANE // 16) & (banks >> LANE // 4 % 4) & 1 != 0
    zero_if_absent = modifiers.pop("bound_ctrl", None) is not None or control == "dpp8"
    return fetch_from(lanes, modifiers.pop("fi", "0") == "1", zero_if_absent, allowed)


def decode_permlane(instruction: Instruction, modifiers: Modifiers) -> Action:
    target, source, *selectors = instruction.operands
    low, high = map(scalar_reader, selectors)
    read_inactive, zero_if_absent = (
        bit == "1" for bit in re.findall(r"\d", modifiers.pop("op_sel", "00"))[:2]
    )
    row = tables.ROW ^ 16 if "x16" in instruction.name else tables.ROW

    def action(wave: Wave) -> None:
        picks = low(wave) | high(wave) << 32
        lanes = row | np.array([picks >> 4 * column & 15 for column in range(16)])[tables.COLUMN]
        fetch = fetch_from(lanes, read_inactive, zero_if_absent, wave.active)
        wave.write_vector(target.value, *fetch(wave.vectors[source.value], wave.active))

    return action


def decode_readlane(instruction: Instruction, modifiers: Modifiers) -> Action:
    target, source, *chosen = instruction.operands
    lane = scalar_reader(chosen[0]) if chosen else lambda wave: int(wave.active.argmax())
    return lambda wave: wave.write_scalar(target, int(wave.vectors[source.value, lane(wave) % WAVE]))


def decode_writelane(instruction: Instruction, modifiers: Modifiers) -> Action:
    target, source, chosen = instruction.operands
    read, lane = bits_reader(source, U32), scalar_reader(chosen)
    return lambda wave: wave.write_vector(target.value, read(wave), LANE == lane(wave) % WAVE)


def decode_swap(instruction: Instruction, modifiers: Modifiers) -> Action:
    registers = [operand.value for operand in instruction.operands]

    def action(wave: Wave) -> None:
        for register, words in zip(registers, wave.vectors[registers[::-1]], strict=True):
            wave.write_vector(register, words, wave.active)

    return action


LANE_MOVES = {
    "v_readlane_b32": decode_readlane,
    "v_readfirstlane_b32": decode_readlane,
    "v_writelane_b32": decode_writelane,
    "v_permlane16_b32": decode_permlane,
    "v_permlanex16_b32": decode_permlane,
    "v_swap_b32": decode_swap,
}
