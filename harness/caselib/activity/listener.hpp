// Registrations whose callbacks only take notes, in memory that is there beforehand, so that they are fit for every
// safety level. Cases judge the notes afterwards. No event has to come, so silence is never a finding.
#pragma once

#include "harness/caselib/common/phases.hpp"

#include <atomic>

namespace mpitcheck::sdk {

struct EventType : Entity {
    int bind;
    std::vector<MPI_Datatype> datatypes;
    std::vector<MPI_Aint> displacements;
};
/// None before MPI 4.
std::vector<EventType> listed_event_types();
/// The same, and skips if there is none.
std::vector<EventType> event_types();

struct EventSource {
    bool ordered;
    MPI_Count rate, limit; ///< of its timestamps

    /// Two timestamps can be told apart from a step across the wrap only while less than half the range passes.
    bool can_order_within(double seconds) const
    {
        return static_cast<double>(rate) * seconds < static_cast<double>(limit) / 2;
    }
    bool precedes(MPI_Count one, MPI_Count other) const { return one < other && other - one < limit / 2; }
};
/// Nothing for an index that is no source.
std::optional<EventSource> source_at(int index);

/// Lowest first; only the standard ABI fixes their values.
const std::array<MPI_T_cb_safety, 4>& safety_levels();
/// The position among those, or -1.
int rank_of(MPI_T_cb_safety level);

struct Heard {
    enum Kind { event, dropped, freed } kind;
    std::size_t turn; ///< among the callbacks of all listeners
    int function;     ///< which of the callback functions ran
    MPI_T_event_registration registration;
    MPI_T_cb_safety safety;
    void* user_data;
    int source, source_code;
    MPI_Count losses; ///< that a dropped handler is told of
    MPI_Count timestamp;
    int timestamp_code;
    std::atomic<bool> complete;
};

class Listener : boost::noncopyable {
public:
    /// Runs inside the first callback of its kind, and must suit the safety level that it is given.
    using Probe = std::function<void(MPI_T_event_instance, const Heard&)>;

    /// Binds to `comm` if the type binds to a communicator.
    explicit Listener(const EventType& type, MPI_Comm comm = MPI_COMM_WORLD, MPI_Info hints = MPI_INFO_NULL);
    ~Listener();

    const EventType& type() const { return type_; }
    MPI_T_event_registration handle() const { return handle_; }
    /// Both kinds of callback come in several functions, numbered 0 to 4, each with its own user data.
    int listen(int level, int function) const;
    /// A NEED for one function at each level, numbered like the level.
    void listen_at_every_level() const;
    int stop_listening(int level) const;
    /// 0 or 1, or -1 for none.
    int handle_losses(int function) const;
    int free(bool with_callback);
    /// The registration was freed by other means.
    void forget() { live_ = false; }
    void set_probe(Probe probe, Heard::Kind kind = Heard::event) const;
    /// From now on, its callbacks make no call and take no note.
    void only_count() const;

    void* user_data(int function) const;
    /// The notes so far, oldest first.
    std::vector<const Heard*> heard() const;
    std::size_t count(Heard::Kind kind, int function = -1) const;
    /// How many callbacks have run, noted or not.
    std::size_t callbacks() const;
    static constexpr std::size_t room = 2048;
    /// Whether the notes ran out of that.
    bool overflowed() const;

    struct Notes;

private:
    Notes* notes_; ///< never freed, since a callback may come at any later time
    EventType type_;
    BoundObject object_;
    MPI_Comm comm_;
    MPI_T_event_registration handle_{};
    bool live_ = false;
};

/// Checks the registration and the user data that these event callbacks were given.
void expect_own_arguments(const Listener& listener, const std::vector<const Heard*>& events, const std::string& when);

/// Checks the code of a call that a callback made, and under the current rule that it succeeded.
bool expect_in_callback(const char* call, int code);
/// The first part of that alone.
bool expect_accessible(const char* call, int code);

} // namespace mpitcheck::sdk
