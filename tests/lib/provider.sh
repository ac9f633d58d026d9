# shellcheck shell=bash
# For the tests that run the cases against the reference provider. Source it after tap.sh.
# shellcheck disable=SC2154 # tap.sh sets targets and mpitcheck

# The newest header has the most to exercise.
host=
for target in "${targets[@]}"; do
    if [[ -e $(module "$target" fixtures/provider) && $(manifest "$target" runtime_only) != yes ]]; then
        [[ -n $host ]] && grep -q '"MPI_T_ERR_NOT_ACCESSIBLE", .* false' "$build_dir/targets/$target/header-facts.cpp" && continue
        host=$target
    fi
done
if [[ -z $host ]]; then
    skip "the reference provider" "it needs a target of MPICH 4 or later"
    exit 0
fi
provider=$(module "$host" fixtures/provider)
faults=$(module "$host" fixtures/faults)

# What Debian's MPICH 4.0 gets wrong in its header, which no preloaded library can mend.
# shellcheck disable=SC2034 # for the tests
header_faults='["MPI_T_BIND_MPI_SESSION", "MPI_T_ERR_NOT_ACCESSIBLE"]'

# on_provider DIRECTORY VERSION ARGUMENT...: `mpitcheck run` with no baseline; VERSION is - for the header's.
on_provider() {
    local directory=$1 claim=()
    [[ $2 == - ]] || claim=(--env "MPITCHECK_PROVIDER_VERSION=$2")
    "$mpitcheck" run --mpi "$host" --no-baseline --quiet --out "$directory" "${claim[@]}" "${@:3}" --preload "$provider" \
        >"$directory.txt" 2>&1 </dev/null
}

# The cases that take a second rank for its traffic alone. The provider counts the calls of one rank just as well, and
# ranks that spin would slow each other down where several runs share the cores.
mapfile -t traffic_cases < <("$mpitcheck" list cases --mpi "$host" --suite standard --json |
    jq -r '.[] | select(.np == [2] and .least_np == 1 and (.id | test("^mpit-|/tool_interface$"))) | .id')

# suite_of CASE...: a suite of these cases, with those for traffic on one rank.
suite_of() {
    local id
    for id; do
        printf '[[run]]\ncases = ["%s"]\n' "$id"
        [[ " ${traffic_cases[*]} " != *" $id "* ]] || echo 'np = [1]'
    done
}

# provider_suite [PATTERN...]: a suite of the MPI_T plugins, less those cases, the generated orders, the robustness
# cases, which cannot fail, and the calls of every other function, which the provider has no part in.
provider_suite() {
    local traffic unwanted
    printf -v traffic '"%s", ' "${traffic_cases[@]}"
    printf -v unwanted '"%s", ' "*/misuse/*" "mpit-vars/named/*" "mpit-vars/*order/*" "pmpi/both_names/*" \
        "pmpi/intercepted/*" "pmpi/fortran/*_program" "pmpi/fortran/*_twins" "$@"
    cat <<END
[[run]]
cases = ["mpit-vars/*", "mpit-threads/*", "mpit-events/*", "pmpi/*"]
exclude = [$traffic $unwanted]
params = { milliseconds = 0, threads = 2 }

[[run]]
cases = [$traffic]
exclude = ["*_with_counters"]
np = [1]
END
}

# tells_apart FILE: the generated program, built and launched as its comment says, fails; and passes without the fault.
tells_apart() {
    local program=${1%.c} words
    "$build_dir/targets/$host/mpicc" -Wall -Werror "$1" -o "$program" || return
    mapfile -t words < <(sed -n 's/^ *mpiexec //p' "$1" | xargs printf '%s\n')
    words=(timeout 20 "$(manifest "$host" launcher)" "${words[@]::${#words[@]}-1}" "$program")
    ! "${words[@]}" </dev/null && "${words[@]/#MPITCHECK_FAULT=*/MPITCHECK_FAULT=}" </dev/null
}

# alterations fault|history|variant: lines of name, rule and version.
alterations() {
    LD_PRELOAD=$faults MPITCHECK_FAULT=list /bin/true | awk -F'\t' -v kind="$1" '$1 == kind { print $2, $3, $4 }'
}

# in_parallel FUNCTION: calls it with the words of each line of standard input, on as many cores as there are.
in_parallel() {
    local words
    while read -r -a words; do
        while (($(jobs -pr | wc -l) >= $(nproc))); do wait -n; done
        "$1" "${words[@]}" &
    done
    wait
}
