// Holds each call of a workload against what the preloaded interceptor saw of it.
#pragma once

#include "plugins/pmpi/calls/trial.hpp"
#include "plugins/pmpi/interceptor.hpp"

#include <map>

namespace mpitcheck::pmpi {

/// The interceptor that replaces every function.
constexpr const char* interceptor_module = "plugins/pmpi/interceptor";

/// The rule that a function breaks if it cannot be intercepted.
const char* interception_rule(const std::string& function);

class Sightings : public CallWatcher {
public:
    Sightings();

    void before(const char* function) override;
    void after(const char* function) override;

    /// Reports each function that was not seen exactly once in every call, and records what the library called inside.
    void judge() const;

private:
    ThreadCalls* thread_calls_;
    std::vector<ThreadCalls> interrupted_; ///< a callback of the workload's makes calls of its own
    std::map<const char*, std::string> troubles_;
};

} // namespace mpitcheck::pmpi
