// The cases behind `mpitcheck vars --activity`. They record KIND/INDEX/tried for what they watched and
// KIND/INDEX/activity/NUMBER for each workload that affected it, and judge nothing.
#include "harness/caselib/activity/event_activity.hpp"
#include "harness/caselib/activity/pvar_activity.hpp"

#include <utility>

using namespace mpitcheck::sdk;

namespace {

void record_tried(const Area& area, int index)
{
    record(fmt::format("{}/{}/tried", area.name, index), "yes");
}

void record_affected(const Area& area, int index, const std::string& workload)
{
    static int number = 0;
    record(fmt::format("{}/{}/activity/{}", area.name, index, number++), workload);
}

void record_table(const Area& area, const Activity& activity)
{
    for (const auto& [index, list] : activity) {
        record_tried(area, index);
        for (const Catalogued* workload : list)
            record_affected(area, index, workload->name);
    }
}

CASE("activity", with_traffic(), auxiliary(), race())
{
    const Activity of_pvars = true_on_all_ranks(pvars().empty()) ? Activity{} : find_pvar_activity();
    const std::vector<EventType> types = listed_event_types();
    const Activity of_events = true_on_all_ranks(types.empty()) ? Activity{} : find_event_activity(types);
    record_table(pvar_area(), of_pvars);
    record_table(event_area(), of_events);
    record("complete", true);
}

CASE("activity_of_start_and_end", auxiliary(), race(), bare(), one_rank())
{
    std::map<int, std::size_t> heard;
    listen_around_mpi([&](const char* call, const std::list<Listener>& listeners) {
        for (const Listener& listener : listeners) {
            const int index = listener.type().index;
            if (std::exchange(heard[index], listener.callbacks()) < listener.callbacks())
                record_affected(event_area(), index, call);
        }
    });
    record("complete", true);
}

} // namespace
