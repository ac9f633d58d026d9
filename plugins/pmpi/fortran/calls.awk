# Writes a Fortran module with one subroutine for each routine of functions.txt and each of its two names, which makes
# that call with its own arguments. None of them is ever run. See build-probes.
#
# A subroutine is named plain_ROW_FORM or twin_ROW_FORM. Form 0 is the standard's. A library's own interface may differ
# from that, and its twin must be asked for all the same, so there are forms near it: of a subroutine, with one argument
# left out or made an integer; of a function, with its type declared by the caller; of a _cptr overload, by that name.
# The units are:
#   main, cptr    form 0 by both names; `cptr` has the rows whose names end so
#   near          the other forms by the MPI name, where form 0 was refused
#   near_twins    by the PMPI name: the first of those that was accepted, or form 1 where only the twin was refused

function declaration(type, name,    shape) {
    if (sub(/\[\]\[\]$/, "", type))
        shape = "3,2"
    else if (sub(/\[\]$/, "", type))
        shape = "2"
    if (type == "status")
        type = f08 ? "f08_status" : "f_status"
    if (type == "f_status")
        shape = "MPI_STATUS_SIZE" (shape ? "," shape : "")
    if (type == "buf" || (type == "bufptr" && !f08))
        shape = "2"
    if (type ~ /_function/)
        return (f08 ? "procedure(MPI_" type ")" : "external") " :: " name
    if (type in types)
        return types[type] " :: " name (shape ? "(" shape ")" : "")
    # What is left is a handle.
    return (f08 ? "type(MPI_" type ")" : "integer") " :: " name (shape ? "(" shape ")" : "")
}

function near_forms(    types_in) {
    return $NF ~ /\)$/ ? 2 * split($NF, types_in, ",") : f08 ? 0 : 1
}

# The comment tells build-probes to which call the lines below it belong.
function write_call(name, form,    probe, parts, arguments, count, i, list, lines) {
    probe = (name ~ /^P/ ? "twin_" : "plain_") FNR "_" form
    if (probe in refused)
        return
    split($NF, parts, /[()]/)
    count = split(parts[2], arguments, ",")
    for (i = 1; i <= count; ++i) {
        if (parts[3] == "" && !cptr && form == i)
            continue
        list = list (list == "" ? "" : ",") "a" i
        lines = lines declaration(form == count + i ? "int" : arguments[i], "a" i) "\n"
    }
    # Names in _c and _cptr are overloads of the plain name, unless they differ only in their callbacks.
    if ($NF !~ /_function_c/ && form == 0)
        sub(/_(c|cptr)$/, "", name)
    if (parts[3] == "")
        lines = lines "call "
    else
        lines = lines declaration(parts[3], form == 0 ? "answer" : "answer, " name) "\nanswer = "
    print "! " probe "\nsubroutine " probe "(" list ")\n" lines name "(" list ")\nend subroutine"
}

BEGIN {
    f08 = method == "mpi_f08"
    types["int"] = types["err"] = types["buf"] = types["f_status"] = "integer"
    types["aint"] = "integer(MPI_ADDRESS_KIND)"
    types["offset"] = "integer(MPI_OFFSET_KIND)"
    types["count"] = "integer(MPI_COUNT_KIND)"
    types["flag"] = "logical"
    types["double"] = "double precision"
    types["text"] = "character(len=max_text)"
    types["external"] = "external"
    types["f08_status"] = "type(MPI_Status)"
    types["c_ptr"] = "type(c_ptr)"
    types["baseptr"] = f08 ? types["c_ptr"] : types["aint"]
    types["bufptr"] = f08 ? types["c_ptr"] : "integer"

    print "module " unit "\nuse, intrinsic :: iso_c_binding, only: c_ptr"
    if (method != "mpif_h")
        print "use " method
    # A name that mpi_f08 lacks would otherwise link, to the procedure of mpif.h, which takes other arguments.
    print f08 ? "implicit none (type, external)" : "implicit none"
    if (method == "mpif_h")
        print "include 'mpif.h'"
    print "integer, parameter :: max_text = 8192\ncontains"
}

part == "refused" { refused[$1] }

part == "table" && !/^#/ && $NF ~ /^\(/ {
    name = $1 == "fortran" ? $2 : $1
    cptr = name ~ /_cptr$/
    if ((name ~ /_c$/ && !f08) || (cptr && method != "mpi") || ($NF ~ /f08_status/ && method == "mpif_h"))
        next
    if (unit == (cptr ? "cptr" : "main")) {
        write_call(name, 0)
        write_call("P" name, 0)
    } else if (unit ~ /^near/ && ("plain_" FNR "_0") in refused && name !~ /_(c|cptr)$/) {
        for (form = 1; form <= near_forms(); ++form) {
            if (unit == "near") {
                write_call(name, form)
            } else if (!(("plain_" FNR "_" form) in refused)) {
                write_call("P" name, form)
                next
            }
        }
    } else if (unit == "near_twins" && ("twin_" FNR "_0") in refused && !f08 && ($NF !~ /\)$/ || cptr)) {
        write_call("P" name, 1)
    }
}

END { print "end module" }
