"""The command line, which meters the cases or any program."""

import argparse
import json
import signal
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import (
    FAILED,
    OVER_CEILING,
    UNAVAILABLE,
    WRONG_WORDS,
    MeterError,
    Unavailable,
    capture,
    cases,
    radv,
    report,
    sampling,
    text,
    tools,
)
from .report import Report

OVERRIDES = ("target", "tiling", "block", "walk", "workgroup", "steps")


def complain(message: object) -> None:
    print(f"meter: {message}", file=sys.stderr)


def measure(
    parts: tools.Parts,
    command: list[str],
    elements: int,
    least_bytes: int | None,
    runs: int,
    dump: Path | None,
) -> Report:
    with tempfile.TemporaryDirectory(prefix="meter-") as directory:
        captured = capture.run(parts, command, Path(directory))
        measurements = []
        for number, sample in enumerate(captured.samples):
            try:
                shader = radv.compile_sample(parts, sample)
                measured = sampling.measure(sample, shader)
            except MeterError as error:
                raise MeterError(f"{sample.pipeline.label}: {error}") from error
            measurements.append(measured)
            if dump:
                (dump / f"sample{number}.s").write_text(text.listing(sample, shader.listing, measured))
            verdict = measured.verdict
            if verdict.wrong:
                words = f"{verdict.wrong} of {verdict.checked} words disagree"
                complain(f"{sample.pipeline.label}: {words}: {verdict.example}")
    return report.build(captured, measurements, elements, least_bytes, runs)


def meter_program(parts: tools.Parts, command: list[str], options: argparse.Namespace) -> int:
    result = measure(parts, command, options.elements or 1, options.bytes, options.runs or 1, options.dump)
    print(json.dumps(result, indent=2) if options.json else text.summary(result, options.verbose))
    return WRONG_WORDS if result["words_wrong"] else 0


def overrides_of(options: argparse.Namespace) -> list[str]:
    return [f"--{name}={getattr(options, name)}" for name in OVERRIDES if getattr(options, name)]


def meter_case(parts: tools.Parts, case: cases.Case, options: argparse.Namespace) -> Report:
    command = [str(parts.cases), case.name, *overrides_of(options)]
    command += ["--small"] * options.check + ["--explain"] * options.explain
    dump = options.dump and options.dump / case.name
    if dump:
        dump.mkdir(exist_ok=True)
        command.append(f"--dump={dump}")
    try:
        result = measure(parts, command, case.elements, case.least_bytes, 1, dump)
    except MeterError as error:
        complain(f"{case.name}: {error}")
        return {"error": str(error)}
    return {"shape": case.shape, "steps": case.steps, "targets": cases.judge(case, result), **result}


def meter_cases(parts: tools.Parts, chosen: list[cases.Case], mesa: str, options: argparse.Namespace) -> int:
    table = sys.stderr if options.json else sys.stdout
    print(text.HEADING, file=table, flush=True)
    results = {}
    for case in chosen:
        results[case.name] = meter_case(parts, case, options)
        print(text.row(case.name, results[case.name], options.verbose), file=table, flush=True)
    if options.json:
        heading = {"mesa": mesa, "overrides": overrides_of(options), "small": options.check}
        print(json.dumps({**heading, "cases": results}, indent=2))

    if any("error" in each for each in results.values()):
        return FAILED
    if any(each["words_wrong"] for each in results.values()):
        return WRONG_WORDS
    faults = [
        f"{name}: {fault}" for name in results if options.check for fault in cases.faults(results[name])
    ]
    for fault in faults:
        complain(fault)
    return OVER_CEILING if faults else 0


def positive(argument: str) -> int:
    if int(argument) <= 0:
        raise ValueError(argument)
    return int(argument)


def numbers(most: int) -> Callable[[str], str]:
    def checked(argument: str) -> str:
        each = argument.split(",")
        if len(each) > most or not all(part.isdecimal() and 0 < int(part) < 1 << 16 for part in each):
            wanted = "a number" if most == 1 else f"up to {most} numbers"
            raise argparse.ArgumentTypeError(f'expected {wanted} from 1 to 65535, not "{argument}"')
        return argument

    return checked


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="meter",
        usage="./dev meter [OPTION...] [CASE...]\n       ./dev meter [OPTION...] -- PROGRAM [ARGUMENT...]",
        description="Counts what the cases, or any Vulkan compute program, would do on a discrete GPU.",
    )
    add = parser.add_argument
    add("names", nargs="*", metavar="CASE", help="by default, all")
    add("-v", dest="verbose", action="store_true", help="describe each shader")
    add("--json", action="store_true", help="print everything as JSON")
    add(
        "--dump",
        type=Path,
        metavar="DIR",
        help="write machine code with its counts, and a case's plan and GLSL",
    )
    add("--build", type=Path, default=Path("build"), metavar="DIR", help="Meson's build directory")

    add = parser.add_argument_group("for cases").add_argument
    add("--list", action="store_true", help="name them")
    add("--check", action="store_true", help="hold those that have a ceiling to it, at a small size")
    add("--explain", action="store_true", help="print each plan")
    add("--target", choices=("gpu", "integrated", "minimal"), help="the profile to plan with")
    add("--tiling", type=numbers(1), metavar="N", help="the only one of its tilings to try, counted from 1")
    add(
        "--block", type=numbers(3), metavar="X[,Y[,Z]]", help="elements that an invocation computes at a time"
    )
    add("--walk", type=numbers(1), metavar="N", help="blocks that it computes one after another")
    add("--workgroup", type=numbers(2), metavar="X[,Y]", help="invocations in a workgroup")
    add("--steps", type=numbers(1), metavar="N", help="of a loop in one dispatch")

    add = parser.add_argument_group("for a program").add_argument
    add("--elements", type=positive, metavar="N", help="in one run")
    add("--bytes", type=positive, metavar="B", help="the least that a run must move")
    add("--runs", type=positive, metavar="R", help="that the program makes")
    return parser


def run(arguments: list[str]) -> int:
    parser = make_parser()
    split = arguments.index("--") if "--" in arguments else len(arguments)
    options, command = parser.parse_intermixed_args(arguments[:split]), arguments[split + 1 :]
    if split < len(arguments) and not command:
        parser.error("no program follows --")
    if command and (
        options.names or options.list or options.check or options.explain or overrides_of(options)
    ):
        parser.error("cases and their options do not go with a program")
    if not command and (options.elements or options.bytes or options.runs):
        parser.error("--elements, --bytes and --runs need a program, after --")

    parts = tools.find_parts(options.build)
    known = cases.listed(parts, small=options.check)
    if unknown := [name for name in options.names if name not in known]:
        parser.error(f"{unknown[0]} is not one of: {' '.join(known)}")
    if options.list:
        print(*known)
        return 0
    mesa = tools.require_mesa(parts)
    if options.dump:
        options.dump.mkdir(parents=True, exist_ok=True)
    if command:
        return meter_program(parts, command, options)
    return meter_cases(parts, [known[name] for name in options.names or known], mesa, options)


def main(arguments: list[str]) -> int:
    # A capture can take gigabytes, which must also go if `timeout` ends the meter.
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    try:
        return run(arguments)
    except Unavailable as reason:
        complain(reason)
        return UNAVAILABLE
    except (MeterError, OSError) as error:
        complain(error)
        return FAILED
