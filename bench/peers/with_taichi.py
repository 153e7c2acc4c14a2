"""The benchmark's pipelines in Taichi on Vulkan. An invocation walks a block of columns down some rows and
keeps its window in vectors, as the yardsticks do. Every size and parameter is a constant."""

# Taichi refuses `-> None` on a kernel.
# ruff: noqa: ANN201
# mypy: disable-error-code="no-untyped-def"

import inspect
import os
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from serve import Problem, Solver, fastest, gaussian_taps, serve, varying_kernel

os.environ["TI_SKIP_VERSION_CHECK"] = "ON"  # or importing it contacts its makers
os.environ["ENABLE_TAICHI_HEADER_PRINT"] = "False"
import taichi as ti

Plane: Any = ti.types.ndarray(ndim=1)
Known: Any = ti.template()
Value: Any = inspect.Parameter.empty  # Taichi infers the type


@dataclass
class Schedule:
    block: int
    walk: int
    threads: int = 8
    fused: int = 1  # steps of a loop in one pass


class Job:
    """A problem's parameters and a schedule, which kernels read while they are compiled."""

    def __init__(self, p: Problem, s: Schedule) -> None:
        vars(self).update(p.parameters, **vars(s))
        self.width, self.height = p.width, p.height
        self.block = 1024 if p.height == 1 else s.block
        self.walk = 1 if p.case == "varconv" else s.walk
        self.across = self.width // self.block
        self.tiles = self.across * -(-self.height // self.walk)
        self.radius = int(p.parameters.get("radius", p.parameters.get("window", 0) // 2))
        self.disparities = int(p.parameters.get("disparities", 0))


@ti.func
def corner(j: Known, tile: Value) -> Value:
    return tile % j.across * j.block, tile // j.across * j.walk


@ti.func
def row(j: Known, a: Known, x: Value, y: Value, reach: Known) -> Value:
    """A block and `reach` more on each side, clamped."""
    start = min(max(y, 0), j.height - 1) * j.width
    return ti.Vector(
        [a[start + min(max(x + i, 0), j.width - 1)] for i in ti.static(range(-reach, j.block + reach))]
    )


@ti.func
def inside(j: Known, x: Value, y: Value, reach: Known) -> Value:
    at = ti.Vector([x + i for i in ti.static(range(-reach, j.block + reach))])
    return (at >= 0) & (at < j.width) & (y >= 0) & (y < j.height)


@ti.func
def padded_row(j: Known, a: Known, x: Value, y: Value, reach: Known) -> Value:
    return ti.select(inside(j, x, y, reach), row(j, a, x, y, reach), 0)


@ti.func
def store(j: Known, out: Known, x: Value, y: Value, top: Value, values: Value) -> None:
    if top <= y < j.height:
        for i in ti.static(range(j.block)):
            out[y * j.width + x + i] = values[i]


@ti.func
def filtered(v: Value, taps: Known) -> Value:
    """Shorter than `v` by all but one of the taps."""
    total = v[: v.n - len(taps) + 1] * taps[0]
    for i in ti.static(range(1, len(taps))):
        total += v[i : i + v.n - len(taps) + 1] * taps[i]
    return total


@ti.func
def shifted(v: Value, by: Known) -> Value:
    """Wrong at one end, which lies outside the block."""
    return ti.Vector([v[(i + by) % v.n] for i in ti.static(range(v.n))])


@ti.func
def pushed(window: Value, newest: Value) -> Value:
    """Row 0 of a window is the newest."""
    for k in ti.static(range(window.n - 1, 0, -1)):
        window[k, :] = window[k - 1, :]
    window[0, :] = newest
    return window


@ti.kernel
def harris(j: Known, red: Plane, green: Plane, blue: Plane, out: Plane):
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        x, top = corner(j, tile)
        grey = ti.Matrix.zero(float, 3, j.block + 4)
        xx, xy, yy = (
            ti.Matrix.zero(float, 3, j.block),
            ti.Matrix.zero(float, 3, j.block),
            ti.Matrix.zero(float, 3, j.block),
        )
        for y in range(top - 2, top + j.walk + 2):
            grey = pushed(
                grey,
                0.299 * row(j, red, x, y, 2) + 0.587 * row(j, green, x, y, 2) + 0.114 * row(j, blue, x, y, 2),
            )
            down = grey[0, :] + 2 * grey[1, :] + grey[2, :]
            ix = (down[2:] - down[: j.block + 2]) * (1 / 12)
            iy = filtered(grey[0, :] - grey[2, :], (1 / 12, 2 / 12, 1 / 12))
            xx = pushed(xx, filtered(ix * ix, (1, 1, 1)))
            xy = pushed(xy, filtered(ix * iy, (1, 1, 1)))
            yy = pushed(yy, filtered(iy * iy, (1, 1, 1)))
            a, b, c = (
                xx[0, :] + xx[1, :] + xx[2, :],
                xy[0, :] + xy[1, :] + xy[2, :],
                yy[0, :] + yy[1, :] + yy[2, :],
            )
            store(j, out, x, y - 2, top, a * c - b * b - j.k * (a + c) * (a + c))


@ti.func
def conductance(j: Known, d: Value, x: Value, y: Value, dx: Known, dy: Known) -> Value:
    """Of the edges from a row to its neighbours at (dx, dy), and 0 for those that leave the picture."""
    weight = j.rate * ti.exp(d * d * (-1 / j.kappa**2))
    return ti.select(inside(j, x, y, j.fused) & inside(j, x + dx, y + dy, j.fused), weight, 0.0)


@ti.kernel
def pmlseg(j: Known, image: Plane, field: Plane, out: Plane):
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        x, top = corner(j, tile)
        zeros = ti.Matrix.zero(float, j.fused + 1, j.block + 2 * j.fused)
        east, south, allowed, middles, inflows, above = zeros, zeros, zeros, zeros, zeros, zeros[0, :]
        for y in range(top - j.fused, top + j.walk + j.fused):
            below, s = row(j, image, x, y, j.fused), row(j, field, x, y, j.fused)
            east = pushed(east, conductance(j, shifted(above, 1) - above, x, y - 1, 1, 0))
            south = pushed(south, conductance(j, below - above, x, y - 1, 0, 1))
            allowed = pushed(allowed, ti.select((above >= j.low) & (above < j.high), 1.0, 0.0))
            above = below
            for k in ti.static(range(j.fused)):
                middle = middles[k, :]
                across, down = east[k, :] * (shifted(middle, 1) - middle), south[k, :] * (s - middle)
                middles[k, :] = s
                s = (middle + across - shifted(across, -1) + down - inflows[k, :]) * allowed[k, :]
                inflows[k, :] = down
            store(j, out, x, y - j.fused, top, s[j.fused : j.fused + j.block])


@ti.kernel
def denoise(j: Known, image: Plane, out: Plane):
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        x, top = corner(j, tile)
        middles = ti.Matrix.zero(float, j.fused, j.block + 2 * j.fused)
        inflows = middles
        for y in range(top - j.fused, top + j.walk + j.fused):
            s = row(j, image, x, y, j.fused)
            for k in ti.static(range(j.fused)):
                middle = middles[k, :]
                across, down = shifted(middle, 1) - middle, s - middle
                across *= conductance(j, across, x, y - k - 1, 1, 0)
                down *= conductance(j, down, x, y - k - 1, 0, 1)
                middles[k, :] = s
                s = middle + across - shifted(across, -1) + down - inflows[k, :]
                inflows[k, :] = down
            store(j, out, x, y - j.fused, top, s[j.fused : j.fused + j.block])


@ti.kernel
def jacobi(j: Known, image: Plane, guess: Plane, out: Plane):
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        x, top = corner(j, tile)
        f = ti.Matrix.zero(float, j.fused, j.block + 2 * j.fused)
        middles, aboves = f, f
        for y in range(top - j.fused, top + j.walk + j.fused):
            u, f = padded_row(j, guess, x, y, j.fused), pushed(f, row(j, image, x, y - 1, j.fused))
            for k in ti.static(range(j.fused)):
                middle = middles[k, :]
                mean = 0.25 * (f[k, :] + shifted(middle, -1) + shifted(middle, 1) + aboves[k, :] + u)
                aboves[k, :], middles[k, :] = middle, u
                u = ti.select(inside(j, x, y - k - 1, j.fused), mean, 0.0)
            store(j, out, x, y - j.fused, top, u[j.fused : j.fused + j.block])


GAUSSIAN = tuple(gaussian_taps(1.5, 7))


@ti.kernel
def unsharp(j: Known, image: Plane, out: Plane):
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        x, top = corner(j, tile)
        sharp, soft = ti.Matrix.zero(float, 4, j.block), ti.Matrix.zero(float, 7, j.block)
        for y in range(top - 3, top + j.walk + 3):
            line = row(j, image, x, y, 3)
            sharp, soft = pushed(sharp, line[3 : j.block + 3]), pushed(soft, filtered(line, GAUSSIAN))
            store(j, out, x, y - 3, top, sharp[3, :] + j.amount * (sharp[3, :] - ti.Vector(GAUSSIAN) @ soft))


CHAIN_ROWS = [tuple(i * k / 225 for i in range(1, 6)) for k in range(5, 0, -1)]


@ti.kernel
def chain(j: Known, image: Plane, out: Plane):
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        x, top = corner(j, tile)
        window = ti.Matrix.zero(float, 5, j.block + 4)
        for y in range(top - 2, top + j.walk + 2):
            window, total = pushed(window, row(j, image, x, y, 2)), ti.Vector.zero(float, j.block)
            for k in ti.static(range(5)):
                total += filtered(window[k, :], CHAIN_ROWS[k])
            store(j, out, x, y - 2, top, total)


@ti.func
def window_sums(j: Known, columns: Value) -> Value:
    sums = ti.Vector.zero(int, j.block)
    sums[0] = columns[: 2 * j.radius + 1].sum()
    for i in ti.static(range(1, j.block)):
        sums[i] = sums[i - 1] + columns[i + 2 * j.radius] - columns[i - 1]
    return sums


@ti.kernel
def blur(j: Known, image: Plane, out: Plane):
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        x, top = corner(j, tile)
        at = x + ti.Vector(list(range(j.block)))
        wide = min(at + j.radius, j.width - 1) - max(at - j.radius, 0) + 1
        columns = ti.Vector.zero(int, j.block + 2 * j.radius)
        for y in range(top - 2 * j.radius, top + j.walk):
            columns += int(padded_row(j, image, x, y + j.radius, j.radius))
            if y > top:
                columns -= int(padded_row(j, image, x, y - j.radius - 1, j.radius))
            high = min(y + j.radius, j.height - 1) - max(y - j.radius, 0) + 1
            store(j, out, x, y, top, ti.cast((window_sums(j, columns) + 0.5) / (wide * high), ti.u8))


@ti.kernel
def texture(j: Known, image: Plane, out: Plane):
    for tile in range(j.tiles):
        x, top = corner(j, tile)
        for y in range(top, top + j.walk):
            down = (
                ti.cast(row(j, image, x, y - 1, 1), int)
                + 2 * int(row(j, image, x, y, 1))
                + int(row(j, image, x, y + 1, 1))
            )
            store(j, out, x, y, top, min(max(down[2:] - down[: j.block], -31), 31))


@ti.kernel
def stereo(j: Known, left: Plane, right: Plane, out: Plane):
    """Keeps a tile's best costs in registers, and slides the window down it for each disparity."""
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        x, top = corner(j, tile)
        best = ti.Matrix.zero(int, j.walk, j.block) + (2**31 - 1)
        for d in range(j.disparities):
            window = ti.Matrix.zero(int, 2 * j.radius + 1, j.block)
            cost = window[0, :]
            for y in range(top - j.radius, top + j.walk + j.radius):
                sums = window_sums(j, abs(row(j, left, x, y, j.radius) - row(j, right, x - d, y, j.radius)))
                cost += sums - window[2 * j.radius, :]
                window = pushed(window, sums)
                if y >= top + j.radius:
                    best = pushed(best, min(best[j.walk - 1, :], cost * j.disparities + d))
        for k in ti.static(range(j.walk)):
            y = top + j.walk - 1 - k
            valid = inside(j, x - j.radius - j.disparities + 1, y - j.radius, 0) & inside(
                j, x + j.radius, y + j.radius, 0
            )
            bits = ti.bit_cast(ti.cast(best[k, :] % j.disparities, float), ti.i32)
            store(j, out, x, y, top, ti.select(valid, bits, -1))  # -1 is a NaN


BASES, COEFFICIENTS = varying_kernel()
BASIS_SUMS = BASES.sum(axis=(1, 2)).tolist()


@ti.kernel
def varconv(
    j: Known,
    image: Plane,
    mask: Plane,
    variance: Plane,
    bases: Plane,
    means: Plane,
    masks: Plane,
    squares: Plane,
):
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        x, y = corner(j, tile)
        weights = ti.Matrix.zero(float, 5, j.block)
        for i in ti.static(range(j.block)):
            u, v = float(x + i), float(y)
            terms = ti.Vector([1, u, v, u * u, u * v, v * v, u * u * u, u * u * v, u * v * v, v * v * v])
            raw = ti.Matrix(COEFFICIENTS) @ terms
            weights[:, i] = raw / raw.dot(ti.Vector(BASIS_SUMS))
        mean, bits, square = (
            ti.Vector.zero(float, j.block),
            ti.Vector.zero(int, j.block),
            ti.Vector.zero(float, j.block),
        )
        for dy in range(11):
            a, m, b = (
                row(j, image, x, y + dy - 5, 5),
                row(j, mask, x, y + dy - 5, 5),
                row(j, variance, x, y + dy - 5, 5),
            )
            for i in ti.static(range(11)):
                k = ti.Vector([bases[n * 121 + dy * 11 + i] for n in ti.static(range(5))]) @ weights
                mean += ti.select(k != 0, k * a[i : i + j.block], 0.0)
                bits |= ti.select(k != 0, m[i : i + j.block], 0)
                square += ti.select(k != 0, k * k * b[i : i + j.block], 0.0)
        store(j, means, x, y, y, mean)
        store(j, masks, x, y, y, bits)
        store(j, squares, x, y, y, square)


@ti.kernel
def total(j: Known, values: Plane, out: Plane):
    """The sum of each block, after a zero."""
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        subtotal = 0.0
        for i in range(j.block):
            subtotal += values[tile * j.block + i]
        out[tile + 1] = subtotal


@ti.kernel
def count_kept(j: Known, values: Plane, out: Plane):
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        count = 0
        for i in range(j.block):
            count += ti.select(values[tile * j.block + i] < 0.5, 1, 0)
        out[tile + 1] = count


@ti.kernel
def accumulate(j: Known, totals: Plane):
    ti.loop_config(serialize=True)
    for i in range(1, j.tiles + 1):
        totals[i] += totals[i - 1]


@ti.kernel
def scan(j: Known, values: Plane, starts: Plane, out: Plane):
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        before, subtotal = starts[tile], 0.0
        for i in range(tile * j.block, (tile + 1) * j.block):
            subtotal += values[i]
            out[i] = before + subtotal


@ti.kernel
def compact(j: Known, values: Plane, starts: Plane, out: Plane):
    ti.loop_config(block_dim=j.threads)
    for tile in range(j.tiles):
        at = starts[tile]
        for i in range(tile * j.block, (tile + 1) * j.block):
            value = values[i]
            if value < 0.5:
                out[at] = value
                at += 1


def on_device(array: np.ndarray) -> Any:
    made = ti.ndarray({"uint8": ti.u8, "int32": ti.i32, "float32": ti.f32}[array.dtype.name], array.size)
    made.from_numpy(array.ravel())
    return made


def solver(p: Problem, s: Schedule) -> Solver:
    j = Job(p, s)
    inputs = [on_device(plane) for plane in p.inputs]
    outputs = [on_device(plane) for plane in (p.inputs if p.case == "varconv" else p.inputs[-1:])]
    calls: list[tuple[Any, ...]]
    if p.case == "varconv":
        calls = [(varconv, *inputs, on_device(BASES), *outputs)]
    elif p.case == "sum":
        outputs = [ti.ndarray(ti.f32, j.tiles + 1)]
        calls = [(total, *inputs, *outputs)]
    elif p.case in ("scan", "compact"):
        first, last, kind = (total, scan, ti.f32) if p.case == "scan" else (count_kept, compact, ti.i32)
        starts = ti.ndarray(kind, j.tiles + 1)
        calls = [(first, *inputs, starts), (accumulate, starts), (last, *inputs, starts, *outputs)]
    elif p.case == "stereo":
        left, right, *outputs = (ti.ndarray(ti.i32, j.width * j.height) for _ in range(3))
        calls = [(texture, inputs[0], left), (texture, inputs[1], right), (stereo, left, right, *outputs)]
    else:
        passes = 8 if p.case == "chain" else int(p.parameters.get("steps", 1)) // s.fused
        fixed, spare = inputs if p.case == "jacobi" else inputs[:-1], on_device(p.inputs[-1])
        states = inputs[-1:] + [spare if left % 2 else outputs[0] for left in reversed(range(passes))]
        calls = [(KERNELS[p.case], *fixed, *pair) for pair in pairwise(states)]

    def run() -> None:
        for kernel, *planes in calls:
            kernel(j, *planes)
        ti.sync()

    def fetch() -> list[np.ndarray]:
        planes = [out.to_numpy() for out in outputs]
        if p.case == "compact":
            return [planes[0][: starts[j.tiles]]]
        return [np.array(planes[0].sum())] if p.case == "sum" else planes

    return Solver(run, fetch)


KERNELS = {each.__name__: each for each in (harris, pmlseg, denoise, jacobi, unsharp, chain, blur)}
# Wider blocks and more fused steps take minutes to compile.
FOR_LAVAPIPE = {
    "harris": [Schedule(8, 32), Schedule(16, 64)],
    "pmlseg": [Schedule(8, 64, fused=4)],
    "denoise": [Schedule(16, 60, fused=4)],
    "jacobi": [Schedule(16, 64, fused=4)],
    "unsharp": [Schedule(8, 32), Schedule(16, 64)],
    "chain": [Schedule(8, 32), Schedule(16, 64)],
    "blur": [Schedule(32, 128)],
    "stereo": [Schedule(8, 16)],
    "varconv": [Schedule(4, 1, 16)],
    "sum": [Schedule(1024, 1)],
    "scan": [Schedule(1024, 1)],
    "compact": [Schedule(1024, 1)],
}
FOR_GPUS = [Schedule(1, 16, 128), Schedule(4, 8, 128)]


def best(p: Problem) -> Solver:
    ti.init(arch=ti.vulkan, enable_fallback=False)
    return fastest(FOR_LAVAPIPE[p.case] if p.device == "cpu" else FOR_GPUS, lambda s: solver(p, s))


if __name__ == "__main__":
    serve(best)
