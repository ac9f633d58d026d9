// Runs a command so that nothing of it outlives it.
//
// Each command gets a supervisor: a forked process that adopts whatever the command orphans, and kills all its
// descendants when the command ends, stalls or is cancelled, and when the driver dies, by SIGKILL too.
#pragma once

#include "harness/model/files.hpp"
#include "harness/model/plan.hpp"

#include <sys/types.h>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck {

/// Of a command's output, the first and the last half of this are kept.
constexpr std::size_t max_output_bytes = mebibyte;

struct Command {
    std::vector<std::string> words;
    Settings env;                    ///< on top of the driver's own
    fs::path directory;              ///< takes output.log and end.json, and is watched for records
    double patience = start_seconds; ///< how long it may go without a new record, once a case has begun
    bool private_tmpdir = true;      ///< whether it gets a TMPDIR of its own
    int ranks = 1;
    bool may_orphan_launcher = false; ///< what it leaves behind is first asked to end, as the command itself would be
    std::optional<double> time_limit; ///< in place of `patience`, for a command that writes no records
};

class Process : boost::noncopyable {
public:
    /// Throws HarnessError only if no supervisor can be made; a command that cannot start ends with its trouble.
    explicit Process(const Command& command);
    ~Process();

    void cancel();
    /// Blocks until every process of the command is gone.
    LaunchEnd wait();

    /// The position of one that has ended; none if a stop signal came first.
    static std::optional<std::size_t> wait_for_any(const std::vector<Process*>& processes);

private:
    pid_t supervisor_ = -1;
    Descriptor lifeline_, report_;
};

/// Turns SIGINT, SIGTERM and SIGHUP into a request to stop, unless they are ignored by `nohup`.
void catch_stop_signals();
bool stop_requested();

/// In $TMPDIR, unless that is too long: Open MPI puts sockets below it, and their paths have little room.
std::string short_temporary_pattern();

/// A private directory, removed with this.
class TemporaryDirectory : boost::noncopyable {
public:
    /// From the first of these templates for mkdtemp that works.
    explicit TemporaryDirectory(const std::vector<std::string>& patterns = {short_temporary_pattern(),
                                                                            "/tmp/mpit.XXXXXX"});
    ~TemporaryDirectory();

    const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

} // namespace mpitcheck
