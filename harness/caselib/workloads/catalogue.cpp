#include "harness/caselib/workloads/catalogue.hpp"

#include "harness/caselib/workloads/participant.hpp"

#include <mpitcheck/handles.hpp>

namespace mpitcheck::workloads {
namespace {

// Below every eager limit, and above them all.
constexpr int small = 100, large = 300'000;

Workload to_itself(int in_flight)
{
    return measured(fmt::format("{} messages to itself", in_flight),
                    [in_flight](Participant& self) { sdk::stir(in_flight, self.comm); });
}

std::vector<Catalogued> gather()
{
    std::vector<Catalogued> all;
    const auto add = [&](Family family, int least_ranks, const std::vector<Workload>& list) {
        for (const Workload& workload : list)
            all.push_back({workload, family, least_ranks});
    };
    // Few in flight, then many, then few again, so that levels pass their marks and come back.
    add(Family::messages, 1,
        {to_itself(2), unexpected_messages(small), expected_messages(small), to_itself(64), unexpected_messages(large),
         expected_messages(large), ring(), all_to_all(), null_peer(), derived_datatype()});
    add(Family::messages, 1, combined_sends());
    add(Family::messages, 2, join({partitioned_transfers(), completions()}));
    add(Family::messages, 2, {transfer({.any_source = true, .any_tag = true})});
    for (const Form form : {Form::blocking, Form::nonblocking, Form::persistent})
        add(Family::messages, 2, join({transfers(form, small), transfers(form, large)}));
    for (const Form form : {Form::blocking, Form::nonblocking, Form::persistent}) {
        add(Family::collectives, 1, collectives(form));
        add(Family::collectives, 2, neighborhood_collectives(form, Topology::line));
    }
    add(Family::collectives, 1, {broadcast(large)});
    for (const Epoch epoch : {Epoch::fence, Epoch::general_active, Epoch::lock, Epoch::lock_all})
        add(Family::one_sided, 1, one_sided_epochs(epoch));
    add(Family::one_sided, 1, one_sided_calls());
    add(Family::one_sided, 2, scattered_one_sided_calls());
    add(Family::files, 1, file_accesses(sdk::launch_directory()));
    add(Family::objects, 1, object_lives(sdk::claims("4.0")));
    return all;
}

} // namespace

const std::vector<Catalogued>& catalogue()
{
    static const std::vector<Catalogued> all = gather();
    return all;
}

} // namespace mpitcheck::workloads
