// Records how this process dies: by a signal, an exit, MPI_Abort or its timer. Internal to the SDK and the worker.
#pragma once

#include "harness/sdk/context.hpp"

namespace mpitcheck::sdk::crash_handler {

/// Makes this process, and not a child that a case forks, the one whose death is recorded. Call on the case's thread.
void watch_this_process();
void catch_signals();
/// The process has `seconds` from now, and as many again if it is suspended meanwhile; 0 is for ever.
void set_timer(double seconds);
/// The call that this thread is about to make has only `seconds`, until `end_call_limit`.
void limit_call(double seconds);
void end_call_limit();
/// From here on an exit is no death, though a crash in an exit handler still is.
void expect_exit();
/// The same for an exit with status 0 alone, since an exit handler can end the process with another.
void expect_clean_exit();

/// Runs if the library ends this rank with status 0 inside MPI_Finalize, which it may do to every rank but 0.
void on_departure(void (*handler)());
/// A program to run once a death is recorded, whose exit status becomes this process's; none if empty.
void set_death_hook(const std::vector<std::string>& words);

/// `how` becomes the finding's `actual`.
void record_abort(const std::string& how);
/// MPI_Abort may return ahead of the end of the job.
[[noreturn]] void await_end();
/// Ends this rank, and so the job, since the others wait for it in a case that it has given up.
[[noreturn]] void abort_job();

/// While this lives, a stack overflow of this thread can be recorded, and a timeout can name its call.
class ThreadWatch : boost::noncopyable {
public:
    ThreadWatch();
    ~ThreadWatch();

private:
    std::vector<char> stack_;
};

} // namespace mpitcheck::sdk::crash_handler
