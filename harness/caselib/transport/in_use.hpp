// Finds out which transport carries the messages between the ranks. A library that lacks the chosen one may silently
// take another, so this goes by what the process shows, and not by the settings that it was given.
#pragma once

#include <string>

namespace mpitcheck::sdk {

struct FoundTransport {
    std::string name; ///< empty if it cannot be told
    std::string evidence;

    /// Whether it takes receives and messages out of the library's hands, whose own queues then stay empty.
    bool matches_messages() const;
};

/// Collective. `through_tcp` says that messages were seen to come through a socket.
FoundTransport transport_in_use(bool through_tcp);

} // namespace mpitcheck::sdk
