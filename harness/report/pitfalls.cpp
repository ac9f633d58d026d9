#include "harness/report/pitfalls.hpp"

#include "harness/model/exploring.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <set>

namespace mpitcheck {
namespace {

/// The entries that give one reason.
struct Pitfall {
    std::string reason;
    std::set<std::string> calls, subjects, rules, transports;
    bool fatal = false;
};

std::vector<Pitfall> pitfalls_of(const Baseline& baseline, const Catalogue& catalogue)
{
    std::vector<Pitfall> pitfalls;
    for (const KnownFinding& entry : baseline.known) {
        const Rule rule = catalogue.get(entry.rule);
        if (rule.level == Level::robustness)
            continue;
        const std::string reason = entry.reason.empty() ? "This does not hold: " + rule.text : entry.reason;
        auto same = std::ranges::find(pitfalls, reason, &Pitfall::reason);
        if (same == pitfalls.end())
            same = pitfalls.insert(same, {reason});
        same->fatal = same->fatal || is_a_death(entry.actual);
        same->rules.insert(entry.rule);
        if (!entry.transport.empty())
            same->transports.insert(entry.transport);
        if (!entry.call.empty())
            same->calls.insert(entry.call);
        if (!entry.subject.empty() || !entry.datatype.empty())
            same->subjects.insert(entry.subject.empty() ? "variables of " + entry.datatype : entry.subject);
    }
    return pitfalls;
}

std::string listed(const std::set<std::string>& names)
{
    return join({names.begin(), names.end()}, ", ");
}

std::string item(const Pitfall& pitfall)
{
    std::string place = listed(pitfall.calls);
    if (!pitfall.subjects.empty())
        place += (place.empty() ? "on " : " on ") + listed(pitfall.subjects);
    if (!pitfall.transports.empty())
        place += " under " + listed(pitfall.transports);
    return fmt::format("    - {}\n      {}\n", printable(pitfall.reason),
                       printable(trim(fmt::format("{} [{}]", place, listed(pitfall.rules)))));
}

} // namespace

std::string pitfalls_text(const Baseline& baseline, const Catalogue& catalogue, bool with_wrong_answers)
{
    if (baseline.file.empty())
        return "  No baseline is for this library, so nothing is known of what a tool must avoid. `mpitcheck run` "
               "finds "
               "out.\n";
    std::string fatal, wrong;
    std::size_t wrong_count = 0;
    for (const Pitfall& pitfall : pitfalls_of(baseline, catalogue)) {
        (pitfall.fatal ? fatal : wrong) += item(pitfall);
        wrong_count += pitfall.fatal ? 0 : 1;
    }
    std::string text = fmt::format("  What a tool must avoid, since it crashes or hangs (from {}):{}{}",
                                   printable(baseline.file), fatal.empty() ? " nothing is known\n" : "\n", fatal);
    if (wrong_count > 0 && with_wrong_answers)
        text += "  What a tool cannot rely on:\n" + wrong;
    else if (wrong_count > 0)
        text += fmt::format("  What a tool cannot rely on: {}, which --verbose lists\n",
                            counted(wrong_count, "known wrong answer"));
    return text;
}

} // namespace mpitcheck
