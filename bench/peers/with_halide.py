"""Halide's schedules for the benchmark's pipelines, on Vulkan and on the host."""

import os
from dataclasses import dataclass, replace
from typing import Any

import halide as hl
import numpy as np
from halide_algorithms import ALGORITHMS, Algorithm, x, y
from serve import Problem, Solver, fastest, serve


@dataclass
class Schedule:
    tile: tuple[int, int]  # of one invocation, or of one task on the host
    threads: tuple[int, int] = (8, 1)
    keep: str = "registers"  # where stages are: registers, shared, inline or, on the host, sliding
    steps: int = 1  # of a loop in one pass
    vector: int = 1


def strips(width: int, vector: int = 16, steps: int = 1) -> list[Schedule]:
    """For the host: windows that slide down wide strips, as in Halide's own apps, or tiles that fit L2."""
    return [
        Schedule((width, 32), keep="sliding", steps=steps, vector=vector),
        Schedule((256, 32), steps=steps, vector=vector),
    ]


FOR_HOST = {
    "harris": strips(1536),
    "pmlseg": strips(2048, steps=5),
    "denoise": strips(1920, steps=2),
    "jacobi": strips(1536, steps=8),
    "unsharp": strips(1536),
    "chain": strips(1536),
    "blur": strips(2048, vector=32),
    "stereo": [Schedule((128, 48), vector=16), Schedule((64, 32), vector=16)],
    "varconv": [Schedule((16, 1), keep="inline", vector=16)],
    "sum": [Schedule((16, 64), vector=16)],
    "scan": [Schedule((1, 64))],
}
# Sliding windows lose to register tiles here, and larger tiles take minutes to compile.
FOR_LAVAPIPE = {
    "harris": [Schedule((8, 8))],
    "pmlseg": [Schedule((8, 4), steps=2)],
    "denoise": [Schedule((8, 4), steps=2)],
    "jacobi": [Schedule((8, 4), steps=2)],
    "unsharp": [Schedule((8, 8))],
    "chain": [Schedule((8, 4))],
    "blur": [Schedule((32, 1))],
    "stereo": [Schedule((4, 4))],
    "varconv": [Schedule((4, 1))],
    "sum": [Schedule((4, 1), (4, 2), vector=4)],
    "scan": [Schedule((1, 1), (1, 8))],
}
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
    stages = [*a.down.stages, a.down.output, *a.stages] if a.down else a.stages
    for stage in stages if s.keep != "inline" else []:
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
    a.output.unroll(xi).unroll(yi)
    if a.down:
        a.down.output.compute_root()
        on_device(a.down, replace(s, tile=s.tile[::-1]))
    for root in a.roots:
        root.compute_root().gpu_tile(x, y, xt, yt, 32, 4)
    for stage in a.stages:
        if s.keep == "shared":
            stage.compute_at(a.output, x).tile(x, y, xt, yt, *s.threads, hl.TailStrategy.GuardWithIf)
            stage.gpu_threads(xt, yt)
        elif s.keep == "registers":
            unrolled(stage.compute_at(a.output, xt).store_in(hl.MemoryType.Register))
    if a.fold:
        fold, outer, parts = a.fold
        unrolled(unrolled(fold.compute_at(a.output, xt)).update().reorder(x, y, outer))
        for part in parts if s.keep != "inline" else []:
            unrolled(part.compute_at(fold, outer).store_in(hl.MemoryType.Register))


def by_rows(a: Algorithm, s: Schedule, on_gpu: bool) -> None:
    """For the scan, whose stages each run along a row."""
    ends = a.roots[0].compute_root()
    for stage in ends, ends.update(0), a.output.update(0), a.output.update(1):
        if on_gpu:
            stage.gpu_tile(y, yt, s.threads[1], hl.TailStrategy.GuardWithIf)
        else:
            stage.parallel(y, s.tile[1], hl.TailStrategy.GuardWithIf)
    if on_gpu:
        ends.update(1).gpu_single_thread()


def target_for(p: Problem) -> hl.Target:
    os.environ["HL_VK_DEVICE_TYPE"] = p.device
    # With its default blocks and rounding, Halide's allocator fails on stereo's buffers.
    os.environ["HL_VK_ALLOC_CONFIG"] = "0:64:0:0:256"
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
    if p.case == "scan":
        by_rows(a, s, p.device != "native")
    else:
        (on_host if p.device == "native" else on_device)(a, s)
    rows = {"sum": (16, p.width // 1024), "scan": (1024, p.width // 1024)}
    size = rows.get(p.case, (p.width, p.height))
    for parameter in parameters:
        pin(parameter, p.width, p.height)
    pin(a.output.output_buffers()[0], *size)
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


def best(p: Problem) -> Solver:
    if p.case == "compact":
        raise SystemExit("Halide has no output whose length depends on the data")
    schedules = {"native": FOR_HOST[p.case], "cpu": FOR_LAVAPIPE[p.case]}.get(p.device, FOR_GPUS)
    return fastest(schedules, lambda s: solver(p, s))


if __name__ == "__main__":
    serve(best)
