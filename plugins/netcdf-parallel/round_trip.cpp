#include "plugins/netcdf-parallel/round_trip.hpp"

#include "plugins/netcdf-parallel/damage.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <climits>

namespace mpitcheck::io {
namespace {

using namespace sdk;

constexpr const char* written_values = "the values that were written";

Storage storage_for(const Scenario& scenario)
{
    const Combination& choices = scenario.choices;
    const bool unlimited = choices.variable == Variable::record;
    return {.format = scenario.format,
            .collective = choices.access == Access::collective,
            .unlimited = unlimited,
            .compressed = scenario.compressed,
            .in_one_piece = choices.layout == Layout::appends || (choices.layout == Layout::slabs && !unlimited),
            .shape = chosen_shape(),
            .variation = scenario.variation};
}

} // namespace

Extent chosen_shape()
{
    const auto size = [](const char* name) { return static_cast<std::size_t>(integer_param(name)); };
    return {size("slabs"), size("rows"), size("columns")};
}

RoundTrip::RoundTrip(const Scenario& scenario, const Workspace& workspace)
    : scenario_(scenario), workspace_(workspace), storage_(storage_for(scenario)),
      dataset_(make_dataset(storage_, workspace)),
      team_(scenario.choices.communicator), division_{storage_.shape, team_.size, scenario.choices.layout,
                                                      scenario.choices.idle, scenario.variation},
      asked_(hints_for(scenario.choices.tuning, team_.size, elements(storage_.shape) * sizeof(int))),
      written_(share_for(writes() ? share_of(team_.rank, division_) : std::vector<Box>{}, true)),
      read_(share_for(boxes_to_read(), false))
{
}

bool RoundTrip::reads() const
{
    return scenario_.serial_reopen ? rank() == rank_count() - 1 : team_.present();
}

RoundTrip::Share RoundTrip::share_for(std::vector<Box> boxes, bool filled) const
{
    Share share{std::move(boxes)};
    try {
        for (const Box& box : share.boxes) {
            if (elements(box.count) > INT_MAX / sizeof(int))
                cannot_judge("a rank's share of the variable is above 2 GiB; use more ranks or smaller sizes");
            share.values.push_back(filled ? values_in(box) : std::vector<int>(elements(box.count)));
            // Libraries refuse a null pointer even for no elements.
            share.values.back().reserve(1);
        }
    } catch (const std::bad_alloc&) {
        cannot_judge("not enough memory for a rank's share of the variable; use more ranks or smaller sizes");
    }
    return share;
}

std::vector<Box> RoundTrip::boxes_to_read() const
{
    if (!reads())
        return {};
    if (!scenario_.serial_reopen)
        return share_to_read(team_.rank, division_);
    std::vector<Box> slabs;
    slabs.reserve(storage_.shape[0]);
    for (std::size_t slab = 0; slab < storage_.shape[0]; ++slab)
        slabs.push_back({{slab, 0, 0}, {1, storage_.shape[1], storage_.shape[2]}});
    return slabs;
}

void RoundTrip::create()
{
    if (writes())
        dataset_->create(team_.comm, asked_.handle, team_.size);
}

void RoundTrip::write()
{
    for (std::size_t i = 0; i < written_.boxes.size(); ++i) {
        note_progress();
        dataset_->write(written_.boxes[i], written_.values[i].data());
    }
    if (scenario_.choices.sequence == Sequence::sync)
        read_after_sync();
}

/// First no rank reads anything, and then all but one.
void RoundTrip::read_after_sync()
{
    // MPI shows a write to other ranks, and so a write that was left to an aggregator, after sync, barrier and sync.
    note_progress();
    dataset_->sync();
    rendezvous();
    dataset_->sync();
    note_progress();
    const Box nothing{.stride = written_.boxes.front().stride};
    const Box box = team_.rank == team_.size / 2 ? written_.boxes.front() : nothing;
    Share found = share_for({box}, false);
    dataset_->read(nothing, found.values.front().data());
    dataset_->read(box, found.values.front().data());
    under("io.round-trip", "");
    if (elements(box.count) > 0)
        EXPECT(found.values.front() == written_.values.front(), written_values, "other values",
               describe_damage(box, found.values.front(), division_) + "; that was after a sync, with the file open");
}

void RoundTrip::close()
{
    if (writes())
        dataset_->close();
}

void RoundTrip::open()
{
    if (scenario_.choices.sequence == Sequence::reported_hints)
        dataset_->open(team_.comm, Info(reported_hints(team_.comm, asked_.handle, workspace_)).handle);
    else if (reads())
        dataset_->open(scenario_.serial_reopen ? MPI_COMM_NULL : team_.comm, asked_.handle);
}

void RoundTrip::check_metadata()
{
    if (reads())
        dataset_->check_metadata(team_.size);
}

void RoundTrip::read()
{
    for (std::size_t i = 0; i < read_.boxes.size(); ++i) {
        note_progress();
        dataset_->read(read_.boxes[i], read_.values[i].data());
    }
}

/// Says whether it is the file that is wrong, or the reading.
std::string RoundTrip::read_again_alone(const Box& box) const
{
    if (scenario_.serial_reopen)
        return "";
    const std::unique_ptr<Dataset> alone = make_dataset(storage_, workspace_);
    std::vector<int> found(elements(box.count));
    alone->open(MPI_COMM_NULL, MPI_INFO_NULL);
    alone->read(box, found.data());
    alone->close();
    return found == values_in(box) ? "; without MPI-IO it reads right, so the read is at fault"
                                   : "; it is wrong in the file itself";
}

std::size_t RoundTrip::check_values()
{
    if (reads())
        dataset_->close();
    std::size_t checked = 0;
    for (std::size_t i = 0; i < read_.boxes.size(); ++i) {
        const Box& box = read_.boxes[i];
        const std::vector<int>& found = read_.values[i];
        if (found.empty())
            continue;
        note_progress();
        std::string damage;
        if (found != values_in(box)) {
            workspace_.blame_if_unfit();
            damage = describe_damage(box, found, division_) + read_again_alone(box);
        }
        under("io.round-trip", "");
        EXPECT(damage.empty(), written_values, "other values", damage);
        checked += found.size();
    }
    return checked;
}

void round_trip(const Scenario& scenario, Workspace& workspace)
{
    note_progress();
    RoundTrip trip(scenario, workspace);
    trip.create();
    trip.write();
    trip.close();
    rendezvous();
    note_progress();
    trip.open();
    trip.check_metadata();
    trip.read();
    trip.check_values();
    workspace.next_file();
}

} // namespace mpitcheck::io
