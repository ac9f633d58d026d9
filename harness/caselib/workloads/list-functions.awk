# See list-functions.

function callable(name) { return (name in arity) && !(name in macro) }

function print_object(name,    large, names) {
    if (name in macro)
        return
    print "#undef " name
    large = name "_c"
    names = "{{\"" name "\", nullptr, nullptr}, {\"P" name "\", nullptr, nullptr}}"
    if (!callable(name))
        print "inline constexpr routing::Undeclared " name "{\"" name "\"};"
    else if (callable(large) && (large in listed))
        print "inline routing::Function<decltype(::" name "), decltype(::" large ")> " name "{" names ", &" large ".names};"
    else
        print "inline routing::Function<decltype(::" name ")> " name "{" names "};"
}

function print_wrapper(name,    i, parameters, arguments) {
    for (i = 0; i < arity[name]; ++i) {
        parameters = parameters (i == 0 ? "" : ", ") "Parameter<decltype(" name "), " i "> a" i
        arguments = arguments ", a" i
    }
    print "WRAPPER(" name ", (" parameters ")" arguments ")"
}

part == "macros" {
    sub(/\(.*/, "", $2)
    macro[$2] = 1
}

# One declaration at a time. Parameters that are functions have a typedef, so they bring no parentheses.
part == "text" {
    gsub(/"[^"]*"/, "")
    gsub(/[ \t\n]+/, " ")
    if (match($0, /[ *]MPI_[A-Z][a-z0-9_]* ?\([^()]*\)/) && $0 !~ /typedef/) {
        split(substr($0, RSTART + 1, RLENGTH - 2), parts, / ?\( ?/)
        arity[parts[1]] = parts[2] ~ /^(void ?)?$/ ? 0 : split(parts[2], unused, ",")
    }
}

part == "functions" && /^MPI_/ {
    listed[$1] = $0
    functions[++count] = $1
}

END {
    print "// Generated from mpi.h by list-functions.\n#pragma GCC system_header"
    # An ordinary form refers to its large-count form, which follows it in the table.
    for (i = count; i > 0; --i) {
        if (what == "objects")
            print_object(functions[i])
        else if (callable(functions[i]) && listed[functions[i]] !~ / variadic /)
            print_wrapper(functions[i])
    }
}
