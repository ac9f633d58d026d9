#include "plugins/mpir/pmix_tool.hpp"

#include "harness/caselib/debugger/debugger_case.hpp"
#include "harness/model/spawn.hpp"
#include "harness/model/text.hpp"

#include <pmix_tool.h>

#include <mutex>
#include <span>

namespace mpitcheck::mpir {
namespace {

// PMIx has one state for the process, and its handlers take no argument of ours.
pmix_proc_t own_name;
std::mutex ready_lock;
std::optional<std::string> ready_namespace;

void require(const char* call, pmix_status_t status)
{
    if (status != PMIX_SUCCESS && status != PMIX_OPERATION_SUCCEEDED)
        throw PmixError(call, PMIx_Error_string(status));
}

/// What it copies is never freed: the means for that differ between releases of PMIx, and the process is short-lived.
pmix_info_t attribute(const char* key, const void* value, pmix_data_type_t type)
{
    pmix_info_t info{};
    require("PMIx_Info_load", PMIx_Info_load(&info, key, value, type));
    return info;
}

pmix_info_t flag(const char* key)
{
    const bool set = true;
    return attribute(key, &set, PMIX_BOOL);
}

pmix_info_t time_limit()
{
    const int seconds = static_cast<int>(debugger::patience());
    return attribute(PMIX_TIMEOUT, &seconds, PMIX_INT);
}

pmix_proc_t process_name(const std::string& job, pmix_rank_t rank)
{
    pmix_proc_t name{};
    job.copy(name.nspace, PMIX_MAX_NSLEN);
    name.rank = rank;
    return name;
}

void note_ready(size_t /*handler*/, pmix_status_t /*event*/, const pmix_proc_t* /*source*/, pmix_info_t* info,
                size_t count, pmix_info_t* /*results*/, size_t /*result_count*/,
                pmix_event_notification_cbfunc_fn_t done, void* argument)
{
    for (const pmix_info_t& item : std::span(info, count)) {
        const std::string_view key = item.key;
        const std::scoped_lock lock(ready_lock);
        if (key == PMIX_NSPACE && item.value.type == PMIX_STRING)
            ready_namespace = item.value.data.string;
        else if (key == PMIX_EVENT_AFFECTED_PROC && item.value.type == PMIX_PROC && !ready_namespace)
            ready_namespace = item.value.data.proc->nspace;
    }
    if (done)
        done(PMIX_EVENT_ACTION_COMPLETE, nullptr, 0, nullptr, nullptr, argument);
}

void send_release(const pmix_proc_t& target)
{
    // The call may return before PMIx has read them.
    static std::vector<std::vector<pmix_info_t>> sent;
    std::vector<pmix_info_t>& info = sent.emplace_back(
        std::vector{flag(PMIX_EVENT_NON_DEFAULT), attribute(PMIX_EVENT_CUSTOM_RANGE, &target, PMIX_PROC)});
    require("PMIx_Notify_event", PMIx_Notify_event(PMIX_DEBUGGER_RELEASE, &own_name, PMIX_RANGE_CUSTOM, info.data(),
                                                   info.size(), nullptr, nullptr));
}

/// Returns the launcher's namespace. It waits for a release before it starts its job.
std::string spawn_launcher(const std::vector<std::string>& command)
{
    pmix_value_t* own_address = nullptr;
    require("PMIx_Get", PMIx_Get(&own_name, PMIX_MYSERVER_URI, nullptr, 0, &own_address));
    std::string rendezvous = fmt::format("{}={}", PMIX_LAUNCHER_RNDZ_URI, own_address->data.string);
    std::vector<char*> environment{rendezvous.data(), nullptr};
    std::vector<char*> words = argument_vector(command);
    std::string directory = fs::current_path().string();
    const pmix_app_t launcher{
        .cmd = words.front(), .argv = words.data(), .env = environment.data(), .cwd = directory.data(), .maxprocs = 1};

    std::vector for_ranks{flag(PMIX_DEBUG_STOP_IN_APP)};
    const pmix_data_array_t directives{PMIX_INFO, for_ranks.size(), for_ranks.data()};
    const std::vector info{flag(PMIX_SPAWN_TOOL), attribute(PMIX_LAUNCH_DIRECTIVES, &directives, PMIX_DATA_ARRAY)};
    pmix_nspace_t name{};
    require("PMIx_Spawn", PMIx_Spawn(info.data(), info.size(), &launcher, 1, name));
    return name;
}

pmix_value_t query(std::string key, std::vector<pmix_info_t> qualifiers)
{
    std::vector<char*> keys{key.data(), nullptr};
    pmix_query_t question{keys.data(), qualifiers.data(), qualifiers.size()};
    pmix_info_t* results = nullptr;
    size_t count = 0;
    require("PMIx_Query_info", PMIx_Query_info(&question, 1, &results, &count));
    for (const pmix_info_t& result : std::span(results, count))
        if (result.key == key)
            return result.value;
    throw PmixError("PMIx_Query_info", "no result under the key that was asked for");
}

std::optional<std::string> text(const char* pointer)
{
    return pointer ? std::optional<std::string>(pointer) : std::nullopt;
}

} // namespace

PmixTool::PmixTool()
{
    std::vector info{flag(PMIX_TOOL_DO_NOT_CONNECT), flag(PMIX_LAUNCHER), flag(PMIX_IOF_LOCAL_OUTPUT)};
    require("PMIx_tool_init", PMIx_tool_init(&own_name, info.data(), info.size()));
}

PmixTool::PmixTool(pid_t launcher)
{
    std::vector info{attribute(PMIX_SERVER_PIDINFO, &launcher, PMIX_PID)};
    require("PMIx_tool_init", PMIx_tool_init(&own_name, info.data(), info.size()));
}

PmixTool::PmixTool(By way, const std::string& address)
{
    // An address is NAMESPACE.RANK;ENDPOINT.
    const std::string name = address.substr(0, address.rfind('.', address.find(';')));
    std::vector info{way == By::name ? attribute(PMIX_SERVER_NSPACE, name.c_str(), PMIX_STRING)
                                     : attribute(PMIX_SERVER_URI, address.c_str(), PMIX_STRING)};
    require("PMIx_tool_init", PMIx_tool_init(&own_name, info.data(), info.size()));
}

PmixTool::~PmixTool()
{
    PMIx_tool_finalize();
}

void PmixTool::launch(const std::vector<std::string>& command) const
{
    const pmix_proc_t launcher = process_name(spawn_launcher(command), 0);
    std::vector info{flag(PMIX_WAIT_FOR_CONNECTION), time_limit()};
    require("PMIx_tool_set_server", PMIx_tool_set_server(&launcher, info.data(), info.size()));
    pmix_status_t event = PMIX_READY_FOR_DEBUG;
    // Without a callback it returns the handler's number, or a negative status.
    const pmix_status_t handler = PMIx_Register_event_handler(&event, 1, nullptr, 0, note_ready, nullptr, nullptr);
    require("PMIx_Register_event_handler", std::min(handler, PMIX_SUCCESS));
    send_release(launcher);
}

std::optional<std::string> PmixTool::ready_job() const
{
    const std::scoped_lock lock(ready_lock);
    return ready_namespace;
}

void PmixTool::release(const std::string& job) const
{
    send_release(process_name(job, PMIX_RANK_WILDCARD));
}

std::string PmixTool::launcher_address() const
{
    pmix_value_t* address = nullptr;
    require("PMIx_Get", PMIx_Get(&own_name, PMIX_SERVER_URI, nullptr, 0, &address));
    return address->data.string;
}

std::vector<std::string> PmixTool::jobs() const
{
    const pmix_value_t names = query(PMIX_QUERY_NAMESPACES, {});
    if (names.type != PMIX_STRING || !names.data.string)
        throw PmixError("PMIx_Query_info", "no list of namespaces");
    std::vector<std::string> jobs = split(names.data.string, ',');
    std::erase(jobs, own_name.nspace);
    return jobs;
}

Table PmixTool::table(const std::string& job) const
{
    const pmix_value_t answer = query(PMIX_QUERY_PROC_TABLE, {attribute(PMIX_NSPACE, job.c_str(), PMIX_STRING)});
    if (answer.type != PMIX_DATA_ARRAY || !answer.data.darray || answer.data.darray->type != PMIX_PROC_INFO)
        throw PmixError("PMIx_Query_info", "no array of pmix_proc_info_t");
    const std::span processes(static_cast<const pmix_proc_info_t*>(answer.data.darray->array),
                              answer.data.darray->size);
    Table table{std::ssize(processes)};
    for (const pmix_proc_info_t& process : processes)
        table.entries.push_back({text(process.hostname), text(process.executable_name), process.pid});
    return table;
}

} // namespace mpitcheck::mpir
