// What queue-reader tells the plugin after one look at a rank.
#pragma once

#include "plugins/msgq/interface.hpp"

#include <string>
#include <vector>

namespace mpitcheck::msgq {

struct ShownCommunicator {
    mqs::Address id = 0;
    mqs::Word rank = 0, size = 0;
    std::string name;
    std::vector<int> group;                 ///< empty if the library does not tell
    bool queue_is_known = false;            ///< false if it has no information on the queue that was asked for
    std::vector<mqs::Operation> operations; ///< in that queue
};

/// Why a look did not get to its end.
struct Fault {
    std::string rule; ///< empty if it did
    std::string subject, expected, actual, detail;
};

struct Answer {
    std::string unavailable; ///< why no debugger could look here, which is no fault of the library's
    std::string error;       ///< what went wrong in the reader itself
    Fault fault;
    std::string library, version;
    std::vector<std::string> missing_functions;
    std::vector<std::string> unknown_fields; ///< that the library has asked for in vain
    std::vector<ShownCommunicator> communicators;
};

/// As one line.
std::string encode(const Answer& answer);
Answer decode_answer(const std::string& line);

/// The request for a look at the communicators alone. Any other is the number of a queue.
constexpr int no_queue = -1;

} // namespace mpitcheck::msgq
