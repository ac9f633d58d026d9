// Checks, recorded values, parameters, and the ways out of a case. All of it may be used from any thread.
#pragma once

#include <mpitcheck/format.hpp>

#include <cstdint>
#include <functional>
#include <iterator>
#include <string>
#include <string_view>
#include <vector>

#include <boost/core/noncopyable.hpp>
#include <boost/preprocessor/cat.hpp>

namespace mpitcheck::sdk {

struct Here {
    const char* file;
    int line;
    // NOLINTNEXTLINE(google-explicit-constructor): a default argument of `{}` gives the caller's place
    Here(const char* in = __builtin_FILE(), int at = __builtin_LINE()) : file(in), line(at) {}
};

// Rules

/// While this lives, this thread's checks, crashes and hangs belong to `rule`; a case starts under its first one.
/// Checks under a rule that the library's version does not have are ignored.
class RuleScope : boost::noncopyable {
public:
    /// With `call`, checks are about what that earlier call gave; "" is for those that concern no call.
    explicit RuleScope(std::string_view rule, const char* call = nullptr, bool misuse = false);
    ~RuleScope();

private:
    struct RuleState* outer_rule_;
    bool outer_misusing_, outer_needing_;
};

/// under(rule[, call]): that rule holds until the end of the enclosing block, or until the next `under`.
#define under(...) MPITCHECK_RULE_SCOPE(BOOST_PP_CAT(rule_scope_, __COUNTER__), __VA_ARGS__)
/// The same, for calls whose arguments are wrong on purpose, which need not return a code of the tool interface.
#define misusing(rule) under(rule, nullptr, true)
/// The second statement makes `if (...) under(...);` an error, since that scope would hold nothing.
#define MPITCHECK_RULE_SCOPE(name, ...)                                                                                \
    RuleScope const name(__VA_ARGS__);                                                                                 \
    static_cast<void>(name)

/// While this lives, this thread's findings name that output of their call and that state, so that a baseline entry
/// about another one does not excuse them. Both must be literals.
class Checking : boost::noncopyable {
public:
    explicit Checking(const char* output, const char* state = "");
    ~Checking();

private:
    const char *outer_output_, *outer_state_;
};

bool applies(std::string_view rule);
/// Whether the library claims at least this version of MPI, such as "4.0".
bool claims(std::string_view version);
/// The level that MPI_T_init_thread granted when the worker opened the lifecycle.
int tool_thread_level();
/// Whether the target was built with an mpi.h that is not its own.
bool runtime_only();

// Checks. Each returns whether it held.

/// `actual` should read the same in every run, since baselines match it; what varies belongs in `detail`.
bool fail(const std::string& expected, const std::string& actual, const std::string& detail = "", Here here = {});
/// A finding that only warns, whatever the level of the rule.
bool warn(const std::string& expected, const std::string& actual, const std::string& detail = "", Here here = {});
bool held();

/// EXPECT(condition, expected, actual[, detail]). The texts are evaluated only on failure.
#define EXPECT(condition, ...) ((condition) ? ::mpitcheck::sdk::held() : ::mpitcheck::sdk::fail(__VA_ARGS__))
#define ADVISE(condition, ...) ((condition) ? ::mpitcheck::sdk::held() : ::mpitcheck::sdk::warn(__VA_ARGS__))

template <class Actual, class Expected>
bool expect_equal(const Actual& actual, const Expected& expected, std::string_view what, Here here = {})
{
    return actual == expected
               ? held()
               : fail(fmt::format("{} {}", what, expected), fmt::format("{} {}", what, actual), "", here);
}

/// The name of an MPI_T return code or of the error class of an MPI one; "code 57" if it has none.
std::string class_name(int code);
bool is_tool_error(int code);

/// Holds the result of this thread's last MPI call against the accepted classes, and records it for suite files.
bool expect_class(int code, const std::vector<int>& accepted, Here here = {});
#define EXPECT_CLASS(call, ...) ::mpitcheck::sdk::expect_class(call, {__VA_ARGS__})
/// For a call without which the ranks cannot go on together: a failure is a finding, and ends the case. Success is not
/// counted as a check.
void require_success(int code, Here here = {});
/// As `expect_class` by name, for the codes of another library; see Calling.
bool expect_named(const std::string& actual, const std::vector<std::string>& accepted, Here here = {});

/// Names a call into a library other than MPI while it runs. `name` must be a literal.
class Calling : boost::noncopyable {
public:
    explicit Calling(const char* name);
    ~Calling();
};

/// NEED(rule, call, tolerated...): a call that the case only builds on. If it fails, that is a finding under `rule`,
/// left to the case that cites that rule, and the subject is passed over; a tolerated code only passes it over,
/// and so does a legal refusal or the MPI_T_ERR_INVALID_INDEX of an inactive variable.
#define NEED(rule, call, ...) ::mpitcheck::sdk::need(rule, [&] { return call; }, {__VA_ARGS__})
void need(std::string_view rule, const std::function<int()>& call, const std::vector<int>& tolerated, Here here = {});

/// Makes the call like NEED, and leaves its result to the caller.
int step(std::string_view rule, const std::function<int()>& call);
/// Whether the running case cites `rule`.
bool owns(std::string_view rule);

/// The library's function of that name, for calls from signal handlers and callbacks. Skips the case without it.
void* find_function(const char* name);
#define FUNCTION(name) reinterpret_cast<decltype(&(name))>(::mpitcheck::sdk::find_function(#name))

/// While this lives, this thread's MPI calls neither throw nor raise findings by themselves. For destructors and for
/// callbacks. Otherwise a legal refusal, such as MPI_T_ERR_MEMORY, passes over the subject.
class Unjudged : boost::noncopyable {
public:
    Unjudged();
    ~Unjudged();
};

/// For calls that only explain an earlier one: after this, checks are about that earlier call again.
class Aside : boost::noncopyable {
public:
    Aside();
    ~Aside();

private:
    Unjudged unjudged_;
    const char* call_;
};

// Ways out. They throw.

/// The library lacks what the case needs.
[[noreturn]] void skip(const std::string& reason);
/// Leaves the current subject of a sweep; outside one, skips the case.
[[noreturn]] void pass_over(const std::string& reason);
/// Ends the case after a finding. Ranks that still wait for this one are ended within seconds.
[[noreturn]] void abandon();
/// The surroundings are at fault, not the library: the case is an `error`.
[[noreturn]] void cannot_judge(const std::string& reason);

/// For a case with a process of its own, after which MPI_T is not to be closed, since that is another case's to
/// check. The process then ends without its exit handlers.
void leave_open();

// Sweeps

/// Runs `body` with `name` as the subject of its findings. If the process dies in it, the case is run again without
/// that subject. False if the subject was passed over.
bool with_subject(std::string_view name, const std::function<void()>& body);

/// The findings on the current subject carry this name, such as "MPI_INT". It must be a literal.
void subject_has_datatype(const char* name);

/// Whether a call under `rule` has killed an earlier process of this run on `subject`.
bool has_been_fatal(std::string_view rule, std::string_view subject);

/// Where `sweep` begins: at 0, unless it is looking whether a crash strikes every subject.
std::size_t first_subject(std::size_t count);

/// Calls `body` on each item, whose `subject` member names it. A call that crashes on every item is left out after a
/// few, and passes over the subject from then on; so put an awkward call after the others.
template <class Items, class Body>
void sweep(Items&& items, const Body& body)
{
    const std::size_t first = first_subject(static_cast<std::size_t>(std::ranges::distance(items)));
    for (const bool wrapped : {false, true}) {
        std::size_t position = 0;
        for (auto& item : items) {
            if ((position++ < first) != wrapped)
                continue;
            with_subject(item.subject, [&] {
                if constexpr (requires { item.name_datatype_in_findings(); })
                    item.name_datatype_in_findings();
                body(item);
            });
        }
    }
}

// Values and parameters

void record_integer(const std::string& name, std::int64_t value);
void record_unsigned(const std::string& name, std::uint64_t value);
void record(const std::string& name, double value);
void record(const std::string& name, std::string_view value);
void record_flag(const std::string& name, bool value);
/// A matrix, indexed [rank][peer].
void record(const std::string& name, const std::vector<std::vector<std::uint64_t>>& value);

template <class Integer>
requires std::is_integral_v<Integer>
void record(const std::string& name, Integer value)
{
    if constexpr (std::is_same_v<Integer, bool>)
        record_flag(name, value);
    else if constexpr (std::is_signed_v<Integer>)
        record_integer(name, value);
    else
        record_unsigned(name, value);
}

/// A remark in the results that is no finding.
void note(const std::string& text);

/// The case must declare the parameter; see decorators.hpp.
std::int64_t integer_param(const std::string& name);
std::string text_param(const std::string& name);

// Files

/// A directory that all ranks of this launch share, kept with the results.
std::string launch_directory();
/// The driver removes this path when the launch is over, however it ends.
void remove_afterwards(const std::string& path);
/// The path of a shared object of this target, such as "plugins/pmpi/interceptor".
std::string target_module(const std::string& name);

} // namespace mpitcheck::sdk
