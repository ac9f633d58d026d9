// Makes ranks that share a core take turns quickly.
//
// Many libraries spin while they wait. A rank that waits for another on its core then burns its whole time slice, so
// every message costs milliseconds. The kernel also chooses anew whenever a thread wakes, so this keeps a thread on
// each core that does nothing but wake. The ranks themselves are not touched.
#pragma once

#include <thread>
#include <vector>

namespace mpitcheck {

/// The threads end with the list. There are none if each rank has a core, or if the ranks are too many for this to be a
/// small machine, since they may then be on other hosts.
std::vector<std::jthread> make_ranks_take_turns(int ranks);
/// The same for ranks that are known to share this host's cores.
std::vector<std::jthread> make_ranks_take_turns();

} // namespace mpitcheck
