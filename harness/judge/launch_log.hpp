// Reconciles what the ranks of one launch recorded with how the launch ended. Needs no MPI and starts no process.
// Every finding and every death of the records is in the log, however the launch ended.
#pragma once

#include "harness/judge/rank_log.hpp"
#include "harness/model/files.hpp"
#include "harness/model/record.hpp"
#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"

#include <memory>

namespace mpitcheck {

/// One entry of a launch, over all its ranks.
struct Attempt {
    Entry entry;
    bool shared = false; ///< its process was forked, or had run another case
    Outcome outcome = Outcome::completed;
    CaseResult seen;                 ///< findings, values and counts; its status is not decided yet
    std::optional<CallSite> fatal;   ///< the subject that ended it, if the sweep can go on
    std::vector<CallSite> killed_by; ///< every such subject, those that the worker itself resumed after included
    bool never_returned = false;     ///< as in the death at `fatal`
    std::set<CallSite> left_out;     ///< steps that it went without, since they kill on every subject
    ToolUse tool = ToolUse::none;
};

/// A process that failed as it closed MPI_T and MPI, or exited.
struct BadClosing {
    std::vector<Finding> findings;
    std::vector<std::size_t> suspects; ///< the attempts that had run in it
};

struct LaunchLog {
    Launch launch;
    std::string directory;         ///< inside the run's
    std::vector<Attempt> attempts; ///< of the first entries, in order
    std::vector<Finding> opening;  ///< of the steps ahead of the first case
    std::vector<BadClosing> bad_closings;
    bool closed = false;           ///< every rank came to its end alive
    ToolUse tool = ToolUse::none;  ///< the farthest that any process came
    std::set<std::string> preload; ///< what any rank found in LD_PRELOAD
    std::string trouble;           ///< what broke the launch; a case that has no failure to show for it is an error
    std::string mismatch;          ///< the launcher is not this library's, so nothing of the target counts
    bool interrupted = false;
    bool mpi_did_not_start = false; ///< that is the trouble
    bool start_hung = false;        ///< the start of MPI_T or MPI took its whole time limit
};

/// Takes in one rank at a time, so that memory follows the results and not the records.
class LaunchReader {
public:
    LaunchReader(Launch launch, std::string directory, const Catalogue& catalogue);
    ~LaunchReader();

    void add(const RankLog& rank, const RankState& state);
    /// Without `end`, nothing watched the launch to its end. `output` is what the launcher printed.
    LaunchLog finish(const std::optional<LaunchEnd>& end, std::string_view output);

private:
    struct Gathering;
    std::unique_ptr<Gathering> gathering_;
};

/// Reads `run / directory`. The driver passes the `end` that it saw, which a full disk may have kept from the files.
LaunchLog read_launch(const fs::path& run, const fs::path& directory, const Catalogue& catalogue,
                      std::optional<LaunchEnd> end = {});

} // namespace mpitcheck
