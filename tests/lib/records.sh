# shellcheck shell=bash
# generate_run DIRECTORY RANKS CASES: an output directory as one launch of that size leaves it, with 32 ranks on each host.
# Every case makes checks under three rules, tallies two calls and records a value; every 25th fails on all ranks.
generate_run() {
    local launch=$1/launches/generated/0001
    mkdir -p "$launch"
    jq -nc --argjson np "$2" --argjson cases "$3" '[range($cases) | {id: "generated/case_\(.)", $np}]
        | {format: 1, targets: [{jobs: ., description: {
              mpi: {name: "generated", family: "other", version: "1.0", standard: "4.0"},
              cases: map({id, rules: ["cvar.read.value"]})}}]},
          {$np, entries: map({job: .})}' | { read -r line && echo "$line" >"$1/run.json" && cat >"$launch/launch.json"; }
    echo '{"code":0}' >"$launch/end.json"
    : >"$1/launches/.complete"
    (cd "$launch" && awk -v ranks="$2" -v cases="$3" '
        function put(line) { gsub(/`/, "\"", line); print line >file }
        BEGIN {
            for (rank = 0; rank < ranks; rank++) {
                file = "rank-" rank ".state"
                printf "" >file
                close(file)
                file = "rank-" rank ".jsonl"
                put("{`type`:`start`,`rank`:" rank ",`size`:" ranks ",`text`:`node" int(rank / 32) "`}")
                put("{`type`:`world`,`rank`:" rank ",`size`:" ranks "}")
                for (entry = 0; entry < cases; entry++) {
                    put("{`type`:`begin`,`entry`:" entry "}")
                    put("{`type`:`value`,`value`:{`name`:`bytes`,`rank`:0,`value`:" rank * entry "}}")
                    if (entry % 25 == 0)
                        put("{`type`:`finding`,`finding`:{`rule`:`cvar.read.value`,`level`:`must`,`subject`:`variable_" entry \
                            "`,`call`:`MPI_T_cvar_read`,`expected`:`MPI_SUCCESS`,`actual`:`MPI_T_ERR_INVALID`," \
                            "`trail`:[`MPI_T_cvar_read(0x" 4096 + rank ", 0x7f00) = MPI_T_ERR_INVALID`]}}")
                    put("{`type`:`end`,`checks`:30,`exercised`:{`cvar.handle-alloc.count`:10,`cvar.handle-alloc.succeeds`:10," \
                        "`cvar.read.value`:10},`calls`:[{`call`:`MPI_T_cvar_handle_alloc`,`error_class`:`MPI_SUCCESS`,`count`:10}," \
                        "{`call`:`MPI_T_cvar_read`,`error_class`:`MPI_SUCCESS`,`count`:10}],`seconds`:" rand() "}")
                }
                put("{`type`:`teardown`}")
                put("{`type`:`closed`}")
                close(file)
            }
        }')
}
