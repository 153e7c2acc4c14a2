"""Finds the meter's C parts, which Meson builds, and Mesa's drivers."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from . import MeterError, Unavailable

MESA = "22.3"  # whose debug output radv.py reads


@dataclass(frozen=True)
class Parts:
    shim: Path
    compiler: Path
    cases: Path


def find_parts(build: Path) -> Parts:
    paths = [build.resolve() / "bench/meter" / name for name in ("capture.so", "compile", "run-case")]
    for path in paths:
        if not path.is_file():
            raise MeterError(f"{path} is missing: ./dev meter builds it")
    return Parts(*paths)


def environment_for(driver: str, **variables: str) -> dict[str, str]:
    """An environment in which Vulkan finds only one driver: "lvp" or "radeon"."""
    roots = [*os.environ.get("XDG_DATA_DIRS", "").split(":"), "/usr/local/share", "/usr/share"]
    for root in filter(None, roots):
        if manifests := ":".join(map(str, Path(root, "vulkan/icd.d").glob(f"{driver}_icd*.json"))):
            return {**os.environ, "VK_ICD_FILENAMES": manifests, "VK_DRIVER_FILES": manifests, **variables}
    raise Unavailable(f"Mesa's {driver} driver is missing: install mesa-vulkan-drivers")


def run_compiler(parts: Parts, *arguments: str) -> subprocess.CompletedProcess[str]:
    """Runs compile.c on RADV's null device, which prints each shader that it builds."""
    environment = environment_for(
        "radeon", RADV_FORCE_FAMILY="navi21", RADV_DEBUG="shaders,shaderstats,nocache", RADV_PERFTEST=""
    )
    command = [str(parts.compiler), *arguments]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=False)


def require_mesa(parts: Parts) -> str:
    """Returns RADV's version, if it is one that the meter can read."""
    done = run_compiler(parts, "--version")
    version = done.stdout.strip()
    if not version.startswith(f"{MESA}."):
        found = (
            f"has Mesa {version}" if version else f"cannot open RADV's null device ({done.stderr.strip()})"
        )
        raise Unavailable(
            f"the meter reads the debug output of Mesa {MESA}, as in Debian 12, but this machine {found}"
        )
    return version
