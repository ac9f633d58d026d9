# shellcheck shell=bash
# What the two halves of .ci/run share.

# stage NAME COMMAND...: also writes to the file $log, if that is set. A stage that fails counts as a failure itself,
# whatever it printed.
stage() {
    local name=$1 start=$SECONDS
    shift
    echo "=== $name"
    "$@" 2>&1 | tee -a "${log:-/dev/null}" || echo "FAIL: $name" | tee -a "${log:-/dev/null}"
    echo "=== $name took $((SECONDS - start)) s"
}
