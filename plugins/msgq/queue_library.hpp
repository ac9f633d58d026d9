// An MPI's queue library, loaded into this process and used as a debugger uses it.
#pragma once

#include "plugins/msgq/answer.hpp"
#include "plugins/msgq/callbacks.hpp"

namespace mpitcheck::msgq {

/// Nothing can be read, for a reason that the interface allows. The message says what to do about it.
struct Unavailable : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// The rank must be stopped during each call. They throw Unavailable, or a Fault.
class QueueLibrary {
public:
    /// `watch` is told the name of each function of the library before it is called, and "" afterwards.
    QueueLibrary(debugger::Gdb& gdb, int rank, std::function<void(const char*)> watch);

    /// Loads the library that the rank names, and notes its path, its version and the functions that it lacks.
    void load(Answer& answer);
    /// Notes the fields that it does not find.
    void set_up(Answer& answer);
    /// With the operations in `queue`, unless that is `no_queue`.
    std::vector<ShownCommunicator> communicators(int queue);
    void shut_down();

private:
    template <class Result = int, class... Arguments>
    Result call(const char* function, Arguments... arguments);
    /// A step through a list. False at its end; an error is a Fault.
    template <class... Outputs>
    bool advance(const char* function, Outputs*... outputs);
    std::string error_text(int code);
    void require_ok(const char* function, int code);
    ShownCommunicator describe(const mqs::Communicator& communicator);
    void read_queue(ShownCommunicator& shown, int queue);

    mqs::Process process_;
    std::function<void(const char*)> watch_;
    void* handle_ = nullptr;
};

} // namespace mpitcheck::msgq
