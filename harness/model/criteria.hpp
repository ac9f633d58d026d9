// What users hold results against: the expectations of a suite and the known findings of a baseline.
#pragma once

#include "harness/model/value.hpp"

#include <optional>

namespace mpitcheck {

struct Expectation {
    std::string where; ///< file:line
    std::string case_pattern;
    std::optional<int> rank, np;

    std::string value; ///< either a value's name, and its bounds
    std::optional<Datum> min, max;
    std::vector<Datum> one_of; ///< `equals` is a list of one

    std::string call; ///< or a call, and the classes that it may return
    std::string subject;
    std::vector<std::string> error_classes;
};

/// The texts that tell which findings it is for are patterns, apart from `rule`; an empty one matches anything.
struct KnownFinding {
    std::string where; ///< file:line
    std::string rule, actual;
    std::string case_pattern, subject, call;
    std::string reason;
    bool flaky = false;
    std::string datatype; ///< of the subject
    std::string cause;    ///< a name that the entries of one bug share
    std::string needs;    ///< something that the build offers, such as "pvar runtime_spc_*"
    std::string output, state;
    int share = 100;      ///< it holds if at most this percentage of the subjects of a case have the finding
    std::string upstream; ///< the address of its issue or its fix
    std::string fixed_in; ///< the first release with that fix
    std::string transport;

    bool operator==(const KnownFinding&) const = default;
};

/// A call that generated programs leave out, since it damages the process. It excuses no finding.
struct Avoided {
    std::string where; ///< file:line
    std::string rule, call, subject, datatype, needs, reason;

    bool operator==(const Avoided&) const = default;
};

/// A rule that some case must go on checking, in every run that launches this case at this rank count.
struct Exercised {
    std::string where; ///< file:line
    std::string rule, case_id;
    int np = 1;
    std::string transport; ///< that is chosen for the case; empty for none

    bool operator==(const Exercised&) const = default;
};

/// The variables and event types of a build, as "cvar NAME", "pvar NAME" and "event NAME"; nothing if it was not asked.
using Offers = std::optional<std::vector<std::string>>;
/// The case that records them, as values named `offers`.
constexpr const char* offers_case = "inventory/offers";
/// A run that has this case also lists them.
constexpr const char* names_case = "mpit-vars/cvar/names";

struct Baseline {
    std::string file; ///< empty: no baseline
    std::string family, versions;
    std::vector<KnownFinding> known;
    std::vector<Exercised> exercised;
    std::vector<Avoided> avoided;
};

} // namespace mpitcheck
