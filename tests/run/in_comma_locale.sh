#!/bin/sh
# Runs a command in a German locale, which is made for it, as few machines have one installed.
set -eu
LOCPATH=$(mktemp -d)
trap 'rm -rf "$LOCPATH"' EXIT
if ! localedef -i de_DE -f ISO-8859-1 "$LOCPATH/de_DE"; then
    echo "skipped: install the package locales" >&2
    exit 77
fi
export LOCPATH
LC_ALL=de_DE "$@"
