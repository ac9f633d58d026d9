# shellcheck shell=bash
# MPICH's own tests of MPI_T, which `ci/install-mpi mpich-events` keeps in its prefix.

# own_tests PREFIX: builds them into the working directory, and prints a line for each: a program, a rank count, and words
# such as arg=1 and env=NAME=VALUE.
own_tests() {
    local tests=$1/reach/test program rest
    while read -r program rest; do
        [[ -e $program ]] ||
            "$1/bin/mpicc" -w "-I$tests/include" "$tests/mpi_t/$program.c" "$tests"/util/mtest{,_single,_common}.c -lm -o "$program"
        echo "$program $rest"
    done <"$tests/mpi_t/testlist"
}

# passes_own_test PREFIX LINE SECONDS: as in MPICH's own harness, a test must say that it had no errors.
passes_own_test() {
    local program ranks words word arguments=() settings output
    read -r program ranks words <<<"$2"
    mapfile -t settings <"$1/mpitcheck.env"
    for word in $words; do
        [[ $word == env=* ]] && settings+=("${word#env=}") || arguments+=("${word#arg=}")
    done
    output=$(env "${settings[@]}" "$1/bin/mpiexec" -n "$ranks" timeout --signal KILL "$3" "./$program" "${arguments[@]}" </dev/null 2>&1) &&
        [[ $output == *"No Errors"* ]]
}
