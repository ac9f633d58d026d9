// A set of mpiuse reports as messages: every send paired with the receive that takes it.
//
// A Log that exists is valid, so replaying it cannot deadlock; all else is a LogError. The order in which files are
// given changes nothing. Nothing here uses MPI.
#pragma once

#include "harness/traffic/log_rows.hpp"

#include <map>
#include <optional>
#include <vector>

namespace mpitcheck::mpiuse {

/// Each needs a communicator, and some libraries have only a few thousand.
constexpr std::size_t max_subtypes = 256;
constexpr int default_memory_mib = 1024;
/// SWIFT's logs do not record their clock. This is that of the machine that wrote the shipped ones.
constexpr std::int64_t default_ticks_per_second = 2'445'400'000;

/// Which process plays which rank of the log.
struct Folding {
    int processes = max_ranks;
    int process_of(int rank) const { return rank < processes ? rank : rank % processes; }
};

struct Posting {
    std::uint64_t tick, tag;
    std::uint32_t line, size;
    std::uint32_t partner; ///< the other end, as an index into the peer's postings
    int peer;
    std::uint8_t subtype; ///< index into Log::subtypes
    bool send;
};

/// What one rank did in one step.
struct RankPostings {
    std::size_t file = 0;                  ///< index into Log::files
    std::vector<Posting> postings;         ///< in the order of the file
    std::uint64_t requests = 0, bytes = 0; ///< these also count postings that were not kept
};

/// By rank. Idle ranks are missing.
using TimeStep = std::map<int, RankPostings>;

struct Log {
    std::vector<std::string> files;
    std::vector<std::string> subtypes;
    std::map<int, TimeStep> steps;
    int ranks = 0; ///< over all steps, also those that were not kept
    std::uint64_t rows = 0;
    RunFacts facts;

    double ticks_per_second() const
    {
        return facts.ticks_per_second != 0 ? static_cast<double>(facts.ticks_per_second) : default_ticks_per_second;
    }
};

struct LogOptions {
    std::optional<int> step;                                         ///< keep only this one
    std::uint64_t memory = std::uint64_t{default_memory_mib} << 20U; ///< for the buffers of one process
    Folding folding;
    std::optional<int> process; ///< keep only the messages that this one sends or receives
};

class LogBuilder {
public:
    explicit LogBuilder(const LogOptions& options) : options_(options) {}

    void add(std::istream& text, const std::string& name);
    /// Pairs the postings; those that repeat a key pair in the order of their files.
    Log finish() &&;

private:
    void add(const Row& row);
    RankPostings& log_of(const Row& row);
    std::uint8_t subtype_of(const Row& row);

    LogOptions options_;
    Log log_;
    std::pair<int, int> latest_key_{-1, -1};
    RankPostings* latest_ = nullptr;
    std::uint8_t latest_subtype_ = 0;
};

/// The files that `paths` stand for, sorted and each once. A directory stands for its mpiuse*.dat files or, if it has
/// none, for those that end in .dat, .log or .txt.
std::vector<std::string> log_files(const std::vector<std::string>& paths);

Log load_log(const std::vector<std::string>& paths, const LogOptions& options);

/// Several paths as one parameter: separated by colons, with a backslash before a colon or backslash of their own.
std::string join_paths(const std::vector<std::string>& paths);
std::vector<std::string> split_paths(std::string_view joined);

} // namespace mpitcheck::mpiuse
