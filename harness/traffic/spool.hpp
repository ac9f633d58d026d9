// What one rank has posted, in a file of fixed-size records, until the ranks' records are merged into a log.
// Failures are std::system_errors that name the file. Nothing here uses MPI.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck::mpiuse {

/// Nanoseconds since the ranks began to record.
using Tick = std::uint64_t;
constexpr std::uint64_t recorded_ticks_per_second = 1'000'000'000;
constexpr Tick never = UINT64_MAX;

constexpr std::uint64_t world_id = 0;
/// The peer of a record that is to be left out: a cancelled one, or a wildcard that was never resolved.
constexpr std::int32_t no_peer = -1;

/// One end of a message.
struct Record {
    Tick posted = 0, completed = never;
    std::uint64_t communicator = world_id; ///< the same on all of its ranks
    std::uint64_t bytes = 0;               ///< of a send
    std::int32_t peer = no_peer;           ///< in MPI_COMM_WORLD
    std::int32_t tag = 0;
    std::uint32_t phase = 0; ///< how often the rank had called MPI_Pcontrol
    std::uint32_t is_send = 0;
};

std::string spool_path(const std::string& directory, int rank);
bool is_spool_name(const std::string& name);

/// Holds only the latest records in memory. Not thread-safe.
class SpoolWriter : boost::noncopyable {
public:
    explicit SpoolWriter(std::string path);
    ~SpoolWriter();

    /// Returns the record's number.
    std::uint64_t append(const Record& record);
    void replace(std::uint64_t number, const Record& record);
    void close();

private:
    void write(const Record* records, std::size_t count, std::uint64_t first) const;

    std::string path_;
    int file_;
    std::uint64_t written_ = 0;
    std::vector<Record> latest_;
};

/// Keeps no descriptor open, so that one process can read thousands.
class SpoolReader {
public:
    explicit SpoolReader(std::string path) : path_(std::move(path)) {}

    /// False at the end.
    bool next(Record& record);

private:
    std::string path_;
    std::uint64_t read_ = 0;
    std::vector<Record> ahead_;
    std::size_t position_ = 0;
};

} // namespace mpitcheck::mpiuse
