// queue-reader GDB PID RANK SECONDS FILE: the debugger of the plugin msgq. It is a process of its own, since the rank
// is stopped while it looks, and since the queue library may crash.
//
// Each line of input asks for a look: the number of a queue, or that of `no_queue`; or it is "end". One line of output
// answers it. FILE names the library's function that is running, and SIGALRM ends one that takes more than SECONDS.
#include "harness/model/error.hpp"
#include "harness/model/signals.hpp"
#include "plugins/msgq/queue_library.hpp"

#include <csignal>
#include <iostream>

#include <execinfo.h>
#include <fcntl.h>
#include <unistd.h>

namespace mpitcheck::msgq {
namespace {

struct Arguments {
    std::string gdb;
    pid_t process;
    int rank;
    unsigned seconds;
    std::string call_file;
};

class Reader {
public:
    explicit Reader(Arguments arguments)
        : arguments_(std::move(arguments)),
          call_file_(open(arguments_.call_file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666))
    {
    }

    Answer answer(const std::string& request)
    {
        Answer answer;
        try {
            look(request, answer);
        } catch (const Fault& fault) {
            answer.fault = fault;
        } catch (const debugger::NoDebugger& reason) {
            answer.unavailable = reason.what();
        } catch (const Unavailable& reason) {
            answer.unavailable = reason.what();
        } catch (const std::exception& error) {
            answer.error = error.what();
        }
        watch("");
        return answer;
    }

    /// False after a look that did not get to its end. The rank then runs again only when this object is gone.
    bool can_go_on() const { return can_go_on_; }

private:
    void look(const std::string& request, Answer& answer)
    {
        can_go_on_ = false;
        if (!gdb_ || !library_) {
            gdb_ =
                std::make_unique<debugger::Gdb>(arguments_.gdb, arguments_.process, debugger::Gdb::Types::of_libraries);
            library_ =
                std::make_unique<QueueLibrary>(*gdb_, arguments_.rank, [this](const char* call) { watch(call); });
            library_->load(answer);
            library_->set_up(answer);
        } else if (gdb_->interrupt() == debugger::Stop::ended) {
            throw HarnessError("the rank has ended");
        }
        if (request == "end") {
            library_->shut_down();
            return;
        }
        answer.communicators = library_->communicators(std::stoi(request));
        gdb_->resume();
        can_go_on_ = true;
    }

    void watch(const std::string& call) const
    {
        alarm(call.empty() ? 0 : arguments_.seconds);
        if (pwrite(call_file_.get(), call.c_str(), call.size() + 1, 0) < 0)
            perror(arguments_.call_file.c_str());
    }

    Arguments arguments_;
    Descriptor call_file_;
    std::unique_ptr<debugger::Gdb> gdb_;
    std::unique_ptr<QueueLibrary> library_;
    bool can_go_on_ = true;
};

void print_backtrace_and_die(int signal)
{
    std::array<void*, 32> frames{};
    backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()), STDERR_FILENO);
    raise(signal);
}

void handle_signals()
{
    std::signal(SIGALRM, SIG_DFL);
    // The first call of backtrace loads a library, which a handler must not do.
    void* frame = nullptr;
    backtrace(&frame, 1);
    struct sigaction action {};
    action.sa_handler = print_backtrace_and_die;
    action.sa_flags = SA_RESETHAND;
    for (std::size_t index = 0; index < crash_signals; ++index)
        sigaction(signal_names.at(index).first, &action, nullptr);
}

void serve(const Arguments& arguments)
{
    // What the library prints must not get among the answers.
    const Descriptor answers(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    dup2(STDERR_FILENO, STDOUT_FILENO);
    handle_signals();
    Reader reader(arguments);
    for (std::string request; reader.can_go_on() && std::getline(std::cin, request);)
        write_all(answers.get(), encode(reader.answer(request)) + '\n');
}

} // namespace
} // namespace mpitcheck::msgq

int main(int argc, char** argv)
try {
    if (argc != 6)
        throw mpitcheck::UsageError("usage: queue-reader GDB PID RANK SECONDS FILE");
    mpitcheck::msgq::serve(
        {argv[1], std::stoi(argv[2]), std::stoi(argv[3]), static_cast<unsigned>(std::stoi(argv[4])), argv[5]});
    return 0;
} catch (const std::exception& error) {
    std::cerr << "queue-reader: " << error.what() << '\n';
    return mpitcheck::exit_usage;
}
