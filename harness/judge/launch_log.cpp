#include "harness/judge/launch_log.hpp"

#include "harness/judge/ending.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <future>

namespace mpitcheck {
namespace {

constexpr std::size_t ranks_read_ahead = 6;

/// One stage, over the ranks read so far.
struct Gathered {
    bool begun = false;
    Attempt attempt;
    FindingIndex positions;
    StageEnds ends;
};

/// What is worth quoting from a launch that broke: the worker's own words, or else the launcher's first.
std::string gist_of(std::string_view output)
{
    std::vector<std::string> lines;
    for (const std::string& line : split(output.substr(0, 16384), '\n')) {
        if (line.starts_with("mpitcheck-worker"))
            return printable(line);
        if (line.find_first_not_of("-=* \t\r") != std::string::npos && lines.size() < 4)
            lines.push_back(printable(trim(line).substr(0, 200)));
    }
    return join(lines, " ");
}

template <class T>
void append_new(std::vector<T>& list, const std::vector<T>& more)
{
    for (const T& item : more)
        if (std::ranges::find(list, item) == list.end())
            list.push_back(item);
}

void add_counts(CaseResult& seen, const Record& end, int rank)
{
    seen.checks += end.checks;
    // A death has the time of day instead.
    if (end.type == RecordType::end)
        seen.seconds = std::max(seen.seconds, end.seconds);
    for (const auto& [rule, checks] : end.exercised)
        seen.exercised[rule] += checks;
    for (const auto& [rule, subjects] : end.subjects)
        seen.subjects[rule].insert(subjects.begin(), subjects.end());
    for (const CallTally& tally : end.calls) {
        auto same = std::ranges::find_if(seen.calls, [&](const CallTally& other) {
            return other.call == tally.call && other.error_class == tally.error_class;
        });
        if (same == seen.calls.end())
            same = seen.calls.insert(same, {tally.call, tally.error_class});
        same->count += tally.count;
        same->ranks.push_back(rank);
        same->more_subjects = same->more_subjects || tally.more_subjects;
        if (same->subjects != tally.subjects)
            append_new(same->subjects, tally.subjects);
    }
}

/// Launchers answer an exit without MPI_Finalize with a failure, which after a bare case was left early is no news.
bool left_mpi_open(const LaunchLog& log)
{
    const Attempt& last = log.attempts.back();
    return log.launch.lifecycle == Lifecycle::bare && (last.outcome != Outcome::completed || !last.seen.reason.empty());
}

FatalStep step_of(const Finding& finding)
{
    return {finding.rule, finding.call, finding.subject};
}

std::pair<RankLog, Whereabouts> read_rank(fs::path state_file, int slot)
{
    Whereabouts whereabouts{};
    const std::string state = read_file(state_file);
    std::memcpy(&whereabouts, state.data(), std::min(state.size(), sizeof whereabouts));
    const fs::path& records = state_file.replace_extension(".jsonl");
    return {parse_rank_log(fs::exists(records) ? read_file(records) : "", slot), whereabouts};
}

} // namespace

struct LaunchReader::State {
    const Catalogue& catalogue;
    LaunchLog log;
    Gathered setup, teardown;
    std::vector<Gathered> trials;
    int ranks = 0;

    void add_stage(const RankLog& rank, std::size_t position, const Whereabouts& whereabouts);
    std::optional<Finding> failure_of(Gathered& stage, const std::optional<LaunchEnd>& end, const std::string& gist);
    void blame_teardown(const Finding& finding);
    void void_attempts(const std::string& reason);
};

void LaunchReader::State::add_stage(const RankLog& rank, std::size_t position, const Whereabouts& whereabouts)
{
    const Stage& stage = rank.stages[position];
    const bool last = position + 1 == rank.stages.size();
    const bool of_entry = stage.kind == Stage::trial || stage.kind == Stage::forked_teardown;
    if (of_entry && (stage.entry < 0 || stage.entry >= std::ssize(trials))) {
        log.trouble = "a record names a case that is not in its launch";
        return;
    }
    Gathered& into = of_entry ? trials[stage.entry] : stage.kind == Stage::setup ? setup : teardown;
    if (stage.kind == Stage::forked_teardown) {
        if (stage.death || !stage.findings.empty())
            into.attempt.teardown = stage.death ? finding_of_death(*stage.death, catalogue) : stage.findings.front();
        into.attempt.sole_suspect = true;
        return;
    }
    CaseResult& seen = into.attempt.seen;
    into.begun = true;
    into.attempt.shared = into.attempt.shared || stage.shared;
    for (const Finding& finding : stage.findings)
        merge_finding(seen.findings, into.positions, finding);
    const bool retried = stage.kind == Stage::trial && !last && rank.stages[position + 1].kind == Stage::trial &&
                         rank.stages[position + 1].entry == stage.entry;
    if (retried && stage.death) {
        merge_finding(seen.findings, into.positions, finding_of_death(*stage.death, catalogue));
        into.attempt.killed_by.push_back(step_of(*stage.death->finding));
        return;
    }
    seen.values.insert(seen.values.end(), stage.values.begin(), stage.values.end());
    append_new(seen.notes, stage.notes);
    if (const std::optional<Record>& counts = stage.end ? stage.end : stage.death)
        add_counts(seen, *counts, rank.rank);
    const bool came_through = stage.kind == Stage::setup ? !last : stage.kind == Stage::teardown && rank.closed;
    if (stage.end || came_through)
        into.ends.add_end(stage.end.value_or(Record{}), rank.rank);
    if (stage.death || (last && !came_through))
        into.ends.stragglers.push_back({rank.rank, rank.host, stage.death, whereabouts, stage.end.has_value()});
}

std::optional<Finding> LaunchReader::State::failure_of(Gathered& stage, const std::optional<LaunchEnd>& end,
                                                       const std::string& gist)
{
    stage.ends.ranks = log.launch.np;
    const Ending ending = decide_ending(stage.ends, end, gist, catalogue);
    if (!stage.attempt.seen.findings.empty())
        return stage.attempt.seen.findings.front();
    if (ending.outcome == Outcome::error && log.trouble.empty())
        log.trouble = ending.reason;
    return ending.finding;
}

void LaunchReader::State::blame_teardown(const Finding& finding)
{
    const auto unforked = [](const Attempt& attempt) { return !attempt.entry.fork; };
    const auto suspects = std::ranges::count_if(log.attempts, unforked);
    for (Attempt& attempt : log.attempts) {
        if (unforked(attempt)) {
            attempt.teardown = finding;
            attempt.sole_suspect = suspects == 1;
        }
    }
    if (suspects == 0)
        log.teardown = finding;
}

void LaunchReader::State::void_attempts(const std::string& reason)
{
    log.trouble = reason;
    log.attempts.clear();
    log.setup.reset();
    log.teardown.reset();
}

LaunchReader::LaunchReader(Launch launch, std::string directory, const Catalogue& catalogue)
    : state_(new State{catalogue, {std::move(launch), std::move(directory)}})
{
    state_->trials.resize(state_->log.launch.entries.size());
}

LaunchReader::~LaunchReader() = default;

void LaunchReader::add(const RankLog& rank, const Whereabouts& whereabouts)
{
    LaunchLog& log = state_->log;
    for (const std::string& trouble : {rank.damage, printable(text_of(whereabouts.trouble))})
        if (!trouble.empty())
            log.trouble = trouble;
    for (const int size : rank.sizes)
        if (size != log.launch.np)
            log.mismatch = fmt::format("the launcher was asked for {}, and a rank found itself in a world of {}: is "
                                       "it the launcher of another MPI?",
                                       counted(log.launch.np, "rank"), size);
    if (!rank.started)
        return;
    ++state_->ranks;
    for (std::size_t position = 0; position < rank.stages.size(); ++position)
        state_->add_stage(rank, position, whereabouts);
}

LaunchLog LaunchReader::finish(const std::optional<LaunchEnd>& end, std::string_view output)
{
    State& state = *state_;
    LaunchLog& log = state.log;
    const std::string gist = gist_of(output);
    const std::string said = gist.empty() ? "" : ": " + gist;
    log.interrupted = end && end->interrupted;
    if (end && !end->trouble.empty())
        log.trouble = end->trouble;
    if (log.trouble.empty() && state.ranks != log.launch.np)
        log.trouble = log.interrupted ? "interrupted"
                                      : fmt::format("{} of {} wrote to the output directory{}", state.ranks,
                                                    counted(log.launch.np, "rank"), said);
    if (!log.trouble.empty() || !log.mismatch.empty())
        return std::move(log);

    for (std::size_t i = 0; i < state.trials.size() && state.trials[i].begun; ++i) {
        Gathered& trial = state.trials[i];
        trial.ends.ranks = log.launch.np;
        Ending ending = decide_ending(trial.ends, end, gist, state.catalogue);
        Attempt& attempt = log.attempts.emplace_back(std::move(trial.attempt));
        attempt.entry = log.launch.entries[i];
        attempt.outcome = ending.outcome;
        attempt.seen.reason = ending.reason;
        attempt.seen.launch = log.directory;
        if (ending.finding)
            merge_finding(attempt.seen.findings, trial.positions, *ending.finding);
        if (ending.resumable)
            attempt.killed_by.push_back(attempt.fatal.emplace(step_of(*ending.finding)));
    }
    if (log.attempts.empty() && !log.launch.entries.empty()) {
        log.setup = state.failure_of(state.setup, end, gist);
        if (log.setup && (log.setup->rule == launch_rule || log.setup->rule.empty()))
            state.void_attempts(fmt::format("MPI did not start ({} {}){}", log.setup->call, log.setup->actual, said));
        if (!log.setup && log.trouble.empty())
            log.trouble = "the launch ran no case" + said;
    } else if (state.teardown.begun && !log.interrupted && !log.attempts.empty()) {
        const std::optional<Finding> failure = state.failure_of(state.teardown, end, gist);
        if (failure)
            state.blame_teardown(*failure);
        else if (!log.trouble.empty())
            state.void_attempts("while closing MPI: " + log.trouble);
        else if (end && (end->code != 0 || end->signal != 0 || end->stalled) && !left_mpi_open(log))
            state.void_attempts(fmt::format("every rank closed cleanly, but the launcher {}{}",
                                            end->stalled ? "did not end" : fmt::format("exited with {}", end->code),
                                            said));
    }
    return std::move(log);
}

LaunchLog read_launch(const fs::path& run, const fs::path& directory, const Catalogue& catalogue,
                      std::optional<LaunchEnd> end)
{
    const fs::path path = run / directory;
    const auto read_json = [&]<class T>(const char* name, T) {
        return from_json<T>(read_file(path / name), (path / name).string());
    };
    LaunchReader reader(read_json(stored::launch, Launch{}), directory.string(), catalogue);
    std::map<std::int64_t, fs::path> ranks;
    for (const fs::path& file : files_in(path, ".state"))
        if (const auto slot = parse_integer(file.stem().string().substr(file.stem().string().find('-') + 1)))
            ranks[*slot] = file;
    // Parsing is nearly all of the work, so a few ranks are read ahead on other threads.
    std::deque<std::future<std::pair<RankLog, Whereabouts>>> ahead;
    for (auto next = ranks.begin(); next != ranks.end() || !ahead.empty(); ahead.pop_front()) {
        for (; next != ranks.end() && ahead.size() < ranks_read_ahead; ++next)
            ahead.push_back(std::async(ranks.size() > ranks_read_ahead ? std::launch::async | std::launch::deferred
                                                                       : std::launch::deferred,
                                       read_rank, next->second, static_cast<int>(next->first)));
        const auto [rank, whereabouts] = ahead.front().get();
        reader.add(rank, whereabouts);
    }
    if (!end && fs::exists(path / stored::launch_end))
        end = read_json(stored::launch_end, LaunchEnd{});
    return reader.finish(end, fs::exists(path / stored::output) ? read_file(path / stored::output) : "");
}

} // namespace mpitcheck
