#include "harness/caselib/common/phases.hpp"

#include "harness/sdk/context.hpp"

#include <utility>

namespace mpitcheck::sdk {
namespace {

/// A library may hand out another handle for the same enumeration each time.
bool same_enumeration(const Entity& one, const Entity& other)
{
    if (one.enumeration == other.enumeration || (!one.has_enumeration() && !other.has_enumeration()))
        return true;
    return one.has_enumeration() && other.has_enumeration() &&
           enumeration_name(one.enumeration) == enumeration_name(other.enumeration);
}

/// A sweep takes well under a second, and a variable that hangs costs this in each phase.
constexpr int sweep_seconds = 20;

} // namespace

void bring_out_late_variables()
{
#ifdef OPEN_MPI
    // It has no such variables. And its UCX and OFI hang in a forked copy of a rank, where nothing promises MPI to
    // work.
    if (case_state().entry.fork)
        return;
#endif
    static bool done = false;
    if (!mpi_active() || std::exchange(done, true))
        return;
    with_subject("a window", [] {
        step("workload.plain", [] {
            const BoundObject window(MPI_T_BIND_MPI_WIN);
            return MPI_SUCCESS;
        });
    });
}

void add_in_phase(const std::string& path, std::vector<Trait> defaults, const std::vector<Trait>& traits,
                  const std::function<void()>& body)
{
    for (const Trait& trait : traits)
        defaults.push_back(trait);
    add_case(path, defaults, [body] {
        bring_out_late_variables();
        body();
    });
}

void add_outside_mpi(const std::string& path, const std::vector<Trait>& traits, const std::function<void()>& body)
{
    add_in_phase(path + "_before_init", {tool(), time_limit(sweep_seconds)}, traits, body);
    add_in_phase(path + "_after_finalize", {finalized(), time_limit(sweep_seconds)}, traits, body);
}

Trait every_phase()
{
    return Trait([](const std::string& path, const std::vector<Trait>& traits, const std::function<void()>& body) {
        add_in_phase(path, {world(), time_limit(sweep_seconds)}, traits, body);
        add_outside_mpi(path, traits, body);
    });
}

Trait one_rank()
{
    return ranks({1}, 1, 1);
}

void open_tool(int level)
{
    int provided = 0;
    NEED("init.init-thread.succeeds", MPI_T_init_thread(level, &provided));
}

int start_mpi(int level)
{
    int provided = 0;
    NEED("init.independent-of-mpi", MPI_Init_thread(nullptr, nullptr, level, &provided));
    return provided;
}

void finalize_mpi()
{
    NEED("init.independent-of-mpi", MPI_Finalize());
}

void expect_constant(int value, std::string (*name_of)(int), const char* what)
{
    EXPECT(!name_of(value).empty(), fmt::format("a defined {}", what),
           value == unwritten ? fmt::format("no {}", what) : fmt::format("{} {}", what, value));
}

std::string difference(const Area& area, const Entity& one, const Entity& other)
{
    if (one.name != other.name)
        return "name";
    if (one.description != other.description)
        return "description";
    if (one.datatype != other.datatype)
        return "datatype";
    for (std::size_t i = 0; i < area.numbers.size(); ++i)
        if (one.numbers[i] != other.numbers[i])
            return area.numbers[i];
    return same_enumeration(one, other) ? "" : "enumeration";
}

} // namespace mpitcheck::sdk
