// Writing a shared file and reading it back, in each kind of access.
#include "harness/caselib/workloads/files.hpp"

#include <mpitcheck/ranks.hpp>

#include <array>

namespace mpitcheck::workloads {

#ifdef MPITCHECK_HAS_MPI_IO
namespace {

constexpr int ints_per_rank = 16;

struct Share {
    MPI_File file;
    MPI_Offset offset;
    std::array<int, ints_per_rank> data{};
    MPI_Request request = MPI_REQUEST_NULL;
};

void independently(Participant& self, Share& share)
{
    CALL(MPI_File_write_at(share.file, share.offset, share.data.data(), ints_per_rank, MPI_INT, MPI_STATUS_IGNORE));
    CALL(MPI_File_read_at(share.file, share.offset, share.data.data(), ints_per_rank, MPI_INT, MPI_STATUS_IGNORE));
}

void collectively(Participant& self, Share& share)
{
    CALL(MPI_File_write_at_all(share.file, share.offset, share.data.data(), ints_per_rank, MPI_INT, MPI_STATUS_IGNORE));
    CALL(MPI_File_read_at_all(share.file, share.offset, share.data.data(), ints_per_rank, MPI_INT, MPI_STATUS_IGNORE));
}

void without_blocking(Participant& self, Share& share)
{
    CALL(MPI_File_iwrite_at(share.file, share.offset, share.data.data(), ints_per_rank, MPI_INT, &share.request));
    CALL(MPI_Wait(&share.request, MPI_STATUS_IGNORE));
    CALL(MPI_File_iread_at(share.file, share.offset, share.data.data(), ints_per_rank, MPI_INT, &share.request));
    CALL(MPI_Wait(&share.request, MPI_STATUS_IGNORE));
}

void through_a_view(Participant& self, Share& share)
{
    ScopedType interleaved;
    CALL(MPI_Type_vector(ints_per_rank, 1, self.size, MPI_INT, interleaved.out()));
    CALL(MPI_Type_commit(interleaved.out()));
    CALL(MPI_File_set_view(share.file, static_cast<MPI_Offset>(sizeof(int)) * self.rank, MPI_INT, interleaved, "native",
                           MPI_INFO_NULL));
    CALL(MPI_File_write_all(share.file, share.data.data(), ints_per_rank, MPI_INT, MPI_STATUS_IGNORE));
    CALL(MPI_File_seek(share.file, 0, MPI_SEEK_SET));
    CALL(MPI_File_read_all(share.file, share.data.data(), ints_per_rank, MPI_INT, MPI_STATUS_IGNORE));
}

Workload on_a_file(const char* name, const std::string& directory, void (*access)(Participant&, Share&))
{
    return measured(name, [=](Participant& self) {
        ScopedFile file;
        open_scratch_file(self, directory, file);
        Share share{file, static_cast<MPI_Offset>(sizeof(Share::data)) * self.rank};
        access(self, share);
    });
}

} // namespace

std::string scratch_file_name(Participant& self, const std::string& directory)
{
    // Ranks that each play by themselves must not share a file, and a new one must not meet the last one's removal.
    static int files = 0;
    std::array<int, 2> maker{sdk::rank(), files++};
    const AsWritten as_written;
    CALL(MPI_Bcast(maker.data(), maker.size(), MPI_INT, 0, self.comm));
    return directory + "/workload-" + std::to_string(maker.front()) + "-" + std::to_string(maker.back());
}

void open_scratch_file(Participant& self, const std::string& directory, ScopedFile& file)
{
    // Else ROMIO allocates megabytes for each file and each read, and the filling of new memory takes most of the time.
    ScopedInfo hints;
    CALL(MPI_Info_create(hints.out()));
    for (const char* buffer : {"cb_buffer_size", "ind_rd_buffer_size", "ind_wr_buffer_size"})
        CALL(MPI_Info_set(hints, buffer, "65536"));
    const std::string path = scratch_file_name(self, directory);
    CALL(MPI_File_open(self.comm, path.c_str(), MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, hints,
                       file.out()));
    // Some calls take the null handle, and then act on every file to come.
    if (file == MPI_FILE_NULL)
        throw CallFailed("MPI_File_open", MPI_ERR_FILE);
}

std::vector<Workload> file_accesses(const std::string& directory)
{
    return {on_a_file("independent file I/O", directory, independently),
            on_a_file("collective file I/O", directory, collectively),
            on_a_file("nonblocking file I/O", directory, without_blocking),
            on_a_file("file I/O through a view", directory, through_a_view)};
}
#else
std::vector<Workload> file_accesses(const std::string& /*directory*/)
{
    return {};
}
#endif

} // namespace mpitcheck::workloads
