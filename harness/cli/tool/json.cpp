// The answer of `mpitcheck tool` for programs, which `explain` reads back.
#include "harness/cli/tool/verdict.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"

#include <nlohmann/json.hpp>

namespace mpitcheck {
namespace {

using Json = nlohmann::ordered_json;

/// Calls `field` with the key and the member of each, for both directions.
void for_each_field(auto& it, const auto& field)
{
    field("function", it.function), field("what", it.what), field("rule", it.rule), field("location", it.location);
    field("earlier", it.earlier), field("backtrace", it.backtrace), field("on_provider", it.on_provider);
    field("variants", it.variants), field("trigger", it.trigger), field("output", it.output);
    field("reason", it.reason), field("way_around", it.way_around), field("upstream", it.upstream);
}

Json json_of(const std::vector<ToolFinding>& findings)
{
    Json all = Json::array();
    for (const ToolFinding& finding : findings) {
        Json& one = all.emplace_back(Json{{"kind", name_of(finding.kind)}});
        for_each_field(finding, [&](const char* key, const auto& value) { one[key] = value; });
    }
    return all;
}

std::vector<ToolFinding> findings_in(const Json& list)
{
    std::vector<ToolFinding> findings;
    for (const Json& one : list) {
        ToolFinding& finding = findings.emplace_back();
        finding.kind = named<Kind>(one.at("kind").get<std::string>()).value_or(Kind::wrong);
        for_each_field(finding, [&](const char* key, auto& value) { one.at(key).get_to(value); });
    }
    return findings;
}

Json json_of(const ToolVerdict& verdict)
{
    const NameLists &wraps = verdict.wraps, &misses = verdict.misses;
    const Library& mpi = verdict.mpi;
    return {
        {"mpi", {{"name", mpi.name}, {"family", mpi.family}, {"version", mpi.version}, {"standard", mpi.standard}}},
        {"wraps", {{"c", wraps.c}, {"large_count", wraps.large_count}, {"fortran", wraps.fortran}}},
        {"misses",
         {{"c", misses.c},
          {"large_count", misses.large_count},
          {"fortran", verdict.fortran_is_known ? Json(misses.fortran) : Json()},
          {"other_forms", misses.other_forms}}},
        {"failures", json_of(verdict.failures)},
        {"warnings", json_of(verdict.warnings)},
        {"library_faults", json_of(verdict.library_faults)},
        {"called", verdict.called},
        {"not_called", verdict.not_called},
        {"fortran_not_called", verdict.fortran_not_called},
        {"mpi_t",
         {{"called", verdict.mpit_called}, {"not_called", verdict.mpit_not_called}, {"variants", verdict.variants}}},
        {"unjudged", verdict.unjudged}};
}

/// Only what `explain` needs.
ToolVerdict verdict_in(const Json& target)
{
    const Json& mpi = target.at("mpi");
    return {.mpi = {mpi.at("name"), mpi.at("family"), mpi.at("version"), mpi.at("standard")},
            .failures = findings_in(target.at("failures")),
            .warnings = findings_in(target.at("warnings")),
            .library_faults = findings_in(target.at("library_faults")),
            .unjudged = target.at("unjudged")};
}

} // namespace

std::string tool_report_json(const ToolReport& report)
{
    Json targets = Json::array();
    for (const ToolVerdict& verdict : report.targets)
        targets.push_back(json_of(verdict));
    const Json all{
        {"format", format_version}, {"tool", report.tool}, {"program", report.program}, {"targets", targets}};
    return all.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

ToolReport read_tool_report(const fs::path& file)
{
    try {
        const Json all = Json::parse(read_file(file));
        if (const int format = all.at("format"); format > format_version)
            throw UsageError(fmt::format("{}: format {} is newer than this mpitcheck reads", file.string(), format));
        ToolReport report{all.at("tool"), all.at("program")};
        for (const Json& target : all.at("targets"))
            report.targets.push_back(verdict_in(target));
        return report;
    } catch (const Json::exception& error) {
        throw UsageError(fmt::format("{}: not an answer of `mpitcheck tool`: {}", file.string(), error.what()));
    }
}

} // namespace mpitcheck
