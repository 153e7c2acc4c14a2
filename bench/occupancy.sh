#!/usr/bin/env bash
# Compiles every benchmark pipeline for a Radeon that need not be there, with RADV's null device. Fails if
# a shader spills, or leaves room for less than a quarter of the waves that a SIMD can hold.
set -euo pipefail
bench=${1:?usage: occupancy.sh BENCH [CASE...]}
shift

driver=/usr/share/vulkan/icd.d/radeon_icd.$(uname -m).json
if [[ ! -f $driver ]]; then
    echo "skipped: there is no $driver"
    exit 77
fi

# The driver prints each shader's statistics as it is built, and the benchmark then names them in order.
judge() {
    awk -F ': ' -v most="$1" '
        /SHADER STATS/ { built++ }
        $1 == "VGPRs" { registers[built] = $2 }
        $1 ~ /^Spilled|^Scratch/ { spilled[built] += $2 }
        $1 == "LDS size" { shared[built] = $2 }
        $1 == "Subgroups per SIMD" { waves[built] = $2 }
        $1 == "bench" { print }
        $1 == "built" {
            i = ++named
            bad = spilled[i] || 4 * waves[i] < most
            failures += bad
            printf "%-6s %3d registers %5d spilled %5d bytes shared %3d %% occupancy  %s: %.50s\n",
                bad ? "FAILED" : "ok", registers[i], spilled[i], shared[i], 100 * waves[i] / most, $2, $3
        }
        END { exit failures || !built || named != built }'
}

family=navi21
most_waves=32
status=0
for target in gpu integrated minimal; do
    echo "==== the $target profile on $family"
    VK_ICD_FILENAMES=$driver RADV_FORCE_FAMILY=$family RADV_DEBUG=shaderstats,nocache \
        "$bench" --compile-only --target $target "$@" 2>&1 | judge $most_waves || status=1
done
exit $status
