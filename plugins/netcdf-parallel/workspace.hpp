// A directory of its own for a case's files, inside the one that the parameter `directory` names, and the means to tell
// a fault of that directory from one of the library.
#pragma once

#include <mpitcheck/check.hpp>

#include <cstdint>
#include <string>

namespace mpitcheck::io {

class Workspace {
public:
    /// All ranks make one together. The case is an `error` unless each of them can write there and `bytes` fit.
    explicit Workspace(std::uint64_t bytes);

    std::string data_file() const { return file("data." + std::to_string(files_)); }

    /// All ranks call this when they are done with the data file. It is removed, and the next has another name.
    void next_file();

    /// For when something has failed: makes the case an `error` if the directory has become full or unwritable.
    void blame_if_unfit() const;

    /// Ends the case unless the MPI call has succeeded.
    void must(int code, sdk::Here here = {}) const;

    /// All ranks call this when they are done. If the case ends in any other way, other ranks may still be using the
    /// files, and the driver removes them once the launch is over.
    void remove() const;

private:
    std::string file(const std::string& name) const { return path_ + '/' + name; }
    /// Why `bytes` cannot be written there, or "".
    std::string obstacle(std::uint64_t bytes) const;
    std::string complaint(const std::string& cause) const;

    std::string parent_, path_;
    int files_ = 0; ///< that are done with
};

} // namespace mpitcheck::io
