#include "harness/caselib/activity/pvar_activity.hpp"

#include <utility>

namespace mpitcheck::sdk {
namespace {

std::optional<Activity> known_activity;

} // namespace

PvarWatch::PvarWatch(const std::vector<Pvar>& list)
{
    // Before any handle exists, or it would not be a trial without a tool.
    working_workloads();
    sweep(list, [&](const Pvar& pvar) {
        if (pvar.datatype != MPI_CHAR)
            items_.emplace_back(session_, pvar);
    });
}

void PvarWatch::for_each(const std::function<void(Item&)>& body)
{
    items_.remove_if([&](Item& item) { return !with_subject(item.pvar.subject, [&] { body(item); }); });
}

void PvarWatch::start()
{
    for_each([](const Item& item) { item.handle.start(); });
}

void PvarWatch::stop()
{
    for_each([](const Item& item) { item.handle.stop(); });
}

// A level, such as the length of a queue, must be read during a workload: it falls back by the end. A sum stays.
void PvarWatch::read_within_workload()
{
    constexpr std::size_t enough = 100;
    for (Item& item : items_) {
        if (item.pvar.is_sum() || item.readings.size() > enough ||
            MPI_T_pvar_read(session_, item.handle, item.buffer.data()) != MPI_SUCCESS)
            continue;
        if (Reading now = item.handle.reading_of(item.buffer); !now.same_as(item.readings.back()))
            item.readings.push_back(std::move(now));
    }
}

Activity PvarWatch::play(const std::function<void(const Movement&)>& look)
{
    Activity activity;
    const auto before = [&] { for_each([](Item& item) { item.readings = {item.handle.read()}; }); };
    const auto after = [&](const Catalogued& workload) {
        for_each([&](Item& item) {
            item.readings.push_back(item.handle.read());
            bool moved = false;
            for (std::size_t i = 1; i < item.readings.size(); ++i) {
                moved = moved || !item.readings[i].same_as(item.readings[i - 1]);
                look({item.pvar, workload, item.readings[i - 1], item.readings[i]});
            }
            Workloads& movers = activity[item.pvar.index];
            if (moved)
                movers.push_back(&workload);
        });
    };
    play_catalogue(before, after, [this] { read_within_workload(); });
    return activity;
}

const Activity& find_pvar_activity()
{
    if (!mpi_active())
        return known_activity.emplace();
    if (owns("workload.watched") || !true_on_all_ranks(known_activity.has_value())) {
        PvarWatch watch(pvars());
        watch.start();
        known_activity = watch.play([](const Movement&) {});
        watch.stop();
    }
    return *known_activity;
}

void move(const Pvar& pvar)
{
    if (known_activity && known_activity->contains(pvar.index) && !known_activity->at(pvar.index).empty())
        return play_together(few_of(known_activity->at(pvar.index)));
    const Aside aside;
    stir();
}

} // namespace mpitcheck::sdk
