// The answers of `mpitcheck tool`, for people and for programs.
#include "harness/cli/tool_verdict.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/report/causes.hpp"

#include <nlohmann/json.hpp>

namespace mpitcheck {
namespace {

using Json = nlohmann::ordered_json;

/// "Wraps 2 C functions", and the names below it. Nothing for an empty list.
std::string listed(const char* verb, const Names& names, const char* noun, const char* remark = "")
{
    constexpr std::size_t width = 116;
    if (names.empty())
        return "";
    std::string text = fmt::format("  {} {}{}:\n", verb, counted(names.size(), noun), remark);
    std::string line;
    for (const std::string& name : names) {
        if (line.size() + name.size() >= width)
            text += "   " + std::exchange(line, "") + "\n";
        line += " " + name;
    }
    return text + "   " + line + "\n";
}

std::string conclusion(const std::string& tool, const ToolVerdict& verdict)
{
    Names spoiled;
    for (const ToolFailure& failure : verdict.failures)
        spoiled.push_back(failure.function);
    if (!spoiled.empty())
        return fmt::format("{} spoils {}: {}", tool, counted(spoiled.size(), "function"), join(spoiled, ", "));
    if (verdict.wrapped_and_called() == 0)
        return fmt::format("{} was not judged: no call went through it", tool);
    return fmt::format("{} spoils none of the {} that were called, of which it wraps {}{}", tool,
                       counted(verdict.called.size(), "function"), verdict.wrapped_and_called(),
                       verdict.unjudged.empty() ? "" : "; some calls could not be judged");
}

Json json_of(const ToolVerdict& verdict)
{
    const NameLists &wraps = verdict.wraps, &misses = verdict.misses;
    Json failures = Json::array();
    for (const ToolFailure& failure : verdict.failures)
        failures.push_back({{"function", failure.function}, {"kind", name_of(failure.kind)}, {"what", failure.what}});
    return {{"mpi", {{"name", verdict.mpi.name}, {"family", verdict.mpi.family}, {"version", verdict.mpi.version}}},
            {"wraps", {{"c", wraps.c}, {"large_count", wraps.large_count}, {"fortran", wraps.fortran}}},
            {"misses",
             {{"c", misses.c},
              {"large_count", misses.large_count},
              {"fortran", verdict.fortran_is_known ? Json(misses.fortran) : Json()},
              {"other_forms", misses.other_forms}}},
            {"failures", failures},
            {"called", verdict.called},
            {"not_called", verdict.not_called},
            {"unjudged", verdict.unjudged}};
}

} // namespace

std::string tool_report_text(const std::string& tool, const ToolVerdict& verdict)
{
    const NameLists &wraps = verdict.wraps, &misses = verdict.misses;
    std::string text = fmt::format("{} over {}\n", tool, title_of(verdict.mpi));
    text += listed("Wraps", wraps.c, "C function") + listed("Wraps", wraps.large_count, "large-count form") +
            listed("Wraps", wraps.fortran, "Fortran name");
    text += listed("Misses", misses.c, "C function", " that it wraps under another name") +
            listed("Misses", misses.large_count, "large-count form") +
            listed("Misses", misses.other_forms, "other form", " (blocking, nonblocking or persistent)") +
            listed("Misses", misses.fortran, "Fortran name");
    if (!verdict.fortran_is_known)
        text += "  The target has no Fortran bindings, so the Fortran names that the tool misses are not known.\n";
    text += listed("Not called:", verdict.not_called, "function", " that it wraps") + "\n";
    for (const ToolFailure& failure : verdict.failures)
        text += fmt::format("FAIL  {}  {}\n      {}\n", tool, failure.function, failure.what);
    for (const std::string& reason : verdict.unjudged)
        text += fmt::format("Not judged: {}\n", reason);
    return text + conclusion(tool, verdict) + "\n";
}

std::string tool_report_json(const std::string& tool, const std::vector<ToolVerdict>& verdicts)
{
    Json targets = Json::array();
    for (const ToolVerdict& verdict : verdicts)
        targets.push_back(json_of(verdict));
    const Json report{{"format", format_version}, {"tool", tool}, {"targets", targets}};
    return report.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

} // namespace mpitcheck
