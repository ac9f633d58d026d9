#include "harness/sdk/death_record.hpp"

#include "harness/model/frames.hpp"
#include "harness/sdk/journal.hpp"
#include "harness/sdk/trail.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstring>
#include <ctime>

#include <execinfo.h>

namespace mpitcheck::sdk {
namespace {

constexpr int max_frames = 40;

class Line {
public:
    Line& raw(std::string_view text)
    {
        for (const char letter : text)
            put(letter);
        return *this;
    }

    /// Only text that is known to be UTF-8 keeps its bytes beyond ASCII.
    Line& quoted(std::string_view text, bool valid = false)
    {
        put('"');
        for (const char letter : text.substr(0, sizeof(TrailLine))) {
            const auto byte = static_cast<unsigned char>(letter);
            if (letter == '"' || letter == '\\')
                put('\\');
            put(byte < 0x20 || (byte >= 0x7f && !valid) ? '?' : letter);
        }
        return raw("\"");
    }

    void item(std::string_view text) { raw(bytes_[length_ - 1] == '[' ? "" : ",").quoted(text); }

    void write()
    {
        journal::write_line({bytes_.data(), length_});
        length_ = 0;
    }

private:
    void put(char letter) { bytes_[length_++ % bytes_.size()] = letter; }

    std::array<char, 65536> bytes_{};
    std::size_t length_ = 0;
};

// Only one thread gets to write a death, and the stack of a signal handler is small.
Line line;

/// From the code that died down to the case, innermost first.
std::span<const Frame> take_frames()
{
    static std::array<Frame, max_frames> frames;
    std::array<void*, max_frames> addresses{};
    const int count = backtrace(addresses.data(), max_frames);
    const Frame own(reinterpret_cast<void*>(&write_death));
    std::size_t kept = 0;
    bool in_handler = true;
    bool interrupted = false;
    for (int i = 0; i < count; ++i) {
        const Frame frame(addresses[i], std::exchange(interrupted, false));
        if (in_handler && frame.shares_file_with(own))
            continue;
        // The first frame beyond the handler is the kernel's way back from it.
        interrupted = std::exchange(in_handler, false) && frame.symbol().empty() && i + 1 < count;
        if (frame.symbol().starts_with("_ZN5boost6detail8function") ||
            frame.symbol().starts_with("_ZN5boost17execution_monitor"))
            break;
        if (!interrupted)
            frames[kept++] = frame;
    }
    return {frames.data(), kept};
}

void add_name(const Frame& frame)
{
    TrailLine text{};
    frame.write_name(text);
    line.item(text.data());
}

void add_address(const Frame& frame)
{
    TrailLine text{};
    frame.write_address(text);
    line.item(text.data());
}

std::string_view outermost_mpi_function(std::span<const Frame> frames)
{
    std::string_view outermost;
    for (const Frame& frame : frames)
        if (frame.symbol().starts_with("MPI_") || frame.symbol().starts_with("PMPI_"))
            outermost = frame.symbol().substr(frame.symbol().find("MPI_"));
    return outermost;
}

} // namespace

void write_death(const Context& thread, Outcome outcome, const char* actual, const char* detail, bool with_stack)
{
    if (!journal::is_open()) {
        // Without the driver, the records have no place until MPI is up.
        TrailLine complaint{};
        std::snprintf(complaint.data(), complaint.size(), "MPI did not start (%s %s)", thread.call, actual);
        journal::give_up(complaint.data());
    }
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    std::int64_t checks = 0;
    for (const RuleState* rule = case_state().latest_rule; rule; rule = rule->earlier)
        checks += rule->checks;
    TrailLine text{};
    std::snprintf(text.data(), text.size(), R"({"type":"death","outcome":"%s","seconds":%lld.%06ld,"checks":%)" PRId64,
                  names_of(outcome)[static_cast<std::size_t>(outcome)], static_cast<long long>(now.tv_sec),
                  now.tv_nsec / 1000, checks);
    line.raw(text.data()).raw(thread.leads ? R"(,"resumable":true)" : "");
    line.raw(thread.never_returned() ? R"(,"never_returned":true)" : "");
    line.raw(R"(,"tool":)").quoted(names_of(ToolUse{})[static_cast<std::size_t>(case_state().tool.load())]);
    std::snprintf(text.data(), text.size(), "%s %s", thread.inside ? "in" : "after", thread.call);
    line.raw(R"(,"text":)").quoted(thread.call[0] == '\0' ? "" : text.data());
    line.raw(R"(,"finding":{"rule":)")
        .quoted(thread.focus.rule ? std::string_view(thread.focus.rule->id) : default_rule);
    line.raw(R"(,"subject":)").quoted(thread.focus.subject.data(), true);
    std::snprintf(text.data(), text.size(), R"(,"step":%d)", thread.step_number);
    line.raw(text.data()).raw(R"(,"datatype":)").quoted(thread.focus.datatype);
    line.raw(R"(,"order":)").quoted(case_state().order.data());
    line.raw(R"(,"call":)").quoted(thread.inside ? thread.call : "");
    line.raw(outcome == Outcome::timeout && thread.limited ? R"(,"short_limit":true)" : "");
    line.raw(R"(,"actual":)").quoted(actual).raw(R"(,"detail":)").quoted(detail).raw("}}\n").write();
    journal::rank_state().timed_out = outcome == Outcome::timeout ? 1 : 0;
    journal::rank_state().recorded = thread.never_returned() ? RankState::never_returned
                                     : thread.leads          ? RankState::resumable
                                                             : RankState::final;

    line.raw(R"({"type":"trace","finding":{"trail":[)");
    for_each_traced_call(thread, [](std::string_view call) { line.item(call); });
    line.raw(R"(],"backtrace":[)");
    const std::span<const Frame> frames = with_stack ? take_frames() : std::span<const Frame>();
    std::ranges::for_each(frames, add_name);
    line.raw(R"(],"addresses":[)");
    std::ranges::for_each(frames, add_address);
    line.raw(R"(],"call":)").quoted(outermost_mpi_function(frames)).raw("}}\n").write();
}

} // namespace mpitcheck::sdk
