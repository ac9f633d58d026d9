// Working with the other ranks and with threads. Ranks meet through files, so that none of this is MPI traffic.
#pragma once

#include <functional>
#include <string>
#include <vector>

namespace mpitcheck::sdk {

/// As the launcher numbers the ranks, so also before MPI_Init.
int rank();
int rank_count();

/// A barrier that sends no message and does not spin. Skips the case if another rank has left it. Unless `progress`
/// is false, a waiting rank now and then lets MPI move its pending messages. For the case's own thread. In a bare case
/// it never calls MPI.
void rendezvous(bool progress = true);

/// The `text` of every rank, by rank.
std::vector<std::string> gather_all(const std::string& text);

/// The case's time limit starts afresh. For a long row of short steps, so that a hang costs only the limit of one.
void renew_time_limit();

/// The same in a case with `quick_steps`, and nothing in any other.
void note_progress();

/// Runs `body(0)` to `body(count - 1)` at once, each on a new thread that starts under the caller's rule and subject.
/// Once all have ended, the first exception among them is thrown here.
void run_threads(int count, const std::function<void(int)>& body);

} // namespace mpitcheck::sdk
