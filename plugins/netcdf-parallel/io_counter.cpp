#include "plugins/netcdf-parallel/io_counter.hpp"

#include <atomic>

#include <mpi.h>

namespace {

std::atomic<std::uint64_t> written{0};

int counted(int code, MPI_Count count, MPI_Datatype type)
{
    if (MPI_Count size = 0; code == MPI_SUCCESS && count > 0 && PMPI_Type_size_x(type, &size) == MPI_SUCCESS)
        written += static_cast<std::uint64_t>(count * size);
    return code;
}

} // namespace

extern "C" mpitcheck::io::CounterFunction mpitcheck_io_bytes_written;

std::uint64_t mpitcheck_io_bytes_written()
{
    return written;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define AT_POINTER(name, Count, Result)                                                                                \
    int name(MPI_File file, const void* data, Count count, MPI_Datatype type, Result* result)                          \
    {                                                                                                                  \
        return counted(P##name(file, data, count, type, result), count, type);                                         \
    }
#define AT_OFFSET(name, Count, Result)                                                                                 \
    int name(MPI_File file, MPI_Offset offset, const void* data, Count count, MPI_Datatype type, Result* result)       \
    {                                                                                                                  \
        return counted(P##name(file, offset, data, count, type, result), count, type);                                 \
    }
#define BEGUN_AT_POINTER(name, Count)                                                                                  \
    int name(MPI_File file, const void* data, Count count, MPI_Datatype type)                                          \
    {                                                                                                                  \
        return counted(P##name(file, data, count, type), count, type);                                                 \
    }
#define BEGUN_AT_OFFSET(name, Count)                                                                                   \
    int name(MPI_File file, MPI_Offset offset, const void* data, Count count, MPI_Datatype type)                       \
    {                                                                                                                  \
        return counted(P##name(file, offset, data, count, type), count, type);                                         \
    }
// NOLINTEND(bugprone-macro-parentheses)

#define WRITES(suffix, Count)                                                                                          \
    AT_POINTER(MPI_File_write##suffix, Count, MPI_Status)                                                              \
    AT_POINTER(MPI_File_write_all##suffix, Count, MPI_Status)                                                          \
    AT_POINTER(MPI_File_write_shared##suffix, Count, MPI_Status)                                                       \
    AT_POINTER(MPI_File_write_ordered##suffix, Count, MPI_Status)                                                      \
    AT_POINTER(MPI_File_iwrite##suffix, Count, MPI_Request)                                                            \
    AT_POINTER(MPI_File_iwrite_all##suffix, Count, MPI_Request)                                                        \
    AT_POINTER(MPI_File_iwrite_shared##suffix, Count, MPI_Request)                                                     \
    AT_OFFSET(MPI_File_write_at##suffix, Count, MPI_Status)                                                            \
    AT_OFFSET(MPI_File_write_at_all##suffix, Count, MPI_Status)                                                        \
    AT_OFFSET(MPI_File_iwrite_at##suffix, Count, MPI_Request)                                                          \
    AT_OFFSET(MPI_File_iwrite_at_all##suffix, Count, MPI_Request)                                                      \
    BEGUN_AT_POINTER(MPI_File_write_all_begin##suffix, Count)                                                          \
    BEGUN_AT_POINTER(MPI_File_write_ordered_begin##suffix, Count)                                                      \
    BEGUN_AT_OFFSET(MPI_File_write_at_all_begin##suffix, Count)

extern "C" {
WRITES(, int)
#if MPI_VERSION >= 4
WRITES(_c, MPI_Count)
#endif
}
