// Rules, subjects and the bookkeeping of a case.
#include "harness/sdk/context.hpp"

#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/sdk/journal.hpp"

#include <mpitcheck/narrowing.hpp>

#include <algorithm>
#include <cstring>
#include <utility>

#include <fcntl.h>

namespace mpitcheck::sdk {
namespace {

constinit thread_local Context this_thread;

template <std::size_t size>
void copy_text(std::array<char, size>& field, std::string_view text)
{
    std::size_t length = std::min(text.size(), size - 1);
    while (length < text.size() && length > 0 && (static_cast<unsigned char>(text[length]) & 0xc0U) == 0x80)
        --length;
    text.copy(field.data(), length);
    field[length] = '\0';
}

void publish_rule(const Context& thread)
{
    if (thread.leads)
        copy_text(journal::rank_state().rule, thread.focus.rule ? std::string_view(thread.focus.rule->id) : "");
}

/// A drafted baseline can name thousands of subjects, so plain names are looked up and not matched one by one.
bool is_watched(const std::string& subject)
{
    static const std::vector<std::string> patterns = [] {
        std::vector<std::string> found;
        for (const std::string& watched : worker_config().launch.watched)
            if (glob_escape(watched) != watched)
                found.push_back(watched);
        return found;
    }();
    return worker_config().launch.watched.contains(subject) || glob_match_any(patterns, subject);
}

const std::string& given_parameter(const std::string& name)
{
    const CaseState& running = case_state();
    const auto declared = std::ranges::find(running.info->parameters, name, &Parameter::name);
    if (declared == running.info->parameters.end())
        cannot_judge(fmt::format("the case reads the parameter '{}' without declaring it", name));
    const auto given = running.entry.job.params.find(name);
    return given == running.entry.job.params.end() ? declared->fallback : given->second;
}

} // namespace

void Context::note_return()
{
    const std::pair<const RuleState*, const char*> site{focus.rule, call};
    const auto* const end = returned.cbegin() + returned_count;
    if (leads && focus.subject[0] != '\0' && returned_count < returned.size() &&
        std::find(returned.cbegin(), end, site) == end)
        returned[returned_count++] = site;
}

bool Context::never_returned() const
{
    const std::pair<const RuleState*, const char*> site{focus.rule, call};
    const auto* const end = returned.cbegin() + proven;
    return leads && inside && returned_count < returned.size() && std::find(returned.cbegin(), end, site) == end;
}

Context& context()
{
    return this_thread;
}

// Neither is ever destroyed, since exit handlers may still read them.
WorkerConfig& worker_config()
{
    static auto* const only = new WorkerConfig;
    return *only;
}

CaseState& case_state()
{
    static auto* const only = new CaseState;
    return *only;
}

void publish_focus(const Context& thread)
{
    publish_rule(thread);
    if (thread.leads)
        journal::rank_state().subject = thread.focus.subject;
}

void publish_call(const Context& thread)
{
    if (!thread.leads)
        return;
    copy_text(journal::rank_state().call, thread.call);
    journal::rank_state().inside = thread.inside ? 1 : 0;
}

RuleState& rule_state(std::string_view id)
{
    // A lock for every check would keep threads apart, and so hide the races that cases look for.
    thread_local std::map<std::string_view, RuleState*> seen;
    if (const auto found = seen.find(id); found != seen.end())
        return *found->second;
    if (const std::optional<std::string> slip = worker_config().catalogue.slip_in(std::string(id)))
        cannot_judge(*slip);
    CaseState& running = case_state();
    const std::scoped_lock lock(running.lock);
    const auto [place, fresh] = running.rules.try_emplace(std::string(id));
    RuleState& state = place->second;
    if (fresh) {
        const Rule rule = worker_config().catalogue.get(place->first);
        state.id = rule.id;
        state.level = rule.level;
        state.applies = rule.applies_to(worker_config().standard);
        state.cited = running.info && running.info->cites(rule.id);
        state.earlier = running.latest_rule;
        running.latest_rule = &state;
    }
    return *seen.emplace(state.id, &state).first->second;
}

void begin_case(const CaseInfo& info, const Entry& entry)
{
    CaseState& running = case_state();
    running.info = &info;
    running.entry = entry;
    for (auto& [id, state] : running.rules) {
        state.checks = 0;
        state.refusal.clear();
        state.cited = info.cites(id);
    }
    running.calls.clear();
    running.subjects.clear();
    running.checks_on_subjects.clear();
    running.subject_hashes.clear();
    running.freedoms.clear();
    running.passed_over.clear();
    running.findings.clear();
    running.written.clear();
    this_thread = {.leads = true};
    journal::rank_state().recorded = RankState::silent;
    set_rule(first_rule(), "");
}

std::string first_rule()
{
    const CaseInfo* info = case_state().info;
    return info ? worker_config().catalogue.first_applicable(info->rules, worker_config().standard).id : default_rule;
}

message::End end_of_case(Outcome outcome, const std::string& reason)
{
    CaseState& running = case_state();
    for (const auto& [why, count] : running.passed_over)
        note(fmt::format("passed over {}: {}", counted(count, "subject"), why));
    const std::scoped_lock lock(running.lock);
    message::End end{.outcome = outcome,
                     .reason = printable(reason),
                     .calls = running.calls,
                     .subjects = running.subjects,
                     .tool = running.tool,
                     .checks_on_subjects = running.checks_on_subjects,
                     .freedoms = running.freedoms};
    for (const auto& [id, state] : running.rules) {
        if (state.checks > 0)
            end.exercised[id] = state.checks;
        else if (state.cited && state.applies && !state.refusal.empty())
            end.freedoms.insert(state.refusal);
        end.checks += state.checks;
    }
    if (!is_narrowed())
        for (const auto& [rule, subjects] : running.subject_hashes)
            end.subject_counts[rule] = std::ssize(subjects);
    if (is_narrowed() && outcome == Outcome::completed && end.checks == 0)
        return {.outcome = Outcome::skipped, .reason = concerns_no_subject, .tool = end.tool};
    return end;
}

void set_rule(std::string_view rule, const char* call)
{
    this_thread.focus.rule = &rule_state(rule);
    this_thread.focus.misusing = this_thread.focus.rule->level == Level::robustness;
    publish_rule(this_thread);
    if (call) {
        this_thread.call = call;
        publish_call(this_thread);
    }
}

RuleScope::RuleScope(std::string_view rule, const char* call, bool misuse)
    : outer_rule_(this_thread.focus.rule), outer_misusing_(this_thread.focus.misusing),
      outer_needing_(this_thread.needing)
{
    set_rule(rule, call);
    this_thread.focus.misusing = this_thread.focus.misusing || misuse;
}

RuleScope::~RuleScope()
{
    this_thread.focus.rule = outer_rule_;
    this_thread.focus.misusing = outer_misusing_;
    this_thread.needing = outer_needing_;
    publish_rule(this_thread);
}

Checking::Checking(const char* output, const char* state)
    : outer_output_(std::exchange(this_thread.focus.output, output)),
      outer_state_(std::exchange(this_thread.focus.state, state))
{
}

Checking::~Checking()
{
    this_thread.focus.output = outer_output_;
    this_thread.focus.state = outer_state_;
}

void leave_open()
{
    case_state().left_open = true;
}

bool applies(std::string_view rule)
{
    return rule_state(rule).applies;
}

bool claims(std::string_view version)
{
    // Versions of the standard have one digit on each side of the dot.
    return worker_config().standard >= version;
}

int tool_thread_level()
{
    return worker_config().tool_thread_level;
}

bool runtime_only()
{
    return worker_config().target.runtime_only;
}

bool with_subject(std::string_view name, const std::function<void()>& body)
{
    struct Restore {
        Focus before = this_thread.focus;
        ~Restore()
        {
            this_thread.focus = before;
            this_thread.proven = this_thread.returned_count;
            publish_focus(this_thread);
        }
    } const restore;
    copy_text(this_thread.focus.subject, printable(name));
    this_thread.focus.datatype = "";
    const std::string subject = this_thread.focus.subject.data();
    if (case_state().entry.fatal_subjects.contains(subject))
        return false;
    const std::optional<std::string> entity = is_narrowed() ? listed_name_of(printable(name)) : std::nullopt;
    if (entity && !is_asked_for(*entity) && !this_thread.focus.unnarrowed)
        return false;
    std::optional<Concerning> concerning;
    if (entity)
        concerning.emplace(std::vector{*entity});
    this_thread.focus.visit = ++this_thread.visits;
    this_thread.focus.calls_by_function = {};
    this_thread.focus.counted_for = nullptr;
    this_thread.focus.watched = is_watched(subject);
    publish_focus(this_thread);
    try {
        body();
        return true;
    } catch (const Leaving& leaving) {
        if (!leaving.subject_only)
            throw;
        const std::scoped_lock lock(case_state().lock);
        ++case_state().passed_over[leaving.reason];
        return false;
    }
}

std::size_t first_subject(std::size_t count)
{
    return case_state().entry.first_subject(count);
}

bool has_been_fatal(std::string_view rule, std::string_view subject)
{
    return std::ranges::any_of(worker_config().launch.fatal_sites,
                               [&](const CallSite& site) { return site.rule == rule && site.subject == subject; });
}

void subject_has_datatype(const char* name)
{
    this_thread.focus.datatype = name;
}

void skip(const std::string& reason)
{
    throw Leaving{Outcome::skipped, reason};
}

void pass_over(const std::string& reason)
{
    throw Leaving{Outcome::skipped, reason, true};
}

void abandon()
{
    throw Leaving{Outcome::aborted, "it could not go on"};
}

void cannot_judge(const std::string& reason)
{
    throw Leaving{Outcome::error, reason};
}

std::string text_param(const std::string& name)
{
    return given_parameter(name);
}

std::int64_t integer_param(const std::string& name)
{
    const std::optional<std::int64_t> number = parse_integer(given_parameter(name));
    if (!number)
        cannot_judge(fmt::format("the parameter '{}' is no whole number", name));
    return *number;
}

std::string launch_directory()
{
    return journal::directory().string();
}

void remove_afterwards(const std::string& path)
{
    const fs::path list = journal::directory() / stored::leftovers;
    const Descriptor file(open(list.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    if (!file || !write_all(file.get(), fs::absolute(path).string() + '\0'))
        cannot_judge(fmt::format("cannot write {}: {}", list.string(), std::strerror(errno)));
}

std::string target_module(const std::string& name)
{
    return module_path(worker_config().target.directory, name).string();
}

} // namespace mpitcheck::sdk
