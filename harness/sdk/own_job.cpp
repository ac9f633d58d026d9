#include <mpitcheck/own_job.hpp>

#include "harness/sdk/context.hpp"

namespace mpitcheck::sdk {

Trait starts_job()
{
    return Trait([](CaseInfo& info) {
        info.starts_job = true;
        info.lifecycle = Lifecycle::bare;
    });
}

OwnJob own_job()
{
    const Launch& launch = worker_config().launch;
    if (!launch.starts_job)
        cannot_judge("the case lacks the decorator starts_job");
    return {case_state().entry.job.np, launch.job_launcher, launch.job_rank_prefix};
}

std::string target_program(const std::string& name)
{
    return (worker_config().target.directory / name).string();
}

} // namespace mpitcheck::sdk
