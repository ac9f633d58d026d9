#include "harness/judge/source_lines.hpp"

#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/model/watch_log.hpp"

#include <algorithm>
#include <cstdio>
#include <memory>

#include <cxxabi.h>

namespace mpitcheck {
namespace {

/// Keeps the command line far below its limit.
constexpr std::size_t max_offsets = 4000;

fs::path table_of(const Run& run, const fs::path& directory)
{
    return directory / stored::launches / run.mpi.name / stored::source_lines;
}

std::string output_of(const std::string& command)
{
    // NOLINTNEXTLINE(bugprone-command-processor): the caller quotes each word
    const std::unique_ptr<FILE, int (*)(FILE*)> pipe(popen(command.c_str(), "re"), pclose);
    std::string output;
    std::array<char, 4096> block{};
    while (pipe && std::fgets(block.data(), block.size(), pipe.get()))
        output += block.data();
    return output;
}

/// A row for each offset whose function is known: the address, the function, and FILE:LINE if there is debug
/// information.
std::string look_up(const std::string& object, const std::set<std::string>& offsets)
{
    std::vector<std::string> words{"addr2line", "--functions", "--demangle", "--exe", object};
    std::copy_n(offsets.begin(), std::min(offsets.size(), max_offsets), std::back_inserter(words));
    const std::vector<std::string> lines = split(output_of(shell_join(words) + " </dev/null 2>/dev/null"), '\n');
    std::string rows;
    auto offset = offsets.begin();
    for (std::size_t i = 0; i + 1 < lines.size() && offset != offsets.end(); i += 2, ++offset) {
        const std::string function = lines[i].substr(0, lines[i].find('(', 1));
        const std::string place =
            fs::path(lines[i + 1].substr(0, lines[i + 1].find(" (discriminator"))).lexically_normal().string();
        const bool has_line = parse_integer(place.substr(place.rfind(':') + 1)).value_or(0) > 0;
        // In a stripped file, the function is only the nearest one that is exported.
        if (!place.starts_with("??"))
            rows +=
                fmt::format("{}+{}\t{}\t{}\n", object, *offset, printable(function), has_line ? printable(place) : "");
    }
    return rows;
}

void fold(Finding& finding, const std::set<std::string>& shipped_plugins)
{
    const auto is_harness = [&](std::size_t frame) {
        const std::string object = object_of(finding.addresses[frame]);
        const std::string file = fs::path(object).filename().string();
        return frame > 0 && (shipped_plugins.contains(object) || watch::is_file_of_harness(file) ||
                             file.starts_with("libboost_unit_test_framework"));
    };
    std::vector<std::string> frames, addresses;
    for (std::size_t frame = 0; frame < finding.addresses.size();) {
        const std::size_t first = frame;
        while (frame < finding.addresses.size() && is_harness(frame))
            ++frame;
        if (frame > first) {
            frames.push_back(fmt::format("({} of mpitcheck)", counted(frame - first, "frame")));
            addresses.emplace_back();
        } else {
            frames.push_back(finding.backtrace[frame]);
            addresses.push_back(finding.addresses[frame++]);
        }
    }
    finding.backtrace = frames;
    finding.addresses = addresses;
}

/// Records of the first release have no addresses.
template <class SomeRun, class Visitor>
void for_each_backtrace(SomeRun& run, const Visitor& visit)
{
    for (auto& result : run.cases)
        for (auto& finding : result.findings)
            if (!finding.addresses.empty() && finding.addresses.size() == finding.backtrace.size())
                visit(finding);
}

/// The addresses to look up, as offsets in each file.
using Offsets = std::map<std::string, std::set<std::string>>;
/// By address: the function, and its file and line.
using Lines = std::map<std::string, std::pair<std::string, std::string>>;

void add_offsets(const Finding& finding, Offsets& offsets)
{
    for (const std::string& address : finding.addresses)
        if (glob_match("*+0x*", address))
            offsets[object_of(address)].insert(address.substr(address.rfind('+') + 1));
}

std::string table_for(const Offsets& offsets)
{
    std::string table;
    for (const auto& [object, of_object] : offsets)
        table += look_up(object, of_object);
    return table;
}

Lines lines_in(const std::string& table)
{
    Lines lines;
    for (const std::string& row : split(table, '\n'))
        if (const std::vector<std::string> cells = split(row, '\t'); cells.size() == 3)
            lines[cells[0]] = {cells[1], cells[2]};
    return lines;
}

void add_lines(Finding& finding, const Lines& lines)
{
    for (std::size_t i = 0; i < finding.addresses.size(); ++i) {
        std::string& frame = finding.backtrace[i];
        const auto line = lines.find(finding.addresses[i]);
        if (line == lines.end() || frame.find(" at ") != std::string::npos)
            continue;
        const auto& [function, place] = line->second;
        // Only a function that its library exports has a name already, as "NAME+0x1f (LIBRARY)".
        if (!frame.ends_with(')'))
            frame = fmt::format("{} ({})", function, frame);
        if (!place.empty())
            frame += " at " + place;
    }
}

} // namespace

std::string object_of(const std::string& address)
{
    return address.substr(0, address.rfind('+'));
}

std::string demangled(const std::string& frame)
{
    const std::size_t end = frame.find('+');
    if (!frame.starts_with("_Z") || end == std::string::npos)
        return frame;
    const std::unique_ptr<char, decltype(&std::free)> name(
        abi::__cxa_demangle(frame.substr(0, end).c_str(), nullptr, nullptr, nullptr), std::free);
    const std::string_view full = name ? name.get() : "";
    return name ? std::string(full.substr(0, std::min<std::size_t>(full.find('('), 120))) + frame.substr(end) : frame;
}

void store_source_lines(const Run& run, const fs::path& directory)
{
    Offsets offsets;
    for_each_backtrace(run, [&](const Finding& finding) { add_offsets(finding, offsets); });
    if (const std::string table = table_for(offsets); !table.empty())
        replace_file(table_of(run, directory), table);
}

void add_source_lines(Run& run, const fs::path& directory)
{
    if (!fs::exists(table_of(run, directory)))
        return;
    const Lines lines = lines_in(read_file(table_of(run, directory)));
    for_each_backtrace(run, [&](Finding& finding) { add_lines(finding, lines); });
}

void look_up_frames(Finding& finding)
{
    std::ranges::transform(finding.backtrace, finding.backtrace.begin(), demangled);
    fold(finding, {});
    Offsets offsets;
    add_offsets(finding, offsets);
    add_lines(finding, lines_in(table_for(offsets)));
}

void fold_harness_frames(Run& run, const Description& target)
{
    std::set<std::string> shipped_plugins;
    for (const CaseInfo& info : target.cases)
        if (std::ranges::count(run.options.plugins, info.file) == 0)
            shipped_plugins.insert(info.file);
    for_each_backtrace(run, [&](Finding& finding) { fold(finding, shipped_plugins); });
}

} // namespace mpitcheck
