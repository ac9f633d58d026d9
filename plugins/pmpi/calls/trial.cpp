#include "plugins/pmpi/calls/trial.hpp"

#include "harness/caselib/workloads/errors_return.hpp"
#include "harness/caselib/workloads/functions/whole_catalogue.hpp"
#include "harness/model/text.hpp"
#include "harness/model/watch_log.hpp"
#include "harness/sdk/reply.hpp"
#include "plugins/pmpi/calls/entry_points.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <iomanip>
#include <sstream>

namespace mpitcheck::pmpi {
namespace {

using workloads::Family;
using workloads::Twist;

class TrialRouter : public workloads::Router {
public:
    TrialRouter(const Trial& trial, TrialResult& result) : trial_(trial), result_(result), twister_(trial.script.twist)
    {
    }

    bool takes(const char* large_form) override
    {
        const bool offered = is_offered(large_form);
        result_.has_large_forms = result_.has_large_forms || offered;
        return offered && trial_.script.large_counts;
    }

    bool shifts(const char* function) override
    {
        // A twin that is missing is for pmpi/symbols to report.
        if (!is_offered(function))
            return false;
        if (std::ranges::find(result_.functions, function) == result_.functions.end())
            result_.functions.emplace_back(function);
        const bool shifted = trial_.shifts(function);
        if (trial_.watcher && !shifted)
            trial_.watcher->before(function);
        return shifted;
    }

    int call(const char* function, std::span<workloads::Argument> arguments, const std::function<int()>& make) override
    {
        if (trial_.script.twist == Twist::none)
            return make();
        twister_.rewrite(function, arguments);
        if (trial_.script.twist != Twist::failing || !has_effect_on(Twist::failing, function) ||
            !is_offered(function) || trial_.shifts(function))
            return make();
        static const auto fail_calls_of =
            reinterpret_cast<bool (*)(const char*)>(sdk::find_function(watch::failure_switch));
        fail_calls_of(function);
        const int code = make();
        // A wrapper may do its work by other functions.
        if (!fail_calls_of(nullptr))
            return code;
        if (code == MPI_SUCCESS)
            result_.failure = "MPI_SUCCESS, though the library has returned an error";
        return make();
    }

    void end_play() { twister_.free_objects(); }

    void returned(const char* function, int code) override
    {
        result_.declined = result_.declined || sdk::is_refusal(function, code);
        if (trial_.watcher && is_offered(function) && !trial_.shifts(function))
            trial_.watcher->after(function);
    }

private:
    const Trial& trial_;
    TrialResult& result_;
    workloads::Twister twister_;
};

/// Either name may be the broken one.
int own_rank()
{
    int plain = -1;
    int shifted = -1;
    (MPI_Comm_rank)(MPI_COMM_WORLD, &plain);
    PMPI_Comm_rank(MPI_COMM_WORLD, &shifted);
    return plain == shifted ? plain : sdk::rank();
}

/// What workloads are played on. A play that fails may leave messages behind, so it is then replaced.
MPI_Comm playground = MPI_COMM_WORLD;

void recover_from_failure()
{
    // Either name may be the broken one.
    void* buffer = nullptr;
    int size = 0;
    (MPI_Buffer_detach)(&buffer, &size);
    PMPI_Buffer_detach(&buffer, &size);
    // A tool may have to see a communicator made, unless that is the very call that it spoils.
    playground = MPI_COMM_NULL;
    (MPI_Comm_dup)(MPI_COMM_WORLD, &playground);
    if (playground == MPI_COMM_NULL)
        PMPI_Comm_dup(MPI_COMM_WORLD, &playground);
}

TrialResult play_on_this_rank(const Trial& trial)
{
    static const int rank = own_rank();
    TrialResult result;
    TrialRouter router(trial, result);
    try {
        const workloads::Expected played =
            workloads::play_on(playground, rank, sdk::rank_count(), *trial.script.workload);
        router.end_play();
        result.checks = played.checks;
        if (!played.wrong.empty() && keeps_results(trial.script.twist))
            result.failure = "a wrong result: " + played.wrong;
    } catch (const workloads::CallFailed& failed) {
        result.failure = fmt::format("{} from {}", sdk::class_name(failed.code), failed.call);
    }
    return result;
}

std::string to_text(const TrialResult& result)
{
    std::ostringstream text;
    text << std::quoted(result.failure) << ' ' << result.declined << ' ' << result.checks << ' '
         << result.has_large_forms;
    for (const std::string& function : result.functions)
        text << ' ' << function;
    return text.str();
}

TrialResult of_all_ranks(const TrialResult& mine)
{
    TrialResult all;
    // A function comes after whatever any rank has called before it.
    std::map<std::string, int> latest_place;
    for (const std::string& share : sdk::gather_all(to_text(mine))) {
        std::istringstream text(share);
        TrialResult one;
        text >> std::quoted(one.failure) >> one.declined >> one.checks >> one.has_large_forms;
        all.failure = all.failure.empty() ? one.failure : all.failure;
        all.declined = all.declined || one.declined;
        all.checks += one.checks;
        all.has_large_forms = all.has_large_forms || one.has_large_forms;
        int place = 0;
        for (std::string function; text >> function; ++place)
            latest_place[function] = std::max(latest_place[function], place);
    }
    for (const auto& [function, place] : latest_place)
        all.functions.push_back(function);
    std::ranges::stable_sort(all.functions, {}, [&](const std::string& function) { return latest_place[function]; });
    return all;
}

/// The workloads of other families depend on the data that they send.
bool can_take(Twist twist, Family family)
{
    if (family == Family::intercommunicators || family == Family::tool_interface)
        return false;
    return twist == Twist::failing || (family != Family::objects && family != Family::environment);
}

using Twisted = std::set<std::pair<Twist, std::string>>;

/// Whether the twist is new to one of the functions. The one that the workload is named after gets it again, since an
/// earlier workload may have called it only in passing.
bool is_worth_playing(const Script& script, const std::vector<std::string>& functions, const Twisting& twisting,
                      Twisted& twisted)
{
    bool is_new = false;
    for (const std::string& function : functions)
        if (has_effect_on(script.twist, function) && (!twisting.only || twisting.only->contains(function)))
            is_new = twisted.emplace(script.twist, function).second || is_new ||
                     function == script.workload->name + (script.large_counts ? "_c" : "");
    return is_new;
}

} // namespace

Twisting every_argument()
{
    return {{Twist::bottom, Twist::empty, Twist::ignored_status, Twist::beyond_int}};
}

std::string Script::name() const
{
    return workload->name + (large_counts ? " with large counts" : "") + remark_on(twist);
}

TrialResult play(const Trial& trial)
{
    TrialResult result{.died = true};
    sdk::with_subject(trial.subject, [&] {
        sdk::renew_time_limit();
        sdk::under(ends_rule, "");
        const sdk::Unjudged unjudged;
        const workloads::ErrorsReturn in_world(MPI_COMM_WORLD), in_self(MPI_COMM_SELF);
        sdk::under(trial.rule, "");
        result = of_all_ranks(play_on_this_rank(trial));
        if (!result.works()) {
            recover_from_failure();
            sdk::rendezvous();
        }
        sdk::under(ends_rule);
        sdk::held();
    });
    return result;
}

void for_each_script(Family family, const std::function<TrialResult(const Script&)>& body, const Twisting& twisting)
{
    std::vector<std::pair<Script, TrialResult>> played;
    for (const workloads::Catalogued& workload : workloads::whole_catalogue()) {
        const std::string first_word = workload.name.substr(0, workload.name.find(' '));
        if (workload.family != family || workload.least_ranks > sdk::rank_count() ||
            (is_function(first_word) && !is_offered(first_word)))
            continue;
        if (played.emplace_back(Script{&workload}, body({&workload})).second.has_large_forms)
            played.emplace_back(Script{&workload, true}, body({&workload, true}));
    }
    // These come last, since they are the most likely to damage the library.
    Twisted twisted;
    for (const Twist twist : twisting.twists) {
        for (auto [script, result] : played) {
            script.twist = twist;
            // Each death costs a launch, and a library that cannot take a twist in one call often cannot in the next.
            if (can_take(twist, family) && is_worth_playing(script, result.functions, twisting, twisted) &&
                body(script).died) {
                sdk::note(fmt::format("no workload after '{}' was played so", script.name()));
                break;
            }
        }
    }
}

const std::vector<std::pair<const char*, Family>>& families()
{
    static const std::vector<std::pair<const char*, Family>> all{{"messages", Family::messages},
                                                                 {"collectives", Family::collectives},
                                                                 {"intercommunicators", Family::intercommunicators},
                                                                 {"one_sided", Family::one_sided},
                                                                 {"files", Family::files},
                                                                 {"objects", Family::objects},
                                                                 {"datatypes", Family::datatypes},
                                                                 {"environment", Family::environment},
                                                                 {"tool_interface", Family::tool_interface}};
    return all;
}

void record_functions(const std::string& name, const std::set<std::string>& functions)
{
    if (sdk::rank() == 0)
        sdk::record(name, join({functions.begin(), functions.end()}, " "));
}

} // namespace mpitcheck::pmpi
