#include "harness/cli/stored_profile.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
#include "harness/model/text.hpp"
#include "harness/traffic/log_files.hpp"
#include "harness/traffic/profile_files.hpp"

#include <algorithm>

#include <nlohmann/json.hpp>

namespace mpitcheck {
namespace {

using Json = nlohmann::json;

Grid square_of(const Json& rows, std::size_t ranks, const std::string& name)
{
    const auto fits = [&](const Json& row) {
        return row.is_array() && row.size() == ranks && std::ranges::all_of(row, &Json::is_number_unsigned);
    };
    if (!rows.is_array() || rows.size() != ranks || !std::ranges::all_of(rows, fits))
        throw UsageError(fmt::format("{} is not a matrix of {} by {} counts", name, ranks, ranks));
    return rows.get<Grid>();
}

constexpr std::size_t pairs_shown = 5;
constexpr PerChannel<const char*> titles{{"point-to-point", "collective", "one-sided, sent", "one-sided, received"}};

std::string amount(const Flow& flow)
{
    return fmt::format("{:>8} in {}", byte_size(static_cast<double>(flow.bytes)), counted(flow.messages, "message"));
}

struct Pair {
    std::size_t from, to;
    Flow flow;
};

/// By what went from one rank to another in all ways together.
std::vector<Pair> heaviest_pairs(const StoredProfile& profile)
{
    const auto weight = [](const Pair& pair) { return std::pair(pair.flow.bytes, pair.flow.messages); };
    std::vector<Pair> heaviest;
    for (std::size_t from = 0; from < profile.ranks; ++from) {
        for (std::size_t to = 0; to < profile.ranks; ++to) {
            Pair pair{from, to, {}};
            for (const Channel channel : channels) {
                // A rank books what it gets in its own row.
                const auto [row, column] = channel == Channel::osc_received ? std::pair(to, from) : std::pair(from, to);
                if (const auto& counts = profile.counts[channel])
                    pair.flow += {counts->messages[row][column], counts->bytes[row][column]};
            }
            if (pair.flow != Flow{})
                heaviest.insert(std::ranges::upper_bound(heaviest, weight(pair), std::greater(), weight), pair);
            heaviest.resize(std::min(heaviest.size(), pairs_shown));
        }
    }
    return heaviest;
}

Flow total_of(const StoredProfile::Matrices& counts)
{
    Flow sum;
    for (std::size_t row = 0; row < counts.bytes.size(); ++row)
        for (std::size_t column = 0; column < counts.bytes.size(); ++column)
            sum += {counts.messages[row][column], counts.bytes[row][column]};
    return sum;
}

} // namespace

std::optional<StoredProfile> stored_profile(const fs::path& path)
{
    const fs::path file = fs::is_directory(path) ? path / profile_json_name : path;
    if (file.filename() != profile_json_name || !fs::exists(file) || fs::exists(path / stored::plan))
        return std::nullopt;
    try {
        const Json json = Json::parse(read_file(file));
        if (json.at("format").get<int>() > format_version)
            throw UsageError(file.string() + ": has a newer format than this mpitcheck reads");
        StoredProfile profile{file, json.at("ranks").get<std::size_t>(), json.at("source").get<std::string>(),
                              json.at("notes").get<std::vector<std::string>>()};
        for (const Channel channel : channels) {
            const std::string name = name_of(channel);
            const std::size_t dot = name.find('.');
            const Json& outer = json.at(name.substr(0, dot));
            const Json& counts = dot == std::string::npos || outer.is_null() ? outer : outer.at(name.substr(dot + 1));
            const auto matrix = [&](const char* unit) {
                return square_of(counts.at(unit), profile.ranks, fmt::format("{}: {} {}", file.string(), name, unit));
            };
            if (!counts.is_null())
                profile.counts[channel] = {matrix("messages"), matrix("bytes")};
        }
        return profile;
    } catch (const Json::exception& error) {
        throw UsageError(file.string() + ": " + error.what());
    }
}

MatrixSet matrices_of(const StoredProfile& profile)
{
    MatrixSet set{fmt::format("{}: {} ranks, counted by {}", profile.file.string(), profile.ranks, profile.source),
                  profile.notes};
    for (const Channel channel : channels) {
        const std::string name = name_of(channel);
        if (const auto& counts = profile.counts[channel])
            set.matrices.insert(set.matrices.end(),
                                {{name + " messages", counts->messages}, {name + " bytes", counts->bytes}});
        else
            set.notes.push_back(name + " was not measured.");
    }
    return set;
}

std::string profile_text(const StoredProfile& profile)
{
    std::vector<std::string> lines{
        fmt::format("Traffic of {}, counted by {}:", counted(profile.ranks, "rank"), profile.source)};
    for (const Channel channel : channels) {
        const auto& counts = profile.counts[channel];
        lines.push_back(
            fmt::format("  {:<20} {}", titles[channel], counts ? amount(total_of(*counts)) : "not measured"));
    }
    const bool any_measured = std::ranges::any_of(profile.counts.values, [](const auto& it) { return it.has_value(); });
    const std::vector<Pair> pairs = any_measured ? heaviest_pairs(profile) : std::vector<Pair>();
    if (!pairs.empty())
        lines.emplace_back("Heaviest pairs:");
    for (const Pair& pair : pairs)
        lines.push_back(
            fmt::format("  {:<20} {}", fmt::format("rank {} to {}", pair.from, pair.to), amount(pair.flow)));
    for (const std::string& note : profile.notes)
        lines.push_back("Note: " + note);
    const std::string directory = profile.file.has_parent_path() ? profile.file.parent_path().string() : ".";
    lines.push_back(fmt::format("Files: {} and monitoring_*.mat in {}", profile_json_name, directory));
    lines.push_back(
        fmt::format("Heat maps: mpitcheck summarize {} --format html > traffic.html", shell_quote(directory)));
    if (mpiuse::has_recorded_log(directory))
        lines.push_back(fmt::format("Play the point-to-point log: mpitcheck replay {}", shell_quote(directory)));
    std::ranges::transform(lines, lines.begin(), printable);
    return join(lines, "\n") + '\n';
}

} // namespace mpitcheck
