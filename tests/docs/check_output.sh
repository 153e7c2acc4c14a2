#!/bin/sh
# usage: check_output.sh PROGRAM EXPECTED_OUTPUT
set -eu
printed=$("$1")
printf '%s\n' "$printed" | diff -u "$2" -
