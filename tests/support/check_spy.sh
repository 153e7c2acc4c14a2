#!/usr/bin/env bash
# usage: check_spy.sh LIBRARY SPY VULKAN_HEADER
# Every Vulkan function that the library calls, and that can fail, has a stand-in in the spy.
set -euo pipefail

names() {
    grep -oE '\bvk[A-Z]\w+' | sort -u
}

called=$(nm --undefined-only "$1" | names)
spied=$(nm --defined-only "$2" | names)
fallible=$(grep '^VKAPI_ATTR VkResult' "$3" | names)
missing=$(comm -12 <(echo "$called") <(echo "$fallible") | comm -23 - <(echo "$spied"))
if [[ -n $missing ]]; then
    echo "spy.c lacks: $missing" >&2
    exit 1
fi
