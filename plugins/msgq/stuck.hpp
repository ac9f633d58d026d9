// The states in which a debugger finds the ranks of a job that is stuck. Each is the body of a case.
#pragma once

namespace mpitcheck::msgq {

/// Inside MPI_Recv, MPI_Ssend and MPI_Wait.
void blocked_rank();
/// With a persistent receive or send that is not yet started, started, and complete.
void persistent_requests();

} // namespace mpitcheck::msgq
