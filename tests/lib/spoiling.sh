# shellcheck shell=bash
# For the tests that spoil single calls. Source it after tap.sh.
# shellcheck disable=SC2154 # tap.sh sets the directories

# spoiler TARGET tool|library: builds fixtures/preloads/spoil_one_call.cpp as that, and prints the path.
spoiler() {
    local directory=$build_dir/targets/$1 flags=(-std=c++20 -shared -fPIC -DMPICH_SKIP_MPICXX -DOMPI_SKIP_MPICXX)
    [[ $2 == tool ]] || flags+=(-DAS_LIBRARY)
    "$directory/mpicxx" "${flags[@]}" "-I$source_dir" "-I$directory/include" \
        "$source_dir/fixtures/preloads/spoil_one_call.cpp" -ldl -o "spoiling-$2.so" && echo "$PWD/spoiling-$2.so"
}

# called PREFIX [FILE]: the functions that the cases whose id begins so have called, one on each line.
called() {
    jq -r --arg prefix "$1" '.runs[].cases[] | select(.id | startswith($prefix))
        | .values[] | select(.name == "called") | .value | split(" ")[]' "${2:-out/results.json}" | sort -u
}

# blamed: the subjects of the failures, one on each line.
blamed() {
    jq -r '.runs[].cases[].findings[] | select(.level != "should" and (.unconfirmed | not)) | .subject' \
        out/results.json | sort -u
}

# unexplained TABLE: of the functions on standard input, leaves in unexplained.list those that no pattern in the table's
# first column matches. Prints the others as comments, with the reason from its second column.
unexplained() {
    : >unexplained.list
    local function pattern reason found
    while read -r function; do
        found=
        while IFS=$'\t' read -r pattern reason; do
            # shellcheck disable=SC2053 # it is a pattern
            [[ -n $found || $function != $pattern ]] || found=$reason
        done < <(tail -n +2 "$1")
        if [[ -n $found ]]; then echo "# $function: $found"; else echo "$function" >>unexplained.list; fi
    done
}
