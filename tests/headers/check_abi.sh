#!/bin/sh
# Every function, field, type and constant in abi.txt is still as recorded, and nothing public is missing
# from it. With --record, adds what is new; a line that no longer holds is only ever removed by hand.
# usage: check_abi.sh [--record] [COMPILER...]
set -eu
here=$(dirname "$0")
include=$here/../../include
record=false
if [ "${1:-}" = --record ]; then
    record=true
    shift
fi
[ $# -gt 0 ] || set -- cc
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export LC_ALL=C

for header in "$include"/freshet/*.h; do
    echo "#include <freshet/${header##*/}>"
done >"$work/list.c"
"$@" -std=c11 -I"$include" -E "$work/list.c" | awk -f "$here/abi.awk" >"$work/main.c"
cat "$work/main.c" >>"$work/list.c"
"$@" -std=c11 -I"$include" "$work/list.c" -o "$work/list"
"$work/list" | sort >"$work/now"

! $record || sort -u -o "$here/abi.txt" "$here/abi.txt" "$work/now"
{
    comm -23 "$here/abi.txt" "$work/now" | sed 's/^/changed or removed, which breaks callers: /'
    comm -13 "$here/abi.txt" "$work/now" | sed 's/^/new, so run tests\/headers\/check_abi.sh --record: /'
} >"$work/faults"
cat "$work/faults" >&2
[ ! -s "$work/faults" ]
