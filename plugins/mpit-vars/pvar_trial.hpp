// What the pvar cases have in common.
#pragma once

#include "harness/caselib/activity/pvar_activity.hpp"
#include "harness/sdk/reply.hpp"

#include <algorithm>
#include <filesystem>

namespace mpitcheck::sdk {

/// A handle in a session of its own.
struct PvarTrial {
    explicit PvarTrial(const Pvar& of) : pvar(of), handle(session, of) {}

    /// Whether the value changes under the workloads that are known to move it.
    bool moves() const
    {
        const Reading before = handle.read();
        move(pvar);
        return !handle.read().same_as(before);
    }

    bool always_moves() const { return moves() && moves() && moves(); }
    bool never_moves() const { return !moves() && !moves() && !moves(); }

    const Pvar& pvar;
    PvarSession session;
    PvarHandle handle;
};

inline bool is_zero(const Reading& value)
{
    return std::ranges::all_of(value.numbers(), [](long double number) { return number == 0; });
}

constexpr const char* startable_sum = "startable counter, aggregate or timer";

inline bool is_startable_sum(const Pvar& pvar)
{
    return pvar.is_sum() && !pvar.continuous;
}

inline bool is_writable_sum(const Pvar& pvar)
{
    return is_startable_sum(pvar) && !pvar.readonly;
}

/// Stopping a variable may write a file into the working directory, which is the user's.
class InLaunchDirectory : boost::noncopyable {
public:
    InLaunchDirectory() { std::filesystem::current_path(launch_directory(), ignored_); }
    ~InLaunchDirectory() { std::filesystem::current_path(before_, ignored_); }

private:
    std::error_code ignored_;
    std::filesystem::path before_ = std::filesystem::current_path(ignored_);
};

/// Calls `check` on each pvar that satisfies `wanted`, newly bound; skips if there is no such `what`.
inline void for_pvars(const char* what, bool (*wanted)(const Pvar&),
                      const std::function<void(const Pvar&, const PvarTrial&)>& check)
{
    const InLaunchDirectory elsewhere;
    sweep(some(pvars(), what, wanted), [&](const Pvar& pvar) { check(pvar, PvarTrial(pvar)); });
}

/// All ranks: the same on each rank in its turn, for a `check` that moves its pvar.
inline void for_moved_pvars(const char* what, bool (*wanted)(const Pvar&),
                            const std::function<void(const Pvar&, const PvarTrial&)>& check)
{
    some(pvars(), what, wanted);
    find_pvar_activity();
    take_turns([&] { for_pvars(what, wanted, check); });
}

/// Switches on counters that the workloads move, in the one family that has them off by default.
inline Trait with_counters()
{
    return setting("OMPI_MCA_pml_monitoring_enable", "1");
}

} // namespace mpitcheck::sdk
