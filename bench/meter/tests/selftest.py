#!/usr/bin/python3
"""Tests the meter: each shader must agree with lavapipe, and each kind of fault must be reported.

usage: selftest.py BUILD DISPATCH SHADER.spv...
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

HOME = Path(__file__).resolve().parent.parent
BUILD, DISPATCH = sys.argv[1:3]
SHADERS = {Path(each).stem: each for each in sys.argv[3:]}
FAILED, WRONG_WORDS, OVER_CEILING, UNAVAILABLE = 1, 3, 4, 77

# What is changed in a copy of tables.py, and the status and message that must follow.
FAULTS = [
    ("xor_b32=np.bitwise_xor", "xor_b32=np.bitwise_or", "integers", WRONG_WORDS, "words disagree"),
    ("floor=np.floor", "floor=np.trunc", "floats", WRONG_WORDS, "words disagree"),
    ("COLUMN >= by, LANE - by", "COLUMN > by, LANE - by", "subgroups", WRONG_WORDS, "words disagree"),
    ("(a << (b & 31)) + c", "(a << (b & 31)) - c", "floats", WRONG_WORDS, "words disagree"),
    ("bfrev_b32=", "missing=", "integers", FAILED, "v_bfrev_b32"),
    ('"row_shr":', '"missing":', "subgroups", FAILED, "row_shr"),
]
# What tiles.comp is there to exercise.
TILE_INSTRUCTIONS = {
    *(
        f"ds_{move}{pair}_b{bits}"
        for move in ("read", "write")
        for pair in ("2", "2st64")
        for bits in (32, 64)
    ),
    *("ds_read_b128", "ds_write_b128", "s_barrier", "s_cbranch_execz"),
    *(f"buffer_{move}_dwordx{words}" for move in ("load", "store") for words in (2, 4)),
}

Done = subprocess.CompletedProcess[str]


def meter(*arguments: str, home: Path = HOME) -> Done:
    command = [sys.executable, "-B", str(home / "meter.py"), "--build", BUILD, "--json", *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=False)


class MeterTest(unittest.TestCase):
    def changed(self, module: str, right: str, wrong: str, *arguments: str) -> Done:
        """Runs a copy of the meter with one change."""
        with tempfile.TemporaryDirectory() as directory:
            copy = shutil.copytree(HOME, Path(directory, "copy"), ignore=shutil.ignore_patterns("*.pyc"))
            source = copy / "metering" / module
            self.assertIn(right, source.read_text())
            source.write_text(source.read_text().replace(right, wrong))
            return meter(*arguments, home=copy)

    def assert_ends(self, done: Done, status: int, message: str = "") -> None:
        self.assertEqual(done.returncode, status, done.stderr)
        self.assertIn(message, done.stderr)

    def test_shaders_agree_with_lavapipe(self) -> None:
        for name in SHADERS.keys() - {"counts", "unwritten"}:
            with self.subTest(name):
                done = meter("--", DISPATCH, SHADERS[name])
                self.assert_ends(done, 0)
                report = json.loads(done.stdout)
                counted = [
                    report[key]
                    for key in ("dispatches", "empty_dispatches", "submissions", "words_undefined")
                ]
                self.assertEqual(counted, [6, 2, 2, 0])
                self.assertGreater(report["words_checked"], 0)

    def test_tiles_agree_and_run_their_instructions(self) -> None:
        with tempfile.TemporaryDirectory() as directory:
            self.assert_ends(meter("--dump", directory, "--", DISPATCH, SHADERS["tiles"]), 0)
            lines = re.findall(r"^ *([\d.]+)  (\w+)", Path(directory, "sample0.s").read_text(), re.MULTILINE)
        self.assertEqual(TILE_INSTRUCTIONS - {name for turns, name in lines if float(turns)}, set())

    def test_counts_are_the_known_ones(self) -> None:
        done = meter("--elements", "256", "--runs", "4", "--", DISPATCH, SHADERS["counts"])
        self.assert_ends(done, 0)
        report = json.loads(done.stdout)
        figures = [report[key] for key in ("load_coalescing", "store_coalescing", "bank_conflicts")]
        self.assertEqual(figures, [0.25, 1, 2])
        each = report["per_element"]
        self.assertEqual([each[key] for key in ("float", "shared", "memory")], [1, 2, 2])
        self.assertEqual(each["dram_bytes"], 16 + 4 + 32 / 256)  # and a sector of descriptors

    def test_words_from_unwritten_shared_memory_are_set_aside(self) -> None:
        """lavapipe's shared memory starts with anything, so the emulator's is given what it cannot be."""
        blank = 'np.zeros(shader.statistics["LDS size"], np.uint8)'
        done = self.changed("sampling.py", blank, f"{blank} + 0x55", "--", DISPATCH, SHADERS["unwritten"])
        self.assert_ends(done, 0)
        report = json.loads(done.stdout)
        self.assertEqual([report["words_checked"], report["words_undefined"]], [256, 128])

    def test_texels_are_refused(self) -> None:
        self.assert_ends(meter("--", DISPATCH, SHADERS["floats"], "texels"), FAILED, "texel buffer")

    def test_faults_of_the_emulator_are_caught(self) -> None:
        for right, wrong, name, status, message in FAULTS:
            with self.subTest(wrong):
                done = self.changed("tables.py", right, wrong, "--", DISPATCH, SHADERS[name])
                self.assert_ends(done, status, message)

    def test_another_mesa_is_named(self) -> None:
        self.assert_ends(self.changed("tools.py", '"22.3"', '"99.9"'), UNAVAILABLE, "has Mesa 22.3.")

    def test_the_check_fails_over_a_ceiling(self) -> None:
        done = self.changed(
            "execute.py", '"vector_lanes": HALF', '"vector_lanes": 99 * HALF', "--check", "transpose"
        )
        self.assert_ends(done, OVER_CEILING, "exceed the ceiling")

    def test_the_check_fails_on_a_spill(self) -> None:
        done = self.changed("report.py", '"Spilled VGPRs"', '"VGPRs"', "--check", "transpose")
        self.assert_ends(done, OVER_CEILING, "spills")


if __name__ == "__main__":
    if (probe := meter("--", "true")).returncode == UNAVAILABLE:
        print(probe.stderr, end="")
        sys.exit(UNAVAILABLE)
    unittest.main(argv=sys.argv[:1], verbosity=2)
