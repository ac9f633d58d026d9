# shellcheck shell=bash
# For the tests that run the cases against the reference provider. Source it after tap.sh.
# shellcheck disable=SC2154 # tap.sh sets targets, mpitcheck and the directories

# The newest header has the most to exercise.
host=
for target in "${targets[@]}"; do
    if [[ -e $(module "$target" fixtures/faults) && $(manifest "$target" runtime_only) != yes ]]; then
        [[ -n $host ]] && grep -q '"MPI_T_ERR_NOT_ACCESSIBLE", .* false' "$build_dir/targets/$target/header-facts.cpp" && continue
        host=$target
    fi
done
if [[ -z $host ]]; then
    skip "the reference provider" "it needs a target of MPICH 4 or later"
    exit 0
fi
provider=$(module "$host" fixtures/provider)
# shellcheck disable=SC2034 # for the tests
faults=$(module "$host" fixtures/faults)
# A jq filter of findings. MPICH 4.0 itself dies of these arguments, in calls that the provider has no part in.
# shellcheck disable=SC2034
not_of_mpich='select(.rule == "pmpi.workload.ends" and
    (.subject | test("^MPI_(Isendrecv.* at MPI_BOTTOM|(Isendrecv|File_).* beyond an int),")) | not)'

# on_provider DIRECTORY VERSION ARGUMENT...: `mpitcheck run` with no baseline; VERSION is - for the header's.
on_provider() {
    local directory=$1 claim=()
    [[ $2 == - ]] || claim=(--env "MPITCHECK_PROVIDER_VERSION=$2")
    "$mpitcheck" run --mpi "$host" --no-baseline --quiet --out "$directory" "${claim[@]}" "${@:3}" --preload "$provider" \
        >"$directory.txt" 2>&1 </dev/null
}

# tells_apart FILE: the generated program fails, and passes without the fault.
tells_apart() {
    "$source_dir/tests/lib/tells-apart" "$build_dir/targets/$host" "$1"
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
