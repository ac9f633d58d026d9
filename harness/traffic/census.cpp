#include "harness/traffic/census.hpp"

#include "harness/traffic/monitoring_names.hpp"

#include <string>

namespace mpitcheck {
namespace {

void measure_nothing(ProfileHeader& header, const std::string& reason)
{
    header.measured = {};
    header.notes.push_back("nothing was measured: " + reason);
}

void assess_wrappers(const Census& census, ProfileHeader& header)
{
    if (census.ranks_spoiled != 0)
        measure_nothing(header,
                        "a call could not be booked, for lack of memory or because the library refused a query");
    else if (census.ranks_with_unseen_fortran != 0)
        measure_nothing(header, "this library's Fortran bindings go around the wrappers");
    else if (census.ranks_with_late_fortran != 0)
        header.notes.emplace_back("Fortran bindings were loaded after MPI_Init, so calls through them may be missing; "
                                  "add them to LD_PRELOAD");
}

// The wrappers count beside monitoring, which shows where that is switched off or blind.
void assess_monitoring(const Census& census, Channel channel, ProfileHeader& header)
{
    const std::string name = name_of(channel);
    const Flow counted = census.by_monitoring[channel], made = census.by_wrappers[channel];
    if (census.ranks_without_pvars[channel] != 0) {
        header.measured[channel] = false;
        header.notes.push_back(name + " was not measured: the library has no readable " +
                               monitoring_pvars[channel].messages + "; the source pmpi needs none");
    } else if (counted.messages == 0 && made.messages != 0) {
        header.measured[channel] = false;
        header.notes.push_back(name + " was not measured: monitoring saw none of the program's " + to_string(made) +
                               "; the source pmpi does");
    } else if (counted != made && census.ranks_spoiled + census.ranks_with_unseen_fortran == 0) {
        header.notes.push_back(name + ": monitoring counted " + to_string(counted) +
                               " where the program's own calls make " + to_string(made));
    }
}

} // namespace

ProfileHeader assess(const Census& census)
{
    ProfileHeader header;
    header.ranks = static_cast<int>(census.ranks);
    header.source = census.ranks_using_monitoring == 0 ? "pmpi" : "monitoring";
    if (census.ranks_using_monitoring == 0)
        assess_wrappers(census, header);
    else if (census.ranks_using_monitoring != census.ranks)
        measure_nothing(header, "the ranks count with different sources");
    else
        for (Channel channel : channels)
            assess_monitoring(census, channel, header);
    if (census.messages_outside_world != 0)
        header.notes.push_back(std::to_string(census.messages_outside_world) +
                               " messages to processes outside MPI_COMM_WORLD are left out");
    return header;
}

} // namespace mpitcheck
