#include "harness/report/verdict_text.hpp"

#include "harness/model/format.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"
#include "harness/report/causes.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

std::string part_checked(const Run& run)
{
    if (!run.options.subjects.empty())
        return "; only what --subject names was checked";
    if (run.coverage.total == 0)
        return "; how much of suite standard was judged is not on record";
    const auto& [judged, total, missing] = run.coverage;
    constexpr std::size_t few = 3;
    const bool names_them = judged + missing.size() == total && missing.size() <= few;
    if (!run.coverage.whole())
        return fmt::format("; judged {} of the {} cases of suite standard{}", judged, total,
                           names_them ? ", and not " + join(missing, ", ") : "");
    return run.has_errors() ? "; some cases could not be judged" : "";
}

} // namespace

std::string tools_around(const Library& library)
{
    std::vector<std::string> parts;
    if (!library.preload.empty())
        parts.push_back("with preloaded " + join(library.preload, ", "));
    if (!library.wrapper.empty())
        parts.push_back("under " + library.wrapper);
    return printable(join(parts, ", "));
}

std::vector<std::string> what_was_tested(const Run& run)
{
    const Library& library = run.mpi;
    std::vector<std::string> lines{fmt::format("{}, which claims MPI {}", title_of(library), library.standard)};
    for (const std::string& line : split(library.description, ';'))
        if (!trim(line).empty())
            lines.emplace_back(trim(line));
    std::vector<std::string> settings;
    for (const auto& [name, value] : library.variables)
        settings.push_back(fmt::format("{}={}", name, value));
    const std::vector<std::pair<const char*, std::string>> facts{{"file", library.path},
                                                                 {"build id", library.build_id},
                                                                 {"launcher", library.launcher},
                                                                 {"preloaded", join(library.preload, ", ")},
                                                                 {"wrapper", library.wrapper},
                                                                 {"variables", shell_join(settings)},
                                                                 {"system", run.origin.system},
                                                                 {"date", run.origin.date},
                                                                 {"version of mpitcheck", run.origin.mpitcheck}};
    for (const auto& [name, fact] : facts)
        if (!fact.empty())
            lines.push_back(fmt::format("{}: {}", name, fact));
    return lines;
}

std::string undecided_of(const RuleTally& tally)
{
    const std::vector<std::string>& ids = tally.undecided;
    return ids.empty() ? "" : fmt::format(", {} undecided ({})", ids.size(), join(ids, ", "));
}

std::string verdict_of(const Run& run)
{
    const RuleTally& must = run.must;
    const std::string standard = printable(run.mpi.standard);
    const std::string partial = part_checked(run);
    const std::string tools = tools_around(run.mpi);
    std::string verdict = "no verdict on conformance";
    if (!must.broken.empty())
        verdict = "does not conform to MPI " + standard;
    else if (partial.empty() && !must.held.empty() && must.undecided.empty())
        verdict = fmt::format("conforms to MPI {} as far as checked", standard);
    return fmt::format("{}{}{}: {} broken, {} held, {} not exercised{}{}", verdict, tools.empty() ? "" : ", ", tools,
                       counted(must.broken.size(), "must rule"), must.held.size(), must.not_exercised.size(),
                       undecided_of(must), partial);
}

std::string debugger_verdict_of(const Run& run)
{
    std::vector<std::string> parts;
    for (const DebuggerInterface& interface : debugger_interfaces) {
        const auto count = [&](const std::vector<std::string>& ids) {
            return std::ranges::count_if(ids,
                                         [&](const std::string& id) { return id.starts_with(interface.rule_prefix); });
        };
        const auto broken = count(run.debugger.broken);
        const auto held = count(run.debugger.held);
        const auto not_exercised = count(run.debugger.not_exercised);
        if (broken + held > 0)
            parts.push_back(fmt::format("{} {} broken, {} held{}", interface.name, broken, held,
                                        not_exercised > 0 ? fmt::format(", {} not exercised", not_exercised) : ""));
        else if (not_exercised > 0)
            parts.push_back(fmt::format("{} not exercised", interface.name));
    }
    return parts.empty() ? "" : "debugger interfaces: " + join(parts, "; ") + undecided_of(run.debugger);
}

std::string transports_of(const Run& run)
{
    std::set<std::string> checked, others;
    for (const CaseResult& result : run.cases)
        if (const std::string name = chosen_transport(result.env); !name.empty())
            (result.status == Status::skip || result.status == Status::error ? others : checked).insert(name);
    std::erase_if(others, [&](const std::string& name) { return checked.contains(name); });
    std::vector<std::string> parts;
    if (!checked.empty())
        parts.push_back(join({checked.begin(), checked.end()}, ", ") + " checked");
    if (!others.empty())
        parts.push_back(join({others.begin(), others.end()}, ", ") + " not checked");
    return parts.empty() ? "" : printable("transports: " + join(parts, "; "));
}

std::string freedoms_of(const Run& run)
{
    std::set<std::string> freedoms;
    for (const CaseResult& result : run.cases)
        freedoms.insert(result.freedoms.begin(), result.freedoms.end());
    return freedoms.empty() ? "" : printable("for every subject: " + join({freedoms.begin(), freedoms.end()}, "; "));
}

std::string case_counts(const Run& run)
{
    std::vector<std::string> parts;
    for (const char* name : names_of(Status{})) {
        const auto has_status = [&](const CaseResult& result) { return name_of(result.status) == name; };
        const auto count = std::ranges::count_if(run.cases, has_status);
        const auto known =
            std::ranges::count_if(run.cases, [&](const CaseResult& it) { return has_status(it) && it.known; });
        if (count > 0)
            parts.push_back(fmt::format("{} {}{}", count, name, known > 0 ? fmt::format(" ({} known)", known) : ""));
    }
    return counted(run.cases.size(), "case") + (parts.empty() ? "" : ": " + join(parts, ", "));
}

std::string yardstick_of(const Run& run)
{
    if (!run.options.against.empty())
        return printable("against " + run.options.against);
    return run.baseline.empty() ? "no baseline" : printable("baseline " + run.baseline);
}

std::string surprises_of(const Run& run, const Results& results)
{
    if (const std::size_t unexpected = run.unexpected_count(results.strict); unexpected > 0)
        return counted(unexpected, "unexpected result");
    if (run.has_errors() || run.has_undecided_death() || !results.incomplete.empty() ||
        !results.unmatched_subjects().empty())
        return "could not be judged in full";
    return run.has_judged_a_case() ? nothing_unexpected : "nothing was checked";
}

} // namespace mpitcheck
