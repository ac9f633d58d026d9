# Reads the offsets that the suite marked, those that MPICH's tests marked, and lines of "OFFSET FUNCTION FILE:LINE".
# A line counts as reached if one of the blocks that begin on it is.
FNR == 1 { ++input }
input == 1 { by_suite[$1]; next }
input == 2 { by_own[$1]; next }
# Headers are not src/mpi_t, and qmpi_register.c serves another interface.
$3 ~ /src\/mpi_t\/[a-z_]+\.c:/ && $3 !~ /qmpi_register/ {
    line = $3
    sub(/.*\//, "", line)
    function_of[line] = $2
    if ($1 in by_suite) { suite_lines[line]; entered[$2] }
    if ($1 in by_own) own_lines[line]
}

function row(name) {
    return sprintf("%-20s %6d %6d %4.0f%% %6d %4.0f%%", name, total[name], suite[name], 100 * suite[name] / total[name],
                   own[name], 100 * own[name] / total[name])
}

function tally(name, line) {
    ++total[name]
    suite[name] += line in suite_lines
    own[name] += line in own_lines
}

END {
    for (line in function_of) {
        split(line, parts, ":")
        tally(parts[1], line)
        tally("all", line)
    }
    printf "%-20s %6s %12s %12s\n", "", "lines", "suite all", "MPICH's own"
    fflush()
    for (file in total) if (file != "all") print row(file) | "sort"
    close("sort")
    print row("all")
    print "\nFunctions that the suite does not enter:"
    fflush()
    for (line in function_of) if (!(function_of[line] in entered)) print "  " function_of[line] | "sort -u"
    close("sort -u")
    if (!list_lines) exit
    print "\nLines that it does not reach:"
    fflush()
    for (line in function_of) if (!(line in suite_lines)) print "  " line " " function_of[line] | "sort -V"
}
