#include "plugins/netcdf-parallel/hints.hpp"

#include <mpitcheck/check.hpp>

#include <algorithm>
#include <array>
#include <sstream>

namespace mpitcheck::io {

using namespace sdk;

Hints site_hints()
{
    Hints hints;
    std::istringstream items(text_param("hints"));
    for (std::string item; std::getline(items, item, ';');) {
        const std::size_t equals = item.find('=');
        if (equals == std::string::npos || equals == 0 || equals + 1 == item.size())
            cannot_judge(fmt::format("the parameter hints has '{}' where it needs KEY=VALUE;KEY=VALUE", item));
        const std::string key = item.substr(0, equals);
        const std::string value = item.substr(equals + 1);
        if (key.size() >= MPI_MAX_INFO_KEY || value.size() >= MPI_MAX_INFO_VAL)
            cannot_judge(fmt::format("the hint '{}' in the parameter hints is too long for this library", key));
        if (key.find(' ') != std::string::npos)
            cannot_judge(fmt::format("the key '{}' in the parameter hints has a space in it", key));
        if (!hints.emplace(key, value).second)
            cannot_judge(fmt::format("the parameter hints gives '{}' twice", key));
    }
    return hints;
}

Hints hints_for(Tuning tuning, int ranks, std::uint64_t bytes)
{
    constexpr std::uint64_t page = 4096;
    constexpr std::uint64_t largest_buffer = 16 << 20;
    const std::string buffer = std::to_string(std::clamp(bytes / 3 / page * page, page, largest_buffer));
    switch (tuning) {
    case Tuning::none: return {};
    case Tuning::buffering:
        return {{"collective_buffering", "true"},
                {"cb_buffer_size", buffer},
                {"romio_cb_read", "enable"},
                {"romio_cb_write", "enable"}};
    case Tuning::no_buffering:
        return {{"collective_buffering", "false"}, {"romio_cb_read", "disable"}, {"romio_cb_write", "disable"}};
    case Tuning::few_aggregators:
        // Without the list, ROMIO takes one aggregator on each host at most.
        return {{"cb_nodes", std::to_string(std::max(1, ranks - 1))},
                {"cb_config_list", "*:*"},
                {"romio_cb_read", "enable"},
                {"romio_cb_write", "enable"}};
    case Tuning::sieving:
        return {{"romio_ds_read", "enable"},
                {"romio_ds_write", "enable"},
                {"ind_rd_buffer_size", buffer},
                {"ind_wr_buffer_size", buffer}};
    case Tuning::no_sieving: return {{"romio_ds_read", "disable"}, {"romio_ds_write", "disable"}};
    case Tuning::no_indep_rw: return {{"romio_no_indep_rw", "true"}};
    case Tuning::site: break;
    }
    return site_hints();
}

Hints hints_in(MPI_Info info)
{
    Hints hints;
    int keys = 0;
    NEED("io.round-trip", MPI_Info_get_nkeys(info, &keys));
    for (int index = 0; index < keys; ++index) {
        std::array<char, MPI_MAX_INFO_KEY + 1> key{};
        std::array<char, MPI_MAX_INFO_VAL + 1> value{};
        int found = 0;
        NEED("io.round-trip", MPI_Info_get_nthkey(info, index, key.data()));
        NEED("io.round-trip", MPI_Info_get(info, key.data(), MPI_MAX_INFO_VAL, value.data(), &found));
        // Open MPI refuses to be given an empty value.
        if (value.front() != '\0')
            hints[key.data()] = value.data();
    }
    return hints;
}

Info::Info(const Hints& hints)
{
    if (!hints.empty())
        NEED("io.round-trip", MPI_Info_create(&handle));
    for (const auto& hint : hints)
        NEED("io.round-trip", MPI_Info_set(handle, hint.first.c_str(), hint.second.c_str()));
}

Info::~Info()
{
    const Aside aside;
    if (handle != MPI_INFO_NULL)
        MPI_Info_free(&handle);
}

} // namespace mpitcheck::io
