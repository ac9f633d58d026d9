# shellcheck shell=bash
# For tests that end a run of misbehave/slow/endless, whose two ranks write their ids and their children's to `pids`.

# eventually COMMAND...: true once that is, within a minute.
eventually() {
    for _ in {1..600}; do
        "$@" && return
        sleep 0.1
    done
    return 1
}

ranks_started() {
    [[ -f pids && $(wc -l <pids) == 4 ]]
}

# gone PID...
gone() {
    local pid
    for pid; do
        [[ ! -e /proc/$pid ]] || grep -qs '^State:.Z' "/proc/$pid/status" || return 1
    done
}

ranks_gone() {
    local pids
    ranks_started && mapfile -t pids <pids && eventually gone "${pids[0]}" "${pids[2]}"
}

all_gone() {
    local pids
    ranks_started && mapfile -t pids <pids && eventually gone "${pids[@]}"
}
