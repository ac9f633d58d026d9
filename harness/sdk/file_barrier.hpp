// The worker's side of the barriers of ranks; plugins see mpitcheck/ranks.hpp.
#pragma once

#include <optional>

namespace mpitcheck::sdk::file_barrier {

/// Waits until every rank has come to the end of the current stage, such as a case, and begins the next. False if
/// that takes longer than `patience` seconds.
bool end_stage(std::optional<double> patience = {});

/// Lets the others pass every later barrier without this rank.
void withdraw();

/// Ends the ranks that wait for this one, which after MPI_Finalize no launcher would. Async-signal-safe.
void announce_death();

/// Whether a waiting rank may call MPI to keep messages moving.
void allow_progress(bool allowed);

} // namespace mpitcheck::sdk::file_barrier
