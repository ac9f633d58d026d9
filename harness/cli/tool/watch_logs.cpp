#include "harness/cli/tool/watch_logs.hpp"

#include "harness/judge/source_lines.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

std::string file_name_in(const std::string& address)
{
    return fs::path(object_of(address)).filename().string();
}

/// "tool.c:31" for a frame with its source line, and else the frame.
std::string place_of(const std::string& frame)
{
    const std::size_t at = frame.rfind(" at ");
    return at == std::string::npos ? frame + ", whose line a build with -g would show" : frame.substr(at + 4);
}

/// Without the frame of the earlier call.
Finding frames_of(const watch::Record& record)
{
    Finding frames{.backtrace = record.backtrace, .addresses = record.addresses};
    if (!record.earlier.empty() && !frames.addresses.empty()) {
        frames.backtrace.pop_back();
        frames.addresses.pop_back();
    }
    return frames;
}

/// The frame that has made a call. That may be in a library which the tool is built on, or, where the compiler has
/// made a jump of the call, in the caller of the tool.
std::optional<std::size_t> calling_frame(const Finding& frames)
{
    for (std::size_t i = 0; i < frames.addresses.size(); ++i) {
        const std::string file = file_name_in(frames.addresses[i]);
        if (watch::is_file_of_harness(file))
            break;
        if (!glob_match_any({"libc.so*", "libstdc++.so*", "libpthread.so*"}, file))
            return i;
    }
    return std::nullopt;
}

std::string location_of_call(const Finding& frames)
{
    const std::optional<std::size_t> caller = calling_frame(frames);
    if (!caller)
        return "the end of a function of the tool, where a build with -O0 would show the line";
    Finding one{.backtrace = {frames.backtrace[*caller]}, .addresses = {frames.addresses[*caller]}};
    look_up_frames(one);
    return place_of(one.backtrace.front());
}

/// The outermost, which is the one that the program has called.
std::string mpi_function_in(const Finding& frames)
{
    std::string function;
    for (const std::string& frame : frames.backtrace)
        if (frame.starts_with("MPI_"))
            function = frame.substr(0, frame.find('+'));
    return function;
}

} // namespace

std::vector<const watch::Record*> ProcessLog::about(watch::Topic topic) const
{
    std::vector<const watch::Record*> found;
    for (const watch::Record& record : records)
        if (record.topic == topic)
            found.push_back(&record);
    return found;
}

const watch::Record* ProcessLog::death() const
{
    // Some programs catch a signal and go on.
    const std::vector<const watch::Record*> deaths = about(watch::Topic::death);
    if (deaths.empty() || !about(watch::Topic::ended).empty())
        return nullptr;
    // A signal is logged once more with its frames, if those can be had.
    return deaths.size() > 1 && deaths.front()->addresses.empty() ? deaths[1] : deaths.front();
}

std::vector<ProcessLog> read_watch_logs(const fs::path& directory)
{
    std::set<fs::path> files;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(directory))
        if (entry.path().extension() == watch::log_extension)
            files.insert(entry.path());
    std::vector<ProcessLog> logs;
    logs.reserve(files.size());
    for (const fs::path& file : files)
        logs.push_back({watch::parse_log(read_file(file)), file.parent_path() / stored::output});
    return logs;
}

bool ToolFiles::hold(const std::string& address) const
{
    std::error_code missing;
    return std::ranges::any_of(files,
                               [&](const fs::path& it) { return fs::equivalent(it, object_of(address), missing); });
}

std::string ToolFiles::location_in(const Finding& finding) const
{
    for (std::size_t i = 0; i < std::min(finding.addresses.size(), finding.backtrace.size()); ++i)
        if (hold(finding.addresses[i]))
            return place_of(finding.backtrace[i]);
    return "";
}

bool ToolFiles::died_in_library(const watch::Record& death) const
{
    for (const std::string& address : frames_of(death).addresses) {
        if (hold(address))
            return false;
        if (file_name_in(address).starts_with(watch::watcher_module))
            return !death.call.empty();
    }
    return death.addresses.empty() ? !death.call.empty() : death.actual.starts_with("SIG");
}

ToolFinding ToolFiles::finding_of(const watch::Record& record, const ProcessLog& log) const
{
    ToolFinding finding{.function = record.call, .what = record.what, .rule = record.rule, .trigger = record.trigger};
    finding.output = log.output.string();
    if (!record.earlier.empty() && !record.addresses.empty())
        finding.earlier = fmt::format(
            "{} at {}", record.earlier,
            location_of_call({.backtrace = {record.backtrace.back()}, .addresses = {record.addresses.back()}}));
    Finding frames = frames_of(record);
    if (record.topic == watch::Topic::mistake) {
        finding.location = location_of_call(frames);
        return finding;
    }
    if (finding.function.empty())
        finding.function = mpi_function_in(frames);
    look_up_frames(frames);
    finding.kind = Kind::crash;
    finding.rule = survival_rule;
    finding.what = (record.actual.starts_with("SIG") ? "it crashed with " : "it ended the process: ") + record.actual;
    finding.location = location_in(frames);
    finding.backtrace = frames.backtrace;
    return finding;
}

std::string identity_of(const watch::Record& record, const ToolFiles& tool)
{
    const Finding frames = frames_of(record);
    if (record.topic == watch::Topic::mistake) {
        const std::optional<std::size_t> caller = calling_frame(frames);
        return fmt::format("{} {} {}", record.rule, record.call, caller ? frames.addresses[*caller] : "");
    }
    const auto own = std::ranges::find_if(frames.addresses, [&](const std::string& it) { return tool.hold(it); });
    return own == frames.addresses.end() ? record.actual : *own;
}

} // namespace mpitcheck
