"""The meter, in the order in which it works.

cli          the command line
tools        finds the C parts and the drivers
cases        lists the workloads of cases/cases.c, and judges their targets
capture      runs a program on lavapipe, and reads what the shim in capture/ wrote
radv         compiles a shader for the Radeon
isa          parses the disassembly
tables       what each instruction computes
execute      turns instructions into steps that act on a wave; `access` does those that touch memory
wave         the registers of one wave
memory       buffers, and the check of stored words
sampling     runs some workgroups of a dispatch
model        turns counts into estimated times
report       adds up the dispatches
text         words a report
"""

# Exit statuses. argparse has 2, and 77 is what test runners take for a skip.
FAILED, WRONG_WORDS, OVER_CEILING, UNAVAILABLE = 1, 3, 4, 77


class MeterError(Exception):
    """Something that would make the counts wrong."""


class Unavailable(Exception):
    """This machine lacks something that the meter needs."""
