# Holds the bugs that mpitcheck has told from evidence against those that the baselines name. The input is one run.

# Its findings, without those about invalid arguments, each with the name of its bug in the baseline.
def named: [.cases[].findings[] | select(.bug and .known) | .name = (.cause // .reason)];

def failing: select((.level == "must" or .level == "extension") and (.unconfirmed | not));

# Of a list of named findings: how many bugs there are by each count, and the names that share a bug.
def comparison: {
    by_evidence: (map(.bug) | unique | length),
    by_baseline: (map(.name) | unique | length),
    mixed: (group_by(.bug) | map(map(.name) | unique | select(length > 1)))
};
