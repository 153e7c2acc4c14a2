#!/usr/bin/env bash
# usage: under_tsan.sh SOURCE_DIRECTORY BUILD_DIRECTORY
# Builds the library and test_threads.c with ThreadSanitizer, and runs them.
set -euo pipefail
source=$1
build=$2

[[ -f $build/build.ninja ]] ||
    meson setup "$build" "$source" -Db_sanitize=thread -Dbuildtype=debug -Dexamples=disabled -Dtests=enabled
ninja -C "$build" tests/streaming/threads

# The sanitizer cannot lay out its memory under the widest address randomisation. Containers may forbid this.
fixed_addresses=(setarch -R)
setarch -R true || fixed_addresses=()
# The validation layer's own locks would hide races.
export FRESHET_TEST_FILTER='plain_*'
export TSAN_OPTIONS="suppressions='$source/tests/streaming/races.txt'"
"${fixed_addresses[@]}" "$build/tests/streaming/threads"
