#include "harness/report/causes.hpp"

#include "harness/model/exploring.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

constexpr std::size_t frames_shown = 8;

std::string some_of(const std::string& first, std::size_t count)
{
    return count > 1 ? fmt::format("{} and {} more", first, count - 1) : first;
}

std::string place_of(const Cause& cause)
{
    const Finding& finding = *cause.finding;
    std::vector<std::string> parts;
    if (!cause.subjects.empty())
        parts.push_back("on " + subjects_of(cause));
    if (!finding.ranks.empty() && (cause.cases.front()->np > 1 || finding.kind != Kind::wrong)) {
        parts.push_back(fmt::format("{}rank{} {} of {}", parts.empty() ? "on " : "",
                                    finding.ranks.size() > 1 ? "s" : "", rank_ranges(finding.ranks),
                                    cause.cases.front()->np));
    }
    if (!finding.hosts.empty())
        parts.push_back((parts.empty() ? "on host " : "host ") + some_of(finding.hosts.front(), finding.hosts.size()));
    if (finding.rule == default_rule && !finding.location.empty())
        parts.push_back("at " + finding.location);
    if (const std::string transports = transports_of(cause); !transports.empty())
        parts.push_back(transports);
    return join(parts, ", ");
}

} // namespace

std::string transports_of(const Cause& cause)
{
    const std::vector<std::string> names(cause.transports.begin(), cause.transports.end());
    if (names.empty() || cause.transports.contains(""))
        return "";
    return printable(fmt::format("under the transport{} {}", names.size() > 1 ? "s" : "", join(names, ", ")));
}

std::vector<Cause> causes_of(const std::vector<const CaseResult*>& cases)
{
    std::vector<Cause> causes;
    // Beside the cause: the case, whether it is known, its disposition, its bug, and the other version that has it.
    using Key = std::tuple<CauseKey, std::string, bool, Disposition, int, std::string>;
    std::map<Key, std::pair<std::size_t, std::set<std::string>>> positions;
    for (const CaseResult* result : cases) {
        for (const Finding& finding : result->findings) {
            // Cases that cite no rule have nothing to do with each other.
            const Key key{cause_of(finding), finding.rule == default_rule ? result->id : "",
                          finding.known,     finding.disposition,
                          finding.bug,       finding.neighbour};
            auto& [position, subjects] =
                positions.try_emplace(key, causes.size(), std::set<std::string>{}).first->second;
            if (position == causes.size())
                causes.push_back({&finding});
            Cause& cause = causes[position];
            if (cause.cases.empty() || cause.cases.back() != result)
                cause.cases.push_back(result);
            cause.transports.insert(finding.transport);
            if (!finding.subject.empty() && subjects.insert(finding.subject).second)
                cause.subjects.push_back(finding.subject);
        }
    }
    return causes;
}

std::vector<Cause> causes_of(const Run& run)
{
    std::vector<const CaseResult*> cases(run.cases.size());
    std::ranges::transform(run.cases, cases.begin(), [](const CaseResult& result) { return &result; });
    return causes_of(cases);
}

std::string title_of(const Library& library)
{
    if (library.fixture)
        return printable(fmt::format("reference provider (test fixture, over {})", library.name));
    return printable(trim(library.name + " " + library.version));
}

std::string title_of(const CaseResult& result, const Run& run)
{
    bool np = false;
    bool repeat = false;
    std::set<std::string> settings;
    const std::string transport = chosen_transport(result.env);
    for (const CaseResult& other : run.cases) {
        if (other.id != result.id || chosen_transport(other.env) != transport)
            continue;
        np = np || other.np != result.np;
        repeat = repeat || other.repeat != result.repeat;
        for (const auto member : {&CaseResult::params, &CaseResult::env})
            for (const auto& [name, value] : result.*member)
                if (!(other.*member).contains(name) || (other.*member).at(name) != value)
                    settings.insert(fmt::format("{}={}", name, value));
    }
    std::vector<std::string> marks(settings.begin(), settings.end());
    if (!transport.empty())
        marks.insert(marks.begin(), "transport=" + transport);
    if (np)
        marks.insert(marks.begin(), fmt::format("np={}", result.np));
    if (repeat)
        marks.push_back(fmt::format("repeat={}", result.repeat + 1));
    return printable(marks.empty() ? result.id : fmt::format("{} [{}]", result.id, join(marks, " ")));
}

std::string standing_of(const Finding& finding, const Run& run, const Catalogue& catalogue)
{
    std::vector<std::string> parts{name_of(finding.level), catalogue.get(finding.rule).section(run.mpi.standard),
                                   finding.unconfirmed() ? "unconfirmed" : "", finding.known ? "known" : ""};
    std::erase(parts, "");
    return join(parts, ", ");
}

std::string sentence_of(const Finding& finding)
{
    const std::string actor = finding.call.empty() ? "the case" : finding.call;
    std::string sentence;
    if (finding.kind == Kind::timeout)
        sentence = actor + (finding.call.empty() ? " did not end in time" : " did not return in time");
    else if (finding.kind == Kind::crash && finding.actual.starts_with("SIG"))
        sentence = fmt::format("{} crashed with {}", actor, finding.actual);
    else if (finding.kind == Kind::crash)
        sentence = fmt::format("{} ended the process: {}", actor, finding.actual);
    else if (finding.call.empty())
        sentence = finding.actual;
    else if (finding.actual == "MPI_SUCCESS" ||
             glob_match("*_E*", finding.actual.substr(0, finding.actual.find(' '))) ||
             finding.actual.starts_with("code "))
        sentence = fmt::format("{} returned {}", finding.call, finding.actual);
    else
        sentence = fmt::format("{} gave {}", finding.call, finding.actual);
    if (finding.kind == Kind::wrong && !finding.expected.empty())
        sentence += ", expected " + finding.expected;
    return printable(finding.detail.empty() ? sentence : fmt::format("{} ({})", sentence, finding.detail));
}

std::string subjects_of(const Cause& cause)
{
    return cause.finding->general ? cause.subjects.front() + " and every other that was tried"
                                  : some_of(cause.subjects.front(), cause.subjects.size());
}

std::string doubt_of(const Finding& finding)
{
    // Results of the first release know one kind of doubt, and do not spell it out.
    return "unconfirmed: " +
           (finding.doubt.empty() ? "it failed in a shared or forked process, but not alone" : finding.doubt);
}

Settings params_to_repeat(const CaseResult& result)
{
    Settings params = result.params;
    for (const Value& value : result.values)
        if (const auto* text = std::get_if<std::string>(&value.value);
            text && result.id == explorer_case && value.name == "avoided")
            params["avoid"] = *text;
    return params;
}

std::string rerun_command(const CaseResult& result, const Run& run, const RunOptions& options, const std::string& out)
{
    std::vector<std::string> words{"mpitcheck", "run",     "--mpi", run.mpi.name,
                                   "--case",    result.id, "--np",  std::to_string(result.np)};
    const Settings params = params_to_repeat(result);
    for (const auto& [flag, settings] : {std::pair{"--param", &params}, std::pair{"--env", &result.env}})
        for (const auto& [name, value] : *settings)
            words.insert(words.end(), {flag, fmt::format("{}={}", name, value)});
    RunOptions kept = options;
    std::erase_if(kept.inherited, [&](const auto& setting) { return result.env.contains(setting.first); });
    std::ranges::move(flags_of(kept), std::back_inserter(words));
    if (const std::string directory = rerun_directory(out, run.directory); directory != stored::default_directory)
        words.insert(words.end(), {"--out", directory});
    return typed_command(words);
}

std::string rerun_command(const CaseResult& result, const Run& run)
{
    return rerun_command(result, run, run.options, stored::default_directory);
}

std::string explain_command(const Cause& cause, const Run& run, const Results& results)
{
    const CaseResult& first = *cause.cases.front();
    const std::string& rule = cause.finding->rule;
    std::vector<std::string> words{"mpitcheck", "explain", first.source, rule == default_rule ? first.id : rule};
    if (results.runs.size() > 1)
        words.insert(words.end(), {"--mpi", run.mpi.name});
    const auto has_known_ones = [&](const CaseResult& result) {
        return std::ranges::any_of(result.findings, [&](const Finding& it) { return it.known && it.rule == rule; });
    };
    if (!cause.finding->known && std::ranges::any_of(run.cases, has_known_ones))
        words.emplace_back("--only-new");
    return typed_command(words);
}

std::vector<std::string> describe(const Cause& cause, const Catalogue& catalogue)
{
    const Finding& finding = *cause.finding;
    std::vector<std::string> lines;
    if (finding.rule != default_rule)
        lines.emplace_back(trim(fmt::format("{} [{}]", catalogue.get(finding.rule).text, finding.rule)));
    lines.push_back(sentence_of(finding));
    if (!finding.output.empty())
        lines.push_back(
            fmt::format("output: {}{}{}", finding.output, finding.state.empty() ? "" : "; state: ", finding.state));
    lines.push_back(place_of(cause));
    lines.insert(lines.end(), finding.last_calls.begin(), finding.last_calls.end());
    for (std::size_t i = 0; !finding.known && i < std::min(frames_shown, finding.backtrace.size()); ++i)
        lines.push_back(fmt::format("  #{} {}", i, finding.backtrace[i]));
    if (finding.unconfirmed())
        lines.push_back(doubt_of(finding));
    if (cause.cases.size() > 1)
        lines.push_back("also in " + some_of(cause.cases[1]->id, cause.cases.size() - 1));
    if (finding.known && !finding.reason.empty())
        lines.push_back("known: " + finding.reason);
    std::erase(lines, "");
    std::ranges::transform(lines, lines.begin(), printable);
    return lines;
}

} // namespace mpitcheck
