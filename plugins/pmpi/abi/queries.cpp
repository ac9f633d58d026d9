// What a tool asks in order to learn which ABI it has met, and the thread levels in the library's answers.
#include "harness/caselib/common/constants.hpp"
#include "harness/caselib/common/phases.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <dlfcn.h>

using namespace mpitcheck::sdk;

namespace {

/// Null, with a finding, if the library lacks it. Older headers do not declare these functions.
template <class Function>
Function* mandatory(const char* name)
{
    void* address = dlsym(RTLD_DEFAULT, name);
    EXPECT(address, "a symbol in the library", "no symbol", name);
    return reinterpret_cast<Function*>(address);
}

void at_every_moment(const std::function<void()>& check)
{
    with_subject("before MPI_Init", check);
    start_mpi();
    with_subject("inside MPI", check);
    finalize_mpi();
    with_subject("after MPI_Finalize", check);
}

void check_sizes(MPI_Info info)
{
    for (const auto& [key, size] : {std::pair{"mpi_aint_size", sizeof(MPI_Aint)},
                                    {"mpi_count_size", sizeof(MPI_Count)},
                                    {"mpi_offset_size", sizeof(MPI_Offset)}}) {
        std::array<char, 32> value{};
        int length = value.size();
        int found = 0;
        if (EXPECT_CLASS(MPI_Info_get_string(info, key, &length, value.data(), &found), MPI_SUCCESS) && found != 0) {
            under("abi.info", "MPI_Abi_get_info");
            expect_equal(std::string(value.data()), std::to_string(size), key);
        }
    }
    MPI_Info_free(&info);
}

void expect_level(int level)
{
    const std::vector<HeaderConstant> levels = constants_of("thread");
    EXPECT(std::ranges::count(levels, level, &HeaderConstant::abi_value) > 0, "a thread level of the standard ABI",
           fmt::format("level {}", level));
}

void check_thread_level(int required)
{
    need_standard_abi();
    expect_level(start_mpi(required));
    int level = unwritten;
    if (EXPECT_CLASS(MPI_Query_thread(&level), MPI_SUCCESS))
        expect_level(level);
    finalize_mpi();
}

const AtLoad thread_levels([] {
    for (const auto& [name, level] : {std::pair<std::string, int>{"single", MPI_THREAD_SINGLE},
                                      {"funneled", MPI_THREAD_FUNNELED},
                                      {"serialized", MPI_THREAD_SERIALIZED},
                                      {"multiple", MPI_THREAD_MULTIPLE}})
        add_case("abi/thread_" + name, {rule("abi.thread-levels"), bare(), one_rank()},
                 [required = level] { check_thread_level(required); });
});

} // namespace

CASE("abi/version", rule("abi.version"), bare(), one_rank())
{
    if (!runtime_only() && !header_claims("5.0"))
        skip("this mpi.h is older than the standard ABI");
    const auto get_version = mandatory<int(int*, int*)>("MPI_Abi_get_version");
    if (!get_version)
        return;
    std::optional<std::string> first;
    at_every_moment([&] {
        int major = unwritten;
        int minor = unwritten;
        const Calling calling("MPI_Abi_get_version");
        const int code = get_version(&major, &minor);
        if (!EXPECT(code == MPI_SUCCESS, "MPI_SUCCESS", fmt::format("code {}", code)))
            return;
        const std::string version = fmt::format("{}.{}", major, minor);
        if (standard_abi())
            EXPECT(major == 1 && minor >= 0, "version 1.x", "version " + version);
        else
            EXPECT((major >= 1 && minor >= 0) || (major == -1 && minor == -1), "a version, or -1.-1",
                   "version " + version);
        if (first)
            EXPECT(version == *first, "the same version at any time", "another version", *first + ", then " + version);
        else
            record("abi_version", first.emplace(version));
    });
}

CASE("abi/info", rule("abi.info"), bare(), one_rank())
{
    need_standard_abi();
    const auto get_info = mandatory<int(MPI_Info*)>("MPI_Abi_get_info");
    if (!get_info)
        return;
    at_every_moment([&] {
        MPI_Info info = MPI_INFO_NULL;
        int code = MPI_SUCCESS;
        {
            const Calling calling("MPI_Abi_get_info");
            code = get_info(&info);
        }
        if (EXPECT(code == MPI_SUCCESS, "MPI_SUCCESS", fmt::format("code {}", code)) && info != MPI_INFO_NULL)
            check_sizes(info);
    });
}
