// The watcher stands between a tool and its MPI library, and replaces every function under both names. It holds the
// tool's calls of MPI_T against harness/model/answers.hpp, and logs what it sees; see harness/model/watch_log.hpp.
//
// Only exports.cpp and library.cpp include mpi.h. To the rest, a call is a row of numbers that functions.txt explains.
#pragma once

#include "harness/model/answers.hpp"
#include "harness/model/signature.hpp"

#include <atomic>
#include <cstdint>
#include <span>

#include <boost/core/noncopyable.hpp>

namespace mpitcheck::watch {

/// An argument, be it an integer, a handle or a pointer.
using Word = std::int64_t;

template <class T>
T* pointer_in(Word word)
{
    return reinterpret_cast<T*>(static_cast<std::intptr_t>(word));
}

inline Word word_of(const void* pointer)
{
    return reinterpret_cast<std::intptr_t>(pointer);
}

/// One name of a function. The first call fills in the last two.
struct EntryPoint {
    const char* name;
    std::atomic<const Signature*> function = nullptr;
    std::atomic<void*> next = nullptr; ///< what has that name behind the watcher
};

struct Call {
    EntryPoint& entry;
    const void* caller; ///< the return address
    std::span<Word> words;
    std::span<const bool> outputs; ///< which of them are pointers that the call may write through
    int (*invoke)(void* function, const Word* words);

    const Signature& function() const { return *entry.function; }
    /// To the library, with the words as they are now.
    int pass_on() const;
};

/// For a function that returns an int.
int watch(Call call);
/// For any other, which is only looked at. Returns the function to call.
void* look_at(EntryPoint& entry, const void* caller);

int watch_tool_call(Call& call);
int watch_mpi_call(Call& call);

/// What a thread is doing while it is not in the code of the tool, for as long as this lives.
class Activity : boost::noncopyable {
public:
    /// Without a function, it is work of the watcher's own.
    explicit Activity(const Signature* called = nullptr);
    ~Activity();

    const Signature* const function;
    bool in_library = false;
    /// For the record of a death.
    std::string_view rule, subject, datatype;

private:
    Activity* outer_;
};

/// While this lives, a crash is inside the library, and not in the watcher's look at the tool's arguments.
class InLibrary : boost::noncopyable {
public:
    InLibrary();
    ~InLibrary();

private:
    bool was_in_library_;
};

struct ThreadState {
    Activity* activity; ///< null in the code of the tool or the program
    bool in_callback;
    Caller caller;      ///< as the running callback restricts it
    const char* safety; ///< the name of that callback's level
};
/// Allocates nothing, so `malloc` can ask for it.
ThreadState& this_thread();

/// Reports a call of `function` that the running callback may not make.
void check_callback_safety(std::string_view function, const void* caller);

} // namespace mpitcheck::watch
