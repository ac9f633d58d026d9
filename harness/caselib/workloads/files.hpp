// The files that workloads use. An MPICH without MPI-IO does not even declare their handles.
#pragma once

#include "harness/caselib/workloads/participant.hpp"

#ifdef MPITCHECK_HAS_MPI_IO
namespace mpitcheck::workloads {

using ScopedFile = Scoped<MPI_File, MPI_File_close>;

// A path in `directory` that is new, and the same on all ranks of the workload.
std::string scratch_file_name(Participant& self, const std::string& directory);

// For reading and writing. Closing it removes it.
void open_scratch_file(Participant& self, const std::string& directory, ScopedFile& file);

} // namespace mpitcheck::workloads
#endif
