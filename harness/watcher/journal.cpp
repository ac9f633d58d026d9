#include "harness/watcher/journal.hpp"

#include "harness/model/files.hpp"
#include "harness/model/frames.hpp"
#include "harness/watcher/process.hpp"

#include <algorithm>
#include <climits>

#include <execinfo.h>
#include <fcntl.h>
#include <unistd.h>

namespace mpitcheck::watch::journal {
namespace {

constexpr std::size_t max_frames = 24, max_cell = 600;

/// Too large for the stack of a signal handler, which some libraries make small.
class Writer {
public:
    void write(Topic topic, const Entry& entry, std::span<void* const> frames, bool interrupted)
    {
        length_ = 0;
        add(names_of(topic).at(static_cast<std::size_t>(topic)));
        for (const std::string_view* cell : cells_of(entry))
            add(*cell);
        for (const void* address : frames.first(std::min(frames.size(), max_frames + 1))) {
            const Frame frame(address, std::exchange(interrupted, false));
            frame.write_name(text_);
            add(text_.data());
            frame.write_address(text_);
            add(text_.data());
        }
        line_[length_ - 1] = '\n';
        if (const Descriptor log = open_log())
            write_all(log.get(), {line_.data(), length_});
    }

private:
    void add(std::string_view cell)
    {
        for (const char letter : cell.substr(0, max_cell))
            line_[length_++] = letter == '\t' || letter == '\n' ? ' ' : letter;
        line_[length_++] = '\t';
    }

    /// Opened anew for each record: records are few, and a program may close any descriptor.
    Descriptor open_log()
    {
        const char* const directory = std::getenv(directory_setting);
        if (!directory)
            return Descriptor();
        std::array<char, HOST_NAME_MAX + 1> host{};
        gethostname(host.data(), host.size() - 1);
        std::snprintf(text_.data(), text_.size(), "%s/%s-%d%s", directory, host.data(), getpid(), log_extension);
        return Descriptor(open(text_.data(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
    }

    std::array<char, (2 * max_frames + 16) * (max_cell + 1)> line_{};
    std::size_t length_ = 0;
    std::array<char, PATH_MAX> text_{};
};

bool is_first(std::string key, const void* place = nullptr)
{
    const Locked process;
    return process->logged.emplace(std::move(key), place).second;
}

} // namespace

void write(Topic topic, const Entry& entry, std::span<void* const> frames)
{
    static constinit Writer writer;
    const Locked process;
    writer.write(topic, entry, frames, false);
}

void write_from_signal_handler(const Entry& entry, std::span<void* const> frames)
{
    static constinit Writer writer;
    writer.write(Topic::death, entry, frames, true);
}

void write_once(Topic topic, const Entry& entry)
{
    std::string key = name_of(topic);
    for (const std::string_view* cell : cells_of(entry))
        key.append("\t").append(*cell);
    if (is_first(std::move(key)))
        write(topic, entry);
}

std::span<void*> take_frames(std::span<void*> room)
{
    std::span<void*> frames = room.first(backtrace(room.data(), static_cast<int>(room.size())));
    const Frame own(reinterpret_cast<void*>(&take_frames));
    while (!frames.empty() && Frame(frames.front()).shares_file_with(own))
        frames = frames.subspan(1);
    return frames.first(std::min(frames.size(), max_frames));
}

void mistake(const Entry& entry, const void* caller, const void* earlier)
{
    if (!is_first(std::string(entry.rule), caller))
        return;
    std::array<void*, 2 * max_frames> room{};
    const std::span<void*> taken = take_frames(room);
    std::vector<void*> frames(taken.begin(), taken.end());
    if (!entry.earlier.empty())
        frames.push_back(const_cast<void*>(earlier));
    write(Topic::mistake, entry, frames);
}

void past_mistake(const Entry& entry, const void* caller)
{
    if (is_first(std::string(entry.rule), caller))
        write(Topic::mistake, entry, std::array{const_cast<void*>(caller)});
}

bool is_code_of_tool(const void* caller)
{
    const Locked process;
    const auto [known, is_new] = process->callers.try_emplace(caller);
    if (is_new) {
        const Frame frame(caller);
        const std::string_view file = frame.file_name();
        known->second = !is_file_of_harness(file) && !frame.shares_file_with(Frame(dlsym(RTLD_NEXT, "PMPI_Abort")));
    }
    return known->second;
}

} // namespace mpitcheck::watch::journal
