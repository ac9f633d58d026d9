#include "plugins/msgq/inspector.hpp"

#include "harness/caselib/debugger/debugger_case.hpp"

#include <mpitcheck/own_job.hpp>
#include <mpitcheck/ranks.hpp>

#include <csignal>
#include <future>

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace mpitcheck::msgq {
namespace {

using namespace debugger;
using namespace sdk;

// Only for a reader that is stuck itself: it limits each call of the library, and each answer of gdb's.
constexpr double seconds_for_a_look = 120;

fs::path call_file()
{
    return fs::absolute(launch_directory()) / "queue-call";
}

std::unique_ptr<Child> start_reader()
{
    // What is preloaded for the ranks is neither for gdb nor for the queue library.
    auto reader = std::make_unique<Child>(std::vector<std::string>{
        "env", "-u", "LD_PRELOAD", target_program("queue-reader"), gdb_program(), std::to_string(getpid()),
        std::to_string(rank()), std::to_string(integer_param("patience")), call_file().string()});
    // Under Yama, a process can otherwise be traced only by its ancestors.
    prctl(PR_SET_PTRACER, reader->pid());
    return reader;
}

double seconds_on(clockid_t clock)
{
    timespec now{};
    clock_gettime(clock, &now);
    return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

/// No interface tells when a blocking call has started its operation. It has once its thread has spun for a while, or,
/// in a library that sleeps, after far longer.
void wait_until_blocked(clockid_t thread_clock, double at_the_call)
{
    constexpr double seconds_of_spinning = 0.05, seconds_of_sleep = 3;
    eventually(seconds_of_sleep, [&] { return seconds_on(thread_clock) > at_the_call + seconds_of_spinning; });
}

void report(const Fault& fault)
{
    const auto write = [&] {
        under(fault.rule, "");
        fail(fault.expected, fault.actual, fault.detail);
    };
    if (fault.subject.empty())
        write();
    else
        with_subject(fault.subject, write);
}

} // namespace

int inspected_rank()
{
    return rank_count() - 1;
}

Inspector::Inspector()
{
    // It holds for all cases of this process, and attaching is slow.
    static std::string unavailable;
    if (unavailable.empty()) {
        if (rank() == inspected_rank()) {
            reader_ = start_reader();
            first_ = ask(std::to_string(no_queue));
        }
        unavailable = gather_all(first_.unavailable).back();
    }
    if (!unavailable.empty())
        skip(unavailable);
}

Inspector::~Inspector()
{
    if (reader_)
        reader_->hang_up();
}

std::optional<std::vector<ShownCommunicator>> Inspector::look(int queue)
{
    rendezvous();
    const Answer answer = reader_ ? ask(std::to_string(queue)) : Answer{};
    rendezvous();
    return reader_ ? std::optional(answer.communicators) : std::nullopt;
}

std::optional<std::vector<ShownCommunicator>>
Inspector::look_during(int queue, const std::function<void()>& blocking_call, const std::function<void()>& release)
{
    rendezvous();
    if (rank() != inspected_rank()) {
        rendezvous();
        release();
        return std::nullopt;
    }
    clockid_t own_clock{};
    pthread_getcpuclockid(pthread_self(), &own_clock);
    // This thread makes no MPI call, and records nothing.
    auto line = std::async(std::launch::async, [&, at_the_call = seconds_on(own_clock)] {
        std::optional<std::string> heard;
        if (reader_) {
            wait_until_blocked(own_clock, at_the_call);
            reader_->say(std::to_string(queue));
            heard = reader_->hear(seconds_for_a_look);
        }
        rendezvous(false);
        return heard;
    });
    blocking_call();
    const std::optional<std::string> heard = line.get();
    const Answer answer = reader_ ? take_answer(heard) : Answer{};
    return reader_ ? std::optional(answer.communicators) : std::nullopt;
}

void Inspector::finish()
{
    if (reader_)
        ask("end");
    if (const std::string error = gather_all(error_).back(); !error.empty())
        cannot_judge("queue-reader: " + error);
}

Answer Inspector::ask(const std::string& request)
{
    reader_->say(request);
    return take_answer(reader_->hear(seconds_for_a_look));
}

Answer Inspector::take_answer(const std::optional<std::string>& line)
{
    Answer answer = line ? decode_answer(*line) : explain_silence();
    error_ = answer.error;
    if (!answer.fault.rule.empty())
        report(answer.fault);
    if (answer.fault.rule.empty() && answer.unavailable.empty() && error_.empty()) {
        under("msgq.call.returns", "");
        held();
    } else {
        reader_->hang_up();
        reader_.reset();
    }
    return answer;
}

Answer Inspector::explain_silence()
{
    reader_->hang_up();
    const std::optional<int> status = reader_->status();
    if (!status)
        return {.error = "it does not answer"};
    const std::string noted = fs::exists(call_file()) ? read_file(call_file()) : "";
    const std::string call = noted.substr(0, noted.find('\0'));
    if (call.empty())
        return {.error = "it ended with " + ending_of(*status)};
    const bool hangs = WIFSIGNALED(*status) && WTERMSIG(*status) == SIGALRM;
    return {.fault = {"msgq.call.returns", call, "the call to return", hangs ? "a hang" : ending_of(*status),
                      hangs ? "in the queue library"
                            : "in the queue library; its backtrace is in the output of the launch"}};
}

} // namespace mpitcheck::msgq
