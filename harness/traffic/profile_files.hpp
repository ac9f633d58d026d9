// The files of a communication profile: profile.json and the twelve monitoring_*.mat files.
//
// They are written one rank at a time, in memory proportional to the rank count. A channel that was not measured is
// null in the JSON and has no .mat files. profile.json appears last, and only if everything was written.
// Failures are std::runtime_errors that name the file and the cause.
#pragma once

#include "harness/traffic/matrix.hpp"

#include <memory>
#include <string>
#include <vector>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck {

inline constexpr const char* profile_json_name = "profile.json";

struct ProfileHeader {
    int ranks = 0;
    std::string source;  // who counted
    std::string library; // the MPI library's version string
    PerChannel<bool> measured{{true, true, true, true}};
    std::vector<std::string> notes; // what a reader must know before trusting the numbers
};

// Creates the directory and removes an earlier profile from it, which could be mistaken for the next one.
// Returns the absolute path.
std::string prepare_profile_directory(const std::string& directory);

class ProfileWriter : boost::noncopyable {
public:
    ProfileWriter(std::string directory, ProfileHeader header);
    ~ProfileWriter();

    // Takes the ranks in order: what the rank booked for each peer, and what each peer booked for it.
    void add_rank(const TrafficLine& row, const TrafficLine& column);

    // Gives the files their names. Without this call none of them stays.
    void finish();

private:
    class Draft;
    void write_channel(Draft& json, Channel channel);

    std::string directory_;
    ProfileHeader header_;
    int next_rank_ = 0;
    std::vector<std::unique_ptr<Draft>> mat_files_; // null where not measured
    // JSON wants one matrix after the other, but a row of each arrives at once: they wait on disk.
    PerChannel<std::unique_ptr<Draft>> message_rows_, byte_rows_;
};

} // namespace mpitcheck
