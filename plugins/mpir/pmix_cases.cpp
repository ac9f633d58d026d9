// A debugger that finds the ranks through PMIx.
#include "plugins/mpir/cases.hpp"

#include "harness/caselib/debugger/debugger_case.hpp"
#include "harness/model/text.hpp"
#include "plugins/mpir/pmix_visit.hpp"

#include <sys/wait.h>

namespace mpitcheck::mpir {
namespace {

using namespace debugger;
using namespace sdk;

/// Other launchers, such as srun, serve PMIx to the ranks and need not serve it to tools.
void require_prrte(const std::string& program)
{
    if (!program.starts_with("prte"))
        skip(fmt::format("the launcher {} is not PRRTE; name Open MPI's mpirun with --launcher", program));
}

double look_at_launcher()
{
    const Job job;
    Launcher launcher(job);
    const double seconds_to_start = start_plainly(job, launcher);
    require_prrte(launcher.program());
    finish_plainly(job, launcher);
    return seconds_to_start;
}

/// PMIx starts this launcher and waits for it, so a shell in between writes down how it ended.
std::vector<std::string> recording_command(const Job& job)
{
    std::vector<std::string> words = job.command();
    words.insert(words.begin(), {"/bin/sh", "-c", R"("$@"; echo $? >"$0")", (job.directory() / "code").string()});
    return words;
}

std::optional<int> recorded_status(const Job& job)
{
    const fs::path file = job.directory() / "code";
    const std::optional<std::int64_t> code = parse_integer(trim(fs::exists(file) ? read_file(file) : ""));
    return code ? std::optional(W_EXITCODE(static_cast<int>(*code), 0)) : std::nullopt;
}

/// A PMIx call that fails in `steps` is a finding under the current rule. Returns whether none did.
bool expect_success(const std::function<void()>& steps)
{
    try {
        steps();
        return true;
    } catch (const PmixError& error) {
        return fail(fmt::format("{} to succeed", error.call), fmt::format("{}: {}", error.call, error.what()));
    }
}

void debug_launch(const PmixTool& tool, const Job& job, double seconds_to_start)
{
    tool.launch(recording_command(job));
    eventually(patience(), [&] { return tool.ready_job() || recorded_status(job); });
    const std::optional<std::string> name = tool.ready_job();
    EXPECT(name, "the event PMIX_READY_FOR_DEBUG, with the job's namespace", "no such event");
    if (!name)
        return;
    const Table table = tool.table(*name);
    check_hold("pmix.launch.hold", job, seconds_to_start);

    under("pmix.job.ends", "");
    if (!expect_success([&] { tool.release(*name); }) ||
        !EXPECT(eventually(patience(), [&] { return job.has_started(); }),
                "every rank to leave MPI_Init once it is released", "a rank did not leave it"))
        return;
    check_table("pmix", table, job.reports());
    job.let_finish();
    eventually(patience(), [&] { return recorded_status(job).has_value(); });
    check_ending("pmix.job.ends", job, recorded_status(job));
}

void check_visit(const char* rule, const Job& job, const std::function<PmixTool()>& connect)
{
    const Visit made = visit(job, connect);
    under(rule, "");
    if (!made.failed_call.empty())
        fail(made.failed_call + " to succeed", fmt::format("{}: {}", made.failed_call, made.status));
    else if (EXPECT(made.table, "the namespace of the running job", "no namespace"))
        check_table("pmix", *made.table, job.reports());
}

void attach_by_pid(const Job& job, Launcher& launcher)
{
    check_visit("pmix.attach.table", job, [&] { return PmixTool(launcher.pid()); });
    finish_and_check("pmix.job.ends", job, launcher);
}

} // namespace

void launch_through_pmix()
{
    const double seconds_to_start = look_at_launcher();
    const Job job;
    under("pmix.launch.ready", "");
    expect_success([&] { debug_launch(PmixTool(), job, seconds_to_start); });
}

void attach_through_pmix()
{
    const Job job;
    Launcher launcher(job);
    start_plainly(job, launcher);
    require_prrte(launcher.program());
    attach_by_pid(job, launcher);
}

void come_and_go_through_pmix()
{
    const Job job;
    Launcher launcher(job);
    start_plainly(job, launcher);
    require_prrte(launcher.program());
    const auto by_pid = [&] { return PmixTool(launcher.pid()); };
    const std::string address = visit(job, by_pid).address;
    if (address.empty())
        skip("not even the first tool can attach; see mpir/pmix/attach");
    const auto attach_again = [&](const char* way, const std::function<PmixTool()>& connect) {
        with_subject(way, [&] { check_visit("pmix.attach.again", job, connect); });
    };
    attach_again("by the launcher's pid", by_pid);
    attach_again("by its namespace", [&] { return PmixTool(PmixTool::By::name, address); });
    attach_again("by its address", [&] { return PmixTool(PmixTool::By::address, address); });
    finish_and_check("pmix.job.ends", job, launcher);
}

void attach_to_shapes_through_pmix(Shapes shapes)
{
    const std::string program = try_plain_job();
    require_prrte(program);
    for_each_running_job(shapes(program), attach_by_pid);
}

} // namespace mpitcheck::mpir
