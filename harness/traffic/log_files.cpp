#include "harness/traffic/log_files.hpp"

#include "harness/traffic/log_rows.hpp"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <system_error>

namespace mpitcheck::mpiuse {
namespace {

namespace fs = std::filesystem;

/// The posting or the completion of one end of a message.
struct Event {
    Tick time, posted;
    const RecordedMessage* message;
    bool send, posting;
};

/// Each rank's events in the order of time. Both ends post the messages of one key in the same order.
std::map<int, std::vector<Event>> events_of(const RecordedStep& step)
{
    std::map<int, std::vector<Event>> events;
    std::map<int, Tick> last_posting;
    const auto add = [&](int rank, const RecordedMessage& message, const Record& end) {
        const bool send = &end == &message.send;
        events[rank].push_back({end.posted, end.posted, &message, send, true});
        if (end.completed != never)
            events[rank].push_back({std::max(end.completed, end.posted), end.posted, &message, send, false});
        last_posting[rank] = std::max(last_posting[rank], end.posted);
    };
    for (const RecordedMessage& message : step.messages) {
        add(message.source, message, message.send);
        if (message.receive)
            add(message.send.peer, message, *message.receive);
    }
    // A receive that the step lacks comes after those that it has.
    for (const RecordedMessage& message : step.messages)
        if (const Tick time = std::max(last_posting[message.send.peer], message.send.posted); !message.receive)
            add(message.send.peer, message, {time, time});
    for (auto& own : events)
        std::ranges::stable_sort(own.second, {}, &Event::time);
    return events;
}

/// Numbers are written without regard to the locale, which is the program's.
class Text {
public:
    Text& operator<<(std::string_view words)
    {
        text += words;
        return *this;
    }

    template <std::integral Integer>
    Text& operator<<(Integer number)
    {
        std::array<char, 24> digits{};
        text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
        return *this;
    }

    Text& megabytes(double bytes)
    {
        std::array<char, 32> digits{};
        const double amount = bytes / (1 << 20);
        text.append(digits.data(),
                    std::to_chars(digits.begin(), digits.end(), amount, std::chars_format::fixed, 4).ptr);
        return *this << " (MB)\n";
    }

    std::string text;
};

void add_rows(Text& out, int rank, int step, Tick start, const std::vector<Event>& events)
{
    std::int64_t open_bytes = 0;
    for (const Event& event : events) {
        const RecordedMessage& message = *event.message;
        const std::int64_t size = static_cast<std::int64_t>(message.send.bytes) * (event.posting ? 1 : -1);
        open_bytes += size;
        out << event.time - start << " " << event.time << " " << event.time - event.posted << " " << step << " "
            << rank;
        // The numbers of the two types are SWIFT's.
        out << " " << (event.send ? message.send.peer : message.source) << (event.send ? " send 23 " : " recv 24 ");
        if (message.subtype == 0)
            out << "world";
        else
            out << "comm" << message.subtype;
        out << " " << message.subtype << (event.posting ? " 1 " : " 0 ") << message.send.tag << " " << size << " "
            << open_bytes << "\n";
    }
}

void add_footer(Text& out, const std::vector<Event>& events)
{
    std::uint64_t requests = 0;
    double largest = 0;
    double sum = 0;
    for (const Event& event : events) {
        if (!event.posting)
            continue;
        ++requests;
        largest = std::max(largest, static_cast<double>(event.message->send.bytes));
        sum += static_cast<double>(event.message->send.bytes);
    }
    out << "##\n## Number of requests: " << requests << "\n";
    (out << "## Maximum request size: ").megabytes(largest);
    (out << "## Sum of all requests: ").megabytes(sum);
    (out << "## Mean of all requests: ").megabytes(requests == 0 ? 0 : sum / static_cast<double>(requests)) << "##\n";
}

void write_report(const std::string& directory, int rank, int step, Tick start, const std::vector<Event>& events,
                  const RunFacts& facts)
{
    Text out;
    out << recorded_mark << "\n";
    for (const Remark& remark : remarks)
        out << remark.start << " " << facts.*remark.fact << "\n";
    out << "# " << released_header << "\n";
    add_rows(out, rank, step, start, events);
    add_footer(out, events);

    const std::string path =
        directory + "/mpiuse_report-rank" + std::to_string(rank) + "-step" + std::to_string(step) + ".dat";
    std::FILE* const file = std::fopen(path.c_str(), "wxe");
    if (file == nullptr)
        throw std::system_error(errno, std::generic_category(), "cannot create '" + path + "'");
    const bool written = std::fwrite(out.text.data(), 1, out.text.size(), file) == out.text.size();
    if (std::fclose(file) != 0 || !written) {
        const int cause = errno;
        std::remove(path.c_str());
        throw std::system_error(cause, std::generic_category(), "cannot write '" + path + "'");
    }
}

bool is_report(const fs::directory_entry& entry)
{
    const std::string name = entry.path().filename().string();
    return name.starts_with("mpiuse") && name.ends_with(".dat") && entry.is_regular_file();
}

bool is_recorded(const fs::directory_entry& entry)
{
    std::string start(recorded_mark.size(), '\0');
    return is_report(entry) && std::ifstream(entry.path()).read(start.data(), std::ssize(start)) &&
           start == recorded_mark;
}

} // namespace

void write_step(const std::string& directory, const RecordedStep& step, const RunFacts& facts)
{
    const std::map<int, std::vector<Event>> events = events_of(step);
    Tick start = never;
    for (const auto& own : events)
        start = std::min(start, own.second.front().time);
    for (const auto& [rank, own] : events)
        write_report(directory, rank, step.number, start, own, facts);
}

void write_log(const std::string& directory, const RunFacts& facts)
{
    // With many ranks, each should still have a file's worth of rows in a step.
    const std::size_t most_held = std::max<std::size_t>(65536, 256 * facts.ranks);
    const int ranks = static_cast<int>(facts.ranks);
    bool has_steps = false;
    try {
        StepMerger merger(most_held, [&](const RecordedStep& step) {
            write_step(directory, step, facts);
            has_steps = true;
        });
        merge_spools(directory, ranks, merger);
        if (!has_steps)
            write_report(directory, 0, 0, 0, {}, facts);
    } catch (...) {
        remove_recorded_log(directory);
        throw;
    }
    for (int rank = 0; rank < ranks; ++rank)
        fs::remove(spool_path(directory, rank));
}

bool has_recorded_log(const std::string& directory)
{
    std::error_code unreadable;
    return std::ranges::any_of(fs::directory_iterator(directory, unreadable), is_recorded);
}

void remove_recorded_log(const std::string& directory)
{
    for (const fs::directory_entry& entry : fs::directory_iterator(directory))
        if (is_spool_name(entry.path().filename().string()) || is_recorded(entry))
            fs::remove(entry.path());
}

void require_no_other_log(const std::string& directory)
{
    std::error_code missing;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory, missing))
        if (is_report(entry) && !is_recorded(entry))
            throw std::runtime_error("'" + entry.path().string() +
                                     "' is a log that mpitcheck did not record; choose another directory");
}

} // namespace mpitcheck::mpiuse
