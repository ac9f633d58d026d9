#include "harness/cli/reproducers.hpp"

#include "harness/launch/describe.hpp"
#include "harness/model/environment.hpp"
#include "harness/model/exploring.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/plan/grouping.hpp"

#include <algorithm>

#include <unistd.h>

namespace mpitcheck {
namespace {

using reproduce::Failure;
using reproduce::NoProgram;

/// For shortening the steps of the explorer, and again for the calls.
constexpr double search_seconds = 45;
/// A program that has lost half of an exchange of messages hangs.
constexpr const char* program_seconds = "10";
constexpr int max_restarts = 8;
constexpr int cannot_try = 77;

const std::string fault_shows = "built and run: the fault shows";
const std::string not_built = "not run, since it could not be built: ";

std::vector<std::string> trace_in(const fs::path& launch, int rank)
{
    const fs::path file = launch / trace_file(rank);
    return fs::exists(file) ? split(read_file(file), '\n') : std::vector<std::string>();
}

} // namespace

ReproducerMaker::ReproducerMaker(const Run& run, const Catalogue& catalogue, const fs::path& directory)
    : run_(run), catalogue_(catalogue), scratch_(fs::absolute(directory) / fmt::format(".mpitcheck-{}", getpid()))
{
    const fs::path home = installation_of_driver().targets / run.mpi.name;
    const auto is_there = [](const std::string& file) { return fs::exists(file); };
    const bool is_chosen = !run.options.abi_library.empty() || !run.options.prefix.empty();
    const std::string& library = run.options.abi_library.empty() ? run.mpi.path : run.options.abi_library;
    if (!fs::exists(home / "manifest") || !std::ranges::all_of(run.options.preload, is_there) ||
        (is_chosen && !is_there(library)))
        return;
    const Target target = is_chosen ? on_abi_library(load_target(home), library) : load_target(home);
    Settings env = run.cases.empty() ? Settings() : run.cases.front().env;
    if (const auto path = run.options.inherited.find("LD_LIBRARY_PATH"); path != run.options.inherited.end())
        env.insert(*path);
    plan_ = describe_targets({target}, {run.options.plugins, env, run.options.preload}).front();
    if (!plan_.trouble.empty() || plan_.description.mpi.family != run.mpi.family)
        return;
    plan_.description.mpi.launcher = run.mpi.launcher;
    plan_.subjects = run.options.subjects;
    trials_.emplace(Trials{target_.emplace(target),
                           plan_,
                           catalogue,
                           {.wrapper = run.options.wrapper, .preload = run.options.preload},
                           run.options.timeout,
                           scratch_ / "launch"});
}

ReproducerMaker::~ReproducerMaker()
{
    std::error_code ignored;
    fs::remove_all(scratch_, ignored);
}

Failure ReproducerMaker::stored_failure(const Cause& cause) const
{
    const CaseResult& result = *cause.cases.front();
    const std::vector<std::string> trace = trace_in(fs::path(run_.directory) / result.launch, cause.finding->rank);
    if (result.launch.empty() || trace.empty())
        throw NoProgram("the run has kept no trace of it, and its library is not at hand to make one");
    return reproduce::locate(trace, *cause.finding, result.np);
}

Failure ReproducerMaker::trace_anew(const Cause& cause) const
{
    const Finding& finding = *cause.finding;
    const CaseResult& result = *cause.cases.front();
    const CaseInfo* info = find_case(plan_.description.cases, result.id);
    if (!info || !trials_)
        return stored_failure(cause);
    if (info->starts_job)
        throw NoProgram("its case starts a job of its own, which no sequence of calls stands for");
    if (info->race)
        throw NoProgram("it is a race between threads, which no sequence of calls brings about");
    Job job{result.id, result.np, result.env, params_to_repeat(result)};
    job.env.insert(run_.options.inherited.begin(), run_.options.inherited.end());
    // To reach this finding again, the case must skip the subjects that crashed it earlier.
    Entry entry{job};
    for (const std::vector<Finding>* findings : {&result.findings, &result.set_aside})
        for (const Finding& other : *findings)
            if (other.kind != Kind::wrong && other.subject != finding.subject && !other.subject.empty())
                entry.fatal_subjects.insert(other.subject);
    // It must also skip those that crashed other cases.
    for (const CaseResult& owner : run_.cases)
        for (const Finding& other : owner.findings)
            if (other.kind == Kind::crash && other.subject != finding.subject && !other.subject.empty() &&
                job.id != explorer_case)
                entry.fatal_subjects.insert(other.subject);
    if (job.id == explorer_case && !job.params.contains("steps"))
        entry.job = trials_->shortened(entry, finding, seconds_from_now(search_seconds));
    // Calls that pass messages between ranks make a program only if all ranks make the same ones.
    for (const int np : std::set{job.id == explorer_case ? entry.job.np : info->min_ranks, entry.job.np}) {
        Launch launch = trials_->launch_of(entry);
        launch.np = launch.entries.front().job.np = np;
        launch.traced = true;
        for (int restarts = 0; restarts < max_restarts && !stop_requested(); ++restarts) {
            const LaunchLog log = trials_->try_out(launch);
            if (const Finding* again = same_finding(log, finding))
                return reproduce::locate(trace_in(trials_->scratch, again->rank), *again, np);
            const Attempt* last = log.attempts.empty() ? nullptr : &log.attempts.back();
            if (!last || !last->fatal ||
                !launch.entries.front().resume_after(*last->fatal, false, last->never_returned, {}))
                break;
        }
    }
    throw NoProgram("it did not show when its case ran again, alone");
}

Settings ReproducerMaker::env_for(const CaseResult& result, const reproduce::Form& form) const
{
    const CaseInfo* info = find_case(plan_.description.cases, result.id);
    Settings env = info ? launch_env({.env = result.env}, *info) : result.env;
    env.insert(run_.options.inherited.begin(), run_.options.inherited.end());
    return form.perturbed ? with_perturbed_memory(env) : env;
}

std::optional<ReproducerMaker::Ran> ReproducerMaker::build_and_run(const std::string& source, int ranks, Settings env)
{
    const fs::path place = scratch_ / "program";
    fs::remove_all(place);
    fs::create_directories(place);
    replace_file(place / "program.c", source);
    // A build tree has a C compiler for each target; an installation has the C++ wrapper that built it.
    const fs::path in_tree = target_->directory / "mpicc";
    const std::string program = (place / "program").string();
    const LaunchEnd built = run_to_end({{fs::exists(in_tree) ? in_tree.string() : target_->wrapper, "-x", "c", "-w",
                                         program + ".c", "-x", "none", "-pthread", "-o", program},
                                        target_->env,
                                        place});
    if (built.code != 0 || !fs::exists(program)) {
        const std::string output = fs::exists(place / stored::output) ? read_file(place / stored::output) : "";
        const std::size_t error = std::min(output.find("error"), output.size());
        compiler_trouble_ = built.trouble + output.substr(error, output.find('\n', error) - error);
        return std::nullopt;
    }
    ++builds_;
    fs::remove(place / stored::output);
    // The libraries' own crash handlers can hang on a damaged heap.
    env.insert({{"OMPI_MCA_opal_signal", ""}, {"UCX_HANDLE_ERRORS", "none"}, {"IPATH_NO_BACKTRACE", "1"}});
    std::vector<std::string> rank{"timeout", "-s", "KILL", program_seconds};
    std::vector<std::string> preload = run_.options.preload;
    std::ranges::move(target_->abi_preload(), std::back_inserter(preload));
    std::ranges::move(rank_command(env, preload, {program}), std::back_inserter(rank));
    const Deadline limit = seconds_from_now(std::stod(program_seconds));
    const LaunchEnd ran = run_to_end({launch_command(run_.mpi.launcher, ranks, rank), launcher_env(*target_), place,
                                      start_seconds, !is_srun(run_.mpi.launcher)});
    const bool failed = (ran.code != 0 || ran.signal != 0) && ran.code != cannot_try && !has_passed(limit);
    return Ran{failed, fs::exists(place / stored::output) ? read_file(place / stored::output) : ""};
}

Program ReproducerMaker::make(const Bug& bug, const std::string& name, const std::vector<Reproducer>& shipped)
{
    if (bug.harm == Harm::header && bug.finding().actual == "no definition")
        return try_out(c_program(name, reproduce::source_that_uses(bug.lead().subjects),
                                 about_program(bug.lead(), run_), 1, {"./" + name}),
                       bug, 1, {});
    Program generated = generate(bug.lead(), name);
    const Reproducer* reproducer = reproducer_of(bug, shipped);
    if (generated.shows || !reproducer)
        return generated;
    Program program = try_shipped(*reproducer, bug, name);
    return program.shows || generated.source.empty() ? program : generated;
}

Program ReproducerMaker::try_shipped(const Reproducer& reproducer, const Bug& bug, const std::string& name)
{
    Settings env = env_for(*bug.lead().cases.front(), {});
    env.insert(reproducer.env.begin(), reproducer.env.end());
    const Program program = shipped_program(reproducer, name, about_program(bug.lead(), run_),
                                            rank_command(env, run_.options.preload, {"./" + name}));
    return program.file.ends_with(".c") ? try_out(program, bug, reproducer.ranks, env) : program;
}

Program ReproducerMaker::try_out(Program program, const Bug& bug, int ranks, const Settings& env)
{
    if (!trials_) {
        program.outcome = "not run, since its library is not at hand";
        return program;
    }
    const std::optional<Ran> ran = build_and_run(program.source, ranks, env);
    if (!ran) {
        program.shows = bug.harm == Harm::header;
        program.outcome = program.shows ? fmt::format("it does not compile ({}): the fault shows", compiler_trouble_)
                                        : not_built + compiler_trouble_;
        return program;
    }
    program.shows = ran->failed && (bug.harm == Harm::death || reproduce::mentions(ran->output, "FAULT"));
    program.outcome =
        program.shows ? fault_shows : "built and run: the fault does not show, so it needs more than this program does";
    return program;
}

Program ReproducerMaker::generate(const Cause& cause, const std::string& name)
{
    Program made = generate_for_first_subject(cause, name);
    // A fault that depends on the layout of memory may spare one subject in a small program, and not another.
    const std::vector<Finding>& findings = cause.cases.front()->findings;
    const auto last = std::find_if(findings.rbegin(), findings.rend(), [&](const Finding& it) {
        return cause_of(it) == cause_of(*cause.finding) && it.bug == cause.finding->bug &&
               it.subject != cause.finding->subject;
    });
    if (!made.shows && builds_ > 0 && last != findings.rend())
        if (Program other = generate_for_first_subject({&*last, cause.cases, {last->subject}}, name); other.shows)
            made = std::move(other);
    return made;
}

Program ReproducerMaker::generate_for_first_subject(const Cause& cause, const std::string& name)
{
    const CaseResult& result = *cause.cases.front();
    const Finding& finding = *cause.finding;
    builds_ = 0;
    compiler_trouble_.clear();
    try {
        if (catalogue_.get(finding.rule).concerns_debuggers())
            throw NoProgram("it takes a debugger to show, and not a sequence of calls");
        if (finding.kind == Kind::wrong && !finding.is_return_code() && result.id != explorer_case)
            throw NoProgram("the finding is about a value, and only wrong return codes, crashes and hangs of a case "
                            "can be checked without the case");
        const Failure failure = trace_anew(cause);
        const Deadline deadline = seconds_from_now(search_seconds);
        const reproduce::Program program =
            reproduce::find_program(failure, [&](const std::string& source, const reproduce::Form& form) {
                const std::optional<Ran> ran = trials_ && !has_passed(deadline)
                                                   ? build_and_run(source, form.ranks, env_for(result, form))
                                                   : std::nullopt;
                return ran && ran->failed && reproduce::tells_of_fault(failure, ran->output);
            });
        const std::vector<std::string> rank =
            rank_command(env_for(result, program.form), run_.options.preload, {"./" + name});
        Program made = c_program(name, program.source, about_program(cause, run_), program.form.ranks, rank);
        made.outcome = program.shows ? fault_shows
                       : builds_ > 0 ? "built and run: the fault does not show, so it needs more than these calls"
                       : trials_     ? not_built + compiler_trouble_
                                     : "not run or shortened, since its library is not at hand";
        made.shows = program.shows;
        return made;
    } catch (const NoProgram& why) {
        return {.outcome = std::string("no program can be made: ") + why.what()};
    }
}

} // namespace mpitcheck
