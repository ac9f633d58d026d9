#include "harness/cli/stored_profile.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/layout.hpp"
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

} // namespace

std::optional<MatrixSet> stored_profile(const fs::path& path)
{
    const fs::path file = fs::is_directory(path) ? path / profile_json_name : path;
    if (file.filename() != profile_json_name || !fs::exists(file) || fs::exists(path / stored::plan))
        return std::nullopt;
    try {
        const Json json = Json::parse(read_file(file));
        if (json.at("format").get<int>() > format_version)
            throw UsageError(file.string() + ": has a newer format than this mpitcheck reads");
        const auto ranks = json.at("ranks").get<std::size_t>();
        MatrixSet set{
            fmt::format("{}: {} ranks, counted by {}", file.string(), ranks, json.at("source").get<std::string>()),
            json.at("notes").get<std::vector<std::string>>()};
        for (const Channel channel : channels) {
            const std::string name = name_of(channel);
            const std::size_t dot = name.find('.');
            const Json& outer = json.at(name.substr(0, dot));
            const Json& counts = dot == std::string::npos || outer.is_null() ? outer : outer.at(name.substr(dot + 1));
            if (counts.is_null()) {
                set.notes.push_back(name + " was not measured.");
                continue;
            }
            for (const char* unit : {"messages", "bytes"}) {
                const std::string title = fmt::format("{} {}", name, unit);
                set.matrices.emplace_back(title, square_of(counts.at(unit), ranks, file.string() + ": " + title));
            }
        }
        return set;
    } catch (const Json::exception& error) {
        throw UsageError(file.string() + ": " + error.what());
    }
}

} // namespace mpitcheck
