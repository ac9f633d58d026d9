// The functions that the library calls back. They may run on any thread or in a signal handler, so they only take
// notes, which are judged between steps.
#pragma once

#include "plugins/mpit-explore/model.hpp"

namespace mpitcheck::explore {

constexpr std::array safety_levels{MPI_T_CB_REQUIRE_NONE, MPI_T_CB_REQUIRE_MPI_RESTRICTED, MPI_T_CB_REQUIRE_THREAD_SAFE,
                                   MPI_T_CB_REQUIRE_ASYNC_SIGNAL_SAFE};

/// What stays known of a registration after it is freed, since its callbacks may still run.
struct Subscription {
    MPI_T_event_registration handle{};
    std::int64_t call = 0; ///< that made it
    Variable type;
    std::vector<std::size_t> sizes; ///< of the elements; 0 for an unknown datatype
    std::size_t extent = 0;         ///< 0 if it is not known
    std::string freed_in_c;         ///< the user data of its free callback, once that has run
    int changed_at = 0;             ///< Model::mpi_calls at the last change of its callbacks
    int first_heard_at = -1;        ///< the same when it first had one
    std::array<bool, 4> has_callback{};
};

/// The user data of one callback.
struct Tag {
    std::shared_ptr<Subscription> subscription;
    int level = -1;        ///< -1 for a free callback
    bool inspects = false; ///< it reads the event
    std::string in_c;
    int since = 0; ///< Model::mpi_calls when it was registered
    /// The rule that it breaks by running, once it was taken away before any event could be raised for it.
    const char* retired_under = nullptr;
    int runs = 0;
};

/// Null once there are too many. They last as long as the process.
Tag* new_tag();

MPI_T_event_cb_function on_event;
MPI_T_event_free_cb_function on_free;
MPI_T_event_dropped_cb_function on_loss;

} // namespace mpitcheck::explore
