#include "harness/sdk/death_record.hpp"

#include "harness/sdk/journal.hpp"
#include "harness/sdk/trail.hpp"

#include <cinttypes>
#include <cstring>
#include <ctime>

#include <dlfcn.h>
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

/// Adds the frames, and returns the outermost MPI function among them.
const char* add_frames()
{
    std::array<void*, max_frames> frames{};
    const int count = backtrace(frames.data(), max_frames);
    Dl_info own{};
    dladdr(reinterpret_cast<void*>(&write_death), &own);
    const char* outermost = "";
    bool in_handler = true;
    for (int i = 0; i < count; ++i) {
        Dl_info place{};
        dladdr(frames[i], &place);
        const std::string_view symbol = place.dli_sname ? place.dli_sname : "";
        if (in_handler && place.dli_fbase == own.dli_fbase)
            continue;
        // The first frame beyond the handler is the kernel's way back from it.
        if (std::exchange(in_handler, false) && symbol.empty() && i + 1 < count)
            continue;
        if (symbol.starts_with("_ZN5boost6detail8function") || symbol.starts_with("_ZN5boost17execution_monitor"))
            break;
        if (symbol.starts_with("MPI_") || symbol.starts_with("PMPI_"))
            outermost = symbol.data() + (symbol[0] == 'P' ? 1 : 0);
        const char* slash = place.dli_fname ? std::strrchr(place.dli_fname, '/') : nullptr;
        const char* file = slash ? slash + 1 : "?";
        const auto offset = reinterpret_cast<std::uintptr_t>(frames[i]) -
                            reinterpret_cast<std::uintptr_t>(symbol.empty() ? place.dli_fbase : place.dli_saddr);
        TrailLine text{};
        if (symbol.empty())
            std::snprintf(text.data(), text.size(), "%s+0x%" PRIxPTR, file, offset);
        else
            std::snprintf(text.data(), text.size(), "%.280s+0x%" PRIxPTR " (%s)", symbol.data(), offset, file);
        line.item(text.data());
    }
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
    line.raw(R"(,"call":)").quoted(thread.inside ? thread.call : "");
    line.raw(R"(,"actual":)").quoted(actual).raw(R"(,"detail":)").quoted(detail).raw("}}\n").write();
    journal::rank_state().recorded = thread.never_returned() ? RankState::never_returned
                                     : thread.leads          ? RankState::resumable
                                                             : RankState::final;

    line.raw(R"({"type":"trace","finding":{"trail":[)");
    for_each_traced_call(thread, [](std::string_view call) { line.item(call); });
    line.raw(R"(],"backtrace":[)");
    const char* on_stack = with_stack ? add_frames() : "";
    line.raw(R"(],"call":)").quoted(on_stack).raw("}}\n").write();
}

} // namespace mpitcheck::sdk
