# Writes what became of the calls of calls.awk, a line for each routine, with these fields between tabs: its name, its
# first version, "required" or "optional", and for the MPI name and then the PMPI name the symbols that a call needs
# and the error with which the compiler refused it. A twin has both if its caller must declare it.

part == "refused" {
    error[$1] = substr($0, index($0, "\t") + 1)
}

part == "code" && /^[0-9a-f]+ <.*>:$/ {
    probe = match($0, /(plain|twin)_[0-9]+_[0-9]+/) ? substr($0, RSTART, RLENGTH) : ""
    compiled[probe]
}

part == "code" && $2 ~ /^R_/ && tolower($3) ~ /mpi/ {
    sub(/[-+].*/, "", $3)
    symbols[probe] = symbols[probe] (symbols[probe] == "" ? "" : " ") $3
}

part == "table" && (("plain_" FNR "_0") in compiled || ("plain_" FNR "_0") in error) {
    for (form = 0; ("plain_" FNR "_" form) in error; ++form)
        ;
    if (!(("plain_" FNR "_" form) in compiled))
        form = 0
    plain = "plain_" FNR "_" form
    twin = "twin_" FNR "_" form
    if (symbols[twin] == "" && form == 0)
        symbols[twin] = symbols["twin_" FNR "_1"]
    first = $1 == "fortran" ? 2 : 1
    need = $1 == "fortran" && $4 == "optional" ? "optional" : "required"
    print $first "\t" $(first + 1) "\t" need "\t" symbols[plain] "\t" error[plain] "\t" symbols[twin] "\t" error[twin]
}
