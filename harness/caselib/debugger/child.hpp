// A process that a case starts and talks to in lines. It does not outlive its object.
#pragma once

#include "harness/model/files.hpp"

#include <functional>
#include <optional>

#include <boost/core/noncopyable.hpp>

#include <sys/types.h>

namespace mpitcheck::debugger {

/// Whether `condition` comes true within that time. Time in which this process is stopped does not count.
bool eventually(double seconds, const std::function<bool()>& condition);

/// "exit code 1" or "SIGSEGV", for a status of waitpid.
std::string ending_of(int status);

class Child : boost::noncopyable {
public:
    /// Its standard input and output lead to this object. Throws std::system_error if it cannot be started.
    explicit Child(const std::vector<std::string>& command);
    /// Asks it to end, and kills it if it does not.
    ~Child();

    pid_t pid() const { return pid_; }
    /// A line for a child that has gone is lost, which `hear` will show.
    void say(const std::string& line);
    /// Its next line. Empty if none comes in time, or if it has closed its output.
    std::optional<std::string> hear(double seconds);
    bool is_silent_for_good() const { return closed_; }
    /// Gives it the end of its input, and a moment to leave by itself.
    void hang_up();
    /// Its status, once it has ended.
    std::optional<int> status();

private:
    bool ends_soon();

    pid_t pid_ = 0;
    Descriptor channel_;
    std::string unread_;
    bool closed_ = false;
    std::optional<int> status_;
};

} // namespace mpitcheck::debugger
