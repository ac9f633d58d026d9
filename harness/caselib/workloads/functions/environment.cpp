// What a library says about itself, its clock and its memory.
#include "harness/caselib/workloads/functions/lists.hpp"

#include <algorithm>

#include <unistd.h>

namespace mpitcheck::workloads {
namespace {

void ask_state(Participant& self)
{
    int started = 0, ended = unset, is_main = 0, level = unset;
    CALL(MPI_Initialized(&started));
    CALL(MPI_Finalized(&ended));
    self.expect(started != 0 && ended == 0, "the phase of MPI");
    CALL(MPI_Is_thread_main(&is_main));
    self.expect(is_main != 0, "whether this is the main thread");
    CALL(MPI_Query_thread(&level));
    self.expect(level >= MPI_THREAD_SINGLE && level <= MPI_THREAD_MULTIPLE, "the thread level");
}

void ask_version(Participant& self)
{
    int version = unset, subversion = unset;
    CALL(MPI_Get_version(&version, &subversion));
    self.expect(version >= 3 && subversion >= 0, "the version");
    self.expect(sdk::claims(fmt::format("{}.{}", version, subversion)) &&
                    !sdk::claims(fmt::format("{}.{}", version, subversion + 1)),
                "the version");
}

Workload giving_text(const char* name, int (*ask)(char*, int*))
{
    return measured(name, [=](Participant& self) {
        // Larger than any library's own limit, since a runtime may not be the header's.
        std::vector<char> text(std::max(MPI_MAX_LIBRARY_VERSION_STRING, 16384));
        int length = unset;
        self.called(name, ask(text.data(), &length));
        // Some count the null, whatever the name that they are called by.
        const auto written = std::ssize(std::string_view(text.data()));
        self.expect(written > 0 && (length == written || length == written + 1), "the text");
    });
}

// The clock may be coarse, and this rank may sleep for longer than it asked to.
void read_clock(Participant& self)
{
    constexpr useconds_t pause = 2000;
    const double tick = MPI_Wtick();
    self.expect(tick > 0 && tick < 1, "the clock's resolution");
    const double before = MPI_Wtime();
    usleep(pause);
    const double passed = MPI_Wtime() - before;
    self.expect(passed + tick >= pause / 2e6 && passed < 600, "the time that passed");
}

void control_profiling(Participant& self)
{
    self.expect(MPI_Pcontrol(1) == MPI_SUCCESS, "the code");
}

void allocate(Participant& self)
{
    void* memory = nullptr;
    CALL(MPI_Alloc_mem(64, MPI_INFO_NULL, &memory));
    self.expect(memory != nullptr, "the memory");
    if (memory)
        CALL(MPI_Free_mem(memory));
}

// A library without the standard ABI says -1 twice.
void ask_abi_version(Participant& self)
{
    int major = unset, minor = unset;
    CALL(MPI_Abi_get_version(&major, &minor));
    self.expect(major == -1 ? minor == -1 : major >= 1 && minor >= 0, "the version of the ABI");
}

// Either call may have nothing to say, and then gives the null handle.
Workload giving_info_or_none(const char* name, int (*ask)(MPI_Info*))
{
    return measured(name, [=](Participant& self) {
        MPI_Info info = MPI_INFO_ENV;
        self.called(name, ask(&info));
        self.expect(info != MPI_INFO_ENV, "the info object");
        if (info != MPI_INFO_ENV && info != MPI_INFO_NULL)
            expect_info(self, info);
    });
}

void ask_booleans(Participant& self)
{
    int yes = unset, no = unset, known = unset;
    CALL(MPI_Abi_get_fortran_booleans(sizeof(int), &yes, &no, &known));
    self.expect(known == 0 || yes != no, "the truth values");
}

} // namespace

std::vector<Workload> environment_calls()
{
    return {
        measured("MPI_Initialized", ask_state),
        measured("MPI_Get_version", ask_version),
        giving_text("MPI_Get_library_version", [](char* text, int* n) { return MPI_Get_library_version(text, n); }),
        giving_text("MPI_Get_processor_name", [](char* text, int* n) { return MPI_Get_processor_name(text, n); }),
        measured("MPI_Wtick", read_clock),
        measured("MPI_Pcontrol", control_profiling),
        measured("MPI_Alloc_mem", allocate),
        measured("MPI_Abi_get_version", ask_abi_version),
        giving_info_or_none("MPI_Abi_get_info", [](MPI_Info* info) { return MPI_Abi_get_info(info); }),
        giving_info_or_none("MPI_Abi_get_fortran_info", [](MPI_Info* info) { return MPI_Abi_get_fortran_info(info); }),
        measured("MPI_Abi_get_fortran_booleans", ask_booleans),
    };
}

} // namespace mpitcheck::workloads
