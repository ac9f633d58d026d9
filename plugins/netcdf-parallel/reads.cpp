#include "plugins/netcdf-parallel/reads.hpp"

#include "plugins/netcdf-parallel/choices.hpp"
#include "plugins/netcdf-parallel/workspace.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/mpi.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace mpitcheck::io {
namespace {

using namespace sdk;

/// The int at each place of a file is this plus the place, and so never the 0 of a buffer that nothing was read into.
constexpr int first_value = 100;

/// Blocks of ints, at equal distances.
struct View {
    const char* name;
    int block, distance;

    int place_of(int position) const { return position / block * distance + position % block; }
};
constexpr View contiguous{"contiguous", 1, 1}, strided{"strided", 2, 5};

/// In ints of the view.
struct Range {
    const char* name;
    int start, count;
};

void set_view(MPI_File file, const View& view, int blocks, const Workspace& workspace)
{
    MPI_Datatype type = MPI_DATATYPE_NULL;
    workspace.must(MPI_Type_vector(blocks, view.block, view.distance, MPI_INT, &type));
    workspace.must(MPI_Type_commit(&type));
    workspace.must(MPI_File_set_view(file, 0, MPI_INT, type, "native", MPI_INFO_NULL));
    workspace.must(MPI_Type_free(&type));
}

/// A file that one rank has written and closed, and that all then read.
class ReadOnlyFile {
public:
    explicit ReadOnlyFile(int ints) : ints_(ints), workspace_(static_cast<std::uint64_t>(ints) * sizeof(int))
    {
        under("io.round-trip");
        if (rank() == 0) {
            std::vector<int> values(static_cast<std::size_t>(ints));
            std::iota(values.begin(), values.end(), first_value);
            MPI_File file = open(MPI_COMM_SELF, MPI_MODE_CREATE | MPI_MODE_WRONLY);
            workspace_.must(MPI_File_write_at(file, 0, values.data(), ints, MPI_INT, MPI_STATUS_IGNORE));
            workspace_.must(MPI_File_close(&file));
        }
        rendezvous();
    }

    /// Reads each range through each view, independently and collectively.
    void sweep(const char* rule, const std::vector<Range>& ranges) const
    {
        for (const View& view : {contiguous, strided}) {
            for (const Range& range : ranges) {
                const std::string what = fmt::format("{}/{}", view.name, range.name);
                with_subject("independent/" + what, [&] { read(rule, Access::independent, view, range); });
                with_subject("collective/" + what, [&] { read(rule, Access::collective, view, range); });
            }
        }
        workspace_.remove();
    }

private:
    MPI_File open(MPI_Comm comm, int mode) const
    {
        MPI_File file = MPI_FILE_NULL;
        workspace_.must(MPI_File_open(comm, workspace_.data_file().c_str(), mode, MPI_INFO_NULL, &file));
        return file;
    }

    void read(const char* rule, Access access, const View& view, const Range& range) const
    {
        note_progress();
        MPI_File file = open(MPI_COMM_WORLD, MPI_MODE_RDONLY);
        set_view(file, view, range.start + range.count, workspace_);
        std::vector<int> values(static_cast<std::size_t>(range.count)), right;
        for (int i = 0; i < range.count && view.place_of(range.start + i) < ints_; ++i)
            right.push_back(first_value + view.place_of(range.start + i));
        MPI_Status status;
        int count = 0;
        const bool collective = access == Access::collective;
        workspace_.must(collective
                            ? MPI_File_read_at_all(file, range.start, values.data(), range.count, MPI_INT, &status)
                            : MPI_File_read_at(file, range.start, values.data(), range.count, MPI_INT, &status));
        workspace_.must(MPI_Get_count(&status, MPI_INT, &count));
        workspace_.must(MPI_File_close(&file));

        under(rule, collective ? "MPI_File_read_at_all" : "MPI_File_read_at");
        EXPECT(count == std::ssize(right), "a status that counts the ints which the file has there",
               count == range.count ? "the count that was asked for" : "another count",
               fmt::format("{}, not {}, for {} ints from offset {}, in a file of {}", count, right.size(), range.count,
                           range.start, ints_));
        const auto [wanted, found] = std::ranges::mismatch(right, values);
        EXPECT(wanted == right.end(), "the values of the file", "other values",
               fmt::format("{}, not {}, at offset {}", *found, *wanted, range.start + (wanted - right.begin())));
    }

    int ints_;
    Workspace workspace_;
};

/// Rank 0 writes one range over and over, each time with the number of the round in every int.
void read_rounds(const View& view, int ints, const Workspace& workspace)
{
    constexpr int rounds = 1000;
    MPI_File file = MPI_FILE_NULL;
    workspace.must(MPI_File_open(MPI_COMM_WORLD, workspace.data_file().c_str(), MPI_MODE_CREATE | MPI_MODE_RDWR,
                                 MPI_INFO_NULL, &file));
    set_view(file, view, ints / view.block, workspace);
    const int code = MPI_File_set_atomicity(file, 1);
    if (class_name(code) == class_name(MPI_ERR_UNSUPPORTED_OPERATION)) {
        workspace.must(MPI_File_close(&file));
        pass_over("this file system has no atomic mode");
    }
    workspace.must(code);

    std::vector<int> values(static_cast<std::size_t>(ints));
    int torn = 0, stale = 0, newest = 0;
    const auto take_part = [&](int round) {
        note_progress();
        std::ranges::fill(values, rank() == 0 ? round : -1);
        if (rank() == 0)
            return workspace.must(MPI_File_write_at(file, 0, values.data(), ints, MPI_INT, MPI_STATUS_IGNORE));
        workspace.must(MPI_File_read_at(file, 0, values.data(), ints, MPI_INT, MPI_STATUS_IGNORE));
        if (std::ranges::count(values, values.front()) != ints)
            ++torn;
        else if (values.front() < std::exchange(newest, values.front()))
            ++stale;
    };
    if (rank() == 0)
        take_part(0);
    workspace.must(MPI_Barrier(MPI_COMM_WORLD));
    for (int round = 1; round <= rounds; ++round)
        take_part(round);
    workspace.must(MPI_Barrier(MPI_COMM_WORLD));
    newest = rounds;
    if (rank() != 0)
        take_part(rounds);
    workspace.must(MPI_File_close(&file));

    under("io.read.atomic", "MPI_File_read_at");
    EXPECT(torn == 0, "all of a write or none of it", "a part of a write",
           fmt::format("in {} of {} reads", torn, rounds));
    EXPECT(stale == 0, "no older write than one that was seen or waited for", "an older write",
           fmt::format("in {} of {} reads", stale, rounds));
}

} // namespace

void read_past_the_end()
{
    // The file ends inside a block of the strided view.
    constexpr int ints = 16, more = 2 * ints;
    ReadOnlyFile(ints).sweep(
        "io.read.past-the-end",
        {{"across", rank(), more}, {"beyond", more + rank(), more}, {"some_beyond", rank() * more, 2}});
}

void read_overlapping_ranges()
{
    constexpr int count = 999;
    const int inset = rank() % (count / 2);
    ReadOnlyFile(strided.place_of(2 * count))
        .sweep("io.read.overlapping",
               {{"equal", 1, count}, {"shifted", inset, count}, {"nested", inset, count - 2 * inset}});
}

void read_beside_a_writer()
{
    // Both span several pages of memory.
    constexpr View spread{"strided", 1, 4096};
    constexpr int pieces = 8;
    Workspace workspace(static_cast<std::uint64_t>(spread.place_of(pieces)) * sizeof(int));
    with_subject(contiguous.name, [&] { read_rounds(contiguous, spread.place_of(pieces), workspace); });
    workspace.next_file();
    with_subject(spread.name, [&] { read_rounds(spread, pieces, workspace); });
    workspace.remove();
}

} // namespace mpitcheck::io
