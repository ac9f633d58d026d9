// What a queue library shows, held against the state that the workload has made.
#pragma once

#include "plugins/msgq/answer.hpp"

namespace mpitcheck::msgq {

struct KnownCommunicator {
    std::string name;
    int rank = 0;           ///< of the inspected process
    std::vector<int> group; ///< the world rank of each member
};

/// A receive or a send of the inspected rank, or a message that has come to it.
struct KnownOperation {
    std::string communicator;
    int peer = 0; ///< as a rank of the world
    int tag = 0;
    int bytes = 0;
    bool any_source = false, any_tag = false;
    mqs::Address buffer = 0;
};

/// Each of `known` is shown once, with its size, rank and group, and an id of its own. Others may be shown too.
void check_communicators(const std::vector<KnownCommunicator>& known, const std::vector<ShownCommunicator>& shown);

/// Null unless one of that name is shown.
const ShownCommunicator* find_shown(const std::vector<ShownCommunicator>& shown, const std::string& name);

/// The operations of that communicator that can be the program's, and not the library's own.
std::vector<mqs::Operation> user_operations(const ShownCommunicator& shown);

/// `known` are the operations on that communicator, in the order in which they were started.
void check_operations(mqs::Queue queue, const KnownCommunicator& communicator, const std::vector<KnownOperation>& known,
                      const ShownCommunicator& shown);

/// Under `rule`: that many of the program's operations are shown.
void check_count(const std::string& rule, std::size_t count, const ShownCommunicator& shown);

/// "receives", "unexpected" or "sends", as in the ids of cases and rules.
const char* name_of(mqs::Queue queue);

} // namespace mpitcheck::msgq
