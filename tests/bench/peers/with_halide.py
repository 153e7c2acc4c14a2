"""Halide's schedules for the benchmark's pipelines, on Vulkan and on the host."""

import os
from dataclasses import dataclass
from typing import Any

import halide as hl
import numpy as np
from halide_algorithms import ALGORITHMS, Algorithm, x, y
from serve import Problem, Solver, serve


@dataclass
class Schedule:
    tile: tuple[int, int]  # of one invocation, or of one task on the host
    threads: tuple[int, int] = (8, 1)
    keep: str = "registers"  # where stages are: registers, shared, sliding (down a tile's rows) or inline
    steps: int = 1  # of a loop in one pass
    vector: int = 1


BEST: dict[str, dict[str, Schedule]] = {}
FOR_GPUS = [
    Schedule((2, 1), (32, 8), "shared"),
    Schedule((2, 2), (32, 4)),
    Schedule((1, 1), (32, 8), "inline"),
]

xi, yi, xt, yt = (hl.Var(name) for name in ("xi", "yi", "xt", "yt"))


def on_host(a: Algorithm, s: Schedule) -> None:
    a.output.tile(x, y, xi, yi, *s.tile).vectorize(xi, s.vector).parallel(y)
    for root in a.roots:
        root.compute_root().vectorize(x, s.vector).parallel(y, 16)
    for stage in a.stages if s.keep != "inline" else []:
        stage.store_at(a.output, x).compute_at(a.output, yi if s.keep == "sliding" else x).vectorize(
            x, s.vector
        )
    if a.fold:
        fold, outer, parts = a.fold
        fold.compute_at(a.output, x).vectorize(x, s.vector).update().reorder(x, y, outer).vectorize(
            x, s.vector
        )
        for part in parts if s.keep != "inline" else []:
            part.compute_at(fold, outer).vectorize(x, s.vector)


def unrolled(stage: Any) -> Any:
    return stage.unroll(x).unroll(y)


def on_device(a: Algorithm, s: Schedule) -> None:
    a.output.tile(x, y, xi, yi, *s.tile).gpu_tile(x, y, xt, yt, *s.threads, hl.TailStrategy.GuardWithIf)
    if s.vector > 1:
        a.output.vectorize(xi, s.vector)
    a.output.unroll(xi)
    if s.keep != "sliding":
        a.output.unroll(yi)
    for root in a.roots:
        root.compute_root().gpu_tile(x, y, xt, yt, 32, 4)
    for stage in a.stages:
        if s.keep == "shared":
            stage.compute_at(a.output, x).tile(x, y, xt, yt, *s.threads, hl.TailStrategy.GuardWithIf)
            stage.gpu_threads(xt, yt)
        elif s.keep == "registers":
            unrolled(stage.compute_at(a.output, xt).store_in(hl.MemoryType.Register))
        elif s.keep == "sliding":
            stage.store_at(a.output, xt).compute_at(a.output, yi).store_in(hl.MemoryType.Register).unroll(x)
    if a.fold:
        fold, outer, parts = a.fold
        unrolled(unrolled(fold.compute_at(a.output, xt)).update().reorder(x, y, outer))
        for part in parts if s.keep != "inline" else []:
            unrolled(part.compute_at(fold, outer).store_in(hl.MemoryType.Register))


def target_for(p: Problem) -> hl.Target:
    os.environ["HL_VK_DEVICE_TYPE"] = p.device
    vulkan = "" if p.device == "native" else "-vulkan-vk_v12-vk_int8-vk_int16"
    return hl.Target(f"host-no_bounds_query{vulkan}")


def pin(buffer: Any, width: int, height: int) -> None:
    buffer.dim(0).set_bounds(0, width)
    buffer.dim(1).set_bounds(0, height).set_stride(width)


def solver(p: Problem, s: Schedule) -> Solver:
    target = target_for(p)
    sources = [hl.Buffer(plane) for plane in p.inputs * (2 if p.case == "jacobi" else 1)]
    parameters = [hl.ImageParam(source.type(), 2) for source in sources]
    a = ALGORITHMS[p.case](p, parameters, s.steps)
    (on_host if p.device == "native" else on_device)(a, s)
    size = (16, p.width // 1024) if p.case == "sum" else (p.width, p.height)
    for parameter in parameters:
        pin(parameter, p.width, p.height)
    for output in a.output.output_buffers():
        pin(output, *size)
    one_pass = a.output.compile_to_callable(parameters, target)
    results = [[hl.Buffer(kind, size) for kind in a.output.types()] for _ in range(2)]

    def fetch() -> list[np.ndarray]:
        for result in results[0]:
            result.copy_to_host()
        planes = [np.asarray(result) for result in results[0]]
        return [np.array(planes[0].sum())] if p.case == "sum" else planes

    def run() -> None:
        state = sources[-1]
        for left in reversed(range(a.passes)):
            one_pass(*sources[:-1], state, *results[left % 2])
            state = results[left % 2][0]
        state.device_sync()

    return Solver(run, fetch)


def candidates(p: Problem) -> list[Solver]:
    return [solver(p, s) for s in ([BEST[p.device][p.case]] if p.device in BEST else FOR_GPUS)]


if __name__ == "__main__":
    serve(candidates)
