// A job of debuggee.cpp, as its ranks report it, and the launcher that runs it.
#pragma once

#include "harness/caselib/debugger/child.hpp"

namespace mpitcheck::mpir {

/// What a rank says of itself after MPI_Init.
struct RankReport {
    pid_t pid = 0;
    std::string host, executable;
    std::vector<std::string> addresses; ///< of its host
    bool finalized = false;
    std::string job; ///< its namespace, if it was started through PMIx
};

/// How a job differs from one program that the launcher places by itself.
struct Shape {
    std::string name;               ///< the subject of its findings
    std::vector<std::string> flags; ///< of the launcher
    bool second_program = false;    ///< on one more rank
    bool needs_hosts = false;       ///< on a single host it is a plain job
};

class Job : boost::noncopyable {
public:
    /// Prepares a directory; nothing is started.
    explicit Job(Shape shape = {});
    ~Job();

    int size() const { return size_; }
    const fs::path& directory() const { return directory_; }
    /// The launcher's whole command.
    std::vector<std::string> command() const;

    /// Of the ranks that have left MPI_Init, in rank order.
    std::vector<RankReport> reports() const;
    bool has_started() const { return std::ssize(reports()) == size_; }
    void let_finish() const;
    bool has_finalized() const;
    /// Whether that process of this host belongs to this job.
    bool owns(pid_t pid) const;

private:
    Shape shape_;
    int size_;
    fs::path directory_;
};

/// The launcher of a job. It waits to be released, so that a debugger can attach first.
class Launcher : public debugger::Child {
public:
    explicit Launcher(const Job& job);

    void release() { say("go"); }
    /// The file name of the program that it has become.
    std::string program() const;
};

/// Releases the launcher, and returns whether all ranks leave MPI_Init.
bool starts(const Job& job, Launcher& launcher);

/// Releases the launcher of a job that no debugger has touched, and returns the seconds until all ranks had left
/// MPI_Init. If they do not, the case cannot judge.
double start_plainly(const Job& job, Launcher& launcher);
void finish_plainly(const Job& job, Launcher& launcher);
/// Both, on a job of its own: what goes wrong without a debugger is no finding of a debugger interface.
/// Returns the launcher's program.
std::string try_plain_job();

/// Under `rule`: no rank leaves MPI_Init in twice the time that it needs for that when nothing holds it.
void check_hold(const char* rule, const Job& job, double seconds_to_start);

/// Under `rule`: `status` is that of the launcher, if it has ended, after the job was told to finish.
void check_ending(const char* rule, const Job& job, std::optional<int> status);
/// The same, once it has told the job to finish and has waited for that.
void finish_and_check(const char* rule, const Job& job, Launcher& launcher);

} // namespace mpitcheck::mpir
