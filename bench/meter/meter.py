#!/usr/bin/python3
"""Counts what Vulkan compute programs would do on a discrete GPU. `./dev meter` builds its parts and runs it."""

import sys
from importlib.util import find_spec

from metering import UNAVAILABLE

if __name__ == "__main__":
    if not find_spec("numpy"):
        print(f"meter: {sys.executable} has no NumPy: install python3-numpy", file=sys.stderr)
        sys.exit(UNAVAILABLE)
    from metering.cli import main

    sys.exit(main(sys.argv[1:]))
