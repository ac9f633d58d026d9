#include "harness/judge/launch_log.hpp"

#include "harness/judge/ending.hpp"
#include "harness/model/format.hpp"
#include "harness/model/json.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <functional>
#include <future>

namespace mpitcheck {
namespace {

constexpr std::size_t ranks_read_ahead = 6;

/// Ubuntu 24.04's MPICH is built for PMIx, which its mpiexec does not serve.
constexpr const char* of_own_launcher =
    "it is the library's own, so the two were built for different process managers; give --launcher one that fits "
    "the library, such as 'srun --mpi=pmix'";

/// One stage, over the ranks read so far.
struct Gathered {
    bool begun = false;
    Attempt attempt;
    FindingList findings;
    FindingList forked_closing; ///< what its forks found as they closed
    StageEnds ends;
};

/// The first lines of what a launch printed, without those of a backtrace, to quote in an error.
std::string gist_of(std::string_view output)
{
    std::vector<std::string> lines;
    for (const std::string& line : split(output.substr(0, 16384), '\n'))
        if (line.find_first_not_of("-=* \t\r") != std::string::npos && !glob_match("*) \\[0x*", line) &&
            lines.size() < 4)
            lines.push_back(printable(trim(line).substr(0, 200)));
    return join(lines, " ");
}

template <class T>
void append_new(std::vector<T>& list, const std::vector<T>& more)
{
    for (const T& item : more)
        if (std::ranges::find(list, item) == list.end())
            list.push_back(item);
}

void add_counts(CaseResult& seen, const message::End& end, int rank)
{
    seen.checks += end.checks;
    seen.seconds = std::max(seen.seconds, end.seconds);
    for (const auto& [rule, checks] : end.exercised)
        seen.exercised[rule] += checks;
    for (const auto& [rule, checks] : end.checks_on_subjects)
        seen.checks_on_subjects[rule] += checks;
    for (const auto& [rule, count] : end.subject_counts)
        seen.subject_counts[rule] = std::max(seen.subject_counts[rule], count);
    seen.freedoms.insert(end.freedoms.begin(), end.freedoms.end());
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

/// A bare case that ends early exits without MPI_Finalize. The launcher then fails, which is expected.
bool left_mpi_open(const LaunchLog& log)
{
    const Attempt& last = log.attempts.back();
    return log.launch.lifecycle == Lifecycle::bare && (last.outcome != Outcome::completed || !last.seen.reason.empty());
}

std::pair<RankLog, RankState> read_rank(fs::path state_file, int slot)
{
    RankState state{};
    const std::string bytes = read_file(state_file);
    std::memcpy(&state, bytes.data(), std::min(bytes.size(), sizeof state));
    const fs::path& records = state_file.replace_extension(".jsonl");
    return {parse_rank_log(fs::exists(records) ? read_file(records) : "", slot), state};
}

} // namespace

struct LaunchReader::Gathering {
    const Catalogue& catalogue;
    LaunchLog log;
    Gathered opening, closing;
    std::vector<Gathered> trials;
    int ranks = 0;
    std::optional<LaunchEnd> end;
    std::string gist; ///< of the launch's output

    Finding with_level(Finding finding) const;
    std::string quoting_output(const std::string& text) const { return gist.empty() ? text : text + ": " + gist; }
    void add_stage(const RankLog& rank, std::size_t position, const RankState& state);
    Ending end_stage(Gathered& stage, bool last);
    void finish_trials();
    void finish_opening();
    void finish_closing();
};

/// A death has its rule's level. So has a finding that was stored before its rule was lowered.
Finding LaunchReader::Gathering::with_level(Finding finding) const
{
    const Level level = catalogue.get(finding.rule).level;
    if (finding.kind != Kind::wrong || (fails(finding.level) && !fails(level)))
        finding.level = level;
    return finding;
}

void LaunchReader::Gathering::add_stage(const RankLog& rank, std::size_t position, const RankState& state)
{
    const Stage& stage = rank.stages[position];
    const bool last = position + 1 == rank.stages.size();
    const bool of_entry = stage.kind == Stage::trial || stage.kind == Stage::forked_teardown;
    if (of_entry && (stage.entry < 0 || stage.entry >= std::ssize(trials))) {
        log.trouble = "a record names a case that is not in its launch";
        return;
    }
    Gathered& into = of_entry ? trials[stage.entry] : stage.kind == Stage::setup ? opening : closing;
    FindingList& findings = stage.kind == Stage::forked_teardown ? into.forked_closing : into.findings;
    for (const Finding& finding : stage.findings)
        findings.add(with_level(finding));
    if (stage.kind == Stage::forked_teardown) {
        if (stage.death)
            findings.add(with_level(finding_of_death(*stage.death)));
        return;
    }
    Attempt& attempt = into.attempt;
    into.begun = true;
    attempt.left_out.insert(stage.left_out.begin(), stage.left_out.end());
    attempt.shared = attempt.shared || stage.shared;
    attempt.tool = std::max(
        {attempt.tool, stage.end ? stage.end->tool : ToolUse::none, stage.death ? stage.death->tool : ToolUse::none});
    log.tool = std::max(log.tool, attempt.tool);
    const bool retried = stage.kind == Stage::trial && !last && rank.stages[position + 1].kind == Stage::trial &&
                         rank.stages[position + 1].entry == stage.entry;
    if (retried && stage.death) {
        findings.add(with_level(finding_of_death(*stage.death)));
        attempt.killed_by.push_back(site_of(stage.death->finding));
        return;
    }
    attempt.seen.values.insert(attempt.seen.values.end(), stage.values.begin(), stage.values.end());
    append_new(attempt.seen.notes, stage.notes);
    if (stage.end)
        add_counts(attempt.seen, *stage.end, rank.rank);
    else if (stage.death)
        attempt.seen.checks += stage.death->checks;
    const bool came_through = stage.kind == Stage::setup ? !last : stage.kind == Stage::teardown && rank.closed;
    if (stage.end || came_through)
        into.ends.add_end(stage.end.value_or(message::End{}), rank.rank);
    if (stage.death || (last && !came_through))
        into.ends.stragglers.push_back({rank.rank, rank.host, stage.death, state, stage.end.has_value()});
}

/// Adds its deaths to the findings of the stage. How the launch ended bears only on the `last` stage that it came to.
Ending LaunchReader::Gathering::end_stage(Gathered& stage, bool last)
{
    stage.ends.ranks = log.launch.np;
    const std::string trouble = log.interrupted ? "interrupted" : log.trouble;
    Ending ending =
        last ? decide_ending(stage.ends, end, trouble, gist) : decide_ending(stage.ends, LaunchEnd{}, "", gist);
    // A worker that cannot open MPI_T records why, and leaves.
    const bool left_by_itself = &stage == &opening && ending.presumed && !stage.findings.empty();
    if (ending.finding && !left_by_itself)
        stage.findings.add(with_level(*ending.finding));
    for (const Finding& finding : ending.aftermath)
        stage.findings.add(with_level(finding));
    return ending;
}

void LaunchReader::Gathering::finish_trials()
{
    std::size_t begun = trials.size();
    while (begun > 0 && !trials[begun - 1].begun)
        --begun;
    for (std::size_t i = 0; i < begun; ++i) {
        Gathered& trial = trials[i];
        const Ending ending = end_stage(trial, i + 1 == begun && !closing.begun);
        if (!trial.forked_closing.empty())
            log.bad_closings.push_back({trial.forked_closing.all(), {i}});
        Attempt& attempt = log.attempts.emplace_back(std::move(trial.attempt));
        attempt.entry = log.launch.entries[i];
        attempt.outcome = ending.outcome;
        attempt.seen.findings = trial.findings.all();
        attempt.seen.reason = ending.outcome == Outcome::error && !log.trouble.empty() ? log.trouble : ending.reason;
        attempt.seen.launch = log.directory;
        attempt.never_returned = ending.never_returned;
        if (ending.resumable)
            attempt.killed_by.push_back(attempt.fatal.emplace(site_of(*ending.finding)));
    }
}

void LaunchReader::Gathering::finish_opening()
{
    const bool ran_no_case = log.attempts.empty() && !log.launch.entries.empty();
    // A case begins only after all ranks have opened. A rank that had not begun it yet was killed because of that case.
    if (!log.attempts.empty())
        opening.ends.finished +=
            static_cast<int>(std::erase_if(opening.ends.stragglers, [](const Straggler& it) { return !it.death; }));
    const Ending ending = end_stage(opening, ran_no_case);
    for (const Finding& finding : opening.findings.all()) {
        log.start_hung = log.start_hung || (finding.kind == Kind::timeout && !finding.short_limit);
        if (finding.rule != launch_rule && !finding.rule.empty()) {
            log.opening.push_back(finding);
        } else if (log.trouble.empty()) {
            log.trouble = quoting_output(fmt::format("MPI did not start ({} {})", finding.call, finding.actual));
            log.mpi_did_not_start = true;
        }
    }
    if (!log.opening.empty())
        log.tool = std::max(log.tool, ToolUse::tried);
    else if (ran_no_case && log.trouble.empty())
        log.trouble = ending.outcome == Outcome::error ? ending.reason : quoting_output("the launch ran no case");
}

void LaunchReader::Gathering::finish_closing()
{
    const Ending ending = end_stage(closing, true);
    log.closed = ending.outcome == Outcome::completed && ending.aftermath.empty();
    if (!closing.findings.empty()) {
        BadClosing& bad = log.bad_closings.emplace_back(BadClosing{closing.findings.all()});
        for (std::size_t i = 0; i < log.attempts.size(); ++i)
            if (!log.attempts[i].entry.fork)
                bad.suspects.push_back(i);
    }
    const bool failure_explained = std::ranges::any_of(closing.findings.all(), std::not_fn(&Finding::unconfirmed));
    if (!log.trouble.empty() || log.interrupted || log.attempts.empty() || failure_explained)
        return;
    if (ending.outcome == Outcome::error)
        log.trouble = "while closing MPI: " + ending.reason;
    else if (end && (end->code != 0 || end->signal != 0 || end->stalled) && !left_mpi_open(log))
        log.trouble =
            quoting_output(fmt::format("every rank closed cleanly, but the launcher {}",
                                       end->stalled ? "did not end" : fmt::format("exited with {}", end->code)));
}

LaunchReader::LaunchReader(Launch launch, std::string directory, const Catalogue& catalogue)
    : gathering_(new Gathering{catalogue, {std::move(launch), std::move(directory)}})
{
    gathering_->trials.resize(gathering_->log.launch.entries.size());
}

LaunchReader::~LaunchReader() = default;

void LaunchReader::add(const RankLog& rank, const RankState& state)
{
    LaunchLog& log = gathering_->log;
    for (const std::string& trouble : {rank.damage, printable(text_of(state.trouble))})
        if (!trouble.empty())
            log.trouble = trouble;
    for (const int size : rank.sizes)
        if (size != log.launch.np)
            log.mismatch =
                fmt::format("the launcher was asked for {}, and a rank found itself in a world of {}: {}",
                            counted(log.launch.np, "rank"), size,
                            log.launch.own_launcher ? of_own_launcher : "is it the launcher of another MPI?");
    if (!rank.started)
        return;
    ++gathering_->ranks;
    log.preload.insert(rank.preload.begin(), rank.preload.end());
    for (std::size_t position = 0; position < rank.stages.size(); ++position)
        gathering_->add_stage(rank, position, state);
}

LaunchLog LaunchReader::finish(const std::optional<LaunchEnd>& end, std::string_view output)
{
    Gathering& gathering = *gathering_;
    LaunchLog& log = gathering.log;
    gathering.end = end;
    gathering.gist = gist_of(output);
    log.interrupted = end && end->interrupted;
    if (end && !end->trouble.empty())
        log.trouble = end->trouble;
    if (log.trouble.empty() && gathering.ranks != log.launch.np)
        log.trouble = log.interrupted
                          ? "interrupted"
                          : gathering.quoting_output(fmt::format("{} of {} wrote to the output directory",
                                                                 gathering.ranks, counted(log.launch.np, "rank")));
    if (!log.mismatch.empty())
        log.trouble = log.mismatch;
    gathering.finish_trials();
    gathering.finish_opening();
    if (gathering.closing.begun)
        gathering.finish_closing();
    return std::move(log);
}

LaunchLog read_launch(const fs::path& run, const fs::path& directory, const Catalogue& catalogue,
                      std::optional<LaunchEnd> end)
{
    const fs::path path = run / directory;
    const auto read_json = [&]<class T>(const char* name, const T&) {
        return from_json<T>(read_file(path / name), (path / name).string());
    };
    LaunchReader reader(read_json(stored::launch, Launch{}), directory.string(), catalogue);
    std::map<std::int64_t, fs::path> ranks;
    for (const fs::path& file : files_in(path, ".state"))
        if (const auto slot = parse_integer(file.stem().string().substr(file.stem().string().find('-') + 1)))
            ranks[*slot] = file;
    // Parsing is nearly all of the work, so a few ranks are read ahead on other threads.
    std::deque<std::future<std::pair<RankLog, RankState>>> ahead;
    for (auto next = ranks.begin(); next != ranks.end() || !ahead.empty(); ahead.pop_front()) {
        for (; next != ranks.end() && ahead.size() < ranks_read_ahead; ++next)
            ahead.push_back(std::async(ranks.size() > ranks_read_ahead ? std::launch::async | std::launch::deferred
                                                                       : std::launch::deferred,
                                       read_rank, next->second, static_cast<int>(next->first)));
        const auto [rank, state] = ahead.front().get();
        reader.add(rank, state);
    }
    if (!end && fs::exists(path / stored::launch_end))
        end = read_json(stored::launch_end, LaunchEnd{});
    return reader.finish(end, fs::exists(path / stored::output) ? read_file(path / stored::output) : "");
}

} // namespace mpitcheck
