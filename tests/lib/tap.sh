# shellcheck shell=bash
# For the end-to-end tests, tests/*.test: TAP output, a scratch directory to work in, and a way to run the driver.
# A test runs in the build directory: `../tests/NAME.test`, or `tests/NAME.test` in a tree built in place.
set -uo pipefail

build_dir=$PWD
source_dir=$(<"$build_dir/source.path")
read -r -a targets <"$build_dir/targets/.names"
mpitcheck=$build_dir/mpitcheck
scratch=$(mktemp -d "${TMPDIR:-/tmp}/mpitcheck-test.XXXXXX")
cd "$scratch" || exit 99
points=0
failures=0
status=0
: >stdout
: >stderr
finish() {
    local code=$?
    echo "1..$points"
    cd / && chmod -R u+w "$scratch" && rm -rf "$scratch"
    exit $((failures > 0 ? 1 : code))
}
trap finish EXIT
export source_dir targets

# shellcheck source=tests/lib/quick-launches.sh
. "$source_dir/tests/lib/quick-launches.sh"

# check NAME COMMAND...: one test point. On failure it shows what the last `run` printed.
check() {
    local name=$1
    shift
    points=$((points + 1))
    if "$@" >check.log 2>&1; then
        echo "ok $points - $name"
    else
        echo "not ok $points - $name"
        failures=$((failures + 1))
        { echo "failed: $*" && cat check.log && echo "last exit status: $status" && tail -n 40 stdout stderr; } |
            cut -c1-300 | sed 's/^/# /'
    fi
}

skip() {
    points=$((points + 1))
    echo "ok $points - $1 # SKIP $2"
}

# A test that reads no JSON sets without_jq before it sources this.
if [[ -z ${without_jq-} ]] && ! command -v jq >/dev/null; then
    check "jq is installed (Debian: jq)" false
    exit 1
fi

# run COMMAND...: leaves the files stdout and stderr, and $status.
run() {
    "$@" >stdout 2>stderr </dev/null
    status=$?
}

# drive ARGUMENT...: `mpitcheck run`, into the directory out.
drive() {
    run "$mpitcheck" run --out out "$@"
}

# ends STATUS [PATTERN...]: the last run exited so, and printed something that matches each extended regex.
ends() {
    local pattern
    [[ $status == "$1" ]] || return 1
    for pattern in "${@:2}"; do
        grep -qE -- "$pattern" stdout stderr || { echo "not printed: $pattern" && return 1; }
    done
}

# silent COMMAND...: it succeeds and prints nothing. For a command that lists what is wrong.
silent() {
    local printed
    printed=$("$@") || return
    [[ -z $printed ]] || { echo "$printed" && return 1; }
}

# holds FILTER [FILE]: the jq filter is true of out/results.json.
holds() {
    jq -e "$1" "${2:-out/results.json}" >/dev/null
}

# case_is ID FILTER: there is a result for that case, and the jq filter is true of each.
case_is() {
    jq -e --arg id "$1" "[.runs[].cases[] | select(.id == \$id)] | length > 0 and all($2)" out/results.json >/dev/null ||
        { jq -c --arg id "$1" '.runs[].cases[] | select(.id == $id) | del(.findings[].trail)' out/results.json && return 1; }
}

subcommands() {
    "$mpitcheck" --help | sed -n '/^Subcommands/,/^Examples/s/^  \([a-z]*\) .*/\1/p'
}

# rules_with_cases ARGUMENT...: the whole catalogue as JSON, each rule with those of its cases that the arguments select.
rules_with_cases() {
    "$mpitcheck" list rules --json | jq --slurpfile selected <("$mpitcheck" list cases --json "$@") '
        ($selected[0] | INDEX(.id)) as $known | map(.cases |= map(select($known[.])))'
}

# module TARGET NAME: the path of a shared object that the target built, such as fixtures/misbehave.
module() {
    echo "$build_dir/targets/$1/$(dirname "$2")/.libs/$(basename "$2").so"
}

# preload TARGET NAME: builds fixtures/preloads/NAME.c for the target, and prints the path of that library.
preload() {
    "$build_dir/targets/$1/mpicc" -shared -fPIC "$source_dir/fixtures/preloads/$2.c" -ldl -o "$2-$1.so" && echo "$PWD/$2-$1.so"
}

# manifest TARGET KEY: launcher, wrapper, family, plugin...
manifest() {
    sed -n "s/^$2=//p" "$build_dir/targets/$1/manifest"
}

# True in a build with --enable-sanitizers.
sanitized() {
    grep -q '^SANITIZER_FLAGS = .' "$build_dir/Makefile"
}
