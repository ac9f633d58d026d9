#include "harness/caselib/workloads/functions/whole_catalogue.hpp"

#include "harness/caselib/workloads/functions/lists.hpp"

namespace mpitcheck::workloads {
namespace {

std::vector<Catalogued> gather()
{
    std::vector<Catalogued> all = catalogue();
    const auto add = [&](Family family, int least_ranks, const std::vector<Workload>& list) {
        for (const Workload& workload : list)
            all.push_back({workload, family, least_ranks});
    };
    const std::string directory = sdk::launch_directory();
    add(Family::messages, 2, further_messages());
    add(Family::messages, 1, request_calls());
    add(Family::collectives, 1, reduction_operations());
    add(Family::messages, 2, unfriendly_messages());
    add(Family::intercommunicators, 3, messages_between_groups());
    for (const Form form : {Form::blocking, Form::nonblocking, Form::persistent}) {
        add(Family::collectives, 1, collectives_in_place(form));
        add(Family::intercommunicators, 3, collectives_between_groups(form));
    }
    add(Family::one_sided, 1, window_calls());
    add(Family::files, 1, join({file_calls(directory), file_errors(directory)}));
    add(Family::datatypes, 1, join({datatype_constructors(), datatype_queries()}));
    add(Family::objects, 1, join({group_calls(), topology_calls(), attribute_calls()}));
    add(Family::objects, 2, communicator_calls());
    add(Family::environment, 1,
        join({info_calls(), environment_calls(), error_calls(directory), handle_conversions(directory),
              session_calls()}));
    add(Family::tool_interface, 1, join({variable_calls(), event_calls()}));
    return all;
}

} // namespace

const std::vector<Catalogued>& whole_catalogue()
{
    static const std::vector<Catalogued> all = gather();
    return all;
}

} // namespace mpitcheck::workloads
