// What the watcher knows of its process.
#pragma once

#include "harness/model/exploring.hpp"
#include "harness/model/watch_log.hpp"
#include "harness/watcher/handles.hpp"

#include <mutex>
#include <set>
#include <thread>

namespace mpitcheck::watch {

/// A call of MPI_T that the library has refused.
struct Refusal {
    std::string function, code;
    const void* caller;
    std::string trigger;          ///< as in a record
    std::optional<Word> datatype; ///< that a description has left in its output
};

/// The cvars, pvars, categories, event types or sources, as the tool has come to know them.
struct Area {
    int count = 0;       ///< at least
    std::set<int> known; ///< described to it, or found by name
    std::map<int, Refusal> refused;
    std::map<Word, Refusal> not_found; ///< by what a search for a name has left in place of an index
};

struct Process {
    Openings openings;
    std::string unusual_order; ///< the rule for the order of MPI_T and MPI, once that has left the usual one
    int openings_by_tool = 0, closings = 0;
    const void* last_opening = nullptr; ///< the return address of the tool's
    const void* last_closing = nullptr;
    bool opened_by_tool = false; ///< it made the first opening of those that last
    std::optional<Refusal> refused_opening;

    int thread_level = 0;              ///< the highest that these openings have provided
    std::set<std::thread::id> openers; ///< the threads that made them
    std::thread::id main_thread;       ///< that started MPI

    Handles handles;
    std::map<Word, Word> freed_at; ///< the token that was freed through each address, until another is made there
    std::set<Word> enumerations;
    std::map<std::string, Area> areas;
    std::optional<Refusal> last_refusal;    ///< unless the tool has gone on with other calls
    std::map<Word, Refusal> failed_handles; ///< by what the call has left in place of a handle

    std::map<Word, std::string> objects = library::predefined_objects(); ///< the kind that each handle last had

    const bool holds_open = std::getenv(hold_open_setting) != nullptr;
    const std::vector<Hazard> avoided = parse_hazards(std::getenv(avoid_setting) ? std::getenv(avoid_setting) : "");

    std::set<std::pair<std::string, const void*>> logged;
    std::map<const void*, bool> callers; ///< whether each is code of the tool
};

/// Never destroyed, since a tool may call from its last destructor. Only a dying process looks at it without the lock.
Process& unlocked_process();

/// Access to the process, for one thread at a time.
class Locked {
public:
    Locked();
    Process* operator->() const { return &unlocked_process(); }

private:
    std::unique_lock<std::recursive_mutex> lock_;
};

/// If the driver has asked for that, opens MPI_T for good. Only the first call does anything.
void hold_open_if_asked();

} // namespace mpitcheck::watch
