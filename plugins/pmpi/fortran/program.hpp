// Runs the parts of program.F90.
#pragma once

#include "plugins/pmpi/fortran/probes.hpp"

namespace mpitcheck::sdk {

/// As the program numbers them. The first two are only for a process in which C does not start MPI.
inline constexpr std::array fortran_parts{"the start of MPI",
                                          "the end of MPI",
                                          "point-to-point calls",
                                          "collectives",
                                          "objects",
                                          "blocking calls with MPI_IN_PLACE",
                                          "nonblocking calls with MPI_IN_PLACE",
                                          "calls with MPI_BOTTOM",
                                          "calls with MPI_STATUS_IGNORE",
                                          "calls with MPI_STATUSES_IGNORE",
                                          "calls with MPI_UNWEIGHTED",
                                          "calls that fail",
                                          "calls without ierror"};
constexpr int fortran_start = 0, fortran_end = 1, first_fortran_part = 2;

class FortranListener {
public:
    virtual ~FortranListener() = default;
    /// By the name of its C function. It ends the call before, too; the name is empty after the last.
    virtual void calls(const char* routine) = 0;
    /// Of the latest call.
    virtual void gives_wrong_result(const char* what) = 0;
};

/// `program` is a form of it that FortranProbes has loaded.
void run_fortran_part(void* program, int part, FortranListener& listener);

} // namespace mpitcheck::sdk
