#!/usr/bin/env python3
"""The benchmark's records give each schedule and its predicted cost beside its time.

usage: check_schedules.py BENCH
"""

import json
import math
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

COMMAND = [sys.argv[1], "--with", "none", "--rounds", "1", "--scale", "0.002", "--target", "minimal"]


def records_of(*options: str) -> list[dict[str, Any]]:
    with tempfile.TemporaryDirectory() as work:
        whole, lines = Path(work, "report.json"), Path(work, "report.jsonl")
        subprocess.run([*COMMAND, "--json", whole, "--lines", lines, *options], check=True)
        records = [json.loads(line) for line in lines.read_text().splitlines()]
        assert records == json.loads(whole.read_text())["results"]
        return records


def check_tilings() -> None:
    swept = {r["schedule"]: r for r in records_of("--details", "tilings", "harris") if "schedule" in r}
    assert len({r["shaders"][0]["tiling"] for r in swept.values()}) > 2
    assert all(r["predicted_cost"] > 0 and r["device_ms"] > 0 for r in swept.values())

    last = str(len(swept))
    (forced,) = (r for r in records_of("--tiling", last, "harris") if "contestant" in r)
    assert forced["predicted_cost"] == swept[f"--tiling {last}"]["predicted_cost"]
    beyond = [*COMMAND, "--tiling", str(len(swept) + 1), "harris"]
    refusal = subprocess.run(beyond, check=False, capture_output=True, text=True)
    assert refusal.returncode == 2 and f"a tiling from 1 to {last}" in refusal.stderr


def check_passes() -> None:
    summary, timed = records_of("--steps", "2", "jacobi")[:2]
    busiest = max(timed["shaders"], key=lambda shader: shader.get("predicted_cost", 0))
    assert busiest["passes"] == busiest["dispatches"] > 1
    assert busiest["elements"] == math.prod(map(int, summary["size"].split(" x ")))
    assert timed["predicted_cost"] > busiest["passes"] * busiest["elements"] * busiest["cost"]


check_tilings()
check_passes()
