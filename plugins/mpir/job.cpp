#include "plugins/mpir/job.hpp"

#include "harness/caselib/debugger/debugger_case.hpp"
#include "harness/model/stopwatch.hpp"
#include "harness/model/text.hpp"

#include <mpitcheck/own_job.hpp>

#include <algorithm>
#include <fstream>

#include <unistd.h>

namespace mpitcheck::mpir {
namespace {

using namespace debugger;
using namespace sdk;

// The lines of a rank's file.
enum Line : std::size_t { size_line, pid_line, host_line, executable_line, job_line, addresses_line, finalized_line };

fs::path report_file(const fs::path& directory, int rank)
{
    return directory / fmt::format("rank-{}", rank);
}

fs::path new_directory()
{
    static int jobs = 0;
    return fs::absolute(launch_directory()) / fmt::format("job-{}", ++jobs);
}

std::vector<std::string> held_command(const Job& job)
{
    std::vector<std::string> words = job.command();
    words.insert(words.begin(), target_program("mpir-hold"));
    return words;
}

std::string describe(std::optional<int> status)
{
    return status ? "the launcher ended with " + ending_of(*status) : "the launcher did not end";
}

} // namespace

Job::Job(Shape shape)
    : shape_(std::move(shape)), size_(own_job().ranks + (shape_.second_program ? 1 : 0)), directory_(new_directory())
{
    // An NFS client remembers that a file was missing, so all of them are there from the start.
    fs::create_directories(directory_);
    replace_file(directory_ / "finish", "");
    for (int rank = 0; rank < size_; ++rank)
        replace_file(report_file(directory_, rank), "");
}

Job::~Job()
{
    let_finish();
}

std::vector<std::string> Job::command() const
{
    const OwnJob job = own_job();
    std::vector<std::string> words = job.launcher;
    words.insert(words.begin() + 1, shape_.flags.begin(), shape_.flags.end());
    const auto add_program = [&](const char* name) {
        words.insert(words.end(), {target_program(name), directory_.string(), std::to_string(getpid())});
        words.insert(words.end(), job.rank_prefix.begin(), job.rank_prefix.end());
    };
    add_program("mpir-debuggee");
    if (shape_.second_program) {
        words.insert(words.end(), {":", "-n", "1"});
        add_program("mpir-second-debuggee");
    }
    return words;
}

std::vector<RankReport> Job::reports() const
{
    std::vector<RankReport> found;
    for (int rank = 0; rank < size_; ++rank) {
        const std::string text = read_file(report_file(directory_, rank));
        const auto whole_lines = static_cast<std::size_t>(std::ranges::count(text, '\n'));
        if (whole_lines <= addresses_line)
            continue;
        const std::vector<std::string> lines = split(text, '\n');
        if (parse_integer(lines[size_line]) != size_)
            cannot_judge(fmt::format("the launcher started a world of size {}, not {}; is it this library's own?",
                                     lines[size_line], size_));
        found.push_back({static_cast<pid_t>(parse_integer(lines[pid_line]).value_or(0)), lines[host_line],
                         lines[executable_line], split(lines[addresses_line], ' '), whole_lines > finalized_line,
                         lines[job_line]});
    }
    return found;
}

void Job::let_finish() const
{
    std::ofstream(directory_ / "finish") << "now\n";
}

bool Job::has_finalized() const
{
    return std::ranges::count_if(reports(), &RankReport::finalized) == size_;
}

bool Job::owns(pid_t pid) const
{
    std::ifstream words(fmt::format("/proc/{}/cmdline", pid));
    for (std::string word; std::getline(words, word, '\0');)
        if (word == directory_.string())
            return true;
    return false;
}

Launcher::Launcher(const Job& job) : Child(held_command(job))
{
    if (!hear(patience()))
        cannot_judge("mpir-hold does not start");
}

std::string Launcher::program() const
{
    return fs::read_symlink(fmt::format("/proc/{}/exe", pid())).filename().string();
}

bool starts(const Job& job, Launcher& launcher)
{
    launcher.release();
    eventually(patience(), [&] { return job.has_started() || launcher.status(); });
    return job.has_started();
}

double start_plainly(const Job& job, Launcher& launcher)
{
    const Clock::time_point start = Clock::now();
    if (!starts(job, launcher))
        cannot_judge(
            fmt::format("even without a debugger the job does not start within the {} s of --param patience: {}",
                        patience(), describe(launcher.status())));
    // The case may have been suspended meanwhile.
    return std::min(seconds_since(start), patience());
}

void finish_plainly(const Job& job, Launcher& launcher)
{
    job.let_finish();
    eventually(patience(), [&] { return launcher.status().has_value(); });
    if (launcher.status() != 0 || !job.has_finalized())
        cannot_judge("even without a debugger the job does not end normally: " + describe(launcher.status()));
}

std::string try_plain_job()
{
    const Job job;
    Launcher launcher(job);
    start_plainly(job, launcher);
    std::string program = launcher.program();
    finish_plainly(job, launcher);
    return program;
}

void check_hold(const char* rule, const Job& job, double seconds_to_start)
{
    const bool ran_away = eventually(0.2 + 2 * seconds_to_start, [&] { return !job.reports().empty(); });
    with_subject(job.size() == 1 ? "a job of one rank" : "a job of several ranks", [&] {
        under(rule, "");
        EXPECT(!ran_away, "every rank inside MPI_Init until it is released", "a rank left MPI_Init before that");
    });
}

void check_ending(const char* rule, const Job& job, std::optional<int> status)
{
    const bool normal = status == 0 && job.has_finalized();
    if (!normal)
        try_plain_job();
    under(rule, "");
    EXPECT(normal, "every rank finalized, and exit code 0", status == 0 ? "a rank did not finalize" : describe(status));
}

void finish_and_check(const char* rule, const Job& job, Launcher& launcher)
{
    job.let_finish();
    eventually(patience(), [&] { return launcher.status().has_value(); });
    check_ending(rule, job, launcher.status());
}

} // namespace mpitcheck::mpir
