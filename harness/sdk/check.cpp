// Checks and recorded values.
#include "harness/sdk/context.hpp"

#include "harness/model/text.hpp"
#include "harness/sdk/journal.hpp"
#include "harness/sdk/reply.hpp"
#include "harness/sdk/stop_point.hpp"
#include "harness/sdk/trail.hpp"

#include <algorithm>
#include <utility>

namespace mpitcheck::sdk {
namespace {

/// Bounds on what one case can write on one rank.
constexpr std::size_t max_findings_per_cause = 2000, max_causes = 200, max_text = 2000;
constexpr std::size_t max_named_subjects = 32;

std::string bounded(const std::string& text)
{
    return printable(text.size() > max_text ? text.substr(0, max_text) + "..." : text);
}

RuleState& current_rule()
{
    // A thread that the SDK did not start has none of its own.
    if (!context().focus.rule)
        set_rule(first_rule());
    return *context().focus.rule;
}

/// Whether --subject leaves the current check out. What the worker checks as it opens and closes always counts.
bool is_narrowed_away()
{
    const CaseInfo* running = case_state().info;
    return is_narrowed() && !context().focus.concerns && running && !running->id.empty();
}

void record_datum(const std::string& name, Datum datum)
{
    journal::write(message::Measured{{printable(name), 0, std::move(datum)}});
}

} // namespace

void tally_call(const std::string& error_class)
{
    const Context& thread = context();
    if (!current_rule().applies)
        return;
    const std::scoped_lock lock(case_state().lock);
    std::vector<CallTally>& calls = case_state().calls;
    auto same = std::ranges::find_if(
        calls, [&](const CallTally& it) { return it.call == thread.call && it.error_class == error_class; });
    if (same == calls.end())
        same = calls.insert(same, {thread.call, error_class});
    ++same->count;
    const std::string_view subject = thread.focus.subject.data();
    if (subject.empty() || same->more_subjects || std::ranges::find(same->subjects, subject) != same->subjects.end())
        return;
    same->more_subjects = same->subjects.size() >= max_named_subjects;
    if (!same->more_subjects)
        same->subjects.emplace_back(subject);
}

void note_refusal(int code)
{
    if (context().focus.subject[0] == '\0')
        return;
    RuleState& rule = current_rule();
    const std::string refusal = fmt::format("{} returns {}", context().call, class_name(code));
    const std::scoped_lock lock(case_state().lock);
    rule.refusal = refusal;
}

bool held()
{
    RuleState& rule = current_rule();
    Focus& focus = context().focus;
    if (!rule.applies || is_narrowed_away())
        return true;
    rule.checks.fetch_add(1, std::memory_order_relaxed);
    if (focus.subject[0] != '\0' && rule.cited && context().leads && std::exchange(focus.counted_for, &rule) != &rule) {
        const std::scoped_lock lock(case_state().lock);
        case_state().subject_hashes[rule.id].insert(std::hash<std::string_view>()(focus.subject.data()));
    }
    if (focus.concerns) {
        const std::scoped_lock lock(case_state().lock);
        case_state().subjects[rule.id].insert(focus.concerns->begin(), focus.concerns->end());
    } else if (focus.watched) {
        const std::scoped_lock lock(case_state().lock);
        case_state().subjects[rule.id].insert(focus.subject.data());
        ++case_state().checks_on_subjects[rule.id];
    }
    return true;
}

void report(const std::string& expected, const std::string& actual, const std::string& detail, bool advice, Here here)
{
    const RuleState& rule = current_rule();
    const std::string condition = full_trace::take_condition();
    // A failed NEED is reported even so, since it keeps the case from reaching the wanted subjects.
    if (!rule.applies || (rule.cited && is_narrowed_away()))
        return;
    // A step that the case only builds on is no check of its own.
    if (rule.cited)
        held();
    const Context& thread = context();
    Finding finding{
        .rule = rule.id,
        .level = advice && fails(rule.level) ? Level::should : rule.level,
        .subject = thread.focus.subject.data(),
        .datatype = thread.focus.datatype,
        .call = thread.call,
        .output = thread.focus.output,
        .state = thread.focus.state,
        .expected = bounded(expected),
        .actual = bounded(actual),
        .detail = bounded(detail),
        .location =
            here.line == 0 ? "" : printable(fmt::format("{}:{}", fs::path(here.file).filename().string(), here.line)),
        .step = thread.step_number,
        .order = thread.leads ? text_of(case_state().order) : "",
        .position = position_of_last_call(thread),
        .concerns = thread.focus.concerns ? *thread.focus.concerns : std::vector<std::string>()};
    std::size_t earlier = 0;
    {
        CaseState& running = case_state();
        const std::scoped_lock lock(running.lock);
        // The findings beyond the limit are summed up in one, so that a baseline for the listed ones cannot hide them.
        if (running.findings.size() >= max_causes && !running.findings.contains(cause_of(finding)))
            finding = {.rule = finding.rule, .level = finding.level, .actual = "more findings than are recorded"};
        std::size_t& written = running.findings[cause_of(finding)];
        if (written >= max_findings_per_cause)
            finding.subject = "(more subjects than are recorded)";
        if (!running.written.insert(key_of(finding)).second)
            return;
        earlier = written++;
    }
    if (earlier == 0)
        for_each_traced_call(
            thread, [&](std::string_view line) { finding.trail.emplace_back(line); }, thread.call);
    full_trace::mark(finding, condition);
    journal::write(message::Found{std::move(finding)});
}

bool fail(const std::string& expected, const std::string& actual, const std::string& detail, Here here)
{
    report(expected, actual, detail, false, here);
    return false;
}

bool warn(const std::string& expected, const std::string& actual, const std::string& detail, Here here)
{
    report(expected, actual, detail, true, here);
    return false;
}

void require_success(int code, Here here)
{
    if (code != MPI_SUCCESS && !expect_class(code, {MPI_SUCCESS}, here))
        abandon();
}

bool expect_named(const std::string& actual, const std::vector<std::string>& accepted, Here here)
{
    tally_call(actual);
    return std::ranges::find(accepted, actual) != accepted.end() ? held()
                                                                 : fail(join(accepted, " or "), actual, "", here);
}

bool expect_class(int code, const std::vector<int>& accepted, Here here)
{
    if (std::ranges::find(accepted, code) != accepted.end()) {
        tally_call(class_name(code));
        return held();
    }
    std::vector<std::string> names(accepted.size());
    std::ranges::transform(accepted, names.begin(), class_name);
    return expect_named(class_name(code), names, here);
}

bool owns(std::string_view rule)
{
    return rule_state(rule).cited;
}

int step(std::string_view rule, const std::function<int()>& call)
{
    under(rule);
    context().needing = !owns(rule);
    return call();
}

void need(std::string_view rule, const std::function<int()>& call, const std::vector<int>& tolerated, Here here)
{
    const int code = step(rule, call);
    const bool is_legal =
        is_tool_error(code) &&
        (is_refusal(context().call, code) ||
         (code == MPI_T_ERR_INVALID_INDEX && legality_of(context().call, {}, code) != Legality::wrong));
    under(rule);
    if (is_legal)
        note_refusal(code);
    if (is_legal || std::ranges::find(tolerated, code) != tolerated.end())
        pass_over(fmt::format("{} returned {}", context().call, class_name(code)));
    if ((owns(rule) || code != MPI_SUCCESS) && !expect_class(code, {MPI_SUCCESS}, here))
        throw Leaving{Outcome::aborted, fmt::format("{} failed", context().call), true};
}

void record_integer(const std::string& name, std::int64_t value)
{
    record_datum(name, value);
}

void record_unsigned(const std::string& name, std::uint64_t value)
{
    record_datum(name, value);
}

void record(const std::string& name, double value)
{
    record_datum(name, value);
}

void record(const std::string& name, std::string_view value)
{
    record_datum(name, printable(value));
}

void record_flag(const std::string& name, bool value)
{
    record_datum(name, value);
}

void record(const std::string& name, const Grid& value)
{
    record_datum(name, value);
}

void note(const std::string& text)
{
    journal::write(message::Note{bounded(text)});
}

} // namespace mpitcheck::sdk
