"""Compiles a shader for navi21 on RADV's null device, and reads the driver's debug output (Mesa 22.3)."""

import re
from dataclasses import dataclass
from functools import cache

from . import MeterError, isa, tools
from .capture import Pipeline, Sample

USER_REGISTERS = 16
MOST_INLINED_BESIDE_POINTER = 8


@dataclass(frozen=True)
class Arguments:
    """What a wave finds in its scalar registers from s2 on, in this order."""

    sets: list[int]  # a pointer to each
    push_pointer: bool
    push_words: list[int]
    grid: bool  # the three counts of workgroups
    group_axes: list[int]  # the workgroup's position along each
    wave_number: bool


@dataclass(frozen=True)
class Shader:
    listing: isa.Listing
    arguments: Arguments
    workgroup: list[int]
    statistics: dict[str, int]
    code: bytes  # zeros in place of the instructions, and then the constant arrays
    first_shared_register: int  # the two halves of a wave share the vector registers from here on


def compile_sample(parts: tools.Parts, sample: Sample) -> Shader:
    layout = {(each.set, each.binding): (each.element + 1, each.type) for each in sample.descriptors}
    return compile_pipeline(parts, sample.pipeline, tuple((*place, *kind) for place, kind in layout.items()))


@cache
def compile_pipeline(parts: tools.Parts, pipeline: Pipeline, bindings: tuple[tuple[int, ...], ...]) -> Shader:
    command = [str(pipeline.spirv), pipeline.entry]
    command += ["binding=" + ",".join(map(str, binding)) for binding in bindings]
    command += ["constant=" + ",".join(map(str, constant)) for constant in pipeline.constants]
    done = tools.run_compiler(parts, *command)
    text = done.stderr
    sections = re.fullmatch(r"(.*)After RA:(.*)\ndisasm:\n(.*)\*\*\* SHADER STATS(.*)", text, re.DOTALL)
    if done.returncode or not sections:
        raise MeterError(f"RADV gave no disassembly (status {done.returncode}):\n{text[-1000:]}")
    nir, allocated, disassembly, summary = sections.groups()
    statistics = {name: int(value) for name, value in re.findall(r"^(.+): (\d+)$", summary, re.MULTILINE)}
    return Shader(
        listing=isa.parse(disassembly),
        arguments=find_arguments(nir, allocated),
        workgroup=[int(size) for size in re.findall(r"workgroup-size: (\d+), (\d+), (\d+)", nir)[0]],
        statistics=statistics,
        code=code_image(disassembly, statistics["Code size"]),
        first_shared_register=1 + max(map(int, re.findall(r":v\[(?:\d+-)?(\d+)\]", allocated))),
    )


def code_image(disassembly: str, code_bytes: int) -> bytes:
    padded = (code_bytes + 3 * 64 + 63) // 64 * 64  # three cache lines for the prefetcher
    words = " ".join(re.findall(r"^\[\d+\] (.*)", disassembly, re.MULTILINE)).split()
    return bytes(padded) + b"".join(int(word, 16).to_bytes(4, "little") for word in words)


def find_arguments(nir: str, allocated: str) -> Arguments:
    """Follows radv_shader_args.c. RADV prints only the number of arguments, which serves as a check."""
    sets = sorted({int(number) for number in re.findall(r"decl_var (?:ubo|ssbo) .*, (\d+), \d+\)", nir)})
    sets = sets or [0] * ("load_scalar_arg_amd" in nir)
    grid = "load_num_workgroups" in nir
    words, all_constant = pushed_words(nir)
    room = USER_REGISTERS - 2 - len(sets) - 3 * grid
    push_pointer = not all_constant or len(words) > room
    if push_pointer:
        words = words[: min(room - 1, MOST_INLINED_BESIDE_POINTER)]
    axes = {
        "xyz".index(letter)
        for value in re.findall(r"(ssa_\d+) = intrinsic load_workgroup_id", nir)
        for swizzle in re.findall(rf"{value}\b(?! =)\.?([xyz]*)", nir)
        for letter in swizzle or "xyz"
    }
    wave_number = bool(re.search(r"load_(subgroup_id|num_subgroups|local_invocation_index)", nir))
    arguments = Arguments(sets, push_pointer, words, grid, sorted(axes), wave_number)

    # The first argument is the scratch ring, and the last the offset into it.
    declared = re.findall(r"\bs(\d+): (%\d+):", re.findall(r".*p_startpgm", allocated)[0])[1:-1]
    count = sum(int(size) for size, _ in declared)
    spare = count - (len(sets) + push_pointer + len(words) + 3 * grid + len(axes) + wave_number)
    # The wave's number stays declared when its last use is optimised away.
    if spare and not (spare == 1 and allocated.count(f"{declared[-1][1]}:") == 1):
        raise MeterError(f"RADV declares {count} scalar arguments, which does not fit {arguments}")
    return arguments


def pushed_words(nir: str) -> tuple[list[int], bool]:
    """The push constants that are read at fixed offsets, and whether those are all."""
    constants = dict(re.findall(r"(ssa_\d+) = load_const \((0x\w+)", nir))
    loads = re.findall(r"vec(\d+) +(\d+) .*intrinsic load_push_constant \((\w+)\) \(base=(\d+)", nir)
    words: set[int] = set()
    all_constant = True
    for components, bits, offset, base in loads:
        if offset in constants and int(bits) >= 32:
            first = (int(constants[offset], 16) + int(base)) // 4
            words.update(range(first, first + int(components) * int(bits) // 32))
        else:
            all_constant = False
    return sorted(words), all_constant
