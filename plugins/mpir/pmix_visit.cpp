#include "plugins/mpir/pmix_visit.hpp"

#include "harness/caselib/debugger/debugger_case.hpp"
#include "harness/model/signals.hpp"

#include <algorithm>
#include <csignal>
#include <iomanip>
#include <sstream>

#include <sys/wait.h>
#include <unistd.h>

namespace mpitcheck::mpir {
namespace {

std::string look(const std::string& job, const std::function<PmixTool()>& connect)
{
    std::ostringstream text;
    try {
        const PmixTool tool = connect();
        // The launcher also lists its own daemons, and the tools that have attached.
        const bool is_listed = std::ranges::count(tool.jobs(), job) > 0;
        const std::optional<Table> table = is_listed ? std::optional(tool.table(job)) : std::nullopt;
        const std::string address = tool.launcher_address();
        text << R"("" "" )" << std::quoted(address);
        if (!table)
            return text.str();
        text << ' ' << table->size;
        for (const TableEntry& entry : table->entries)
            text << ' ' << std::quoted(entry.host.value_or("")) << std::quoted(entry.executable.value_or(""))
                 << entry.pid;
    } catch (const PmixError& error) {
        text << std::quoted(error.call) << std::quoted(error.what());
    }
    return text.str();
}

Visit visit_in(const std::string& written)
{
    std::istringstream text(written);
    Visit visit;
    text >> std::quoted(visit.failed_call) >> std::quoted(visit.status) >> std::quoted(visit.address);
    if (Table table; text >> table.size) {
        std::string host, executable;
        for (std::int64_t pid = 0; text >> std::quoted(host) >> std::quoted(executable) >> pid;)
            table.entries.push_back({host, executable, pid});
        visit.table = table;
    }
    return visit;
}

} // namespace

Visit visit(const Job& job, const std::function<PmixTool()>& connect)
{
    const fs::path file = job.directory() / "visit";
    const pid_t tool = fork();
    if (tool < 0)
        throw std::system_error(errno, std::generic_category(), "cannot start a tool");
    if (tool == 0) {
        // Its death is not that of the case.
        for (const auto& [number, name] : signal_names)
            std::signal(number, SIG_DFL);
        alarm(static_cast<unsigned>(debugger::patience()));
        try {
            replace_file(file, look(job.reports().front().job, connect));
        } catch (const std::exception& error) {
            std::fprintf(stderr, "%s\n", error.what());
            _exit(1);
        }
        _exit(0);
    }
    int status = 0;
    while (waitpid(tool, &status, 0) < 0 && errno == EINTR) {
    }
    if (WIFSIGNALED(status))
        return {"the tool's calls", WTERMSIG(status) == SIGALRM ? "no answer" : debugger::ending_of(status)};
    if (status != 0)
        sdk::cannot_judge("the tool ended with " + debugger::ending_of(status));
    return visit_in(read_file(file));
}

} // namespace mpitcheck::mpir
