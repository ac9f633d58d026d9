// Every fault of the provider, and every altered header, is caught under its own rule by that rule's cases. A fixed
// quarter of the faults must also get a C program that fails under the fault and passes without it.
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/text.hpp"
#include "tests/matrix/points.hpp"

#include <algorithm>
#include <atomic>

namespace mpitcheck::matrix {
namespace {

constexpr unsigned one_program_in = 4;
constexpr long short_program_lines = 40;
std::atomic<int> programs = 0, short_programs = 0;

ProviderRun run_owners(const Provider& provider, const Alteration& fault, Words arguments)
{
    arguments.insert(arguments.end(), {"--timeout", "4"});
    return provider.run(fault.version, provider.suite_for(fault.rule), arguments);
}

Point is_caught(const Provider& provider, const Alteration& fault, const ProviderRun& done,
                std::optional<Level> lower_level = {})
{
    const Level level = lower_level.value_or(provider.catalogue.get(fault.rule).level);
    const auto shows_it = [&](const Finding& it) {
        return it.rule == fault.rule && it.level == level && !it.unconfirmed() && !Provider::is_of_real_library(it);
    };
    const bool caught = std::ranges::any_of(
        done.run().cases, [&](const CaseResult& it) { return std::ranges::any_of(it.findings, shows_it); });
    return {fault.name + " is caught under " + fault.rule, caught ? Complaints{} : Complaints{done.printed}};
}

/// The results with only the first finding that is a crash, a hang or a wrong return code; none if there is none.
std::optional<Results> first_reproducible(const Alteration& fault, Results results)
{
    const auto is_wanted = [&](const Finding& it) {
        const bool is_code = it.call.starts_with("MPI_") &&
                             glob_match_any({"MPI_SUCCESS", "MPI_ERR_*", "MPI_T_ERR_*", "code *"}, it.actual) &&
                             !glob_match("MPI_* *", it.actual);
        return it.rule == fault.rule && !Provider::is_of_real_library(it) && (it.kind != Kind::wrong || is_code);
    };
    for (CaseResult result : results.runs.front().cases) {
        const auto found = std::ranges::find_if(result.findings, is_wanted);
        if (found == result.findings.end() || glob_match("*order/*", result.id))
            continue;
        result.findings = {*found};
        results.runs.front().cases = {result};
        return results;
    }
    return std::nullopt;
}

/// The program is built and run here, apart from what `explain` says of it.
Point gets_a_program(const Provider& provider, const Alteration& fault, const Results& results)
{
    const TemporaryDirectory work;
    replace_file(work.path() / "results.json", to_json(results));
    std::string printed;
    succeeds({provider.driver, "explain", work.path() / "results.json", "--reproducers", work.path()}, printed);
    const std::vector<fs::path> made = files_in(work.path(), ".c");
    const bool tells =
        !made.empty() &&
        succeeds({provider.source / "tests/lib/tells-apart", provider.host.directory, made.front()}, printed);
    if (tells) {
        ++programs;
        short_programs += std::ranges::count(read_file(made.front()), '\n') < short_program_lines ? 1 : 0;
    }
    return {fault.name + " gets a program that tells", tells ? Complaints{} : Complaints{printed}};
}

/// Builds the facts of a header that includes the real one and then alters it, and returns their path.
fs::path altered_header(const Provider& provider, std::string change, const fs::path& directory)
{
    std::ranges::replace(change, '|', '\n');
    replace_file(
        directory / "mpi.h",
        change.starts_with('!')
            ? fmt::format(
                  "#define {0} mpitcheck_hidden\n#pragma GCC system_header\n#include_next <mpi.h>\n#undef {0}\n",
                  change.substr(1))
            : fmt::format("#include_next <mpi.h>\n{}\n", change));
    constexpr const char* build =
        R"(cd "$0" && "$1/probe-header" facts "$2" -I. >facts.cpp && "$2" -std=c++20 -w -shared -fPIC -I. "-I$1" facts.cpp -o facts.so)";
    if (std::string printed;
        !succeeds({"sh", "-c", build, directory, provider.source / "harness/sdk", provider.host.directory / "mpicxx"},
                  printed))
        throw std::runtime_error(printed);
    return directory / "facts.so";
}

Complaints unproved_rules(const Provider& provider, const std::vector<Alteration>& faults)
{
    std::set<std::string> proved;
    for (const Alteration& fault : faults)
        proved.insert(fault.rule);
    for (const Words& row : rows_of(provider.source / "fixtures/faults/unbreakable.tsv"))
        if (row.at(1) != "header")
            proved.insert(row.at(0));
    if (!provider.header_has_not_accessible())
        proved.insert("event.safety.always-accessible");
    Complaints unproved;
    for (const Rule& rule : provider.catalogue.rules())
        if (rule.level == Level::must && rule.testable() && !proved.contains(rule.id))
            unproved.push_back(rule.id);
    return unproved;
}

} // namespace

void test_faults(const Provider& provider, const Choice& choice)
{
    std::vector<Alteration> faults = provider.alterations("fault");
    check_each(choice.among(faults), [&](const Alteration& fault) {
        const ProviderRun done = run_owners(provider, fault, provider.with_fault(fault.name));
        std::vector points{is_caught(provider, fault, done)};
        if (const std::optional<Results> first = first_reproducible(fault, done.results);
            first && is_in_sample(fault.name, one_program_in))
            points.push_back(gets_a_program(provider, fault, *first));
        return points;
    });

    check_each(choice.among(provider.alterations("warning")), [&](const Alteration& fault) {
        const ProviderRun done = run_owners(provider, fault, provider.with_fault(fault.name));
        return std::vector{is_caught(provider, fault, done, Level::should)};
    });

    std::vector<Alteration> headers;
    std::map<std::string, std::string> changes;
    for (const Words& row : rows_of(provider.source / "fixtures/headers/alterations.tsv")) {
        headers.push_back({"header-" + row.at(0), row.at(0), row.at(1)});
        changes[row.at(0)] = row.at(2);
    }
    check_each(choice.among(headers), [&](const Alteration& header) {
        const TemporaryDirectory work;
        const fs::path facts = altered_header(provider, changes.at(header.rule), work.path());
        return std::vector{is_caught(provider, header, run_owners(provider, header, {"--preload", facts}))};
    });
    if (choice.is_narrowed())
        return;

    faults.insert(faults.end(), headers.begin(), headers.end());
    report({"every testable must rule has a fault, an altered header or a reason for having neither",
            unproved_rules(provider, faults)});
    const std::string tally = fmt::format("{} of {}", short_programs.load(), programs.load());
    report({"three in four programs have under 40 lines: " + tally,
            programs > 0 && short_programs * 4 >= programs * 3 ? Complaints{} : Complaints{tally}});
}

} // namespace mpitcheck::matrix
