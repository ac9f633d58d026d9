// The predefined datatypes that a variable or an event may have, known without asking the library.
#pragma once

#include <mpitcheck/mpi.hpp>

#include <algorithm>
#include <array>

namespace mpitcheck::sdk {

struct Datatype {
    MPI_Datatype handle;
    const char* name;
    std::size_t size;
    const char* since; ///< as a datatype of variables
};

/// Null for any other.
inline const Datatype* find_datatype(MPI_Datatype handle)
{
#define MPITCHECK_ROW(name, type, since)                                                                               \
    Datatype                                                                                                           \
    {                                                                                                                  \
        name, #name, sizeof(type), since                                                                               \
    }
    static const std::array table{MPITCHECK_ROW(MPI_INT, int, "3.0"),
                                  MPITCHECK_ROW(MPI_UNSIGNED, unsigned, "3.0"),
                                  MPITCHECK_ROW(MPI_UNSIGNED_LONG, unsigned long, "3.0"),
                                  MPITCHECK_ROW(MPI_UNSIGNED_LONG_LONG, unsigned long long, "3.0"),
                                  MPITCHECK_ROW(MPI_COUNT, MPI_Count, "3.0"),
                                  MPITCHECK_ROW(MPI_CHAR, char, "3.0"),
                                  MPITCHECK_ROW(MPI_DOUBLE, double, "3.0"),
                                  MPITCHECK_ROW(MPI_INT32_T, std::int32_t, "4.0"),
                                  MPITCHECK_ROW(MPI_INT64_T, std::int64_t, "4.0"),
                                  MPITCHECK_ROW(MPI_UINT32_T, std::uint32_t, "4.0"),
                                  MPITCHECK_ROW(MPI_UINT64_T, std::uint64_t, "4.0"),
                                  MPITCHECK_ROW(MPI_C_BOOL, bool, nullptr),
                                  MPITCHECK_ROW(MPI_LONG, long, nullptr),
                                  MPITCHECK_ROW(MPI_LONG_LONG, long long, nullptr),
                                  MPITCHECK_ROW(MPI_SHORT, short, nullptr),
                                  MPITCHECK_ROW(MPI_UNSIGNED_SHORT, short, nullptr),
                                  MPITCHECK_ROW(MPI_SIGNED_CHAR, char, nullptr),
                                  MPITCHECK_ROW(MPI_UNSIGNED_CHAR, char, nullptr),
                                  MPITCHECK_ROW(MPI_BYTE, char, nullptr),
                                  MPITCHECK_ROW(MPI_WCHAR, wchar_t, nullptr),
                                  MPITCHECK_ROW(MPI_FLOAT, float, nullptr),
                                  MPITCHECK_ROW(MPI_LONG_DOUBLE, long double, nullptr),
                                  MPITCHECK_ROW(MPI_INT8_T, char, nullptr),
                                  MPITCHECK_ROW(MPI_UINT8_T, char, nullptr),
                                  MPITCHECK_ROW(MPI_INT16_T, std::int16_t, nullptr),
                                  MPITCHECK_ROW(MPI_UINT16_T, std::int16_t, nullptr),
                                  MPITCHECK_ROW(MPI_AINT, MPI_Aint, nullptr),
                                  MPITCHECK_ROW(MPI_OFFSET, MPI_Offset, nullptr)};
#undef MPITCHECK_ROW
    const auto* const found = std::ranges::find(table, handle, &Datatype::handle);
    return found == table.end() ? nullptr : found;
}

} // namespace mpitcheck::sdk
