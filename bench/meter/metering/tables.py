"""What each instruction computes. The reference is AMD's "RDNA 2" Instruction Set Architecture.

A vector function takes and gives numpy arrays with an element for each lane. Scalar and atomic functions
work on Python integers.
"""

import operator
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

Lanes = np.ndarray
Function = Callable[..., Any]

U16, U32, U64, I16, I32, I64 = np.uint16, np.uint32, np.uint64, np.int16, np.int32, np.int64
F16, F32, F64, MASK = np.float16, np.float32, np.float64, np.bool_

WAVE = 64
LANE = np.arange(WAVE)
WORD = 0xFFFFFFFF

# ---- Vector arithmetic ----


@dataclass(frozen=True)
class Operation:
    results: tuple[type, ...]
    sources: list[type]
    function: Function
    cycles: int  # for 32 lanes


VECTOR: dict[str, Operation] = {}
QUARTER_RATE, DOUBLE_PRECISION = 4, 16


def define(result: type | tuple[type, ...], sources: list[type], cycles: int = 1, **named: Function) -> None:
    """Adds v_NAME for each name. NAME_clamp is what an integer instruction does under that modifier."""
    results = result if isinstance(result, tuple) else (result,)
    VECTOR.update({f"v_{name}": Operation(results, sources, each, cycles) for name, each in named.items()})


def per_lane(function: Callable[[int], int]) -> Function:
    return lambda a: np.array([function(each) & WORD for each in a.tolist()], U32)


def signed(a: int, bits: int = 32) -> int:
    return (a & (1 << bits) - 1) - ((a & 1 << bits - 1) << 1)


def lowest_bit(a: int) -> int:
    return (a & -a).bit_length() - 1


def leading_zeros(a: int, bits: int = 32) -> int:
    return bits - a.bit_length() if a else -1


def leading_signs(a: int) -> int:
    return leading_zeros(a ^ WORD if a >> 31 else a)


def reverse_bits(a: int) -> int:
    return int(f"{a:032b}"[::-1], 2)


count_bits = per_lane(int.bit_count)
BELOW_LANE = np.array([(1 << lane) - 1 for lane in range(WAVE)], U64)


def low_24(a: Lanes) -> Lanes:
    """Signed or not, as `a` is."""
    return a << 8 >> 8


def ones(count: Lanes) -> Lanes:
    return (U32(1) << (count & 31)) - U32(1)


def signed_field(a: Lanes, offset: Lanes, count: Lanes) -> Lanes:
    field = (a >> (offset & 31)) & ones(count).astype(I64)
    return field - 2 * (field & (I64(1) << (count & 31) >> 1))


def join(high: Lanes, low: Lanes) -> Lanes:
    return high.astype(U64) << U64(32) | low


def permute_bytes(a: Lanes, b: Lanes, selectors: Lanes) -> Lanes:
    choices = np.zeros((WAVE, 14), np.uint8)
    choices[:, :8] = join(a, b).view(np.uint8).reshape(WAVE, 8)
    choices[:, 8:12] = (choices[:, 1:8:2] >> 7) * 255
    choices[:, 13] = 255
    chosen = np.minimum(np.ascontiguousarray(selectors).view(np.uint8).reshape(WAVE, 4), 13)
    return np.take_along_axis(choices, chosen, 1).view(U32)[:, 0]


def least(*values: Lanes) -> Lanes:
    return reduce(np.fmin, values)


def greatest(*values: Lanes) -> Lanes:
    return reduce(np.fmax, values)


def median(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    middle = np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))
    return np.where(np.isnan(middle), least(a, b, c), middle)


def fused_multiply_add(a: Lanes, b: Lanes, c: Lanes) -> Lanes:
    wide = np.longdouble if a.dtype == F64 else F64
    return a.astype(wide) * b + c


def saturate(a: Lanes, kind: type) -> Lanes:
    return np.clip(np.nan_to_num(a.astype(F64)), np.iinfo(kind).min, np.iinfo(kind).max).astype(kind)


def with_carry(exact: Lanes) -> tuple[Lanes, Lanes]:
    return exact, exact >> 32 != 0


def pack(low: Lanes, high: Lanes) -> Lanes:
    return low.view(U16).astype(U32) | high.view(U16).astype(U32) << 16


def half_towards_zero(a: Lanes) -> Lanes:
    nearest = a.astype(F16)
    return np.where(np.abs(nearest) > np.abs(a), np.nextafter(nearest, F16(0)), nearest)


def normalized(a: Lanes, lowest: int, kind: type) -> Lanes:
    return saturate(np.rint(np.clip(a, lowest, 1) * np.iinfo(kind).max), kind)


def in_class(a: Lanes, classes: Lanes) -> Lanes:
    """The bits are: signalling NaN, quiet NaN, and then from minus infinity through -0 and 0 to infinity."""
    size = np.select([a == 0, np.abs(a) < np.finfo(a.dtype).tiny, np.isfinite(a)], [0, 1, 2], 3)
    quiet = (a.view(f"i{a.itemsize}") >> np.finfo(a.dtype).nmant - 1) & 1
    return classes >> np.where(np.isnan(a), quiet, np.where(np.signbit(a), 5 - size, 6 + size)) & 1


def same(a: Any) -> Any:
    return a


define(
    U32,
    [U32],
    mov_b32=same,
    not_b32=np.invert,
    bfrev_b32=per_lane(reverse_bits),
    ffbl_b32=per_lane(lowest_bit),
    ffbh_u32=per_lane(leading_zeros),
    ffbh_i32=per_lane(leading_signs),
)
define(
    U32,
    [U32, U32],
    add_nc_u32=np.add,
    sub_nc_u32=np.subtract,
    subrev_nc_u32=lambda a, b: b - a,
    add_nc_u32_clamp=lambda a, b: a + np.minimum(b, ~a),
    sub_nc_u32_clamp=lambda a, b: a - np.minimum(a, b),
    subrev_nc_u32_clamp=lambda a, b: b - np.minimum(a, b),
    and_b32=np.bitwise_and,
    or_b32=np.bitwise_or,
    xor_b32=np.bitwise_xor,
    xnor_b32=lambda a, b: ~(a ^ b),
    lshlrev_b32=lambda a, b: b << (a & 31),
    lshrrev_b32=lambda a, b: b >> (a & 31),
    bfm_b32=lambda a, b: ones(a) << (b & 31),
    bcnt_u32_b32=lambda a, b: count_bits(a) + b,
    mbcnt_lo_u32_b32=lambda a, b: count_bits(a & BELOW_LANE) + b,
    mbcnt_hi_u32_b32=lambda a, b: count_bits(a & BELOW_LANE >> U64(32)) + b,
    mul_u32_u24=lambda a, b: low_24(a) * low_24(b),
    mul_hi_u32_u24=lambda a, b: low_24(a).astype(I64) * low_24(b) >> 32,
    cvt_pk_u16_u32=lambda a, b: pack(saturate(a, U16), saturate(b, U16)),
)
define(
    I32,
    [I32, I32],
    add_nc_i32=np.add,
    sub_nc_i32=np.subtract,
    add_nc_i32_clamp=lambda a, b: saturate(a.astype(I64) + b, I32),
    sub_nc_i32_clamp=lambda a, b: saturate(a.astype(I64) - b, I32),
    ashrrev_i32=lambda a, b: b >> (a & 31),
    mul_i32_i24=lambda a, b: low_24(a) * low_24(b),
    mul_hi_i32_i24=lambda a, b: low_24(a).astype(I64) * low_24(b) >> 32,
    cvt_pk_i16_i32=lambda a, b: pack(saturate(a, I16), saturate(b, I16)),
)
define(
    U32,
    [U32, U32, U32],
    add3_u32=lambda a, b, c: a + b + c,
    or3_b32=lambda a, b, c: a | b | c,
    xor3_b32=lambda a, b, c: a ^ b ^ c,
    xad_u32=lambda a, b, c: (a ^ b) + c,
    and_or_b32=lambda a, b, c: a & b | c,
    add_lshl_u32=lambda a, b, c: (a + b) << (c & 31),
    lshl_add_u32=lambda a, b, c: (a << (b & 31)) + c,
    lshl_or_b32=lambda a, b, c: a << (b & 31) | c,
    mad_u32_u24=lambda a, b, c: low_24(a) * low_24(b) + c,
    sad_u32=lambda a, b, c: np.maximum(a, b) - np.minimum(a, b) + c,
    bfe_u32=lambda a, b, c: a >> (b & 31) & ones(c),
    bfi_b32=lambda a, b, c: a & b | ~a & c,
    alignbit_b32=lambda a, b, c: join(a, b) >> (c & 31),
    alignbyte_b32=lambda a, b, c: join(a, b) >> 8 * (c & 3),
    perm_b32=permute_bytes,
)
define(I32, [I32, I32, I32], mad_i32_i24=lambda a, b, c: low_24(a) * low_24(b) + c)
define(I32, [I32, U32, U32], bfe_i32=signed_field)
define(U32, [U16, U16, U32], mad_u32_u16=lambda a, b, c: a.astype(U32) * b + c)
define(U32, [U32, U32, MASK], cndmask_b32=lambda a, b, chosen: np.where(chosen, b, a))
define(U32, [U32, U32], QUARTER_RATE, mul_lo_u32=np.multiply, mul_hi_u32=lambda a, b: a.astype(U64) * b >> 32)
define(I32, [I32, I32], QUARTER_RATE, mul_hi_i32=lambda a, b: a.astype(I64) * b >> 32)
define(
    (U32, MASK),
    [U32, U32],
    add_co_u32=lambda a, b: with_carry(a.astype(I64) + b),
    sub_co_u32=lambda a, b: with_carry(a.astype(I64) - b),
    subrev_co_u32=lambda a, b: with_carry(b.astype(I64) - a),
)
define(
    (U32, MASK),
    [U32, U32, MASK],
    add_co_ci_u32=lambda a, b, carry: with_carry(a.astype(I64) + b + carry),
    sub_co_ci_u32=lambda a, b, carry: with_carry(a.astype(I64) - b - carry),
    subrev_co_ci_u32=lambda a, b, carry: with_carry(b.astype(I64) - a - carry),
)
define(U64, [U32, U64], lshlrev_b64=lambda a, b: b << (a & 63), lshrrev_b64=lambda a, b: b >> (a & 63))
define(I64, [U32, I64], ashrrev_i64=lambda a, b: b >> (a & 63))
define(
    U16,
    [U16, U16],
    add_nc_u16=np.add,
    sub_nc_u16=np.subtract,
    mul_lo_u16=np.multiply,
    lshlrev_b16=lambda a, b: b << (a & 15),
    lshrrev_b16=lambda a, b: b >> (a & 15),
)
define(I16, [I16, I16], ashrrev_i16=lambda a, b: b >> (a & 15))

FLOATS = {"f16": F16, "f32": F32, "f64": F64}
INTEGERS = {"u16": U16, "i16": I16, "u32": U32, "i32": I32, "u64": U64, "i64": I64}


def define_family(suffix: str, sources: int, cycles: int = 1, **named: Function) -> None:
    """Adds v_NAME_SUFFIX, whose sources and result all have the suffix's type."""
    kind = (FLOATS | INTEGERS)[suffix]
    cycles = DOUBLE_PRECISION if kind is F64 else cycles
    define(kind, [kind] * sources, cycles, **{f"{name}_{suffix}": each for name, each in named.items()})


for suffix in ("u16", "i16", "u32", "i32", *FLOATS):
    define_family(suffix, 2, min=least, max=greatest)
    define_family(suffix, 3, min3=least, max3=greatest, med3=median)

for suffix in FLOATS:
    define_family(suffix, 1, floor=np.floor, ceil=np.ceil, trunc=np.trunc, rndne=np.rint)
    define_family(suffix, 1, fract=lambda a: np.minimum(a - np.floor(a), 1 - np.finfo(a.dtype).epsneg))
    define_family(suffix, 1, frexp_mant=lambda a: np.frexp(a)[0])
    define_family(
        suffix, 1, QUARTER_RATE, rcp=np.reciprocal, rcp_iflag=np.reciprocal, exp=np.exp2, log=np.log2
    )
    define_family(suffix, 1, QUARTER_RATE, sqrt=np.sqrt, rsq=lambda a: 1 / np.sqrt(a.astype(F64)))
    define_family(suffix, 1, QUARTER_RATE, sin=lambda turns: np.sin(2 * np.pi * turns.astype(F64)))
    define_family(suffix, 1, QUARTER_RATE, cos=lambda turns: np.cos(2 * np.pi * turns.astype(F64)))
    define_family(suffix, 2, add=np.add, sub=np.subtract, subrev=lambda a, b: b - a, mul=np.multiply)
    define_family(suffix, 3, 1, **dict.fromkeys(("fma", "fmac", "fmamk", "fmaak"), fused_multiply_add))

define(F32, [F32, F32], mul_legacy_f32=lambda a, b: np.where((a == 0) | (b == 0), 0, a * b))
define(F32, [F32, I32], ldexp_f32=np.ldexp)
define(F64, [F64, I32], DOUBLE_PRECISION, ldexp_f64=np.ldexp)
define(I32, [F32], frexp_exp_i32_f32=lambda a: np.frexp(a)[1])
define(I32, [F64], DOUBLE_PRECISION, frexp_exp_i32_f64=lambda a: np.frexp(a)[1])

# ---- Vector conversions ----

for target, target_kind in (FLOATS | INTEGERS).items():
    for source, source_kind in (FLOATS | INTEGERS).items():
        if target != source and (target in FLOATS or source in FLOATS):
            convert = same if target in FLOATS else lambda a, kind=target_kind: saturate(a, kind)
            cycles = DOUBLE_PRECISION if F64 in (target_kind, source_kind) else 1
            define(target_kind, [source_kind], cycles, **{f"cvt_{target}_{source}": convert})

for byte in range(4):
    define(F32, [U32], 1, **{f"cvt_f32_ubyte{byte}": lambda a, shift=8 * byte: a >> shift & 255})

define(I32, [F32], cvt_flr_i32_f32=lambda a: saturate(np.floor(a), I32))
define(U32, [F16, F16], pack_b32_f16=pack)
define(
    U32,
    [F32, F32],
    cvt_pkrtz_f16_f32=lambda a, b: pack(half_towards_zero(a), half_towards_zero(b)),
    cvt_pknorm_u16_f32=lambda a, b: pack(normalized(a, 0, U16), normalized(b, 0, U16)),
    cvt_pknorm_i16_f32=lambda a, b: pack(normalized(a, -1, I16), normalized(b, -1, I16)),
)

# ---- Comparisons ----

RELATIONS: dict[str, Function] = {
    "lt": operator.lt,
    "le": operator.le,
    "gt": operator.gt,
    "ge": operator.ge,
    "eq": operator.eq,
    "lg": lambda a, b: (a < b) | (a > b),
}
FLOAT_RELATIONS: dict[str, Function] = {
    **RELATIONS,
    **{f"n{name}": lambda a, b, f=each: ~f(a, b) for name, each in RELATIONS.items()},
    "o": lambda a, b: ~np.isnan(a) & ~np.isnan(b),
    "u": lambda a, b: np.isnan(a) | np.isnan(b),
}

for suffix, kind in (FLOATS | INTEGERS).items():
    cycles = DOUBLE_PRECISION if kind is F64 else 1
    relations = FLOAT_RELATIONS if suffix in FLOATS else RELATIONS | {"ne": operator.ne}
    define(MASK, [kind, kind], cycles, **{f"cmp_{name}_{suffix}": each for name, each in relations.items()})
    if suffix in FLOATS:
        define(MASK, [kind, U32], cycles, **{f"cmp_class_{suffix}": in_class})

# ---- Lanes ---- From each lane and a DPP control's number, the lane read. Rows are 16 lanes; -1 is outside.

ROW, COLUMN = LANE & ~15, LANE & 15
DPP: dict[str, Function] = {
    "quad_perm": lambda *picks: LANE & ~3 | np.array(picks)[LANE & 3],
    "dpp8": lambda *picks: LANE & ~7 | np.array(picks)[LANE & 7],
    "row_shl": lambda by: np.where(COLUMN + by < 16, LANE + by, -1),
    "row_shr": lambda by: np.where(COLUMN >= by, LANE - by, -1),
    "row_ror": lambda by: ROW | (COLUMN - by) & 15,
    "row_mirror": lambda: LANE ^ 15,
    "row_half_mirror": lambda: LANE ^ 7,
    "row_share": lambda column: ROW | column,
    "row_xmask": lambda bits: LANE ^ bits,
}

# ---- Scalar instructions ---- Sources are unsigned, and a result is cut to its destination's width.

LOGIC: dict[str, Function] = {
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "andn2": lambda a, b: a & ~b,
    "orn2": lambda a, b: a | ~b,
    "nand": lambda a, b: ~(a & b),
    "nor": lambda a, b: ~(a | b),
    "xnor": lambda a, b: ~(a ^ b),
    "not": operator.invert,
}


def field(a: int, place: int, offset_bits: int = 31) -> int:
    return a >> (place & offset_bits) & (1 << (place >> 16 & 127)) - 1


def unsigned_carry(exact: int) -> tuple[int, bool]:
    return exact, not 0 <= exact <= WORD


def signed_overflow(exact: int) -> tuple[int, bool]:
    return exact, exact != signed(exact)


def choose(a: int, b: int, first: bool) -> tuple[int, bool]:
    return (a if first else b), first


# These leave SCC alone.
SCALAR: dict[str, Function] = {
    "s_mov_b32": same,
    "s_mov_b64": same,
    "s_movk_i32": lambda k: signed(k, 16),
    "s_cselect_b32": lambda a, b, scc: a if scc else b,
    "s_cselect_b64": lambda a, b, scc: a if scc else b,
    "s_mul_i32": operator.mul,
    "s_mulk_i32": lambda a, k: a * signed(k, 16),
    "s_mul_hi_u32": lambda a, b: a * b >> 32,
    "s_mul_hi_i32": lambda a, b: signed(a) * signed(b) >> 32,
    "s_brev_b32": reverse_bits,
    "s_bfm_b32": lambda count, offset: (1 << (count & 31)) - 1 << (offset & 31),
    "s_bfm_b64": lambda count, offset: (1 << (count & 63)) - 1 << (offset & 63),
    "s_bitset0_b32": lambda a, bit: a & ~(1 << (bit & 31)),
    "s_bitset1_b32": lambda a, bit: a | 1 << (bit & 31),
    "s_ff1_i32_b32": lowest_bit,
    "s_ff1_i32_b64": lowest_bit,
    "s_flbit_i32": leading_signs,
    "s_flbit_i32_b32": leading_zeros,
    "s_flbit_i32_b64": lambda a: leading_zeros(a, 64),
    "s_sext_i32_i8": lambda a: signed(a, 8),
    "s_sext_i32_i16": lambda a: signed(a, 16),
    "s_pack_ll_b32_b16": lambda a, b: a & 0xFFFF | b << 16,
    "s_pack_lh_b32_b16": lambda a, b: a & 0xFFFF | b & 0xFFFF0000,
    "s_pack_hh_b32_b16": lambda a, b: a >> 16 | b & 0xFFFF0000,
}

# These set SCC if the result is not zero.
SCALAR_TESTED: dict[str, Function] = {
    **{f"s_{name}_b{bits}": each for name, each in LOGIC.items() for bits in (32, 64)},
    "s_lshl_b32": lambda a, b: a << (b & 31),
    "s_lshl_b64": lambda a, b: a << (b & 63),
    "s_lshr_b32": lambda a, b: a >> (b & 31),
    "s_lshr_b64": lambda a, b: a >> (b & 63),
    "s_ashr_i32": lambda a, b: signed(a) >> (b & 31),
    "s_ashr_i64": lambda a, b: signed(a, 64) >> (b & 63),
    "s_abs_i32": lambda a: abs(signed(a)),
    "s_absdiff_i32": lambda a, b: abs(signed(a - b)),
    "s_bcnt1_i32_b32": int.bit_count,
    "s_bcnt1_i32_b64": int.bit_count,
    "s_bfe_u32": field,
    "s_bfe_u64": lambda a, place: field(a, place, 63),
    "s_bfe_i32": lambda a, place: signed(field(signed(a), place), max(place >> 16 & 127, 1)),
    "s_wqm_b64": lambda a: sum(15 << at for at in range(0, 64, 4) if a >> at & 15),
}

# These give the result and SCC.
SCALAR_FLAGGED: dict[str, Function] = {
    "s_add_u32": lambda a, b: unsigned_carry(a + b),
    "s_sub_u32": lambda a, b: unsigned_carry(a - b),
    "s_addc_u32": lambda a, b, scc: unsigned_carry(a + b + scc),
    "s_subb_u32": lambda a, b, scc: unsigned_carry(a - b - scc),
    "s_add_i32": lambda a, b: signed_overflow(signed(a) + signed(b)),
    "s_sub_i32": lambda a, b: signed_overflow(signed(a) - signed(b)),
    "s_addk_i32": lambda a, k: signed_overflow(signed(a) + signed(k, 16)),
    **{f"s_lshl{n}_add_u32": lambda a, b, n=n: unsigned_carry((a << n) + b) for n in (1, 2, 3, 4)},
    "s_min_u32": lambda a, b: choose(a, b, a < b),
    "s_max_u32": lambda a, b: choose(a, b, a > b),
    "s_min_i32": lambda a, b: choose(a, b, signed(a) < signed(b)),
    "s_max_i32": lambda a, b: choose(a, b, signed(a) > signed(b)),
}

# These give only SCC.
SCALAR_COMPARISONS: dict[str, Function] = {
    "s_bitcmp0_b32": lambda a, bit: ~a >> (bit & 31) & 1,
    "s_bitcmp1_b32": lambda a, bit: a >> (bit & 31) & 1,
    "s_bitcmp0_b64": lambda a, bit: ~a >> (bit & 63) & 1,
    "s_bitcmp1_b64": lambda a, bit: a >> (bit & 63) & 1,
}
for name, relation in RELATIONS.items():
    SCALAR_COMPARISONS |= {
        f"s_cmp_{name}_u32": relation,
        f"s_cmp_{name}_u64": relation,
        f"s_cmp_{name}_i32": lambda a, b, f=relation: f(signed(a), signed(b)),
        f"s_cmpk_{name}_u32": lambda a, k, f=relation: f(a, k & 0xFFFF),
        f"s_cmpk_{name}_i32": lambda a, k, f=relation: f(signed(a), signed(k, 16)),
    }

# Sources that the disassembly does not show.
READS_SCC = {"s_cselect_b32", "s_cselect_b64", "s_addc_u32", "s_subb_u32"}
READS_DESTINATION = {"s_addk_i32", "s_mulk_i32", "s_bitset0_b32", "s_bitset1_b32", "v_fmac_f32", "v_fmac_f16"}

# These only order or hint, and are not counted.
HINTS = {
    *("s_nop", "s_clause", "s_inst_prefetch", "s_setprio", "s_dcache_inv"),
    *("s_waitcnt_vscnt", "s_waitcnt_depctr", "buffer_gl0_inv", "buffer_gl1_inv"),
}

# ---- Memory ----


@dataclass(frozen=True)
class Width:
    """What a load or store moves in each lane."""

    bytes: int
    signed: bool = False
    half: int | None = None  # the shift of the 16 bits that it uses of a register, leaving the others


WIDTHS = {
    **dict.fromkeys(("ubyte", "byte", "u8", "b8"), Width(1)),
    **dict.fromkeys(("sbyte", "i8"), Width(1, signed=True)),
    **dict.fromkeys(("ushort", "short", "u16", "b16"), Width(2)),
    **dict.fromkeys(("sshort", "i16"), Width(2, signed=True)),
    **dict.fromkeys(("dword", "b32"), Width(4)),
    **dict.fromkeys(("dwordx2", "b64"), Width(8)),
    **dict.fromkeys(("dwordx3", "b96"), Width(12)),
    **dict.fromkeys(("dwordx4", "b128"), Width(16)),
}
for name, width in list(WIDTHS.items()):
    if width.bytes < 4:
        WIDTHS[f"{name}_d16"] = Width(width.bytes, width.signed, half=0)
        WIDTHS[f"{name}_d16_hi"] = Width(width.bytes, width.signed, half=16)


def on_floats(function: Function) -> Function:
    def on_bits(old: int, new: int) -> int:
        return int(F32(function(*struct.unpack("2f", struct.pack("2I", old, new)))).view(U32))

    return on_bits


# The word that an atomic leaves, from the word that it finds and its data.
BUFFER_ATOMICS: dict[str, Function] = {
    "add": operator.add,
    "sub": operator.sub,
    "umin": min,
    "umax": max,
    "smin": lambda old, new: min(old, new, key=signed),
    "smax": lambda old, new: max(old, new, key=signed),
    "fmin": on_floats(np.fmin),
    "fmax": on_floats(np.fmax),
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "swap": lambda old, new: new,
    "cmpswap": lambda old, new, expected: new if old == expected else old,
}
SHARED_ATOMICS: dict[str, Function] = {
    **{f"{name}_u32": BUFFER_ATOMICS[name] for name in ("add", "sub")},
    **{f"{name}_b32": BUFFER_ATOMICS[name] for name in ("and", "or", "xor")},
    **{f"{name}_u32": BUFFER_ATOMICS[f"u{name}"] for name in ("min", "max")},
    **{f"{name}_i32": BUFFER_ATOMICS[f"s{name}"] for name in ("min", "max")},
    **{f"{name}_f32": BUFFER_ATOMICS[f"f{name}"] for name in ("min", "max")},
    "add_f32": on_floats(operator.add),
    "wrxchg_b32": BUFFER_ATOMICS["swap"],
    "cmpst_b32": lambda old, expected, new: new if old == expected else old,
}
