// What `mpitcheck tool` and the watcher agree on. The watcher is the library that it preloads behind a tool; it leaves
// one log for each process, with a record on each line.
#pragma once

#include "harness/model/names.hpp"

#include <string>
#include <vector>

namespace mpitcheck::watch {

/// In the directory of a target: the watcher, and a small program for a tool to be preloaded into.
constexpr const char* watcher_module = "mpitcheck-watcher";
constexpr const char* sample_program = "mpitcheck-sample";

/// By its name, without a directory.
inline bool is_file_of_harness(std::string_view file)
{
    return file.starts_with("mpitcheck-worker") || file.starts_with(watcher_module) || file == sample_program ||
           file == "pmpi.so";
}

/// Where the logs go. Without it, none is written.
constexpr const char* directory_setting = "MPITCHECK_WATCH_DIRECTORY";
constexpr const char* log_extension = ".watch";
/// To get past known faults of the library. With the first, the watcher keeps MPI_T open from before MPI starts to the
/// end of the process. The second holds calls that it answers by itself, as `hazards_text` writes them.
constexpr const char* hold_open_setting = "MPITCHECK_WATCH_HOLD_OPEN";
constexpr const char* avoid_setting = "MPITCHECK_WATCH_AVOID";

/// The watcher exports a `bool(const char*)` of this name. It makes this thread's calls of that MPI function fail
/// without reaching the library, or with null ends that, and returns whether a call has failed so since the last time.
constexpr const char* failure_switch = "mpitcheck_fail_calls_of";

enum class Topic {
    linked,     ///< the tool's code has a call of the MPI_T function `call`
    reached,    ///< it has made one
    registered, ///< it listens to the event type `subject`
    mistake,    ///< it has broken `rule`
    answer,     ///< the library has given a legal call the wrong answer `actual`
    death,      ///< by the signal or the call in `actual`, and inside `call` if that is set
    ended,      ///< the process has exited with 0
};
constexpr auto names_of(Topic)
{
    return std::array{"linked", "reached", "registered", "mistake", "answer", "death", "ended"};
}

/// The watcher has views of the texts, and the driver has strings.
template <class Text>
struct Fields {
    Text rule, call, subject, datatype, actual;
    Text what;    ///< a sentence
    Text trigger; ///< what the library did, and may, that brought it out, such as "an index that is refused"
    Text earlier; ///< what an earlier call has to do with it, such as "freed"; that call is the last frame
    Text order;   ///< of a death: the rule for the order of MPI_T and MPI, unless that is the usual one
};

/// In the order of a line. That begins with the topic, and ends with the name and the address of each frame.
auto cells_of(auto& it)
{
    return std::array{&it.rule, &it.call,    &it.subject, &it.datatype, &it.actual,
                      &it.what, &it.trigger, &it.earlier, &it.order};
}

/// The trigger of a refused description.
constexpr const char* refused_index = "an index that is refused";

/// Of the one wrong answer that the watcher can be sure of, and that only holding MPI_T open gets past.
constexpr const char* thread_level_rule = "threads.query-thread.unchanged";

struct Record : Fields<std::string> {
    Topic topic = Topic::ended;
    std::vector<std::string> backtrace, addresses; ///< as in Finding
};

/// Passes over a line that a dying process has left unfinished.
std::vector<Record> parse_log(std::string_view text);

} // namespace mpitcheck::watch
