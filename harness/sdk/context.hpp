// What each thread is doing, and what the running case has gathered. Internal to the SDK and the worker.
#pragma once

#include "harness/model/manifest.hpp"
#include "harness/model/plan.hpp"
#include "harness/model/record.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/signature.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/mpi.hpp>

#include <atomic>
#include <mutex>

namespace mpitcheck::sdk {

struct RuleState {
    std::string id;
    Level level = Level::extension;
    bool applies = true;
    bool cited = false; ///< by the running case
    std::atomic<std::int64_t> checks = 0;
    std::string refusal;                ///< how the library last declined a call under it; CaseState::lock guards it
    const RuleState* earlier = nullptr; ///< see CaseState::latest_rule
};

struct NamedEntity;

struct TracedCall {
    const char* name = nullptr;
    const Signature* signature = nullptr;
    std::int64_t serial = 0;
    int depth = 0;
    const RuleState* rule = nullptr;
    std::size_t visit = 0; ///< as in Focus
    int ordinal = 0;       ///< among the calls of its function in that visit, from 1
    std::array<detail::Argument, 14> arguments{};
    std::array<std::intptr_t, 14> held{}; ///< what a pointer led to: a handle, a length, or the size of a buffer
    int count = 0;
    const NamedEntity* entity = nullptr; ///< that its index stands for
    std::array<char, 72> text{};         ///< the start of its first string argument, or a short value that it writes
    bool returned = false;
    int code = 0;
};

/// What a check is about.
struct Focus {
    RuleState* rule = nullptr;
    bool misusing = false;
    bool watched = false; ///< the baseline names the subject
    std::array<char, sizeof(RankState::subject)> subject{};
    const char* datatype = "";            ///< of the subject
    const char *output = "", *state = ""; ///< see Checking
    std::size_t visit = 0;                ///< tells this turn of the subject from all others of the thread
    std::array<std::uint16_t, 128> calls_by_function{}; ///< in this visit, by a hash of the name
    const std::vector<std::string>* concerns = nullptr; ///< in a narrowed run, the names that checks count for
    bool unnarrowed = false;
    const RuleState* counted_for = nullptr; ///< the last rule under which the subject was counted
};

/// Plain data throughout, since signal handlers read it.
struct Context {
    Focus focus;
    const char* call = "";
    bool inside = false;
    bool needing = false;
    bool limited = false; ///< the call that it is inside has a short time limit
    int unjudged = 0;
    bool leads = false; ///< this is the case's own thread
    std::array<TracedCall, 16> trail;
    std::size_t calls = 0, visits = 0;
    int depth = 0;                  ///< calls that have begun and not returned
    std::int64_t last_returned = 0; ///< the serial number of that call
    int step_number = 0;            ///< see at_step
    /// The calls that have returned on some subject. Those before `proven` did so for a subject that was finished.
    std::array<std::pair<const RuleState*, const char*>, 48> returned{};
    std::size_t returned_count = 0, proven = 0;

    void note_return();
    /// Whether the current call is known not to have returned, under this rule, on any earlier subject.
    bool never_returned() const;
};

Context& context();
/// Copies the leading thread's rule and subject, or its call, to the state file.
void publish_focus(const Context& thread);
void publish_call(const Context& thread);

/// Like `under`, but for good: for the start of a case, and for the worker's own calls around it.
void set_rule(std::string_view rule, const char* call = nullptr);

/// How a case, or a subject, is left.
struct Leaving {
    Outcome outcome;
    std::string reason;
    bool subject_only = false;
};

/// Set once by the worker, before any case.
struct WorkerConfig {
    Target target;
    Catalogue catalogue;
    std::string standard;
    Launch launch;
    bool standalone = false; ///< there is no driver
    int tool_thread_level = 0;
};
WorkerConfig& worker_config();

/// The running case. `lock` guards what follows it.
struct CaseState {
    const CaseInfo* info = nullptr;
    Entry entry;
    bool left_open = false;
    std::atomic<ToolUse> tool = ToolUse::none; ///< of this process, over all its cases
    std::array<char, 32> order{};              ///< likewise: the latest letters of model/order.hpp, up to a null
    int tool_depth = 0;                        ///< likewise: its open calls of MPI_T_init_thread
    /// The head of a list through `rules`, which a signal handler may walk while another thread adds to them.
    std::atomic<const RuleState*> latest_rule = nullptr;
    std::mutex lock;
    std::map<std::string, RuleState, std::less<>> rules;
    std::vector<CallTally> calls;
    std::map<std::string, std::set<std::string>> subjects;
    std::map<std::string, std::int64_t> checks_on_subjects;
    std::map<std::string, std::set<std::size_t>> subject_hashes; ///< of all that were checked, by rule
    std::set<std::string> freedoms;
    std::map<std::string, std::size_t> passed_over; ///< how many subjects, by reason
    std::map<CauseKey, std::size_t> findings;       ///< how many are written
    std::set<FindingKey> written;
};
CaseState& case_state();

RuleState& rule_state(std::string_view id);
/// Starts the case state afresh, with this thread as the leading one.
void begin_case(const CaseInfo& info, const Entry& entry);
/// The rule that the running case starts under.
std::string first_rule();
/// Writes the remaining notes and returns the end record.
message::End end_of_case(Outcome outcome, const std::string& reason);

/// Whether the run has --subject; see narrowing.hpp.
bool is_narrowed();
void note_listed(const std::string& name);
/// The variable, category or event type that the subject belongs to, if one of that name has been listed.
std::optional<std::string> listed_name_of(const std::string& subject);
constexpr const char* concerns_no_subject = "it concerns none of the names in --subject";

/// The library has declined this thread's last call on a subject, as it may. If that keeps the case from every check of
/// the current rule, the results say so.
void note_refusal(int code);
/// Counts the return code of this thread's last call, for suite files.
void tally_call(const std::string& error_class);
/// Writes a finding of this thread's, at the rule's level unless `advice`. It counts as a check.
void report(const std::string& expected, const std::string& actual, const std::string& detail, bool advice, Here here);

} // namespace mpitcheck::sdk
