#!/bin/sh
# No struct that a caller fills has padding, where a field added later would meet an old caller's garbage.
# usage: check_padding.sh INCLUDE_DIR COMPILER...
set -eu
include=$1
shift

# The library owns these, and callers only read them.
owned='fr_device_info|fr_stats|fr_timing'

# Prints what the compiler says of the C on standard input. Clang lays a struct out only if it is used.
complaints() {
    sed -E 's/^\} (fr_[a-z_]+);/& char size_of_\1[sizeof(\1)];/' |
        "$@" -std=c11 -Wpadded -fsyntax-only -xc - 2>&1 || true
}

if [ -z "$(printf 'typedef struct { long a; char b;\n} fr_probe;\n' | complaints "$@")" ]; then
    echo "the compiler does not report padding" >&2
    exit 1
fi

# Preprocessing first gives one text, in which the library's own structs are excused by packing them.
text=$(for header in "$include"/freshet/*.h; do echo "#include <freshet/${header##*/}>"; done |
    "$@" -std=c11 -I"$include" -E -xc -)
found=$(printf '%s\n' "$text" | sed -E "s/^\} ($owned);/} __attribute__((packed)) \1;/" | complaints "$@")
if [ -n "$found" ]; then
    echo "$found" >&2
    exit 1
fi
