#include "plugins/netcdf-parallel/reads.hpp"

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
/// In ints. Such a file ends inside a block of the strided view.
constexpr int short_file = 16;

/// Blocks of ints, at equal distances.
struct View {
    const char* name;
    int block, distance;

    int place_of(int position) const { return position / block * distance + position % block; }
};
constexpr View contiguous{"contiguous", 1, 1}, strided{"strided", 2, 5};

struct Way {
    std::string_view name;
    const char* call;
};
constexpr Way independent{"independent", "MPI_File_read_at"}, collective{"collective", "MPI_File_read_at_all"},
    nonblocking{"nonblocking", "MPI_File_iread_at"};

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

int read_ints(const Way& way, MPI_File file, int start, std::vector<int>& values, MPI_Status& status)
{
    const int count = static_cast<int>(values.size());
    if (way.name == independent.name)
        return MPI_File_read_at(file, start, values.data(), count, MPI_INT, &status);
    if (way.name == collective.name)
        return MPI_File_read_at_all(file, start, values.data(), count, MPI_INT, &status);
    MPI_Request request = MPI_REQUEST_NULL;
    const int code = MPI_File_iread_at(file, start, values.data(), count, MPI_INT, &request);
    return code == MPI_SUCCESS ? MPI_Wait(&request, &status) : code;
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

    /// Reads each range through each view, in each way.
    void sweep(const char* rule, const std::vector<Way>& ways, const std::vector<View>& views,
               const std::vector<Range>& ranges) const
    {
        for (const View& view : views)
            for (const Range& range : ranges)
                for (const Way& way : ways)
                    with_subject(fmt::format("{}/{}/{}", way.name, view.name, range.name),
                                 [&] { read(rule, way, view, range); });
        workspace_.remove();
    }

private:
    MPI_File open(MPI_Comm comm, int mode) const
    {
        MPI_File file = MPI_FILE_NULL;
        workspace_.must(MPI_File_open(comm, workspace_.data_file().c_str(), mode, MPI_INFO_NULL, &file));
        return file;
    }

    void read(const char* rule, const Way& way, const View& view, const Range& range) const
    {
        note_progress();
        under("io.round-trip");
        MPI_File file = open(MPI_COMM_WORLD, MPI_MODE_RDONLY);
        under(rule);
        set_view(file, view, range.start + range.count, workspace_);
        std::vector<int> values(static_cast<std::size_t>(range.count)), right;
        for (int i = 0; i < range.count && view.place_of(range.start + i) < ints_; ++i)
            right.push_back(first_value + view.place_of(range.start + i));
        MPI_Status status;
        int count = 0;
        workspace_.must(read_ints(way, file, range.start, values, status));
        workspace_.must(MPI_Get_count(&status, MPI_INT, &count));
        workspace_.must(MPI_File_close(&file));

        under(rule, way.call);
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
    constexpr int more = 2 * short_file;
    ReadOnlyFile(short_file)
        .sweep("io.read.past-the-end", {independent, collective}, {contiguous, strided},
               {{"across", rank(), more}, {"beyond", more + rank(), more}, {"some_beyond", rank() * more, 2}});
}

void start_a_read_past_the_end()
{
    ReadOnlyFile(short_file)
        .sweep("io.read.past-the-end", {nonblocking}, {contiguous}, {{"across", 0, 2 * short_file}});
}

void read_overlapping_ranges()
{
    constexpr int count = 999;
    const int inset = rank() % (count / 2);
    ReadOnlyFile(strided.place_of(2 * count))
        .sweep("io.read.overlapping", {independent, collective}, {contiguous, strided},
               {{"equal", 1, count}, {"shifted", inset, count}, {"nested", inset, count - 2 * inset}});
}

void read_through_an_overlapping_view()
{
    // Each block begins with the last int of the one before, which only a file that is not written may have.
    constexpr View overlapping{"overlapping", 2, 1};
    ReadOnlyFile(short_file)
        .sweep("io.read.overlapping-view", {independent, collective}, {overlapping}, {{"start", 0, short_file}});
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
