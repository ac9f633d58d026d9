// For the plugins that count who sent how much to whom.
#pragma once

#include "harness/traffic/profiler_settings.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <sstream>

#include <dlfcn.h>

namespace mpitcheck::sdk {

/// What mpitcheck's profiler, which must be preloaded, has counted on this rank.
inline TrafficLine profiler_row()
{
    const auto read = reinterpret_cast<profiler::ReadFunction*>(dlsym(RTLD_DEFAULT, profiler::read_function_name));
    TrafficLine row(rank_count());
    if (!read || !read(row.data(), rank_count()))
        cannot_judge("the profiler is not counting in this process");
    return row;
}

/// All ranks: rank 0 records their point-to-point traffic as the matrices `messages` and `bytes`.
inline void record_matrices(const TrafficLine& row)
{
    std::string own;
    for (const Cell& cell : row)
        own += fmt::format("{} {} ", cell[Channel::pml].messages, cell[Channel::pml].bytes);
    std::vector<std::vector<std::uint64_t>> messages, bytes;
    for (const std::string& text : gather_all(own)) {
        std::istringstream numbers(text);
        messages.emplace_back(row.size());
        bytes.emplace_back(row.size());
        for (std::size_t peer = 0; peer < row.size(); ++peer)
            numbers >> messages.back()[peer] >> bytes.back()[peer];
    }
    if (rank() == 0) {
        record("messages", messages);
        record("bytes", bytes);
    }
}

} // namespace mpitcheck::sdk
