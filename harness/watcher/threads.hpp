// Whether the thread level of MPI_T lets this thread make a call now.
#pragma once

#include "harness/watcher/call.hpp"

namespace mpitcheck::watch {

/// Lives as long as the call, and reports it if it is one too many. The thread of a callback is the library's choice.
class TurnOfThread : boost::noncopyable {
public:
    explicit TurnOfThread(const Call& call);
    ~TurnOfThread();

private:
    bool counts_;
};

} // namespace mpitcheck::watch
