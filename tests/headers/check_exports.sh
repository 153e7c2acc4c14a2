#!/bin/sh
# The shared library exports only functions that the public headers declare, which all start with fr_.
# usage: check_exports.sh LIBRARY INCLUDE_DIR
set -eu
exported=$(nm --dynamic --defined-only "$1" | awk '{ print $NF }')
declared=$(sed -nE 's/^FR_API [^(]*[ *](fr_[a-z0-9_]+)\(.*/\1/p' "$2"/freshet/*.h)

extra=$(echo "$exported" | grep -vxF "$declared" | sed 's/^/exported but not declared: /')
if [ -z "$declared" ] || [ -n "$extra" ]; then
    echo "$extra" >&2
    exit 1
fi
