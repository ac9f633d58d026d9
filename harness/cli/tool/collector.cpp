#include "harness/cli/tool/checks.hpp"

#include <algorithm>

namespace mpitcheck {

Sightings Collector::unseen(Sightings sightings) const
{
    std::erase_if(sightings, [&](const auto& sighting) { return seen_.contains(sighting.first); });
    return sightings;
}

void Collector::add(const Sightings& sightings, const Ground& ground, const std::string& trigger,
                    const std::string& excuse)
{
    for (auto [identity, finding] : unseen(sightings)) {
        // What is excused here may yet show where it is not.
        if (!seen_.insert(excuse.empty() ? identity : "excused " + identity).second)
            continue;
        finding.on_provider = ground.is_provider;
        finding.variants = ground.variants;
        finding.trigger = trigger.empty() ? finding.trigger : trigger;
        finding.what += excuse.empty() ? "" : "; " + excuse;
        const bool only_warns = !excuse.empty() || !fails(catalogue_.get(finding.rule).level);
        std::vector<ToolFinding>& list = only_warns ? verdict_.warnings : verdict_.failures;
        // The compiler may have made several calls of one.
        const auto is_same = [&finding = finding](const ToolFinding& it) {
            return it.rule == finding.rule && it.function == finding.function && it.location == finding.location;
        };
        if (std::ranges::none_of(list, is_same))
            list.push_back(finding);
    }
}

} // namespace mpitcheck
