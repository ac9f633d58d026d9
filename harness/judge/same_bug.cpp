#include "harness/judge/same_bug.hpp"

#include "harness/judge/signs.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

#include <boost/algorithm/string.hpp>
#include <boost/pending/disjoint_sets.hpp>

namespace mpitcheck {
namespace {

template <class Set>
bool overlap(const Set& one, const Set& other)
{
    return std::ranges::any_of(one, [&](const auto& it) { return other.contains(it); });
}

/// They share a subject, or have none and share a case.
bool in_one_place(const Sign& one, const Sign& other)
{
    return one.subjects.empty() && other.subjects.empty() ? overlap(one.cases, other.cases)
                                                          : overlap(one.subjects, other.subjects);
}

bool have_one_backtrace(const Sign& one, const Sign& other, bool same_check)
{
    const Finding& a = one.first();
    const Finding& b = other.first();
    if (one.frames == other.frames)
        return true;
    // The last frame is that of the call itself.
    const std::vector inner(one.frames.begin(), one.frames.end() - 1);
    const std::vector other_inner(other.frames.begin(), other.frames.end() - 1);
    const bool same_end = a.actual == b.actual && last_words(a) == last_words(b);
    const bool is_telling = same_end && !a.detail.empty() && !a.detail.ends_with("(nil)");
    if (inner == other_inner && (is_telling || (same_check && (a.call == b.call || !inner.empty()))))
        return true;
    if (same_check && same_end && one.frames.front() == other.frames.front())
        return true;
    // Every failed assertion ends in the same few functions, so those say nothing.
    const bool met_a_signal = a.actual == b.actual && a.actual.starts_with("SIG") && a.actual != "SIGABRT";
    return met_a_signal && inner.size() >= 2 && other_inner.size() >= 2 && inner[0] == other_inner[0] &&
           inner[1] == other_inner[1];
}

bool are_one_death(const Sign& one, const Sign& other)
{
    const Finding& a = one.first();
    const Finding& b = other.first();
    const bool same_check = a.rule == b.rule && overlap(one.cases, other.cases);
    // A race dies wherever the damage is met, which can be just where another bug does.
    const bool is_race = a.rule.starts_with("threads.");
    if (is_race != b.rule.starts_with("threads."))
        return false;
    if (same_check && is_race)
        return true;
    if (last_words(a).starts_with("Assertion failed in ") && last_words(a) == last_words(b))
        return true;
    if (!one.frames.empty() && !other.frames.empty())
        return have_one_backtrace(one, other, same_check);
    const bool same_call = a.call == b.call && a.actual == b.actual;
    if (!one.frames.empty() || !other.frames.empty())
        return same_call && a.rule == b.rule && in_one_place(one, other);
    const bool same_end = a.actual == b.actual && a.detail == b.detail;
    return (same_call && (same_end || in_one_place(one, other))) || (same_check && same_end && !a.detail.empty());
}

bool are_one_wrong_code(const Sign& one, const Sign& other)
{
    const Finding& a = one.first();
    const Finding& b = other.first();
    const bool same_answer = a.call == b.call && a.actual == b.actual;
    // An ordinary error code tells of trouble inside that call, whatever was asked of it.
    const auto is_ordinary = [](const Finding& it) {
        return it.actual != "MPI_SUCCESS" && !it.actual.starts_with("MPI_T_");
    };
    if (is_ordinary(a) || is_ordinary(b))
        return same_answer;
    // These two codes are what any missing check comes to.
    const bool is_telling = a.actual != "MPI_SUCCESS" && a.actual != "MPI_T_ERR_INVALID";
    const bool same_mistake = a.actual == b.actual && a.expected == b.expected;
    if ((same_answer && is_telling) || (same_mistake && (a.call == b.call || overlap(one.subjects, other.subjects))))
        return true;
    return overlap(one.cases, other.cases) &&
           (same_mistake || (a.rule == b.rule && (a.call == b.call || a.expected == b.expected)));
}

/// Both are about a workload that calls a function in one special way, as "MPI_Gather in place" does.
bool called_in_one_way(const Finding& a, const Finding& b)
{
    const auto way = [](const Finding& it) {
        const bool has_one = glob_match("MPI_* *", it.subject) && std::ranges::none_of(it.subject, boost::is_digit());
        return has_one ? it.subject.substr(it.subject.find(' ')) : "";
    };
    return !way(a).empty() && way(a) == way(b);
}

/// The number that was found, if the detail begins with it.
std::optional<long long> number_found(const Finding& finding)
{
    return parse_integer(finding.detail.substr(0, finding.detail.find_first_of(", ")));
}

/// For what a workload left behind in counters or queues, which no single call answers for.
bool are_one_wrong_account(const Sign& one, const Sign& other)
{
    const Finding& a = one.first();
    const Finding& b = other.first();
    if (a.rule == b.rule)
        return !one.subjects.empty() && one.subjects == other.subjects;
    return overlap(one.cases, other.cases) && overlap(one.subjects, other.subjects) && number_found(a) &&
           number_found(a) == number_found(b);
}

bool are_one_wrong_value(const Sign& one, const Sign& other)
{
    const Finding& a = one.first();
    const Finding& b = other.first();
    // What a transport leaves out or garbles, it does for every call and in every field.
    if (!one.transport.empty())
        return a.actual == b.actual || (overlap(one.cases, other.cases) && overlap(one.subjects, other.subjects));
    const bool same_output = a.output == b.output && a.state == b.state;
    if (a.rule == b.rule && a.actual == b.actual && (same_output || a.output.empty() || b.output.empty()))
        return one.component == other.component || overlap(one.subjects, other.subjects) || called_in_one_way(a, b);
    if (a.call.empty() || b.call.empty())
        return a.call == b.call && are_one_wrong_account(one, other);
    // The same constant, such as a null handle, in place of the same thing.
    if (a.actual == b.actual && a.actual.starts_with("MPI_") && a.expected == b.expected)
        return true;
    if (!same_output || !in_one_place(one, other))
        return false;
    const bool same_values = !one.component.empty() && one.subjects == other.subjects;
    return a.rule == b.rule || (a.call == b.call && (!a.output.empty() || same_values));
}

bool are_one_bug(const Sign& one, const Sign& other)
{
    const Finding& a = one.first();
    const Finding& b = other.first();
    if (a.kind != b.kind || a.is_return_code() != b.is_return_code() || one.transport != other.transport ||
        a.rule == default_rule || b.rule == default_rule)
        return false;
    if (a.kind != Kind::wrong)
        return are_one_death(one, other);
    return a.is_return_code() ? are_one_wrong_code(one, other) : are_one_wrong_value(one, other);
}

/// If a rule about the order of calls was broken once something was opened again: the letter of the closing before
/// that, the end of MPI ahead of any other. Else 0.
char closing_before_reopening(const Finding& finding)
{
    if (finding.kind != Kind::wrong && finding.rule.starts_with("init."))
        for (const auto& [closing, pattern] : {std::pair{'F', "*F*T*"}, {'s', "*sT*"}, {'t', "*t[TIS]*"}})
            if (glob_match(pattern, finding.order))
                return closing;
    return 0;
}

/// What a closing has destroyed is missed by whichever call comes next. So deaths are one bug if they share the calls
/// up to a reopening, unless one of them also happens without.
void join_by_reopening(const std::vector<Sign>& signs, boost::disjoint_sets_with_storage<>& bugs)
{
    std::map<std::size_t, std::set<char>> closings;
    for (std::size_t i = 0; i < signs.size(); ++i)
        for (const Finding* finding : signs[i].findings)
            closings[bugs.find_set(i)].insert(closing_before_reopening(*finding));
    std::erase_if(closings, [](const auto& it) { return it.second.contains(0); });
    for (const auto& [one, its_closings] : closings)
        for (const auto& [other, other_closings] : closings)
            if (overlap(its_closings, other_closings))
                bugs.union_set(one, other);
}

} // namespace

void number_bugs(Run& run)
{
    const std::vector<Sign> signs = signs_of(run);
    boost::disjoint_sets_with_storage<> bugs(signs.size());
    for (std::size_t i = 0; i < signs.size(); ++i)
        for (std::size_t j = 0; j < i; ++j)
            if (are_one_bug(signs[i], signs[j]))
                bugs.union_set(i, j);
    join_by_reopening(signs, bugs);
    std::map<std::size_t, int> numbers;
    for (std::size_t i = 0; i < signs.size(); ++i)
        for (Finding* finding : signs[i].findings)
            finding->bug = numbers.emplace(bugs.find_set(i), numbers.size() + 1).first->second;
}

} // namespace mpitcheck
