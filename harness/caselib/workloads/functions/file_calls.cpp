// Each call that writes or reads a file, and each that asks about one or changes it.
#include "harness/caselib/workloads/files.hpp"

#include "harness/caselib/workloads/functions/lists.hpp"

#include <array>
#include <numeric>

#include <unistd.h>

namespace mpitcheck::workloads {

#ifdef MPITCHECK_HAS_MPI_IO
namespace {

constexpr int ints_per_rank = 8;
using Ints = std::array<int, ints_per_rank>;

// How a call finds its place in the file. With the shared pointer and no order, any rank may come to any place.
enum class Place { offset, own_pointer, shared_pointer, in_order };

struct Access {
    MPI_File file;
    MPI_Offset offset;
    Ints data{};
    MPI_Status status{};
};

using Transport = void (*)(Participant&, Access&);

// Calls a function that takes an offset or none, and whatever else follows the datatype.
template <auto& function, Place place, class... More>
void call(Participant& self, Access& access, More... more)
{
    if constexpr (place == Place::offset)
        self.called(function.name(),
                    function(access.file, access.offset, access.data.data(), ints_per_rank, MPI_INT, more...));
    else
        self.called(function.name(), function(access.file, access.data.data(), ints_per_rank, MPI_INT, more...));
}

template <auto& function, Place place>
void blocking(Participant& self, Access& access)
{
    call<function, place>(self, access, &access.status);
}

template <auto& function, Place place>
void nonblocking(Participant& self, Access& access)
{
    MPI_Request request = MPI_REQUEST_NULL;
    call<function, place>(self, access, &request);
    CALL(MPI_Wait(&request, &access.status));
}

template <auto& begin, auto& end, Place place>
void split(Participant& self, Access& access)
{
    call<begin, place>(self, access);
    self.called(end.name(), end(access.file, access.data.data(), &access.status));
}

void transport(Participant& self, Transport move, Place place, Access& access)
{
    if (place == Place::own_pointer)
        CALL(MPI_File_seek(access.file, access.offset, MPI_SEEK_SET));
    if (place == Place::shared_pointer || place == Place::in_order)
        CALL(MPI_File_seek_shared(access.file, 0, MPI_SEEK_SET));
    move(self, access);
    int count = unset;
    CALL(MPI_Get_count(&access.status, MPI_INT, &count));
    self.expect(count == ints_per_rank, "the status");
    CALL(MPI_Barrier(self.comm));
}

void write_and_read(Participant& self, MPI_File file, Place place, Transport write, Transport read)
{
    Access out{file, static_cast<MPI_Offset>(sizeof(Ints)) * self.rank}, in = out;
    std::iota(out.data.begin(), out.data.end(), int_of(place == Place::shared_pointer ? 0 : self.rank, 0));
    // Then a barrier is enough for one rank to see what another wrote.
    if (place == Place::shared_pointer)
        CALL(MPI_File_set_atomicity(file, 1));
    transport(self, write, place, out);
    // Two calls that miss their place alike would agree with each other.
    Ints stored{};
    CALL(MPI_File_read_at(file, out.offset, stored.data(), ints_per_rank, MPI_INT, MPI_STATUS_IGNORE));
    self.expect(stored == out.data, "the written data");
    transport(self, read, place, in);
    self.expect(in.data == out.data, "the data that was read");
}

void resize(Participant& self, MPI_File file)
{
    MPI_Offset size = unset;
    CALL(MPI_File_set_size(file, 100));
    CALL(MPI_File_sync(file));
    CALL(MPI_File_get_size(file, &size));
    self.expect(size == 100, "the size");
}

void preallocate(Participant& self, MPI_File file)
{
    MPI_Offset size = unset;
    CALL(MPI_File_preallocate(file, 200));
    CALL(MPI_Barrier(self.comm));
    CALL(MPI_File_get_size(file, &size));
    self.expect(size == 200, "the size");
}

void describe(Participant& self, MPI_File file)
{
    int mode = unset, atomic = 0;
    CALL(MPI_File_get_amode(file, &mode));
    self.expect(mode == (MPI_MODE_CREATE | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE), "the access mode");
    CALL(MPI_File_set_atomicity(file, 1));
    CALL(MPI_File_get_atomicity(file, &atomic));
    self.expect(atomic != 0, "the atomicity");
    ScopedGroup all;
    CALL(MPI_File_get_group(file, all.out()));
    expect_members(self, all, first_numbers(self.size));
    Integers extent{unset};
    CALL(MPI_File_get_type_extent(file, MPI_INT, extent));
    self.expect(extent.value() == sizeof(int), "the extent");
    // A library is free to ignore the hint.
    ScopedInfo hints;
    make_info(self, "access_style", "read_mostly", hints);
    CALL(MPI_File_set_info(file, hints));
    MPI_Info used = MPI_INFO_NULL;
    CALL(MPI_File_get_info(file, &used));
    expect_info(self, used);
}

void view_and_seek(Participant& self, MPI_File file)
{
    constexpr MPI_Offset start = 40, own = 3, shared = 5;
    CALL(MPI_File_set_view(file, start, MPI_INT, MPI_INT, "native", MPI_INFO_NULL));
    MPI_Offset found = unset;
    MPI_Datatype element = MPI_DATATYPE_NULL, layout = MPI_DATATYPE_NULL;
    std::array<char, MPI_MAX_DATAREP_STRING> representation{};
    CALL(MPI_File_get_view(file, &found, &element, &layout, representation.data()));
    self.expect(found == start && layout != MPI_DATATYPE_NULL && representation.data() == std::string("native"),
                "the view");
    CALL(MPI_File_get_byte_offset(file, own, &found));
    self.expect(found == start + own * static_cast<MPI_Offset>(sizeof(int)), "the byte offset");
    CALL(MPI_File_seek(file, own, MPI_SEEK_SET));
    CALL(MPI_File_get_position(file, &found));
    self.expect(found == own, "the position");
    CALL(MPI_File_seek_shared(file, shared, MPI_SEEK_SET));
    CALL(MPI_File_get_position_shared(file, &found));
    self.expect(found == shared, "the shared position");
}

void create_and_delete(Participant& self, const std::string& directory)
{
    const std::string path = scratch_file_name(self, directory);
    MPI_File file = MPI_FILE_NULL;
    CALL(MPI_File_open(self.comm, path.c_str(), MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file));
    CALL(MPI_File_close(&file));
    self.expect(file == MPI_FILE_NULL, "the closed handle");
    CALL(MPI_Barrier(self.comm));
    if (self.rank != 0)
        return;
    self.expect(access(path.c_str(), F_OK) == 0, "whether the file was made");
    CALL(MPI_File_delete(path.c_str(), MPI_INFO_NULL));
    self.expect(access(path.c_str(), F_OK) != 0, "whether the file is gone");
}

int native_extent(MPI_Datatype /*type*/, MPI_Aint* extent, void* /*state*/)
{
    *extent = sizeof(int);
    return MPI_SUCCESS;
}

// A name can be registered once, and never taken back.
void register_representation(Participant& self)
{
    static int registered = 0;
    const std::string name = "mpitcheck" + std::to_string(registered++);
    CALL(MPI_Register_datarep(name.c_str(), nullptr, nullptr, native_extent, nullptr));
    self.expect(MPI_Register_datarep(name.c_str(), nullptr, nullptr, native_extent, nullptr) != MPI_SUCCESS,
                "the answer to a second registration");
}

} // namespace

std::vector<Workload> file_calls(const std::string& directory)
{
    const auto on_a_file = [&](const char* name, const std::function<void(Participant&, MPI_File)>& use) {
        return measured(name, [=](Participant& self) {
            ScopedFile file;
            open_scratch_file(self, directory, file);
            use(self, file);
        });
    };
    const auto pair = [&](const char* name, Place place, Transport write, Transport read) {
        return on_a_file(name,
                         [=](Participant& self, MPI_File file) { write_and_read(self, file, place, write, read); });
    };
    using enum Place;
    return {
        pair("MPI_File_write_at", offset, blocking<MPI_File_write_at, offset>, blocking<MPI_File_read_at, offset>),
        pair("MPI_File_write_at_all", offset, blocking<MPI_File_write_at_all, offset>,
             blocking<MPI_File_read_at_all, offset>),
        pair("MPI_File_iwrite_at", offset, nonblocking<MPI_File_iwrite_at, offset>,
             nonblocking<MPI_File_iread_at, offset>),
        pair("MPI_File_iwrite_at_all", offset, nonblocking<MPI_File_iwrite_at_all, offset>,
             nonblocking<MPI_File_iread_at_all, offset>),
        pair("MPI_File_write_at_all_begin", offset,
             split<MPI_File_write_at_all_begin, MPI_File_write_at_all_end, offset>,
             split<MPI_File_read_at_all_begin, MPI_File_read_at_all_end, offset>),
        pair("MPI_File_write", own_pointer, blocking<MPI_File_write, own_pointer>,
             blocking<MPI_File_read, own_pointer>),
        pair("MPI_File_write_all", own_pointer, blocking<MPI_File_write_all, own_pointer>,
             blocking<MPI_File_read_all, own_pointer>),
        pair("MPI_File_iwrite", own_pointer, nonblocking<MPI_File_iwrite, own_pointer>,
             nonblocking<MPI_File_iread, own_pointer>),
        pair("MPI_File_iwrite_all", own_pointer, nonblocking<MPI_File_iwrite_all, own_pointer>,
             nonblocking<MPI_File_iread_all, own_pointer>),
        pair("MPI_File_write_all_begin", own_pointer,
             split<MPI_File_write_all_begin, MPI_File_write_all_end, own_pointer>,
             split<MPI_File_read_all_begin, MPI_File_read_all_end, own_pointer>),
        pair("MPI_File_write_shared", shared_pointer, blocking<MPI_File_write_shared, shared_pointer>,
             blocking<MPI_File_read_shared, shared_pointer>),
        pair("MPI_File_iwrite_shared", shared_pointer, nonblocking<MPI_File_iwrite_shared, shared_pointer>,
             nonblocking<MPI_File_iread_shared, shared_pointer>),
        pair("MPI_File_write_ordered", in_order, blocking<MPI_File_write_ordered, in_order>,
             blocking<MPI_File_read_ordered, in_order>),
        pair("MPI_File_write_ordered_begin", in_order,
             split<MPI_File_write_ordered_begin, MPI_File_write_ordered_end, in_order>,
             split<MPI_File_read_ordered_begin, MPI_File_read_ordered_end, in_order>),
        on_a_file("MPI_File_set_size", resize),
        on_a_file("MPI_File_preallocate", preallocate),
        on_a_file("MPI_File_get_amode", describe),
        on_a_file("MPI_File_get_view", view_and_seek),
        measured("MPI_File_delete", [directory](Participant& self) { create_and_delete(self, directory); }),
        measured("MPI_Register_datarep", register_representation),
    };
}
#else
std::vector<Workload> file_calls(const std::string& /*directory*/)
{
    return {};
}
#endif

} // namespace mpitcheck::workloads
