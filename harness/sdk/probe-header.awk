# See probe-header.

function has(name) { return (name in macro) || (name in word) }
function truth(condition) { return condition ? "true" : "false" }

# A call of a function that may be a macro, or nothing if the header lacks it.
function sample(name, base) {
    if (!(base in arguments) || !has(name))
        return "nullptr"
    if (base == "MPI_Comm_f2c")
        return has("MPI_Comm_c2f") ? "[] { return " name "(MPI_Comm_c2f(MPI_COMM_SELF)) == MPI_COMM_SELF ? 1.0 : 0.0; }" : "nullptr"
    return "[] { return static_cast<double>(" name "(" arguments[base] ")); }"
}

BEGIN {
    arguments["MPI_Wtime"] = arguments["MPI_Wtick"] = arguments["MPI_Comm_f2c"] = ""
    arguments["MPI_Aint_add"] = arguments["MPI_Aint_diff"] = "MPI_Aint(4096), MPI_Aint(24)"
    arguments["MPI_Comm_c2f"] = "MPI_COMM_SELF"
    print "// Generated from mpi.h by probe-header."
    if (what == "calls")
        print "#pragma once\n#pragma GCC system_header"
    else
        print "#pragma GCC diagnostic ignored \"-Wdeprecated-declarations\"\n#define OMPI_SKIP_MPICXX 1\n#define MPICH_SKIP_MPICXX 1\n#include <mpi.h>\n#include <mpitcheck/header_facts.hpp>"
}

part == "macros" {
    sub(/\(.*/, "", $2)
    macro[$2] = 1
}

part == "text" {
    gsub(/"[^"]*"/, "")
    count = split($0, words, /[^A-Za-z0-9_]+/)
    for (i = 1; i <= count; ++i)
        word[words[i]] = 1
}

/^#/ || (part == "functions" && !/^MPI_/) { next }

part == "declarations" && what == "calls" && !has($1) {
    word[$1] = 1
    $1 = "extern \"C\""
    print
}

part == "constants" && what == "calls" && $5 != "-" {
    # A stand-in equals nothing that a library returns.
    if (!has($1))
        print "#define " $1 " ((" $5 ")" (-9000 - FNR) ")"
    if ($2 != "handle" && $2 != "other")
        listed[$2] = listed[$2] " X(" $1 ")"
}

part == "constants" && what == "facts" {
    constants = constants sprintf("    {\"%s\", \"%s\", \"%s\", %s, %s, %s},\n", $1, $2, $3, truth(has($1)),
                                  has($1) ? "(long long)(" $1 ")" : 0, $4 == "-" ? -1 : $4)
}

part == "functions" && what == "calls" && ($1 in word) && !($1 in macro) &&
    $1 !~ /_(c2f|f2c|toint|fromint)$|^MPI_(Aint_|Wti|Pcontrol)/ {
    print "MPITCHECK_SITE(" $1 ")\n#define " $1 "(...) MPITCHECK_TRACED(" $1 ")(__VA_ARGS__)"
}

part == "functions" && what == "facts" {
    twin = "P" $1
    plain = ($1 in word) && (twin in word) && !($1 in macro) && !(twin in macro)
    functions = functions sprintf("    {\"%s\", \"%s\", %s, {%s, %s, %s}, {%s, %s, %s}, %s},\n", $1, $2, truth($3 == "optional"),
                                  truth(has($1)), truth($1 in macro), sample($1, $1),
                                  truth(has(twin)), truth(twin in macro), sample(twin, $1),
                                  plain ? "__is_same(decltype(" $1 "), decltype(" twin "))" : "true")
}

END {
    if (what == "calls") {
        for (group in listed)
            print "#define MPITCHECK_EACH_" toupper(group) "(X)" listed[group]
        exit
    }
    for (name in macro)
        classes[name] = 1
    for (name in word)
        classes[name] = 1
    print "using namespace mpitcheck::sdk;\nstatic const HeaderConstant constants[] = {\n" constants
    for (name in classes)
        if (name ~ /^MPI_ERR_[A-Z_]+$/ && name != "MPI_ERR_LASTCODE")
            printf "    {\"%s\", \"error\", \"3.0\", true, %s, -1},\n", name, name
    print "};\nstatic const HeaderFunction functions[] = {\n" functions "};"
    print "extern \"C\" const HeaderFacts* mpitcheck_header_facts()\n{"
    print "    static const HeaderFacts facts{constants, functions};\n    return &facts;\n}"
}
