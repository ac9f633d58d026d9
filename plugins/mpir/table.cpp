#include "plugins/mpir/table.hpp"

#include "harness/model/environment.hpp"

#include <mpitcheck/check.hpp>

#include <algorithm>
#include <array>

#include <netdb.h>

namespace mpitcheck::mpir {
namespace {

using namespace sdk;

/// Whether the two are equal, or one is the other with a domain.
bool same_name(const std::string& one, const std::string& other)
{
    return one == other || one.starts_with(other + '.') || other.starts_with(one + '.');
}

std::vector<std::string> addresses_of(const std::string& name)
{
    addrinfo* found = nullptr;
    if (getaddrinfo(name.c_str(), nullptr, nullptr, &found) != 0)
        return {};
    std::vector<std::string> addresses;
    for (const addrinfo* it = found; it; it = it->ai_next) {
        std::array<char, NI_MAXHOST> text{};
        if (getnameinfo(it->ai_addr, it->ai_addrlen, text.data(), text.size(), nullptr, 0, NI_NUMERICHOST) == 0)
            addresses.emplace_back(text.data());
    }
    freeaddrinfo(found);
    return addresses;
}

bool is_loopback(const std::string& address)
{
    return address.starts_with("127.") || address == "::1";
}

bool leads_to(const std::string& name, const RankReport& rank)
{
    return same_name(name, rank.host) || std::ranges::any_of(addresses_of(name), [&](const std::string& address) {
               return is_loopback(address) ? rank.host == host_name() : std::ranges::count(rank.addresses, address) > 0;
           });
}

void check_host(const TableEntry& entry, const RankReport& rank, const std::string& place)
{
    const std::string expected = "a name or an address of the rank's host";
    if (!entry.host || entry.host->empty())
        fail(expected, "no host", place);
    else
        EXPECT(leads_to(*entry.host, rank), expected, "another host",
               fmt::format("{}: {}, but it runs on {}", place, *entry.host, rank.host));
}

void check_executable(const TableEntry& entry, const RankReport& rank, const std::string& place)
{
    const std::string expected = "the full path of the rank's program";
    if (!entry.executable || entry.executable->empty()) {
        fail(expected, "no executable", place);
        return;
    }
    const fs::path named = *entry.executable;
    const std::string detail = fmt::format("{}: {}, but it runs {}", place, named.string(), rank.executable);
    std::error_code missing;
    if (named.is_relative() && named.filename() == fs::path(rank.executable).filename())
        warn(expected, "a relative path", detail);
    else
        EXPECT(named == rank.executable || fs::equivalent(named, rank.executable, missing), expected, "another program",
               detail);
}

std::string kind_of_wrong_pid(std::int64_t pid, const Table& table, const std::vector<RankReport>& ranks)
{
    if (table.entries.size() > 1 &&
        std::ranges::count(table.entries, pid, &TableEntry::pid) == std::ssize(table.entries))
        return "one pid for every rank";
    return std::ranges::count(ranks, pid, &RankReport::pid) > 0 ? "the pid of another rank" : "the pid of no rank";
}

} // namespace

bool is_this_host(const std::string& name)
{
    const std::string host = host_name();
    return same_name(name, host) || leads_to(name, {.host = host, .addresses = addresses_of(host)});
}

void check_table(const std::string& interface, const Table& table, const std::vector<RankReport>& ranks)
{
    under(interface + ".table.size", "");
    const std::string sizes = fmt::format("a size of {} for {} ranks", table.size, ranks.size());
    if (EXPECT(table.size == std::ssize(ranks), "an entry for each rank",
               table.size < std::ssize(ranks) ? "too few entries" : "too many entries", sizes))
        EXPECT(table.entries.size() == ranks.size(), "an entry for each rank", "entries that cannot be read", sizes);

    for (std::size_t index = 0; index < std::min(table.entries.size(), ranks.size()); ++index) {
        const TableEntry& entry = table.entries[index];
        const RankReport& rank = ranks[index];
        const std::string place = fmt::format("entry {}", index);
        under(interface + ".table.host", "");
        check_host(entry, rank, place);
        under(interface + ".table.executable", "");
        check_executable(entry, rank, place);
        under(interface + ".table.pid", "");
        EXPECT(entry.pid == rank.pid, "the rank's own pid", kind_of_wrong_pid(entry.pid, table, ranks),
               fmt::format("{}: {}, but it is process {}", place, entry.pid, rank.pid));
    }
}

} // namespace mpitcheck::mpir
