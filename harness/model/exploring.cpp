#include "harness/model/exploring.hpp"

#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

bool is_misuse(const std::string& rule)
{
    return glob_match_any({"*.bad-*", "*.misuse", "errors.invalid-arguments", "init.not-initialized"}, rule);
}

} // namespace

bool is_a_death(const std::string& actual)
{
    return glob_match_any({"SIG*", "*xit(*", "timeout", "killed", "MPI_Abort*", "fatal error*"}, actual) ||
           glob_match(actual, "SIGSEGV");
}

std::vector<Hazard> hazards_of(const Baseline& baseline)
{
    std::vector<Hazard> hazards;
    const auto add = [&](const auto& entry) {
        const Hazard hazard{entry.rule, entry.call, entry.subject, entry.datatype};
        if (std::ranges::count(hazards, hazard) == 0)
            hazards.push_back(hazard);
    };
    std::ranges::for_each(baseline.avoided, add);
    for (const KnownFinding& entry : baseline.known) {
        // An entry that only its case narrows is about the earlier calls of that case, which a hazard cannot state.
        const bool is_exact =
            !entry.subject.empty() || !entry.datatype.empty() || fits(entry.case_pattern, explorer_case);
        if (is_a_death(entry.actual) && !is_misuse(entry.rule) && !entry.flaky && is_exact && entry.transport.empty())
            add(entry);
    }
    return hazards;
}

bool depends_on_build(const Baseline& baseline)
{
    const auto has_needs = [](const auto& entry) { return !entry.needs.empty(); };
    return std::ranges::any_of(baseline.known, has_needs) || std::ranges::any_of(baseline.avoided, has_needs);
}

std::string hazards_text(const std::vector<Hazard>& hazards)
{
    std::vector<std::string> texts;
    for (const Hazard& hazard : hazards) {
        std::vector parts{hazard.rule, hazard.call, hazard.subject, hazard.datatype};
        for (std::string& part : parts)
            std::ranges::replace_if(
                part, [](char letter) { return letter == ':' || letter == ';'; }, '?');
        while (parts.size() > 1 && parts.back().empty())
            parts.pop_back();
        texts.push_back(join(parts, ":"));
    }
    return texts.empty() ? "nothing" : join(texts, ";");
}

std::vector<Hazard> parse_hazards(std::string_view text)
{
    std::vector<Hazard> hazards;
    if (text.empty() || text == "nothing")
        return hazards;
    for (const std::string& item : split(text, ';')) {
        std::vector<std::string> parts = split(item, ':');
        parts.resize(4);
        hazards.push_back({parts[0], parts[1], parts[2], parts[3]});
    }
    return hazards;
}

} // namespace mpitcheck
