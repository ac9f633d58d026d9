# shellcheck shell=bash
# What the benchmarks in ci/bench.d share. Each is called with a finished build, and works in a scratch directory.
set -euo pipefail
build=${1:?usage: $0 BUILD_DIRECTORY}
source_dir=$(<"$build/source.path")
# shellcheck disable=SC2034 # for the benchmarks
read -r -a targets <"$build/targets/.names"
# shellcheck source=tests/lib/one-host.sh
. "$source_dir/tests/lib/one-host.sh"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# seconds COMMAND...: its wall time. What it prints goes to the file `log`, and is shown if it fails.
seconds() {
    local start=${EPOCHREALTIME/[.,]/}
    "$@" >log 2>&1 </dev/null || { tail -n 20 log >&2 && echo "bench: failed: $*" >&2 && return 1; }
    ratio $((${EPOCHREALTIME/[.,]/} - start)) 1000000 3
}

# ratio A B [DIGITS]
ratio() {
    LC_ALL=C awk -v a="$1" -v b="$2" -v digits="${3:-1}" 'BEGIN { printf "%." digits "f\n", a / b }'
}

# The median of the numbers on standard input.
median() {
    LC_ALL=C sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}
