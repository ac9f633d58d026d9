#include "harness/report/causes.hpp"
#include "harness/report/report.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <sstream>

#include <pugixml.hpp>

namespace mpitcheck {
namespace {

void set(pugi::xml_node node, const char* name, const std::string& value)
{
    node.append_attribute(name) = printable(value).c_str();
}

pugi::xml_node add_test(pugi::xml_node suite, const std::string& group, const std::string& name, double seconds)
{
    const pugi::xml_node test = suite.append_child("testcase");
    set(test, "classname", group);
    set(test, "name", name);
    set(test, "time", fmt::format("{:.3f}", seconds));
    return test;
}

/// Jenkins cuts a class name at its last dot, and keeps a test's history by it. So it is TARGET.PLUGIN, with no
/// version.
std::string class_of(const Run& run, const std::string& case_id)
{
    std::string target = run.mpi.name + (run.mpi.fixture ? "-reference-provider" : "");
    std::string plugin = case_id.substr(0, case_id.find('/'));
    std::ranges::replace(target, '.', '_');
    std::ranges::replace(plugin, '.', '_');
    return target + '.' + plugin;
}

void add_outcome(pugi::xml_node test, const char* element, const std::string& type, const std::string& message,
                 const std::string& body = "")
{
    const pugi::xml_node outcome = test.append_child(element);
    set(outcome, "message", message);
    if (!type.empty())
        set(outcome, "type", type);
    if (!body.empty())
        outcome.text() = body.c_str();
}

void add_case(pugi::xml_node suite, const CaseResult& result, const Run& run, bool strict, const Catalogue& catalogue)
{
    pugi::xml_node test = add_test(suite, class_of(run, result.id), title_of(result, run), result.seconds);
    std::string message = result.reason;
    std::string body;
    for (const Cause& cause : causes_of(std::vector{&result})) {
        if (message.empty() || (cause.finding->failing() && !cause.finding->known))
            message = cause.finding->rule + ": " + sentence_of(*cause.finding);
        body += join(describe(cause, catalogue), "\n") + "\n\n";
    }
    body += "rerun: " + rerun_command(result, run);
    if (result.status == Status::error)
        add_outcome(test, "error", "error", message, body);
    else if (result.unexpected(strict))
        add_outcome(test, "failure", name_of(result.status), message, body);
    else if (result.status == Status::skip)
        add_outcome(test, "skipped", "", message);
    else if (fails(result.status))
        add_outcome(test, "skipped", "", fmt::format("known {}: {}", name_of(result.status), message), body);
    else if (result.status == Status::warn)
        test.append_child("system-out").text() = body.c_str();
}

void add_counts(pugi::xml_node node, const std::string& tests)
{
    for (const auto& [name, path] : {std::pair{"tests", ""}, std::pair{"failures", "/failure"},
                                     std::pair{"errors", "/error"}, std::pair{"skipped", "/skipped"}})
        set(node, name, std::to_string(node.select_nodes((tests + path).c_str()).size()));
    const double seconds = pugi::xpath_query(("sum(" + tests + "/@time)").c_str()).evaluate_number(node);
    set(node, "time", fmt::format("{:.3f}", seconds));
}

} // namespace

std::string junit_report(const Results& results, const Catalogue& catalogue)
{
    pugi::xml_document document;
    pugi::xml_node root = document.append_child("testsuites");
    for (const Run& run : results.runs) {
        const std::string of_run = class_of(run, "harness");
        pugi::xml_node suite = root.append_child("testsuite");
        set(suite, "name", of_run.substr(0, of_run.find('.')));
        const pugi::xml_node library = suite.append_child("properties").append_child("property");
        set(library, "name", "library");
        set(library, "value", title_of(run.mpi));
        for (const CaseResult& result : run.cases)
            add_case(suite, result, run, results.strict, catalogue);
        for (const Unmet& unmet : run.unmet)
            add_outcome(add_test(suite, of_run, unmet.case_id + " expectation at " + unmet.where, 0), "failure",
                        unmet.label, unmet.text);
        for (const KnownFinding& entry : run.fixed)
            if (results.strict)
                add_outcome(add_test(suite, of_run, "baseline entry at " + entry.where, 0), "failure", "fixed",
                            entry.rule + " now holds");
        for (const std::string& reason : results.incomplete)
            add_outcome(add_test(suite, of_run, "the run is complete", 0), "error", "incomplete", reason);
        add_counts(suite, "testcase");
    }
    add_counts(root, "testsuite/testcase");
    std::ostringstream text;
    document.save(text, "  ");
    return text.str();
}

} // namespace mpitcheck
