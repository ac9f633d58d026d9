# Reads survivors.tsv, the tries, and the chosen mutants. Exits with 1 if a survivor is not listed.
FILENAME == ARGV[1] { if ($0 !~ /^#/) kind[$1] = substr($0, index($0, "\t") + 1); next }
FILENAME == ARGV[2] {
    if ($2 == "own") has_own_tests = 1
    if ($3 != 0) failed[$1, $2 == "own" ? "own" : "ours"]
    next
}
{
    ++tried
    by_own += ($2, "own") in failed
    if (($2, "ours") in failed) ++caught
    else if ($2 in kind) ++listed[kind[$2]]
    else unlisted[++missed] = $2
}

END {
    printf "%s: caught %d of %d, and %d of the %d that are not listed as invisible\n", title, caught, tried, caught, caught + missed
    if (has_own_tests) printf "  MPICH's own tests caught %d\n", by_own
    fflush()
    for (name in listed) printf "  %4d %s\n", listed[name], name | "sort -rn"
    close("sort -rn")
    for (i = 1; i <= missed; ++i) print "  survived: " unlisted[i] | "sort -V"
    close("sort -V")
    exit missed > 0
}
