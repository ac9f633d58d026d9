#include "harness/plan/suite.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/model/transport.hpp"
#include "harness/plan/toml_table.hpp"

namespace mpitcheck {
namespace {

constexpr int max_includes = 64;

SuiteRun read_run(const TomlTable& table)
{
    SuiteRun run{table.where("cases"),     table.texts("cases"),  table.texts("exclude"), table.integers("np", 1),
                 table.settings("params"), table.settings("env"), table.flag("required")};
    run.transports = table.texts("transports");
    for (const std::string& name : run.transports)
        check_transport_name(name, table.where("transports"));
    if (run.cases.empty())
        table.refuse("cases", "[[run]] needs 'cases', a list of case patterns");
    return run;
}

void read_bounds(const TomlTable& table, Expectation& expectation)
{
    expectation.value = table.required_text("value");
    expectation.min = table.datum("min");
    expectation.max = table.datum("max");
    expectation.one_of = table.data("one_of");
    if (table.has("one_of") && (table.has("equals") || expectation.one_of.empty()))
        table.refuse("one_of", "'one_of' needs at least one value, and cannot stand beside 'equals'");
    if (table.has("equals"))
        expectation.one_of = {*table.datum("equals")};
    if (!expectation.min && !expectation.max && expectation.one_of.empty())
        table.refuse("value", "'value' needs one of 'equals', 'min', 'max' and 'one_of'");
    for (const char* key : {"min", "max"})
        if (table.has(key) && !is_number(*table.datum(key)))
            table.refuse(key, fmt::format("'{}' must be a number", key));
    if (expectation.min && expectation.max && std::is_gt(compare(*expectation.min, *expectation.max)))
        table.refuse("min", "'min' is above 'max'");
}

Expectation read_expectation(const TomlTable& table)
{
    Expectation expectation{.where = table.where(),
                            .case_pattern = table.required_text("case"),
                            .rank = table.integer("rank", 0),
                            .np = table.integer("np", 1)};
    if (table.has("value") == table.has("call"))
        table.refuse("", "[[expect]] needs either 'value' or 'call'");
    const auto others =
        table.has("value") ? std::vector{"error_class", "subject"} : std::vector{"equals", "min", "max", "one_of"};
    for (const char* key : others)
        if (table.has(key))
            table.refuse(key, fmt::format("'{}' goes with '{}'", key, table.has("value") ? "call" : "value"));
    if (table.has("value")) {
        read_bounds(table, expectation);
        return expectation;
    }
    expectation.call = table.required_text("call");
    expectation.subject = table.text("subject");
    expectation.error_classes = table.texts("error_class");
    if (expectation.error_classes.empty())
        table.refuse("call", "'call' needs 'error_class', a name or a list of names");
    return expectation;
}

fs::path find_suite(const std::string& name, const fs::path& base, const fs::path& shipped)
{
    const bool plain_name = name.find('/') == std::string::npos && !name.ends_with(".toml");
    if (plain_name && fs::exists(shipped / (name + ".toml")))
        return shipped / (name + ".toml");
    if (!plain_name || fs::is_regular_file(base / name))
        return base / name;
    throw UsageError(fmt::format("unknown suite '{}'{}", name, suggestion(name, shipped_suites(shipped))));
}

void read_into(Suite& suite, std::string_view text, const fs::path& file, const fs::path& shipped, int& includes)
{
    const toml::table document = parse_toml(text, file.string());
    const TomlTable top(document, file.string(), {"description", "include", "plugins", "run", "expect"});
    for (const std::string& name : top.texts("include")) {
        if (++includes > max_includes)
            top.refuse("include", fmt::format("more than {} includes; do suites include each other?", max_includes));
        fs::path included;
        std::string content;
        try {
            included = find_suite(name, file.parent_path(), shipped);
            content = read_file(included, max_toml_mebibytes * mebibyte);
        } catch (const UsageError& error) {
            top.refuse("include", error.what());
        }
        read_into(suite, content, included, shipped, includes);
    }
    suite.description = top.text("description");
    for (const std::string& plugin : top.texts("plugins"))
        suite.plugins.push_back(fs::absolute(file.parent_path() / plugin).lexically_normal().string());
    for (const TomlTable& table :
         top.tables("run", {"cases", "exclude", "np", "params", "env", "required", "transports"}))
        suite.runs.push_back(read_run(table));
    for (const TomlTable& table : top.tables("expect", {"case", "rank", "np", "value", "equals", "min", "max", "one_of",
                                                        "call", "subject", "error_class"}))
        suite.expectations.push_back(read_expectation(table));
    if (suite.runs.empty() && suite.expectations.empty())
        top.refuse("", "the suite has no [[run]] and no [[expect]]");
}

} // namespace

Suite parse_suite(std::string_view text, const fs::path& file, const fs::path& shipped)
{
    Suite suite{.name = file.stem().string()};
    int includes = 0;
    read_into(suite, text, file, shipped, includes);
    return suite;
}

Suite load_suite(const std::string& name_or_file, const fs::path& shipped)
{
    const fs::path file = find_suite(name_or_file, "", shipped);
    return parse_suite(read_file(file, max_toml_mebibytes * mebibyte), file, shipped);
}

std::vector<std::string> shipped_suites(const fs::path& shipped)
{
    std::vector<std::string> names;
    for (const fs::path& file : files_in(shipped, ".toml"))
        names.push_back(file.stem().string());
    return names;
}

} // namespace mpitcheck
