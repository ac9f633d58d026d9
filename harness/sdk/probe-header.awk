# See probe-header.

function has(name) { return (name in macro) || (name in word) }
function has_trait(trait) { return index($0 " ", " " trait " ") }
function truth(condition) { return condition ? "true" : "false" }

# A call of a function that may be a macro, or nothing if the header lacks it.
function sample(name, base) {
    if (!(base in arguments) || !has(name))
        return "nullptr"
    if (base == "MPI_Comm_f2c")
        return has("MPI_Comm_c2f") ? "[] { return " name "(MPI_Comm_c2f(MPI_COMM_SELF)) == MPI_COMM_SELF ? 1.0 : 0.0; }" : "nullptr"
    return "[] { return static_cast<double>(" name "(" arguments[base] ")); }"
}

# The C type of an argument in the table's c= field.
function parameter(argument,    parts) {
    split(argument ":int:int", parts, ":")
    if (parts[1] ~ /^(out|array)$/)
        return parts[3] "*"
    if (parts[1] ~ /^(created|freed)$/)
        return types[parts[2]] "*"
    if (parts[1] ~ /^(released|callback|constant)$/ && parts[2] in types)
        return types[parts[2]]
    return parts[1] in types ? types[parts[1]] : "int"
}

function declare_function(    count, list, i, text) {
    match($0, / c=[^ ]*/)
    count = split(substr($0, RSTART + 3, RLENGTH - 3), list, ",")
    for (i = 1; i <= count; ++i)
        text = text (i > 1 ? ", " : "") parameter(list[i])
    print "extern \"C\" int " $1 "(" text ");"
    word[$1] = 1
}

# `definition` stands in where mpi.h lacks the type.
function declare_type(stem, name, definition) {
    types[stem] = name
    if (!has(name))
        print "using " name " = " definition ";"
}

function declare_types() {
    types["text"] = "const char*"
    types["length"] = "int*"
    types["value_in"] = "const void*"
    types["value_out"] = types["object"] = types["heard"] = "void*"
    types["comm"] = "MPI_Comm"
    types["errhandler"] = "MPI_Errhandler"
    types["group"] = "MPI_Group"
    types["info"] = "MPI_Info"
    types["enumeration"] = "MPI_T_enum"
    types["cvar_handle"] = "MPI_T_cvar_handle"
    types["session"] = "MPI_T_pvar_session"
    types["handle"] = "MPI_T_pvar_handle"
    declare_type("mpi_session", "MPI_Session", "struct mpitcheck_session*")
    declare_type("registration", "MPI_T_event_registration", "struct mpitcheck_registration*")
    declare_type("instance", "MPI_T_event_instance", "struct mpitcheck_instance*")
    declare_type("safety", "MPI_T_cb_safety", "int")
    declare_type("ordering", "MPI_T_source_order", "int")
    declare_type("on_event", "MPI_T_event_cb_function", "void(MPI_T_event_instance, MPI_T_event_registration, MPI_T_cb_safety, void*)")
    declare_type("on_free", "MPI_T_event_free_cb_function", "void(MPI_T_event_registration, MPI_T_cb_safety, void*)")
    declare_type("on_loss", "MPI_T_event_dropped_cb_function", "void(MPI_Count, MPI_T_event_registration, int, MPI_T_cb_safety, void*)")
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

part == "functions" && what == "calls" && FNR == 1 { declare_types() }

/^#/ || (part == "functions" && !/^MPI_/) { next }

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

part == "functions" && what == "calls" && !has($1) && (/^MPI_T_/ || has_trait("stand-in")) { declare_function() }

part == "functions" && what == "calls" && ($1 in word) && !($1 in macro) && !has_trait("untraced") {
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
