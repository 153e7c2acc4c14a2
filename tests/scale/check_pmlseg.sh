#!/bin/sh
# pmlseg over two ranks writes what it does on one device, and a rank's failure ends both.
# usage: check_pmlseg.sh TOOLS PICTURE
set -eux
on_ranks=$(dirname "$0")/on_ranks.sh
tools=$1
picture=$2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# The second seed is on the row where the bands meet.
set -- "$picture" --seed 100,55 --seed 200,151 --kappa 20 --until 0.002
"$tools/pmlseg" "$@" -o "$work/one.tif" >"$work/one.txt"
"$on_ranks" 2 "$tools/pmlseg-mpi" "$@" -o "$work/two.tif" >"$work/two.txt"
cmp "$work/one.tif" "$work/two.tif"
[ "$(head -n 1 "$work/one.txt")" = "$(cat "$work/two.txt")" ]

if "$on_ranks" 2 "$tools/pmlseg-mpi" "$picture" --seed 0,9999 -o "$work/none.tif" 2>"$work/said"; then
    exit 1
fi
grep -q -e '--seed 0,9999' "$work/said"
[ ! -e "$work/none.tif" ]
