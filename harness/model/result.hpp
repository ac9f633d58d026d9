// Judged results, as results.json holds them.
#pragma once

#include "harness/model/finding.hpp"
#include "harness/model/plan.hpp"

namespace mpitcheck {

struct CaseResult {
    std::string id;
    int np = 1;
    Status status = Status::error;
    bool known = false; ///< it has findings, and all of them are known
    double seconds = 0;
    std::vector<std::string> rules;
    std::int64_t checks = 0;
    std::string reason; ///< for a skip or an error
    std::vector<Value> values;
    std::vector<Finding> findings;  ///< those that stand, and the unconfirmed
    std::vector<Finding> set_aside; ///< those that are left to their owner, or excused by a control
    std::vector<CallTally> calls;
    std::map<std::string, std::int64_t> exercised; ///< checks by rule
    std::map<std::string, std::set<std::string>>
        subjects; ///< by rule: those checked, if a baseline or --subject names them
    std::map<std::string, std::int64_t> checks_on_subjects; ///< how many of the checks of a rule were on those
    std::map<std::string, std::int64_t> subject_counts;     ///< by rule: on how many subjects it was checked
    std::set<std::string>
        freedoms; ///< what the library did for every subject at once, and may, such as refusing a call
    std::vector<std::string> notes;
    Settings env, params;
    int repeat = 0;
    bool required = false;
    bool unplanned = false;    ///< it ran only to judge another case, and is in the results for its findings
    bool invalid_call = false; ///< as in CaseInfo
    std::string launch;        ///< the directory of its records and output, inside the run's
    std::string source;        ///< the directory or file that `explain` finds it in, which is not stored

    /// A failure that no baseline knows, or a required case that skipped; if `strict`, also a new warning.
    bool unexpected(bool strict) const;
    /// The worst of its findings, or `pass`.
    Status status_of_findings() const;
    /// The value that the case recorded under that name, if it is text.
    std::optional<std::string> text(std::string_view name) const;
};

/// What fails a run, and is no finding.
struct Unmet {
    static constexpr const char* expectation = "unmet";

    std::string where, case_id, text;
    std::string label = expectation; ///< or what has got worse, as `diff` labels it
};

/// The testable rules of the claimed version, and the other rules that cases checked, by id.
struct RuleTally {
    std::vector<std::string> held, broken, not_exercised;
    std::vector<std::string> undecided; ///< a failure was recorded, and not confirmed

    bool operator==(const RuleTally&) const = default;
};

/// How much of suite `standard` a run has judged, in cases. Both are 0 where that is not on record.
struct Coverage {
    std::size_t judged = 0, total = 0;
    std::vector<std::string> missing; ///< those that were selected, and not judged

    bool whole() const { return total > 0 && judged == total; }
};

struct Run {
    Library mpi;
    std::vector<CaseResult> cases;
    std::string baseline;
    std::vector<KnownFinding> fixed;
    std::vector<Unmet> unmet;
    RuleTally must, other;
    RuleTally debugger; ///< of the rules of the debugger interfaces, those that a case of the run cites
    Coverage coverage;
    Offers offers;
    RunOptions options;
    std::vector<std::string> command; ///< as in RunPlan
    Origin origin;
    std::vector<std::string> remarks;    ///< as in TargetPlan
    std::vector<OwnRule> own_rules;      ///< of the user's plugins
    std::vector<std::string> neighbours; ///< the versions that its findings were compared with, for want of a baseline
    std::string directory;               ///< where it was read from or written to, which is not stored

    /// Unexpected cases and unmet expectations; if `strict`, also the known findings that are fixed.
    std::size_t unexpected_count(bool strict) const;
    /// Whether the finding fails the run. Against a good run, a new warning does too.
    bool is_new_failure(const Finding& finding) const;
    bool has_new_failure() const;
    bool has_errors() const;
    /// Whether a new crash did not come back, or a new hang had only the short limit.
    bool has_undecided_death() const;
    /// Whether any case that was asked for did more than skip.
    bool has_judged_a_case() const;
    /// What was checked on each name that --subject matches.
    std::map<std::string, RuleTally> rules_by_subject() const;
};

struct Results {
    int format = format_version;
    std::vector<Run> runs;
    std::vector<std::string> incomplete; ///< why this is not all that was planned
    bool strict = false;

    /// The patterns of --subject under which nothing was checked on any library.
    std::set<std::string> unmatched_subjects() const;
};

} // namespace mpitcheck
