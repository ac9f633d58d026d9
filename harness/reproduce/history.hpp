// Which of a trace's calls can be left out. A shorter program must still be a legal one, or it would accuse a library
// that has no fault. So a call stays only if it finds things as it did in the trace: the interface open or closed, MPI
// in the same phase, its handles live or not, a pvar running or not.
#pragma once

#include "harness/reproduce/failure.hpp"

namespace mpitcheck::reproduce {

/// Positions in the trace, in order.
using Positions = std::vector<std::size_t>;

/// What calls have done to a process.
struct Standing {
    enum Phase : char { before, active, after };
    enum Life : char { unborn, live, ended };
    struct Thing {
        Life life = unborn;
        bool running = false, ever_started = false;
        std::optional<std::size_t> session;
    };

    int depth = 0;
    Phase phase = before;
    std::map<std::size_t, Thing> things; ///< by their position in Trace::objects

    /// Takes it that the call succeeded.
    void apply(const Call& call, const Trace& trace);
};

/// Calls come and go in parts: a single call with the one that frees what it made, or a whole exchange of messages.
/// A part is known by the position of its first call.
class History {
public:
    explicit History(const Failure& failure);

    /// Ever more of the trace, from the least that the failing call needs to all of it.
    std::vector<Positions> guesses() const;
    /// The calls of these parts, without those whose state would differ from the trace. None if that of the failure
    /// would.
    std::optional<Positions> calls_of(const Positions& parts) const;
    Positions parts_of(const Positions& calls) const;
    /// Whether a part only asks, so that no check of a value can depend on it.
    bool only_asks(std::size_t part) const;

private:
    void find_parts();
    std::string situation(const Standing& standing, std::size_t position) const;
    Positions with_what_they_need(std::set<std::size_t> parts) const;

    const Failure& failure_;
    const std::vector<Call>& calls_;
    std::vector<std::size_t> part_of_; ///< for each call that may be used
    std::map<std::size_t, Positions> parts_;
    std::vector<std::string> situations_;
    std::set<std::size_t> pinned_; ///< calls without which there is no finding
};

/// Whether C can be written for it. `in_callback` makes an event's instance available.
bool is_printable(const Call& call, const Trace& trace, bool in_callback);

} // namespace mpitcheck::reproduce
