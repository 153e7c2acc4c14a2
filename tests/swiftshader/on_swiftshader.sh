#!/bin/sh
# Runs a test with SwiftShader as the only driver, or skips it if `./dev test` has found none.
# usage: on_swiftshader.sh PROGRAM [ARGUMENT...]
if [ ! -f "$VK_ICD_FILENAMES" ]; then
    echo "there is no $VK_ICD_FILENAMES; see ./dev --help" >&2
    exit 77
fi
exec "$@"
