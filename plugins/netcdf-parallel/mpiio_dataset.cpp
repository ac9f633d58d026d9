// The variable as a plain file of native ints. The slabs of a record variable have a gap before each.
#include "plugins/netcdf-parallel/dataset.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <filesystem>
#include <fstream>

namespace mpitcheck::io {
namespace {

using namespace sdk;

class MpiioDataset : public Dataset {
public:
    MpiioDataset(const Storage& storage, const Workspace& workspace) : storage_(storage), workspace_(workspace) {}

    void create(MPI_Comm comm, MPI_Info info, int /*ranks*/) override
    {
        workspace_.must(
            MPI_File_open(comm, workspace_.data_file().c_str(), MPI_MODE_CREATE | MPI_MODE_RDWR, info, &file_));
    }

    void open(MPI_Comm comm, MPI_Info info) override
    {
        if (comm != MPI_COMM_NULL)
            workspace_.must(MPI_File_open(comm, workspace_.data_file().c_str(), MPI_MODE_RDONLY, info, &file_));
    }

    void write(const Box& box, const int* values) override
    {
        const MPI_Offset offset = locate(box);
        const int count = static_cast<int>(elements(box.count));
        MPI_Status status;
        workspace_.must(storage_.collective ? MPI_File_write_at_all(file_, offset, values, count, MPI_INT, &status)
                                            : MPI_File_write_at(file_, offset, values, count, MPI_INT, &status));
        check_count(status, count);
    }

    void read(const Box& box, int* values) override
    {
        if (file_ == MPI_FILE_NULL)
            return read_without_mpi(box, values);
        const MPI_Offset offset = locate(box);
        const int count = static_cast<int>(elements(box.count));
        MPI_Status status;
        workspace_.must(storage_.collective ? MPI_File_read_at_all(file_, offset, values, count, MPI_INT, &status)
                                            : MPI_File_read_at(file_, offset, values, count, MPI_INT, &status));
        check_count(status, count);
    }

    void sync() override { workspace_.must(MPI_File_sync(file_)); }

    void check_metadata(int /*ranks*/) override
    {
        MPI_Offset size = 0;
        if (std::error_code missing; file_ == MPI_FILE_NULL)
            size = static_cast<MPI_Offset>(std::filesystem::file_size(workspace_.data_file(), missing));
        else
            workspace_.must(MPI_File_get_size(file_, &size));
        const MPI_Offset wanted = static_cast<MPI_Offset>(storage_.shape[0]) * slab_distance();
        EXPECT(size == wanted, "a file that ends with its last value", "another size",
               fmt::format("{} bytes, not {}", size, wanted));
    }

    void close() override
    {
        if (file_ != MPI_FILE_NULL)
            workspace_.must(MPI_File_close(&file_));
    }

private:
    static MPI_Offset bytes_of(std::size_t ints) { return static_cast<MPI_Offset>(ints * sizeof(int)); }

    MPI_Offset gap() const { return storage_.unlimited ? bytes_of(3) : 0; }
    MPI_Offset slab_distance() const { return gap() + bytes_of(storage_.shape[1] * storage_.shape[2]); }

    MPI_Offset offset_of(const Extent& position) const
    {
        return static_cast<MPI_Offset>(position[0]) * slab_distance() + gap() +
               bytes_of(position[1] * storage_.shape[2] + position[2]);
    }

    /// The offset at which the box is to be accessed. If it is in pieces, they become the view, which is collective.
    MPI_Offset locate(const Box& box) const
    {
        if (storage_.in_one_piece)
            return offset_of(box.start);
        const std::array distances{slab_distance(), bytes_of(storage_.shape[2]), bytes_of(1)};
        MPI_Datatype pieces = MPI_DATATYPE_NULL;
        workspace_.must(MPI_Type_dup(MPI_INT, &pieces));
        for (int axis = 2; axis >= 0 && elements(box.count) > 0; --axis) {
            MPI_Datatype inner = pieces;
            const auto distance = static_cast<MPI_Aint>(distances[axis] * static_cast<MPI_Offset>(box.stride[axis]));
            workspace_.must(MPI_Type_create_hvector(static_cast<int>(box.count[axis]), 1, distance, inner, &pieces));
            workspace_.must(MPI_Type_free(&inner));
        }
        workspace_.must(MPI_Type_commit(&pieces));
        workspace_.must(MPI_File_set_view(file_, offset_of(box.start), MPI_INT, pieces, "native", MPI_INFO_NULL));
        workspace_.must(MPI_Type_free(&pieces));
        return 0;
    }

    static void check_count(const MPI_Status& status, int wanted)
    {
        int count = MPI_UNDEFINED;
        {
            const Aside aside;
            MPI_Get_count(&status, MPI_INT, &count);
        }
        EXPECT(count == wanted, "a status that counts the values", "another count",
               fmt::format("{}, not {}", count, wanted));
    }

    /// What lies beyond the end of the file stays as it is in `values`.
    void read_without_mpi(const Box& box, int* values) const
    {
        std::ifstream file(workspace_.data_file(), std::ios::binary);
        const std::size_t run = box.stride[2] == 1 ? box.count[2] : 1;
        for (std::size_t first = 0; first < elements(box.count); first += run)
            file.seekg(offset_of(position_of(first, box))).read(reinterpret_cast<char*>(values + first), bytes_of(run));
    }

    Storage storage_;
    const Workspace& workspace_;
    MPI_File file_ = MPI_FILE_NULL;
};

/// Ranks may report different hints, and some hints must be the same on all ranks of a collective call.
Hints common_to_all_ranks(Hints hints)
{
    const auto line_of = [](const auto& hint) { return fmt::format("\n{}={}\n", hint.first, hint.second); };
    std::string mine;
    for (const auto& hint : hints)
        mine += line_of(hint);
    for (const std::string& theirs : gather_all(mine))
        std::erase_if(hints, [&](const auto& hint) { return theirs.find(line_of(hint)) == std::string::npos; });
    return hints;
}

} // namespace

std::unique_ptr<Dataset> mpiio_dataset(const Storage& storage, const Workspace& workspace)
{
    return std::make_unique<MpiioDataset>(storage, workspace);
}

Hints reported_hints(MPI_Comm comm, MPI_Info asked, const Workspace& workspace)
{
    MPI_File file = MPI_FILE_NULL;
    Info reported({});
    workspace.must(MPI_File_open(comm, workspace.data_file().c_str(), MPI_MODE_RDWR, asked, &file));
    workspace.must(MPI_File_get_info(file, &reported.handle));
    Hints hints = common_to_all_ranks(hints_in(reported.handle));
    workspace.must(MPI_File_set_view(file, 0, MPI_BYTE, MPI_BYTE, "native", Info(hints).handle));
    workspace.must(MPI_File_close(&file));
    return hints;
}

} // namespace mpitcheck::io
