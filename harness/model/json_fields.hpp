// The JSON fields of each type of the model, listed once for both directions: `always` fields are written even when
// they are empty, the others only when they differ from their default.
#pragma once

#include "harness/model/record.hpp"
#include "harness/model/result.hpp"

#include <concepts>

namespace mpitcheck {

template <class T, class Model>
concept Is = std::same_as<std::remove_const_t<T>, Model>;

#define MPITCHECK_ALWAYS(member) io.field(#member, it.member, true)
#define MPITCHECK_IF_SET(member) io.field(#member, it.member, false)

void fields(auto& io, Is<Library> auto& it)
{
    MPITCHECK_ALWAYS(name), MPITCHECK_ALWAYS(family), MPITCHECK_ALWAYS(version), MPITCHECK_ALWAYS(standard);
    MPITCHECK_IF_SET(description), MPITCHECK_IF_SET(launcher), MPITCHECK_IF_SET(preload), MPITCHECK_IF_SET(fixture);
}

void fields(auto& io, Is<Parameter> auto& it)
{
    MPITCHECK_ALWAYS(name), io.field("default", it.fallback, true);
    MPITCHECK_IF_SET(integer), MPITCHECK_IF_SET(least), MPITCHECK_IF_SET(greatest);
}

void fields(auto& io, Is<CaseInfo> auto& it)
{
    MPITCHECK_ALWAYS(id), MPITCHECK_ALWAYS(rules), MPITCHECK_ALWAYS(lifecycle), MPITCHECK_ALWAYS(ranks);
    MPITCHECK_ALWAYS(min_ranks), MPITCHECK_ALWAYS(max_ranks), MPITCHECK_ALWAYS(timeout), MPITCHECK_IF_SET(env);
    MPITCHECK_IF_SET(preload), MPITCHECK_IF_SET(parameters), MPITCHECK_IF_SET(alone), MPITCHECK_IF_SET(local);
    MPITCHECK_IF_SET(scout), MPITCHECK_IF_SET(race), MPITCHECK_IF_SET(auxiliary), MPITCHECK_IF_SET(control);
    MPITCHECK_IF_SET(file);
}

void fields(auto& io, Is<Description> auto& it)
{
    MPITCHECK_ALWAYS(mpi), MPITCHECK_ALWAYS(cases), MPITCHECK_IF_SET(refused);
}

void fields(auto& io, Is<Value> auto& it)
{
    MPITCHECK_ALWAYS(name), MPITCHECK_ALWAYS(rank), MPITCHECK_ALWAYS(value);
}

void fields(auto& io, Is<CallTally> auto& it)
{
    MPITCHECK_ALWAYS(call), MPITCHECK_ALWAYS(error_class), MPITCHECK_ALWAYS(count), MPITCHECK_IF_SET(ranks);
    MPITCHECK_IF_SET(subjects), MPITCHECK_IF_SET(more_subjects);
}

void fields(auto& io, Is<Finding> auto& it)
{
    MPITCHECK_ALWAYS(rule), MPITCHECK_ALWAYS(level), MPITCHECK_ALWAYS(kind), MPITCHECK_ALWAYS(rank);
    MPITCHECK_IF_SET(ranks), MPITCHECK_IF_SET(hosts), MPITCHECK_ALWAYS(subject), MPITCHECK_ALWAYS(call);
    MPITCHECK_ALWAYS(expected), MPITCHECK_ALWAYS(actual), MPITCHECK_IF_SET(detail), MPITCHECK_IF_SET(location);
    MPITCHECK_ALWAYS(known), MPITCHECK_IF_SET(reason), MPITCHECK_IF_SET(unconfirmed), MPITCHECK_IF_SET(trail);
    MPITCHECK_IF_SET(backtrace), MPITCHECK_IF_SET(last_calls);
}

void fields(auto& io, Is<Expectation> auto& it)
{
    MPITCHECK_ALWAYS(where), io.field("case", it.case_pattern, true), MPITCHECK_IF_SET(rank), MPITCHECK_IF_SET(np);
    MPITCHECK_IF_SET(value), MPITCHECK_IF_SET(min), MPITCHECK_IF_SET(max), MPITCHECK_IF_SET(one_of);
    MPITCHECK_IF_SET(call), MPITCHECK_IF_SET(subject), MPITCHECK_IF_SET(error_classes);
}

void fields(auto& io, Is<KnownFinding> auto& it)
{
    MPITCHECK_ALWAYS(where), MPITCHECK_ALWAYS(rule), MPITCHECK_ALWAYS(actual), io.field("case", it.case_pattern, false);
    MPITCHECK_IF_SET(subject), MPITCHECK_IF_SET(call), MPITCHECK_IF_SET(reason), MPITCHECK_IF_SET(flaky);
}

void fields(auto& io, Is<Baseline> auto& it)
{
    MPITCHECK_IF_SET(file), MPITCHECK_IF_SET(family), MPITCHECK_IF_SET(versions), MPITCHECK_IF_SET(known);
}

void fields(auto& io, Is<Job> auto& it)
{
    MPITCHECK_ALWAYS(id), MPITCHECK_ALWAYS(np), MPITCHECK_IF_SET(env), MPITCHECK_IF_SET(params);
    MPITCHECK_IF_SET(repeat), MPITCHECK_IF_SET(required), MPITCHECK_IF_SET(skip), MPITCHECK_IF_SET(error);
}

void fields(auto& io, Is<FatalStep> auto& it)
{
    MPITCHECK_ALWAYS(rule), MPITCHECK_ALWAYS(call), MPITCHECK_ALWAYS(subject);
}

void fields(auto& io, Is<Entry> auto& it)
{
    MPITCHECK_ALWAYS(job), MPITCHECK_ALWAYS(timeout), MPITCHECK_IF_SET(confirming), MPITCHECK_IF_SET(fork);
    MPITCHECK_IF_SET(fatal_subjects), MPITCHECK_IF_SET(hangs);
}

void fields(auto& io, Is<Launch> auto& it)
{
    MPITCHECK_ALWAYS(np), MPITCHECK_ALWAYS(lifecycle), MPITCHECK_ALWAYS(timeout), MPITCHECK_IF_SET(command);
    MPITCHECK_IF_SET(env), MPITCHECK_IF_SET(preload), MPITCHECK_IF_SET(plugins), MPITCHECK_ALWAYS(entries);
    MPITCHECK_IF_SET(fatal_steps), MPITCHECK_IF_SET(watched);
}

void fields(auto& io, Is<LaunchEnd> auto& it)
{
    MPITCHECK_ALWAYS(code), MPITCHECK_IF_SET(signal), MPITCHECK_IF_SET(stalled), MPITCHECK_IF_SET(interrupted);
    MPITCHECK_IF_SET(trouble);
}

void fields(auto& io, Is<TargetPlan> auto& it)
{
    MPITCHECK_ALWAYS(description), MPITCHECK_ALWAYS(jobs), MPITCHECK_ALWAYS(baseline);
    MPITCHECK_IF_SET(expectations), MPITCHECK_IF_SET(trouble);
}

void fields(auto& io, Is<RunPlan> auto& it)
{
    MPITCHECK_ALWAYS(format), MPITCHECK_IF_SET(options), MPITCHECK_IF_SET(selection), MPITCHECK_IF_SET(shard);
    MPITCHECK_IF_SET(shards), MPITCHECK_IF_SET(strict), MPITCHECK_ALWAYS(targets);
}

void fields(auto& io, Is<Record> auto& it)
{
    MPITCHECK_ALWAYS(type), MPITCHECK_IF_SET(rank), MPITCHECK_IF_SET(size), MPITCHECK_IF_SET(entry);
    MPITCHECK_IF_SET(shared), MPITCHECK_IF_SET(resumable), MPITCHECK_IF_SET(outcome), MPITCHECK_IF_SET(text);
    MPITCHECK_IF_SET(finding), MPITCHECK_IF_SET(value), MPITCHECK_IF_SET(checks), MPITCHECK_IF_SET(exercised);
    MPITCHECK_IF_SET(calls), MPITCHECK_IF_SET(subjects), MPITCHECK_IF_SET(seconds);
}

void fields(auto& io, Is<CaseResult> auto& it)
{
    MPITCHECK_ALWAYS(id), MPITCHECK_ALWAYS(np), MPITCHECK_ALWAYS(status), MPITCHECK_ALWAYS(known);
    MPITCHECK_ALWAYS(seconds), MPITCHECK_ALWAYS(rules), MPITCHECK_ALWAYS(checks), MPITCHECK_ALWAYS(reason);
    MPITCHECK_ALWAYS(values), MPITCHECK_ALWAYS(findings), MPITCHECK_IF_SET(calls), MPITCHECK_IF_SET(exercised);
    MPITCHECK_IF_SET(subjects), MPITCHECK_IF_SET(notes), MPITCHECK_IF_SET(env), MPITCHECK_IF_SET(params);
    MPITCHECK_IF_SET(repeat), MPITCHECK_IF_SET(required), MPITCHECK_IF_SET(launch);
}

void fields(auto& io, Is<Unmet> auto& it)
{
    MPITCHECK_ALWAYS(where), io.field("case", it.case_id, true), MPITCHECK_ALWAYS(text);
}

void fields(auto& io, Is<RuleTally> auto& it)
{
    MPITCHECK_ALWAYS(held), MPITCHECK_ALWAYS(broken), MPITCHECK_ALWAYS(not_exercised);
}

void fields(auto& io, Is<Run> auto& it)
{
    MPITCHECK_ALWAYS(mpi), MPITCHECK_ALWAYS(baseline), MPITCHECK_IF_SET(options), MPITCHECK_ALWAYS(cases);
    MPITCHECK_ALWAYS(unmet), MPITCHECK_ALWAYS(fixed);
    io.field("must_rules", it.must, true), io.field("other_rules", it.other, true);
}

void fields(auto& io, Is<Results> auto& it)
{
    MPITCHECK_ALWAYS(format), MPITCHECK_IF_SET(incomplete), MPITCHECK_IF_SET(strict), MPITCHECK_ALWAYS(runs);
}

#undef MPITCHECK_ALWAYS
#undef MPITCHECK_IF_SET

} // namespace mpitcheck
