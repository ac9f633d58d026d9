#include "tests/matrix/provider.hpp"

#include "harness/launch/describe.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/schedule/trials.hpp"

#include <algorithm>
#include <stdexcept>

namespace mpitcheck::matrix {
namespace {

bool has_not_accessible(const Target& target)
{
    const auto defines_it = [](const std::string& line) {
        return glob_match("*\"MPI_T_ERR_NOT_ACCESSIBLE\", * true*", line);
    };
    return std::ranges::any_of(split(read_file(target.directory / "header-facts.cpp"), '\n'), defines_it);
}

/// It takes a second rank for its traffic alone. The provider counts the calls of one rank just as well, and ranks that
/// spin would slow each other down where several runs share the cores.
bool is_traffic_case(const CaseInfo& info)
{
    return info.ranks == std::vector{2} && info.min_ranks == 1 &&
           glob_match_any({"mpit-*", "*/tool_interface"}, info.id);
}

std::string toml_list(const Words& words)
{
    return words.empty() ? "[]" : "[\"" + join(words, "\", \"") + "\"]";
}

Words lines_from(const Words& command)
{
    std::string printed;
    if (!succeeds(command, printed))
        throw std::runtime_error(shell_join(command) + " failed: " + printed);
    return split(trim(printed), '\n');
}

} // namespace

const Run& ProviderRun::run() const
{
    if (results.runs.empty())
        throw std::runtime_error("the run stored no results: " + printed);
    return results.runs.front();
}

std::set<std::string> ProviderRun::exercised() const
{
    std::set<std::string> rules;
    for (const RuleTally& tally : {run().must, run().other}) {
        rules.insert(tally.held.begin(), tally.held.end());
        rules.insert(tally.broken.begin(), tally.broken.end());
    }
    return rules;
}

std::optional<Target> Provider::find_host()
{
    std::optional<Target> best;
    for (const Target& target : find_targets(fs::absolute("targets"), {}))
        if (fs::exists(module_path(target.directory, "fixtures/faults")) && !target.runtime_only &&
            !target.has_standard_abi() && (!best || (!has_not_accessible(*best) && has_not_accessible(target))))
            best = target;
    return best;
}

Provider::Provider(Target target)
    : host(std::move(target)), source(trim(read_file("source.path"))), driver(fs::absolute("mpitcheck")),
      catalogue(Catalogue::load(source / "suites"))
{
    const std::vector<CaseInfo> all = describe_targets({host}, {}).front().description.cases;
    for (const std::string& line : lines_from({driver, "list", "cases", "--mpi", host.name, "--suite", "standard"}))
        if (const CaseInfo* info = find_case(all, line.substr(0, line.find(' '))))
            standard_cases_.push_back(*info);
}

std::vector<Alteration> Provider::alterations(const std::string& kind) const
{
    std::vector<Alteration> all;
    for (const std::string& line :
         lines_from({"env", "LD_PRELOAD=" + module("faults"), "MPITCHECK_FAULT=list", "true"}))
        if (const Words fields = split(line, '\t'); fields.at(0) == kind)
            all.push_back({fields.at(1), fields.at(2), fields.at(3)});
    return all;
}

Words Provider::with_fault(const std::string& name) const
{
    return {"--env", "MPITCHECK_FAULT=" + name, "--preload", module("faults")};
}

Words Provider::with_variant(const std::string& name) const
{
    return {"--env", "MPITCHECK_VARIANT=" + name, "--preload", module("faults")};
}

std::string Provider::suite_for(const std::string& rule) const
{
    std::string suite;
    for (const CaseInfo& info : standard_cases_)
        if (info.cites(rule))
            suite += fmt::format("[[run]]\ncases = [\"{}\"]\n{}", info.id, is_traffic_case(info) ? "np = [1]\n" : "");
    if (suite.empty())
        throw std::runtime_error("no case of suite standard cites " + rule);
    return suite;
}

std::string Provider::whole_suite(Words unwanted, int milliseconds) const
{
    Words traffic;
    for (const CaseInfo& info : standard_cases_)
        if (is_traffic_case(info))
            traffic.push_back(info.id);
    // Robustness cases cannot fail, and the provider has no part in the calls of other functions.
    unwanted.insert(unwanted.end(), {"*/misuse/*", "mpit-vars/named/*", "mpit-vars/*order/*", "pmpi/both_names/*",
                                     "pmpi/intercepted/*", "pmpi/fortran/*_program", "pmpi/fortran/*_twins"});
    unwanted.insert(unwanted.end(), traffic.begin(), traffic.end());
    return fmt::format(R"([[run]]
cases = ["mpit-vars/*", "mpit-threads/*", "mpit-events/*", "pmpi/*"]
exclude = {}
params = {{ milliseconds = {}, threads = 2 }}

[[run]]
cases = {}
exclude = ["*_with_counters"]
np = [1]
)",
                       toml_list(unwanted), milliseconds, toml_list(traffic));
}

ProviderRun Provider::run(const std::string& version, const std::string& suite, const Words& arguments) const
{
    const TemporaryDirectory work;
    const fs::path out = work.path() / "out";
    Words command{driver, "run", "--mpi", host.name, "--no-baseline", "--quiet", "--out", out};
    if (version != "-")
        command.insert(command.end(), {"--env", "MPITCHECK_PROVIDER_VERSION=" + version});
    if (!suite.empty()) {
        replace_file(work.path() / "suite.toml", suite);
        command.insert(command.end(), {"--suite", work.path() / "suite.toml", "--jobs", "1"});
    }
    command.insert(command.end(), arguments.begin(), arguments.end());
    command.insert(command.end(), {"--preload", module("provider")});
    ProviderRun done;
    succeeds(command, done.printed);
    if (fs::exists(out / stored::results))
        done.results = from_json<Results>(read_file(out / stored::results), stored::results);
    return done;
}

bool Provider::is_of_real_library(const Finding& finding)
{
    // MPICH itself dies of these arguments, in calls that the provider has no part in.
    if (finding.rule == "pmpi.workload.ends")
        return glob_match_any(
            {"MPI_Isendrecv* at MPI_BOTTOM, *", "MPI_Isendrecv* beyond an int, *", "MPI_File_* beyond an int, *"},
            finding.subject);
    // MPICH 4.0 lacks two constants, and MPICH 5 still has macros for its handle conversions.
    if (finding.actual == "no definition")
        return finding.subject == "MPI_T_BIND_MPI_SESSION" || finding.subject == "MPI_T_ERR_NOT_ACCESSIBLE";
    return finding.rule == "pmpi.macros.v41" && glob_match_any({"*_c2f", "*_f2c"}, finding.subject);
}

bool Provider::header_has_not_accessible() const
{
    return has_not_accessible(host);
}

std::string Provider::module(const std::string& name) const
{
    return module_path(host.directory, "fixtures/" + name);
}

bool succeeds(const Words& command, std::string& printed)
{
    constexpr double most_seconds = 900;
    const TemporaryDirectory work;
    const LaunchEnd end = run_to_end({.words = command, .directory = work.path(), .patience = most_seconds});
    printed += end.trouble + (fs::exists(work.path() / stored::output) ? read_file(work.path() / stored::output) : "");
    return end.trouble.empty() && !end.stalled && end.code == 0 && end.signal == 0;
}

std::vector<Words> rows_of(const fs::path& table)
{
    std::vector<Words> rows;
    for (const std::string& line : split(trim(read_file(table)), '\n'))
        rows.push_back(split(line, '\t'));
    rows.erase(rows.begin());
    return rows;
}

} // namespace mpitcheck::matrix
