// What the driver and the plugin `mpit-explore` agree on: its case, and the calls that its programs avoid.
#pragma once

#include "harness/model/criteria.hpp"
#include "harness/model/finding.hpp"

namespace mpitcheck {

/// Runs one program. Its parameters are those of explore::Recipe, and `avoid`.
constexpr const char* explorer_case = "mpit-explore/program";
/// As `avoid`: the hazards of the baseline of the run. The case records what that was, as `avoided`.
constexpr const char* avoid_known = "known";

/// A call that kills the process. Each text but the rule is a pattern, and an empty one matches anything.
struct Hazard {
    std::string rule, call, subject, datatype;

    bool operator==(const Hazard&) const = default;
};

/// Whether the `actual` of a baseline entry stands for a crash or a hang.
bool is_a_death(const std::string& actual);

/// What the baseline says to avoid, and the crashes and hangs that it knows to come whenever their call is made.
std::vector<Hazard> hazards_of(const Baseline& baseline);

/// Whether some entry holds only for builds with certain variables or event types.
bool depends_on_build(const Baseline& baseline);

/// "RULE:CALL:SUBJECT:DATATYPE;...", or "nothing". A : or ; in a pattern becomes a ?.
std::string hazards_text(const std::vector<Hazard>& hazards);
std::vector<Hazard> parse_hazards(std::string_view text);

} // namespace mpitcheck
