#!/usr/bin/env bash
# A peer that fails, or gives a wrong result, is reported with the reason, in JSON that keeps its words.
# usage: check_report.sh BENCH
set -euo pipefail
bench=$1
work=$(mktemp -d)
trap 'rm -r "$work"' EXIT

# Runs a script in place of Python, and prints the reason that the report gives.
reason_of() {
    printf '#!/bin/sh\n%s\n' "$1" >"$work/peer"
    chmod +x "$work/peer"
    "$bench" --rounds 1 --scale 0.0001 --with halide --python "$work/peer" --json "$work/report" unsharp >&2
    python3 -c 'import json, sys; print(*(r["absent"] for r in json.load(sys.stdin)["results"] if "absent" in r))' \
        <"$work/report"
}

[[ $(reason_of 'echo first; printf "%s\n" "no \"such\" module"') == 'no "such" module' ]]
[[ $(reason_of 'head -c 4096 >/dev/null; head -c 4096 /dev/zero >&0') == 'wrong result: "result" has 0 at 0, 0'* ]]
