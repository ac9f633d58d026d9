// Has the last rank of the job looked at by queue-reader. All ranks make the same calls, in the same order.
#pragma once

#include "harness/caselib/debugger/child.hpp"
#include "plugins/msgq/answer.hpp"

#include <memory>

namespace mpitcheck::msgq {

/// The rank whose queues are read.
int inspected_rank();

class Inspector : boost::noncopyable {
public:
    /// Attaches, loads the queue library and takes a first look. Skips the case if that cannot be done here.
    Inspector();
    ~Inspector();

    /// On the inspected rank, what that first look found out about the library.
    const Answer& first_answer() const { return first_; }

    /// The communicators, with the operations in `queue`. Empty on the other ranks, and once a look has ended in a
    /// fault, which is reported here. It never leaves the case, so that a workload can always be completed.
    std::optional<std::vector<ShownCommunicator>> look(int queue);

    /// The same while the inspected rank is inside `blocking_call`, which `release` ends on the others.
    std::optional<std::vector<ShownCommunicator>> look_during(int queue, const std::function<void()>& blocking_call,
                                                              const std::function<void()>& release);

    /// Has the library free what it holds, and detaches. The case is an error if the reader itself has failed.
    void finish();

private:
    Answer ask(const std::string& request);
    Answer take_answer(const std::optional<std::string>& line);
    Answer explain_silence();

    std::unique_ptr<debugger::Child> reader_;
    Answer first_;
    std::string error_;
};

} // namespace mpitcheck::msgq
