#include "harness/plan/baseline_file.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/model/version.hpp"
#include "harness/plan/toml_table.hpp"

#include <algorithm>
#include <sstream>

namespace mpitcheck {
namespace {

constexpr const char* standard_abi = "standard ABI";
constexpr const char* native_abi = "native ABI";

std::string assignment(const char* key, const std::string& value)
{
    std::ostringstream text;
    text << key << " = " << toml::toml_formatter(toml::value(value), toml::format_flags::allow_unicode_strings) << '\n';
    return text.str();
}

bool holds_for(const Baseline& baseline, const Library& library)
{
    return baseline.family == library.family && in_range(library.version, baseline.versions);
}

} // namespace

Baseline parse_baseline(std::string_view text, const std::string& file)
{
    const toml::table document = parse_toml(text, file);
    const TomlTable top(document, file, {"family", "versions", "known"});
    Baseline baseline{file, top.required_text("family"), top.text("versions")};
    const std::vector<std::string> families{"openmpi", "mpich", "mvapich", "intel", "other"};
    if (std::ranges::find(families, baseline.family) == families.end())
        top.refuse("family",
                   fmt::format("unknown family '{}'{}", baseline.family, suggestion(baseline.family, families)));
    try {
        in_range("0", baseline.versions);
    } catch (const UsageError& error) {
        top.refuse("versions", error.what());
    }
    for (const TomlTable& table : top.tables(
             "known", {"rule", "actual", "case", "subject", "datatype", "call", "reason", "cause", "needs", "flaky"})) {
        if (const std::string needs = table.text("needs");
            table.has("needs") && !glob_match_any({"cvar ?*", "pvar ?*", "event ?*", standard_abi, native_abi}, needs))
            table.refuse("needs", fmt::format(R"('needs' is "cvar NAME", "pvar NAME" or "event NAME", with a pattern )"
                                              R"(for the name, or "{}" or "{}", not '{}')",
                                              standard_abi, native_abi, needs));
        const std::string rule = table.required_text("rule");
        for (const std::string& actual : table.required_texts("actual")) {
            baseline.known.push_back({table.where("rule"), rule, actual, table.text("case"), table.text("subject"),
                                      table.text("call"), table.text("reason"), table.flag("flaky"),
                                      table.text("datatype"), table.text("cause"), table.text("needs")});
        }
    }
    return baseline;
}

Baseline load_baseline(const fs::path& file)
{
    return parse_baseline(read_file(file, max_toml_mebibytes * mebibyte), file.string());
}

std::string format_baseline(const Baseline& baseline)
{
    std::string text = assignment("family", baseline.family) + assignment("versions", baseline.versions);
    for (const KnownFinding& entry : baseline.known) {
        text += "\n[[known]]\n" + assignment("rule", entry.rule) + assignment("actual", entry.actual);
        for (const auto& [key, value] :
             {std::pair{"call", entry.call}, std::pair{"case", entry.case_pattern}, std::pair{"subject", entry.subject},
              std::pair{"datatype", entry.datatype}, std::pair{"needs", entry.needs}, std::pair{"cause", entry.cause},
              std::pair{"reason", entry.reason}})
            text += value.empty() ? "" : assignment(key, value);
        text += entry.flaky ? "flaky = true\n" : "";
    }
    return text;
}

Baseline for_abi(Baseline baseline, bool standard)
{
    std::erase_if(baseline.known,
                  [&](const KnownFinding& entry) { return entry.needs == (standard ? native_abi : standard_abi); });
    for (KnownFinding& entry : baseline.known)
        if (entry.needs == standard_abi || entry.needs == native_abi)
            entry.needs.clear();
    return baseline;
}

void check_rule_ids(const Baseline& baseline, const Catalogue& catalogue, const std::vector<std::string>& other_rules)
{
    std::vector<std::string> ids = other_rules;
    for (const Rule& rule : catalogue.rules())
        ids.push_back(rule.id);
    for (const KnownFinding& entry : baseline.known)
        if (std::ranges::find(ids, entry.rule) == ids.end())
            throw UsageError(
                fmt::format("{}: unknown rule '{}'{}", entry.where, entry.rule, suggestion(entry.rule, ids)));
}

Baselines::Baselines(const fs::path& named, bool none, const fs::path& suites) : named_(!named.empty())
{
    if (none)
        return;
    for (const fs::path& file : named_ ? std::vector{named} : files_in(suites / "baselines", ".toml"))
        files_.push_back(load_baseline(file));
}

Baseline Baselines::of(const Library& library) const
{
    Baseline merged;
    for (const Baseline& baseline : files_) {
        if (!holds_for(baseline, library))
            continue;
        merged.file += (merged.file.empty() ? "" : ", ") + fs::path(baseline.file).filename().string();
        merged.family = baseline.family;
        merged.versions = baseline.versions;
        merged.known.insert(merged.known.end(), baseline.known.begin(), baseline.known.end());
    }
    return merged;
}

void Baselines::require_use(const std::vector<Library>& libraries) const
{
    if (!named_)
        return;
    const Baseline& baseline = files_.front();
    std::vector<std::string> others;
    for (const Library& library : libraries) {
        // A library without a family could not be asked, which is reported as such.
        if (library.family.empty() || holds_for(baseline, library))
            return;
        others.push_back(library.family + " " + library.version);
    }
    throw UsageError(fmt::format("{}: the baseline is for {} {}, not for {}", baseline.file, baseline.family,
                                 baseline.versions, join(others, " or ")));
}

} // namespace mpitcheck
