#!/bin/sh
# Generates the build system. With --autoconf, as Automake's rebuild rule calls it, only the configure script.
set -eu
cd "$(dirname "$0")"

missing=
for pair in autoconf:autoconf automake:automake libtoolize:libtool pkg-config:pkg-config; do
    command -v "${pair%:*}" >/dev/null || missing="$missing ${pair#*:}"
done
if [ -n "$missing" ]; then
    echo "autogen.sh: a git checkout needs these packages, which are missing:$missing" >&2
    exit 1
fi
if [ ! -w . ]; then
    echo "autogen.sh: cannot write to $PWD; run autogen.sh once as its owner, or use a release tarball" >&2
    exit 1
fi

if [ "${1-}" != --autoconf ]; then
    libtoolize --quiet --copy
    aclocal
    automake --add-missing --copy
fi
autoconf -o configure.generated
# Automake's rules go by the age of the committed script.
touch configure
