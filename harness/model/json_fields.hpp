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
    MPITCHECK_IF_SET(description), MPITCHECK_IF_SET(launcher), MPITCHECK_IF_SET(preload), MPITCHECK_IF_SET(wrapper);
    MPITCHECK_IF_SET(fixture), MPITCHECK_IF_SET(path), MPITCHECK_IF_SET(build_id), MPITCHECK_IF_SET(built_for);
    MPITCHECK_IF_SET(variables);
}

void fields(auto& io, Is<Parameter> auto& it)
{
    MPITCHECK_ALWAYS(name), io.field("default", it.fallback, true);
    MPITCHECK_IF_SET(integer), MPITCHECK_IF_SET(least), MPITCHECK_IF_SET(greatest);
}

void fields(auto& io, Is<OwnRule> auto& it)
{
    MPITCHECK_ALWAYS(id), MPITCHECK_ALWAYS(level), MPITCHECK_ALWAYS(text);
}

void fields(auto& io, Is<CaseInfo> auto& it)
{
    MPITCHECK_ALWAYS(id), MPITCHECK_ALWAYS(rules), MPITCHECK_ALWAYS(lifecycle), MPITCHECK_ALWAYS(ranks);
    MPITCHECK_ALWAYS(min_ranks), MPITCHECK_ALWAYS(max_ranks), MPITCHECK_ALWAYS(timeout), MPITCHECK_IF_SET(env);
    MPITCHECK_IF_SET(preload), MPITCHECK_IF_SET(parameters), MPITCHECK_IF_SET(alone), MPITCHECK_IF_SET(local);
    MPITCHECK_IF_SET(scout), MPITCHECK_IF_SET(race), MPITCHECK_IF_SET(auxiliary), MPITCHECK_IF_SET(control);
    MPITCHECK_IF_SET(invalid_call), MPITCHECK_IF_SET(file), MPITCHECK_IF_SET(quick_steps);
    MPITCHECK_IF_SET(plain_case), MPITCHECK_IF_SET(layers), MPITCHECK_IF_SET(starts_job), MPITCHECK_IF_SET(own_rules);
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
    MPITCHECK_IF_SET(datatype), MPITCHECK_IF_SET(general), MPITCHECK_ALWAYS(known), MPITCHECK_IF_SET(reason),
        MPITCHECK_IF_SET(cause);
    MPITCHECK_IF_SET(disposition), MPITCHECK_IF_SET(doubt), MPITCHECK_IF_SET(other_case);
    // Released files, and the programs that read them, have this flag and no disposition.
    bool unconfirmed = it.unconfirmed();
    io.field("unconfirmed", unconfirmed, false);
    if constexpr (!std::is_const_v<std::remove_reference_t<decltype(it)>>)
        it.disposition = unconfirmed ? Disposition::unconfirmed : it.disposition;
    MPITCHECK_IF_SET(trail), MPITCHECK_IF_SET(backtrace), MPITCHECK_IF_SET(last_calls), MPITCHECK_IF_SET(step);
    MPITCHECK_IF_SET(addresses), MPITCHECK_IF_SET(position), MPITCHECK_IF_SET(concerns);
    MPITCHECK_IF_SET(output), MPITCHECK_IF_SET(state), MPITCHECK_IF_SET(short_limit), MPITCHECK_IF_SET(undecided);
    MPITCHECK_IF_SET(order), MPITCHECK_IF_SET(bug), MPITCHECK_IF_SET(neighbour), MPITCHECK_IF_SET(upstream);
    MPITCHECK_IF_SET(fixed_in), MPITCHECK_IF_SET(transport);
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
    MPITCHECK_IF_SET(datatype), MPITCHECK_IF_SET(cause), MPITCHECK_IF_SET(needs);
    MPITCHECK_IF_SET(output), MPITCHECK_IF_SET(state), MPITCHECK_IF_SET(share);
    MPITCHECK_IF_SET(upstream), MPITCHECK_IF_SET(fixed_in), MPITCHECK_IF_SET(transport);
}

void fields(auto& io, Is<Avoided> auto& it)
{
    MPITCHECK_ALWAYS(where), MPITCHECK_ALWAYS(rule), MPITCHECK_IF_SET(call), MPITCHECK_IF_SET(subject);
    MPITCHECK_IF_SET(datatype), MPITCHECK_IF_SET(needs), MPITCHECK_IF_SET(reason);
}

void fields(auto& io, Is<Exercised> auto& it)
{
    MPITCHECK_ALWAYS(where), MPITCHECK_ALWAYS(rule), io.field("case", it.case_id, true), MPITCHECK_ALWAYS(np);
    MPITCHECK_IF_SET(transport);
}

void fields(auto& io, Is<Baseline> auto& it)
{
    MPITCHECK_IF_SET(file), MPITCHECK_IF_SET(family), MPITCHECK_IF_SET(versions), MPITCHECK_IF_SET(known);
    MPITCHECK_IF_SET(exercised), MPITCHECK_IF_SET(avoided);
}

void fields(auto& io, Is<Job> auto& it)
{
    MPITCHECK_ALWAYS(id), MPITCHECK_ALWAYS(np), MPITCHECK_IF_SET(env), MPITCHECK_IF_SET(params);
    MPITCHECK_IF_SET(repeat), MPITCHECK_IF_SET(required), MPITCHECK_IF_SET(skip), MPITCHECK_IF_SET(error);
}

void fields(auto& io, Is<CallSite> auto& it)
{
    MPITCHECK_ALWAYS(rule), MPITCHECK_ALWAYS(call), MPITCHECK_ALWAYS(subject);
}

void fields(auto& io, Is<Entry> auto& it)
{
    MPITCHECK_ALWAYS(job), MPITCHECK_ALWAYS(timeout), MPITCHECK_IF_SET(confirming), MPITCHECK_IF_SET(fork);
    MPITCHECK_IF_SET(fatal_subjects), MPITCHECK_IF_SET(hangs), MPITCHECK_IF_SET(strikes), MPITCHECK_IF_SET(left_out);
    MPITCHECK_IF_SET(in_company);
}

void fields(auto& io, Is<Launch> auto& it)
{
    MPITCHECK_ALWAYS(np), MPITCHECK_ALWAYS(lifecycle), MPITCHECK_ALWAYS(timeout), MPITCHECK_IF_SET(command);
    MPITCHECK_IF_SET(env), MPITCHECK_IF_SET(preload), MPITCHECK_IF_SET(plugins), MPITCHECK_ALWAYS(entries);
    io.field("fatal_steps", it.fatal_sites, false), MPITCHECK_IF_SET(watched), MPITCHECK_IF_SET(hazards),
        MPITCHECK_IF_SET(traced);
    MPITCHECK_IF_SET(subjects), MPITCHECK_IF_SET(own_launcher), MPITCHECK_IF_SET(starts_job);
    MPITCHECK_IF_SET(job_launcher), MPITCHECK_IF_SET(job_rank_prefix), MPITCHECK_IF_SET(hangs);
}

void fields(auto& io, Is<LaunchEnd> auto& it)
{
    MPITCHECK_ALWAYS(code), MPITCHECK_IF_SET(signal), MPITCHECK_IF_SET(stalled), MPITCHECK_IF_SET(interrupted);
    MPITCHECK_IF_SET(trouble);
}

void fields(auto& io, Is<Origin> auto& it)
{
    MPITCHECK_IF_SET(date), MPITCHECK_IF_SET(system), MPITCHECK_IF_SET(mpitcheck);
}

void fields(auto& io, Is<TargetPlan> auto& it)
{
    MPITCHECK_ALWAYS(description), MPITCHECK_ALWAYS(jobs), MPITCHECK_ALWAYS(baseline);
    MPITCHECK_IF_SET(expectations), MPITCHECK_IF_SET(trouble), MPITCHECK_IF_SET(standard_cases);
    MPITCHECK_IF_SET(subjects), MPITCHECK_ALWAYS(flaky), MPITCHECK_IF_SET(remarks), MPITCHECK_IF_SET(neighbours);
}

void fields(auto& io, Is<RunPlan> auto& it)
{
    MPITCHECK_ALWAYS(format), MPITCHECK_IF_SET(options), MPITCHECK_IF_SET(selection), MPITCHECK_IF_SET(shard);
    MPITCHECK_IF_SET(shards), MPITCHECK_IF_SET(strict), MPITCHECK_IF_SET(fail_fast), MPITCHECK_IF_SET(command);
    MPITCHECK_ALWAYS(origin), MPITCHECK_ALWAYS(targets);
}

void fields(auto& io, Is<message::Start> auto& it)
{
    MPITCHECK_IF_SET(rank), MPITCHECK_IF_SET(size), io.field("text", it.host, false), MPITCHECK_IF_SET(preload);
}

void fields(auto& io, Is<message::World> auto& it)
{
    MPITCHECK_IF_SET(rank), MPITCHECK_IF_SET(size);
}

void fields(auto& io, Is<message::Begin> auto& it)
{
    MPITCHECK_IF_SET(entry), MPITCHECK_IF_SET(shared), MPITCHECK_IF_SET(left_out);
}

void fields(auto& io, Is<message::Found> auto& it)
{
    MPITCHECK_ALWAYS(finding);
}

void fields(auto& io, Is<message::Measured> auto& it)
{
    MPITCHECK_ALWAYS(value);
}

void fields(auto& io, Is<message::Note> auto& it)
{
    MPITCHECK_IF_SET(text);
}

void fields(auto& io, Is<message::End> auto& it)
{
    MPITCHECK_IF_SET(outcome), io.field("text", it.reason, false), MPITCHECK_IF_SET(checks);
    MPITCHECK_IF_SET(exercised), MPITCHECK_IF_SET(calls), MPITCHECK_IF_SET(subjects), MPITCHECK_IF_SET(seconds);
    MPITCHECK_IF_SET(tool), MPITCHECK_IF_SET(checks_on_subjects), MPITCHECK_IF_SET(freedoms);
    MPITCHECK_IF_SET(subject_counts);
}

void fields(auto& io, Is<message::Death> auto& it)
{
    MPITCHECK_IF_SET(resumable), MPITCHECK_ALWAYS(outcome), io.field("text", it.last_call, false);
    MPITCHECK_ALWAYS(finding), MPITCHECK_IF_SET(checks), io.field("seconds", it.time_of_day, false);
    MPITCHECK_IF_SET(never_returned), MPITCHECK_IF_SET(tool);
}

void fields(auto& io, Is<message::Trace> auto& it)
{
    MPITCHECK_ALWAYS(finding);
}

void fields(auto& io, Is<message::Teardown> auto& it)
{
    io.field("shared", it.forked, false);
}

void fields(auto& /*io*/, Is<message::Closed> auto& /*it*/) {}

void fields(auto& io, Is<CaseResult> auto& it)
{
    MPITCHECK_ALWAYS(id), MPITCHECK_ALWAYS(np), MPITCHECK_ALWAYS(status), MPITCHECK_ALWAYS(known);
    MPITCHECK_ALWAYS(seconds), MPITCHECK_ALWAYS(rules), MPITCHECK_ALWAYS(checks), MPITCHECK_ALWAYS(reason);
    MPITCHECK_ALWAYS(values), MPITCHECK_ALWAYS(findings), MPITCHECK_IF_SET(calls), MPITCHECK_IF_SET(exercised);
    MPITCHECK_IF_SET(subjects), MPITCHECK_IF_SET(notes), MPITCHECK_IF_SET(env), MPITCHECK_IF_SET(params);
    MPITCHECK_IF_SET(repeat), MPITCHECK_IF_SET(required), MPITCHECK_IF_SET(launch), MPITCHECK_IF_SET(set_aside);
    MPITCHECK_IF_SET(unplanned), MPITCHECK_IF_SET(invalid_call), MPITCHECK_IF_SET(checks_on_subjects);
    MPITCHECK_IF_SET(freedoms), MPITCHECK_IF_SET(subject_counts);
}

void fields(auto& io, Is<Unmet> auto& it)
{
    MPITCHECK_ALWAYS(where), io.field("case", it.case_id, true), MPITCHECK_ALWAYS(text), MPITCHECK_ALWAYS(label);
}

void fields(auto& io, Is<RuleTally> auto& it)
{
    MPITCHECK_ALWAYS(held), MPITCHECK_ALWAYS(broken), MPITCHECK_ALWAYS(not_exercised), MPITCHECK_IF_SET(undecided);
}

void fields(auto& io, Is<Coverage> auto& it)
{
    MPITCHECK_ALWAYS(judged), MPITCHECK_ALWAYS(total), MPITCHECK_IF_SET(missing);
}

void fields(auto& io, Is<Run> auto& it)
{
    MPITCHECK_ALWAYS(mpi), MPITCHECK_ALWAYS(baseline), MPITCHECK_IF_SET(options), MPITCHECK_ALWAYS(cases);
    MPITCHECK_ALWAYS(unmet), MPITCHECK_ALWAYS(fixed);
    io.field("must_rules", it.must, true), io.field("other_rules", it.other, true);
    io.field("debugger_rules", it.debugger, false);
    io.field("standard_cases", it.coverage, true), MPITCHECK_IF_SET(offers), MPITCHECK_IF_SET(command);
    MPITCHECK_ALWAYS(origin), MPITCHECK_IF_SET(remarks), MPITCHECK_IF_SET(own_rules), MPITCHECK_IF_SET(neighbours);
}

void fields(auto& io, Is<Results> auto& it)
{
    MPITCHECK_ALWAYS(format), MPITCHECK_IF_SET(incomplete), MPITCHECK_IF_SET(strict), MPITCHECK_ALWAYS(runs);
}

#undef MPITCHECK_ALWAYS
#undef MPITCHECK_IF_SET

} // namespace mpitcheck
