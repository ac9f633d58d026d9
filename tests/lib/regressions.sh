# shellcheck shell=bash disable=SC2154
# For tests that give a real library a regression of fixtures/preloads/regressions.c. Source it after tap.sh.

# use_target NAME: sets `library` to the flags that run on it with that preload. False if the build has no such target.
use_target() {
    [[ " ${targets[*]} " == *" $1 "* ]] || { skip "regressions of $1" "there is no such target" && return 1; }
    library=(--mpi "$1" --quiet --np 1 --preload "$(preload "$1" regressions)")
}

# with REGRESSION ARGUMENT...
with() {
    rm -f marker
    drive "${library[@]}" --env "REGRESSION=$1" --env "MARKER=$PWD/marker" "${@:2}"
}
