// A call that a library does not support must come back, whatever the case has chosen for its own.
#pragma once

#include <mpitcheck/mpi.hpp>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck::workloads {

class ErrorsReturn : boost::noncopyable {
public:
    explicit ErrorsReturn(MPI_Comm comm) : comm_(comm)
    {
        PMPI_Comm_get_errhandler(comm_, &before_);
        PMPI_Comm_set_errhandler(comm_, MPI_ERRORS_RETURN);
    }
    ~ErrorsReturn()
    {
        PMPI_Comm_set_errhandler(comm_, before_);
        PMPI_Errhandler_free(&before_);
    }

private:
    MPI_Comm comm_;
    MPI_Errhandler before_ = MPI_ERRHANDLER_NULL;
};

} // namespace mpitcheck::workloads
