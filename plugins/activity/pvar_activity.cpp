#include "plugins/activity/pvar_activity.hpp"

#include <utility>

namespace mpitcheck::sdk {
namespace {

std::optional<Activity> known;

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

Activity PvarWatch::play(const std::function<void(const Movement&)>& look)
{
    Activity activity;
    const auto read_before = [](Item& item) { item.last = item.handle.read(); };
    play_catalogue([&] { for_each(read_before); },
                   [&](const Catalogued& workload) {
                       for_each([&](Item& item) {
                           const Reading before = std::exchange(item.last, item.handle.read());
                           Workloads& movers = activity[item.pvar.index];
                           if (!item.last.same_as(before))
                               movers.push_back(&workload);
                           look({item.pvar, workload, before, item.last});
                       });
                   });
    return activity;
}

const Activity& find_pvar_activity()
{
    if (!mpi_active())
        return known.emplace();
    if (owns("workload.watched") || !true_on_all_ranks(known.has_value())) {
        PvarWatch watch(pvars());
        watch.start();
        known = watch.play([](const Movement&) {});
        watch.stop();
    }
    return *known;
}

void move(const Pvar& pvar)
{
    if (known && known->contains(pvar.index) && !known->at(pvar.index).empty())
        return play_together(few_of(known->at(pvar.index)));
    const Aside aside;
    stir();
}

} // namespace mpitcheck::sdk
