#include "harness/sdk/journal.hpp"

#include "harness/model/environment.hpp"
#include "harness/model/error.hpp"
#include "harness/model/json.hpp"
#include "harness/model/text.hpp"

#include <mpitcheck/format.hpp>

#include <cstring>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace mpitcheck::sdk::journal {
namespace {

RankState unread{};
RankState* mapped = &unread;
// Never closed, since exit handlers may still have a death to record.
int records = -1;
// Never closed either. Closing it is what makes an NFS client write the mapped state back, and the kernel does that
// even for a process that is killed.
int state = -1;
int own_slot = 0;

fs::path& home()
{
    static fs::path path;
    return path;
}

} // namespace

void open(const fs::path& directory, int preferred, int launched_size)
{
    const auto file = [&](const char* extension) { return directory / fmt::format("rank-{}.{}", own_slot, extension); };
    const auto refuse = [&] {
        const int cause = errno;
        const std::string why =
            cause == ENOENT
                ? fmt::format("host {} cannot see the output directory {}; give --out one that all hosts share",
                              printable(host_name()), directory.string())
                : fmt::format("host {} cannot write to the output directory {}: {}", printable(host_name()),
                              directory.string(), std::strerror(cause));
        write_all(STDERR_FILENO, fmt::format("{}{}\n", cannot_record_mark, why));
        // A launcher that ends the job for this exit can drop what it has not yet passed on.
        sleep(1);
        leave_process(exit_unjudged);
    };
    for (own_slot = preferred;; ++own_slot) {
        state = ::open(file("state").c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (state >= 0 || errno != EEXIST)
            break;
    }
    // Written out rather than grown, so that a full disk shows here and not as SIGBUS later.
    if (state < 0 || !write_all(state, std::string(sizeof(RankState), '\0')))
        refuse();
    void* memory = mmap(nullptr, sizeof(RankState), PROT_READ | PROT_WRITE, MAP_SHARED, state, 0);
    if (memory == MAP_FAILED)
        memory = mmap(nullptr, sizeof(RankState), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    records = ::open(file("jsonl").c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (memory == MAP_FAILED || records < 0)
        refuse();
    mapped = static_cast<RankState*>(memory);
    home() = directory;
    write(message::Start{own_slot, launched_size, printable(host_name()), preloaded_libraries()});
}

bool is_open()
{
    return records >= 0;
}

const fs::path& directory()
{
    return home();
}

int slot()
{
    return own_slot;
}

void write(const Record& record)
{
    write_line(to_json(record));
}

void write_line(std::string_view line)
{
    if (records < 0 || write_all(records, line))
        return;
    std::array<char, 128> reason{};
    std::snprintf(reason.data(), reason.size(), "cannot write records: %s", std::strerror(errno));
    give_up(reason.data());
}

RankState& rank_state()
{
    return *mapped;
}

void give_up(const char* reason)
{
    std::snprintf(mapped->trouble.data(), mapped->trouble.size(), "%s", reason);
    for (const char* part : {"mpitcheck-worker: ", reason, "\n"})
        write_all(STDERR_FILENO, part);
    leave_process(exit_unjudged);
}

void leave_process(int status)
{
    syscall(SYS_exit_group, status);
    __builtin_unreachable();
}

} // namespace mpitcheck::sdk::journal
