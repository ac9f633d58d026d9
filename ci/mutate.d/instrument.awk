# Prints a C file with every mutant in it, switched off, and each line where it was. Appends a row for each mutant to the
# file `list`: its number, which comes after `number`, its place as FILE:LINE:CHANGE, and `part`.
#
#   drop    A statement is left out: a call, an assignment, a jump, or a loop that a macro makes
#   invert  The condition of an `if` is inverted
#   bound   The first <, <=, > or >= of an `if` or a loop is off by one

function add(change) {
    printf "%d\t%s:%d:%s\t%s\n", ++number, name, FNR, change, part >>list
    return number
}

# The line without its comments, strings and continuation mark.
function code_of(line,    text, at) {
    gsub(/"([^"\\]|\\.)*"|'([^'\\]|\\.)'/, "\"\"", line)
    while ((at = index(line, in_comment ? "*/" : "/*")) > 0) {
        if (!in_comment) text = text substr(line, 1, at - 1)
        line = substr(line, at + 2)
        in_comment = !in_comment
    }
    if (!in_comment) text = text line
    sub(/[ \t]*(\/\/.*|\\)?$/, "", text)
    sub(/^[ \t]+/, "", text)
    return text
}

function is_statement(code) {
    # The jumps at a function's own level only lead to its end.
    if (code ~ /^(return|goto|break|continue)[ ;(]/) return $0 ~ /^(      |\t)/
    if (code ~ /^(if|else|for|while|do|switch|case|default|void|int|char|__attribute__)([^A-Za-z0-9_]|$)/) return 0
    # Items of an enumeration, declarations, and what has no effect in a correct library.
    if (code ~ /^[^(]*,$/) return 0
    if (code ~ /^[A-Za-z0-9_]+([ *]+[A-Za-z_]| *\*)/ || code ~ /^[A-Za-z_]*(_DECL|[Aa]ssert|ASSERT|_DBG_|OUTPUT|output|PRINT_)/) return 0
    sub(/^\(void\) */, "", code)
    return code ~ /^[A-Za-z_(*+-]/ && code ~ /[(=]|\+\+|--/
}

FNR == 1 { printf "#include \"%s\"\n#line 1\n", switch_header }

{
    began_in_comment = in_comment
    code = code_of($0)
    if (code ~ /^#/ && code !~ /^# *define/) code = ""
    may_begin = has_ended && !began_in_comment && $0 ~ /^[ \t]+[^ \t\/]/
    if (has_ended && code != "") is_control = code ~ /^(\} *)?(else +)?(if|for|while) *\(/
    if (may_begin && is_control && code != "" && match($0, / [<>]=? /)) {
        sign = substr($0, RSTART + 1, RLENGTH - 2) ~ /^(<|>=)$/ ? "" : "-"
        $0 = substr($0, 1, RSTART + RLENGTH - 1) sign "mutant_is_on(" add("bound") ") + " substr($0, RSTART + RLENGTH)
    }
    if (may_begin && code ~ /^(\} *)?(else +)?if *\(/)
        sub(/if/, "MUTANT_IF(" add("invert") ")")
    else if (may_begin && is_statement(code))
        sub(/^[ \t]+/, "&MUTANT_DROP(" add("drop") ") ")
    print
    if (code == "") next
    parentheses = code
    open += gsub(/\(/, "", parentheses)
    open -= gsub(/\)/, "", parentheses)
    if ($0 ~ /^\}/) open = 0
    has_ended = open == 0 && code !~ /= *\{$/ && (code ~ /([;{}]|else)$|^(case .*|[a-z_]+):$/ || (is_control && code ~ /\)$/))
}
