// Reconciles what the ranks of one launch recorded with how the launch ended. Needs no MPI and starts no process.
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
    bool shared = false; ///< it did not have a fresh process
    Outcome outcome = Outcome::completed;
    CaseResult seen;                  ///< findings, values and counts; its status is not decided yet
    std::optional<FatalStep> fatal;   ///< the subject that ended it, if the sweep can go on
    std::vector<FatalStep> killed_by; ///< every such subject, those that the worker itself resumed after included
    std::optional<Finding> teardown;  ///< its process failed to close afterwards
    bool sole_suspect = false;        ///< and had run no other case
};

struct LaunchLog {
    Launch launch;
    std::string directory;           ///< inside the run's
    std::vector<Attempt> attempts;   ///< of the first entries, in order
    std::optional<Finding> setup;    ///< MPI_T did not open
    std::optional<Finding> teardown; ///< of a process that ran no case itself
    std::string trouble;             ///< why the entries without an attempt are errors
    std::string mismatch;            ///< the launcher is not this library's, so nothing of the target counts
    bool interrupted = false;
};

/// Takes in one rank at a time, so that memory follows the results and not the records.
class LaunchReader {
public:
    LaunchReader(Launch launch, std::string directory, const Catalogue& catalogue);
    ~LaunchReader();

    void add(const RankLog& rank, const Whereabouts& whereabouts);
    /// Without `end`, nothing watched the launch to its end. `output` is what the launcher printed.
    LaunchLog finish(const std::optional<LaunchEnd>& end, std::string_view output);

private:
    struct State;
    std::unique_ptr<State> state_;
};

/// Reads `run / directory`. The driver passes the `end` that it saw, which a full disk may have kept from the files.
LaunchLog read_launch(const fs::path& run, const fs::path& directory, const Catalogue& catalogue,
                      std::optional<LaunchEnd> end = {});

} // namespace mpitcheck
