"""Instructions that touch memory, and the count of their sectors, lines and bank conflicts."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import TypeVar

import numpy as np

from . import tables
from .isa import Instruction, Operand, UnknownInstruction
from .memory import LINE, SECTOR, Buffer, Region
from .tables import I64, LANE, U32, WAVE, WORD, Lanes, Width
from .wave import FAR, HALF, NEAR, Action, Wave, scalar_reader

BANKS = 32  # of a word each
CACHE_POLICIES = ("glc", "slc", "dlc")

Entry = TypeVar("Entry")


def look_up(table: dict[str, Entry], key: str) -> Entry:
    if key not in table:
        raise UnknownInstruction("opcode")
    return table[key]


def take_offset(modifiers: dict[str, str], name: str = "offset") -> int:
    for policy in CACHE_POLICIES:
        modifiers.pop(policy, None)
    return int(modifiers.pop(name, "0"), 0)


def addresses_of(wave: Wave, register: Operand, offset: int) -> Lanes:
    """For all lanes. The register may be `off`."""
    base = wave.vectors[register.value].astype(I64) if register.kind == "vector" else np.zeros(WAVE, I64)
    return base + offset & WORD


def put_active(wave: Wave, register: int, words: Lanes) -> None:
    wave.vectors[register, wave.active] = words


def load(wave: Wave, region: Region, addresses: Lanes, width: Width, register: int) -> None:
    rows = region.read(addresses[wave.active], width.bytes)
    words = rows.view(f"{'i' if width.signed else 'u'}{min(width.bytes, 4)}").astype(U32).T
    if width.half is not None:
        kept = wave.vectors[register, wave.active] & U32(0xFFFF << 16 - width.half)
        words = (words & 0xFFFF) << width.half | kept
    wave.vectors[register : register + len(words), wave.active] = words


def store(wave: Wave, region: Region, addresses: Lanes, width: Width, register: int) -> None:
    words = wave.vectors[register : register + (width.bytes + 3) // 4, wave.active] >> (width.half or 0)
    region.write(addresses[wave.active], np.ascontiguousarray(words.T).view(np.uint8)[:, : width.bytes])


def requests(wave: Wave, addresses: Lanes, lanes: int) -> Iterator[list[int]]:
    """The addresses of the active lanes, for each run of `lanes` that has any."""
    marked = np.where(wave.active, addresses, -1).tolist()
    for first in range(0, WAVE, lanes):
        if request := [address for address in marked[first : first + lanes] if address >= 0]:
            yield request


# ---- Buffers ----


def decode_buffer(instruction: Instruction, modifiers: dict[str, str]) -> Action:
    kind, _, variant = instruction.name.removeprefix("buffer_").partition("_")
    function = look_up(tables.BUFFER_ATOMICS, variant) if kind == "atomic" else None
    width = Width(4) if function else look_up(tables.WIDTHS, variant)
    data, address, descriptor, scalar_offset = instruction.operands
    returns = kind == "load" or (kind == "atomic" and "glc" in modifiers)
    offset, read_offset = take_offset(modifiers), scalar_reader(scalar_offset)
    modifiers.pop("offen", None)
    piece = min(width.bytes, 4)

    def action(wave: Wave) -> None:
        region, base = wave.group.memory.locate(*wave.scalars[descriptor.value : descriptor.value + 2])
        addresses = addresses_of(wave, address, base + offset + read_offset(wave))
        active = addresses[wave.active]
        lines = count_traffic(wave, kind, region, addresses, width.bytes)
        if function:
            operands = wave.vectors[data.value : data.value + data.width, wave.active]
            found = region.update(active, function, list(operands))
            if returns:
                put_active(wave, data.value, found)
        else:
            (load if kind == "load" else store)(wave, region, addresses, width, data.value)
        if returns:
            wave.loads_in_flight.append(NEAR if kind == "load" and lines <= wave.lines_seen else FAR)
            wave.lines_seen |= lines
        if kind != "load" and len(active) and isinstance(region, Buffer):
            pieces = (active[:, None] + np.arange(0, width.bytes, piece)).ravel()
            (region.atomics if function else region.stores)[instruction.text, piece].append(pieces)

    return action


def count_traffic(
    wave: Wave, kind: str, region: Region, addresses: Lanes, size: int
) -> set[tuple[Region, int]]:
    """Counts each half of the wave as one request, and returns the lines touched."""
    counts, piece = wave.counts, min(size, 4)
    touched: set[int] = set()
    for request in requests(wave, addresses, HALF):
        pieces = {address + offset for offset in range(0, size, piece) for address in request}
        sectors = {address // SECTOR for address in pieces}
        lines = {sector * SECTOR // LINE for sector in sectors}
        counts[f"{kind}_requests"] += 1
        counts[f"{kind}_bytes"] += piece * len(pieces)
        counts[f"{kind}_sectors"] += len(sectors)
        counts[f"{kind}_lines"] += len(lines)
        counts["cache_cycles"] += max(len(lines), size // 4)
        if kind == "atomic":
            counts["atomic_repeats"] += max(Counter(request).values()) - 1
        wave.group.sectors[kind, region] |= sectors
        touched |= lines
    return {(region, line) for line in touched}


def decode_scratch(instruction: Instruction, modifiers: dict[str, str]) -> Action:
    """Spills and private arrays. They are taken to be coalesced, and to stay in the first-level cache."""
    kind, _, variant = instruction.name.removeprefix("scratch_").partition("_")
    move, width = look_up({"load": load, "store": store}, kind), look_up(tables.WIDTHS, variant)
    first, second, scalar_offset = instruction.operands
    data, address = (first, second) if kind == "load" else (second, first)
    offset, read_offset = take_offset(modifiers), scalar_reader(scalar_offset)

    def action(wave: Wave) -> None:
        own = LANE * (len(wave.scratch.data) // WAVE)
        move(
            wave,
            wave.scratch,
            own + addresses_of(wave, address, offset + read_offset(wave)),
            width,
            data.value,
        )
        wave.counts["cache_cycles"] += wave.halves * data.width
        if kind == "load":
            wave.loads_in_flight.append(NEAR)

    return action


def decode_scalar_load(instruction: Instruction, modifiers: dict[str, str]) -> Action:
    target, pointer, scalar_offset = instruction.operands
    offset, read_offset = take_offset(modifiers), scalar_reader(scalar_offset)
    size = 4 * target.width

    def action(wave: Wave) -> None:
        region, base = wave.group.memory.locate(*wave.scalars[pointer.value : pointer.value + 2])
        start = base + offset + read_offset(wave) & WORD & ~3
        wave.write_scalar(target, int.from_bytes(region.data[start : start + size].tobytes(), "little"))
        wave.group.sectors["scalar", region].update(range(start // SECTOR, (start + size - 1) // SECTOR + 1))

    return action


# ---- Shared memory ----


def decode_shared(instruction: Instruction, modifiers: dict[str, str]) -> Action:
    name = instruction.name.removeprefix("ds_")
    if name in ("bpermute_b32", "swizzle_b32"):
        return decode_shuffle(instruction, modifiers)
    plain = re.fullmatch(r"(read|write)(2|2st64)?_(\w+)", name)
    if not plain:
        return decode_shared_atomic(instruction, modifiers)

    width = look_up(tables.WIDTHS, plain[3])
    words = (width.bytes + 3) // 4
    if plain[2]:
        stride = width.bytes * (64 if plain[2] == "2st64" else 1)
        offsets = [stride * take_offset(modifiers, key) for key in ("offset0", "offset1")]
    else:
        offsets = [take_offset(modifiers)]
    if plain[1] == "read":
        move, (target, address) = load, instruction.operands
        registers = [target.value + index * words for index in range(len(offsets))]
    else:
        move, (address, *data) = store, instruction.operands
        registers = [each.value for each in data]

    def action(wave: Wave) -> None:
        places = [addresses_of(wave, address, offset) for offset in offsets]  # a read may overwrite them
        for addresses, register in zip(places, registers, strict=True):
            for request in requests(wave, addresses // 4, BANKS // words):
                count_banks(wave, list({word + index for word in request for index in range(words)}))
            move(wave, wave.group.shared, addresses, width, register)

    return action


def count_banks(wave: Wave, words: list[int]) -> None:
    wave.counts["bank_requests"] += 1
    wave.counts["bank_cycles"] += max(Counter([word % BANKS for word in words]).values())


def decode_shared_atomic(instruction: Instruction, modifiers: dict[str, str]) -> Action:
    function = look_up(tables.SHARED_ATOMICS, instruction.name.removeprefix("ds_").replace("_rtn", ""))
    returns = "_rtn" in instruction.name
    address, *data = instruction.operands[returns:]
    offset = take_offset(modifiers)

    def action(wave: Wave) -> None:
        addresses = addresses_of(wave, address, offset)
        for request in requests(wave, addresses // 4, BANKS):
            count_banks(wave, request)  # lanes that share a word take turns
        operands = [wave.vectors[each.value, wave.active] for each in data]
        found = wave.group.shared.update(addresses[wave.active], function, operands)
        if returns:
            put_active(wave, instruction.operands[0].value, found)

    return action


def decode_shuffle(instruction: Instruction, modifiers: dict[str, str]) -> Action:
    """These use the shared memory's crossbar, within each half of the wave. An inactive lane gives 0."""
    target, *address, source = instruction.operands
    modifiers.pop("offset", None)
    offset = instruction.words[0] & 0xFFFF  # which the disassembly may spell as a pattern
    if address:
        pattern = LANE  # unused: each lane gives an address
    elif offset >> 8 == 0x80:
        pattern = tables.DPP["quad_perm"](*(offset >> 2 * index & 3 for index in range(4)))
    elif offset < 0x8000:
        pattern = (LANE & offset | offset >> 5) ^ offset >> 10
    else:
        raise UnknownInstruction("swizzle mode")

    def action(wave: Wave) -> None:
        chosen = addresses_of(wave, address[0], offset) // 4 if address else pattern
        offered = wave.vectors[source.value] * wave.active
        wave.write_vector(target.value, offered[LANE & HALF | chosen % HALF], wave.active)
        wave.counts["bank_requests"] += wave.halves
        wave.counts["bank_cycles"] += wave.halves

    return action
