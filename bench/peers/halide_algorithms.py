"""The benchmark's pipelines as Halide algorithms, with every size and parameter a constant."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import reduce
from operator import add
from typing import Any

import halide as hl
from serve import Problem, gaussian_taps, varying_kernel

x, y = hl.Var("x"), hl.Var("y")


@dataclass
class Algorithm:
    """One pass. With `passes` above 1, each result becomes the last input of the next pass."""

    output: hl.Func
    stages: list[hl.Func] = field(default_factory=list)  # worth keeping for a tile
    roots: list[hl.Func] = field(default_factory=list)  # worth keeping whole
    passes: int = 1
    down: "Algorithm | None" = None  # the first half of a wide separable filter
    # A reduction for each pixel, its outer variable, and what is worth keeping for one value of that.
    fold: tuple[hl.Func, hl.RVar, list[hl.Func]] | None = None


def func(value: Any) -> hl.Func:
    made = hl.Func()
    made[x, y] = value
    return made


def real(number: float) -> hl.Expr:
    return hl.f32(float(number))


def clamped(p: Problem, source: Any) -> hl.Func:
    return hl.BoundaryConditions.repeat_edge(source, [(0, p.width), (0, p.height)])


def inside(p: Problem, dx: int = 0, dy: int = 0) -> hl.Expr:
    return (x >= 0) & (y >= 0) & (x + dx < p.width) & (y + dy < p.height)


def filtered(source: hl.Func, taps: list[Any], dx: int, dy: int) -> hl.Func:
    offsets = enumerate(taps, -(len(taps) // 2))
    return func(reduce(add, (source[x + i * dx, y + i * dy] * tap for i, tap in offsets)))


def harris(p: Problem, inputs: list[Any], _: int) -> Algorithm:
    red, green, blue = (clamped(p, plane)[x, y] for plane in inputs)
    grey = func(real(0.299) * red + real(0.587) * green + real(0.114) * blue)
    down, across = filtered(grey, [1, 2, 1], 0, 1), filtered(grey, [1, 2, 1], 1, 0)
    ix = func((down[x + 1, y] - down[x - 1, y]) * real(1 / 12))
    iy = func((across[x, y + 1] - across[x, y - 1]) * real(1 / 12))
    products = (func(a[x, y] * b[x, y]) for a, b in ((ix, ix), (ix, iy), (iy, iy)))
    xx, xy, yy = (filtered(filtered(f, [1] * 3, 0, 1), [1] * 3, 1, 0)[x, y] for f in products)
    return Algorithm(
        func(xx * yy - xy * xy - real(p.parameters["k"]) * (xx + yy) * (xx + yy)), [grey, ix, iy]
    )


def conductance(p: Problem, image: hl.Func, dx: int, dy: int) -> hl.Expr:
    d = image[x + dx, y + dy] - image[x, y]
    exp = hl.fast_exp if p.device == "native" else hl.exp
    weight = real(p.parameters["rate"]) * exp(d * d * real(-1 / p.parameters["kappa"] ** 2))
    return hl.select(inside(p, dx, dy), weight, real(0))


def looped(p: Problem, stages: list[hl.Func], steps: int) -> Algorithm:
    return Algorithm(stages[-1], stages[:-1], passes=int(p.parameters["steps"]) // steps)


def pmlseg(p: Problem, inputs: list[Any], steps: int) -> Algorithm:
    image, s = (func(clamped(p, plane)[x, y]) for plane in inputs)
    east, south = func(conductance(p, image, 1, 0)), func(conductance(p, image, 0, 1))
    stages = [image, east, south, s]
    allowed = (image[x, y] >= real(p.parameters["low"])) & (image[x, y] < real(p.parameters["high"]))
    for _ in range(steps):
        flow = east[x, y] * (s[x + 1, y] - s[x, y]) + east[x - 1, y] * (s[x - 1, y] - s[x, y])
        flow += south[x, y] * (s[x, y + 1] - s[x, y]) + south[x, y - 1] * (s[x, y - 1] - s[x, y])
        s = func(hl.select(allowed, s[x, y] + flow, real(0)))
        stages.append(s)
    return looped(p, stages, steps)


def denoise(p: Problem, inputs: list[Any], steps: int) -> Algorithm:
    stages = [func(clamped(p, inputs[0])[x, y])]
    for _ in range(steps):
        s = stages[-1]
        east = func(conductance(p, s, 1, 0) * (s[x + 1, y] - s[x, y]))
        south = func(conductance(p, s, 0, 1) * (s[x, y + 1] - s[x, y]))
        stages += [east, south, func(s[x, y] + east[x, y] - east[x - 1, y] + south[x, y] - south[x, y - 1])]
    return looped(p, stages, steps)


def jacobi(p: Problem, inputs: list[Any], steps: int) -> Algorithm:
    f, u = (func(hl.select(inside(p), clamped(p, plane)[x, y], real(0))) for plane in inputs)
    stages = [f, u]
    for _ in range(steps):
        mean = (f[x, y] + u[x - 1, y] + u[x + 1, y] + u[x, y - 1] + u[x, y + 1]) * real(0.25)
        u = func(hl.select(inside(p), mean, real(0)))
        stages.append(u)
    return looped(p, stages, steps)


def unsharp(p: Problem, inputs: list[Any], _: int) -> Algorithm:
    image, taps = func(clamped(p, inputs[0])[x, y]), [real(tap) for tap in gaussian_taps(1.5, 7)]
    down = filtered(image, taps, 0, 1)
    detail = image[x, y] - filtered(down, taps, 1, 0)[x, y]
    return Algorithm(func(image[x, y] + real(p.parameters["amount"]) * detail), [image, down])


def chain(p: Problem, inputs: list[Any], _: int) -> Algorithm:
    a = func(clamped(p, inputs[0])[x, y])
    taps = (a[x + i, y + j] * real((i + 3) * (j + 3) / 225) for j in range(-2, 3) for i in range(-2, 3))
    return Algorithm(func(reduce(add, taps)), [a], passes=8)


def run_of(source: hl.Func, radius: int, dx: int, dy: int) -> list[hl.Func]:
    """Sums of 2, 4, 8... neighbours, and last the sum of a window, which is made from those."""
    doubled, parts, at = [source], [], -radius
    for bit in range((2 * radius + 1).bit_length()):
        if bit:
            half, reach = doubled[-1], 1 << bit - 1
            doubled.append(func(half[x, y] + half[x + reach * dx, y + reach * dy]))
        if 2 * radius + 1 >> bit & 1:
            parts.append(doubled[-1][x + at * dx, y + at * dy])
            at += 1 << bit
    return [*doubled[1:], func(reduce(add, parts))]


def blur(p: Problem, inputs: list[Any], _: int) -> Algorithm:
    radius = int(p.parameters["radius"])
    image = func(hl.u16(hl.select(inside(p), clamped(p, inputs[0])[x, y], 0)))
    down = run_of(image, radius, 0, 1)
    columns = func(hl.u32(down[-1][x, y]))
    across = run_of(columns, radius, 1, 0)
    wide, high = (
        hl.min(at + radius, size - 1) - hl.max(at - radius, 0) + 1
        for at, size in ((x, p.width), (y, p.height))
    )
    mean = hl.u8((hl.f32(across[-1][x, y]) + real(0.5)) / hl.f32(wide * high))
    return Algorithm(func(mean), [columns, *across[:-1]], down=Algorithm(down[-1], [image, *down[:-1]]))


def varconv(p: Problem, inputs: list[Any], _: int) -> Algorithm:
    bases, coefficients = varying_kernel()
    basis, r, u, v = hl.Buffer(bases).copy(), hl.RDom([(0, 11)]), hl.f32(x), hl.f32(y)
    basis.set_host_dirty()
    terms = 1, u, v, u * u, u * v, v * v, u * u * u, u * u * v, u * v * v, v * v * v
    raw = [reduce(add, (real(c) * term for c, term in zip(row, terms, strict=True))) for row in coefficients]
    total = reduce(add, (weight * real(each.sum()) for weight, each in zip(raw, bases, strict=True)))
    weights = [func(weight / total) for weight in raw]
    image, mask, variance = planes = [func(clamped(p, plane)[x, y]) for plane in inputs]
    sums = func((real(0), 0, real(0)))
    mean, bits, squares = (sums[x, y][n] for n in range(3))
    for i in range(11):
        k = reduce(add, (weight[x, y] * basis[i, r.x, n] for n, weight in enumerate(weights)))
        at = x + i - 5, y + r.x - 5
        mean += hl.select(k != 0, k * image[at], real(0))
        bits |= hl.select(k != 0, mask[at], 0)
        squares += hl.select(k != 0, k * k * variance[at], real(0))
    sums[x, y] = mean, bits, squares
    return Algorithm(func(tuple(sums[x, y][n] for n in range(3))), weights, fold=(sums, r.x, planes))


def stereo(p: Problem, inputs: list[Any], _: int) -> Algorithm:
    radius, count = int(p.parameters["window"]) // 2, int(p.parameters["disparities"])
    smooth = [filtered(func(hl.i32(clamped(p, plane)[x, y])), [1, 2, 1], 0, 1) for plane in inputs]
    narrow = hl.i16 if p.device == "native" else hl.i32
    left, right = (func(narrow(hl.clamp(f[x + 1, y] - f[x - 1, y], -31, 31))) for f in smooth)
    d, r = hl.Var("d"), hl.RDom([(0, count)])
    difference, threes, columns = hl.Func(), hl.Func(), hl.Func()
    difference[x, y, d] = narrow(hl.absd(left[x, y], right[x - d, y]))
    threes[x, y, d] = difference[x, y - 1, d] + difference[x, y, d] + difference[x, y + 1, d]
    columns[x, y, d] = reduce(add, (threes[x, y + j, d] for j in range(1 - radius, radius, 3)))
    cost = reduce(add, (columns[x + i, y, r.x] for i in range(-radius, radius + 1)))
    best = func(hl.i32(2**31 - 1))
    best[x, y] = hl.min(best[x, y], hl.i32(cost) * count + r.x)
    valid = (x >= radius + count - 1) & (y >= radius) & inside(p, radius, radius)
    bits = hl.select(valid, hl.reinterpret(hl.Int(32), hl.f32(best[x, y] % count)), -1)  # -1 is a NaN
    return Algorithm(func(bits), roots=[left, right], fold=(best, r.x, [difference, threes, columns]))


def total(p: Problem, inputs: list[Any], _: int) -> Algorithm:
    """The sum of each run of 1,024 floats, in 16 lanes, which the host adds up."""
    r = hl.RDom([(0, 64)])
    sums = func(real(0))
    sums[x, y] += inputs[0][(y * 64 + r.x) * 16 + x, 0]
    return Algorithm(func(sums[x, y]), fold=(sums, r.x, []))


def scan(p: Problem, inputs: list[Any], _: int) -> Algorithm:
    """The stream as rows of 1,024: the running sum of the rows' sums, and then each row's own."""
    along, rest, rows = hl.RDom([(0, 1024)]), hl.RDom([(1, 1023)]), hl.RDom([(1, p.width // 1024 - 1)])
    value = func(inputs[0][y * 1024 + x, 0])
    ends, running = func(real(0)), func(hl.undef(hl.Float(32)))
    ends[x, y] += value[along.x, y]
    ends[x, rows.x] += ends[x, rows.x - 1]
    running[0, y] = hl.select(y > 0, ends[0, hl.max(y - 1, 0)], real(0)) + value[0, y]
    running[rest.x, y] = running[rest.x - 1, y] + value[rest.x, y]
    return Algorithm(running, roots=[ends])


ALGORITHMS: dict[str, Callable[[Problem, list[Any], int], Algorithm]] = {
    each.__name__: each
    for each in (harris, pmlseg, denoise, jacobi, unsharp, chain, blur, varconv, stereo, scan)
} | {"sum": total}
