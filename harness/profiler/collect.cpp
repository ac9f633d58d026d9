#include "harness/profiler/collect.hpp"

#include "harness/profiler/peers.hpp"
#include "harness/traffic/profile_files.hpp"

#include <cstdio>
#include <new>
#include <stdexcept>

namespace mpitcheck::profiler {
namespace {

constexpr int numbers_per_cell = sizeof(Cell) / sizeof(std::uint64_t);

std::string library_version()
{
    std::string text(MPI_MAX_LIBRARY_VERSION_STRING, '\0');
    int length = 0;
    PMPI_Get_library_version(text.data(), &length);
    return text.substr(0, text.find_first_of(std::string("\n\0", 2)));
}

int numbers_in(const TrafficLine& line)
{
    return static_cast<int>(line.size()) * numbers_per_cell;
}

// Rank 0 asks for one rank's lines at a time: sent unasked, they would all pile up in its unexpected queue.
void hand_over(MPI_Comm comm, const TrafficLine& row, const TrafficLine& column)
{
    require_success(PMPI_Recv(nullptr, 0, MPI_BYTE, 0, 0, comm, MPI_STATUS_IGNORE), "MPI_Recv");
    for (const TrafficLine* line : {&row, &column})
        require_success(PMPI_Send(line->data(), numbers_in(*line), MPI_UINT64_T, 0, 0, comm), "MPI_Send");
}

void take_over(MPI_Comm comm, int rank, TrafficLine& row, TrafficLine& column)
{
    require_success(PMPI_Send(nullptr, 0, MPI_BYTE, rank, 0, comm), "MPI_Send");
    for (TrafficLine* line : {&row, &column})
        require_success(PMPI_Recv(line->data(), numbers_in(*line), MPI_UINT64_T, rank, 0, comm, MPI_STATUS_IGNORE),
                        "MPI_Recv");
}

void write_all(MPI_Comm comm, const std::string& directory, const Census& census, TrafficLine& row, TrafficLine& column)
{
    const int ranks = static_cast<int>(row.size());
    int taken = 1;
    try {
        ProfileHeader header = assess(census);
        header.library = library_version();
        for (const std::string& note : header.notes)
            say(note.c_str());
        ProfileWriter writer(prepare_profile_directory(directory), header);
        writer.add_rank(row, column);
        while (taken < ranks) {
            take_over(comm, taken++, row, column);
            writer.add_rank(row, column);
        }
        writer.finish();
    } catch (...) {
        while (taken < ranks)
            take_over(comm, taken++, row, column);
        throw;
    }
}

} // namespace

void say(const char* text, const char* detail) noexcept
{
    std::fprintf(stderr, "mpitcheck profiler: %s%s\n", text, detail);
}

void collect_profile(MPI_Comm comm, const std::string& directory, TrafficLine row, const Census& own)
{
    int rank = 0;
    require_success(PMPI_Comm_rank(comm, &rank), "MPI_Comm_rank");

    TrafficLine column;
    Census mine = own, census;
    try {
        column.resize(row.size());
    } catch (const std::bad_alloc&) {
        column.clear();
    }
    mine.ranks = column.empty() ? 0 : 1;
    require_success(PMPI_Allreduce(&mine, &census, sizeof mine / sizeof(std::uint64_t), MPI_UINT64_T, MPI_SUM, comm),
                    "MPI_Allreduce");
    if (column.empty() || census.ranks != row.size()) {
        if (rank == 0)
            throw std::runtime_error("some ranks could not count");
        return;
    }

    // The .mat files need both directions of each pair.
    require_success(
        PMPI_Alltoall(row.data(), numbers_per_cell, MPI_UINT64_T, column.data(), numbers_per_cell, MPI_UINT64_T, comm),
        "MPI_Alltoall");
    if (rank == 0)
        write_all(comm, directory, census, row, column);
    else
        hand_over(comm, row, column);
}

} // namespace mpitcheck::profiler
