#include "harness/traffic/log.hpp"

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <span>
#include <utility>

#include <fmt/format.h>

namespace mpitcheck::mpiuse {
namespace {

namespace fs = std::filesystem;

/// A posting, reduced to what sorts it next to those of the same key.
struct End {
    std::uint64_t tag;
    std::uint32_t route; ///< direction, peer and subtype, from the high bits down
    std::uint32_t index;
};

std::uint32_t route_of(bool send, int peer, std::uint8_t subtype)
{
    return std::uint32_t{send} << 31U | static_cast<std::uint32_t>(peer) << 8U | subtype;
}

std::vector<End> sorted_ends(const std::vector<Posting>& postings)
{
    std::vector<End> ends(postings.size());
    for (std::uint32_t index = 0; index < ends.size(); ++index) {
        const Posting& it = postings[index];
        ends[index] = {it.tag, route_of(it.send, it.peer, it.subtype), index};
    }
    // Merging gains from the long runs of rising tags that logs have, and keeps repeats of a key in order.
    std::stable_sort(ends.begin(), ends.end(), [](const End& left, const End& right) {
        return left.route != right.route ? left.route < right.route : left.tag < right.tag;
    });
    return ends;
}

std::span<const End> ends_on(const std::vector<End>& ends, std::uint32_t route)
{
    return {std::ranges::lower_bound(ends, route, {}, &End::route),
            std::ranges::upper_bound(ends, route, {}, &End::route)};
}

constexpr std::uint32_t unpaired = UINT32_MAX;

void pair_postings(TimeStep& step)
{
    std::map<int, std::vector<End>> ends;
    for (const auto& [rank, log] : step)
        ends[rank] = sorted_ends(log.postings);
    for (auto& [rank, log] : step) {
        std::span<const End> receives;
        Posting* theirs = nullptr;
        std::uint32_t route = 0;
        for (const End& send : ends[rank]) {
            if (send.route < route_of(true, 0, 0))
                continue;
            Posting& mine = log.postings[send.index];
            if (std::exchange(route, send.route) != send.route) {
                receives = {};
                if (const auto peer = step.find(mine.peer); peer != step.end()) {
                    theirs = peer->second.postings.data();
                    receives = ends_on(ends[mine.peer], route_of(false, rank, mine.subtype));
                }
            }
            while (!receives.empty() && receives.front().tag < send.tag)
                receives = receives.subspan(1);
            if (receives.empty() || receives.front().tag != send.tag)
                continue;
            mine.partner = receives.front().index;
            theirs[mine.partner].partner = send.index;
            receives = receives.subspan(1);
        }
    }
}

void check_pairs(const Log& log, int number, const TimeStep& step)
{
    for (const auto& [rank, own] : step) {
        const RankPostings* peer = nullptr;
        int peer_rank = -1;
        for (const Posting& it : own.postings) {
            const auto refuse = [&, rank = rank, file = own.file](const std::string& cause) {
                throw LogError(log.files[file], it.line,
                               fmt::format("step {}: the {} of rank {} {} rank {} (subtype {}, tag {}, {} bytes) {}",
                                           number, it.send ? "send" : "receive", rank, it.send ? "to" : "from", it.peer,
                                           log.subtypes[it.subtype], it.tag, it.size, cause));
            };
            if (it.partner == unpaired)
                refuse(
                    fmt::format("is unmatched: {}",
                                step.contains(it.peer)
                                    ? fmt::format("rank {} posts no {} for it", it.peer, it.send ? "receive" : "send")
                                    : fmt::format("rank {} has no rows in this step; is a file missing?", it.peer)));
            if (!it.send)
                continue;
            if (std::exchange(peer_rank, it.peer) != it.peer)
                peer = &step.at(it.peer);
            if (const Posting& other = peer->postings[it.partner]; other.size != it.size)
                refuse(fmt::format("differs in size from its receive of {} bytes at {}:{}", other.size,
                                   log.files[peer->file], other.line));
        }
    }
}

/// The R of mpiuse_report-rankR-stepS.dat, or -1.
int rank_in_name(const std::string& path)
{
    const std::string name = fs::path(path).filename().string();
    constexpr std::string_view prefix = "mpiuse_report-rank";
    int rank = -1;
    if (name.starts_with(prefix))
        std::from_chars(name.data() + prefix.size(), name.data() + name.size(), rank);
    return rank < max_ranks ? rank : -1;
}

std::vector<fs::path> logs_in(const fs::path& directory)
{
    std::vector<fs::path> reports;
    std::vector<fs::path> others;
    for (const fs::directory_entry& entry : fs::directory_iterator(directory)) {
        const std::string name = entry.path().filename().string();
        if (entry.is_directory() || name.starts_with('.'))
            continue;
        if (name.starts_with("mpiuse") && name.ends_with(".dat"))
            reports.push_back(entry.path());
        else if (name.ends_with(".dat") || name.ends_with(".log") || name.ends_with(".txt"))
            others.push_back(entry.path());
    }
    if (reports.empty() && others.empty())
        throw LogError(directory.string() + ": the directory holds no .dat, .log or .txt file");
    return reports.empty() ? others : reports;
}

} // namespace

void LogBuilder::add(std::istream& text, const std::string& name)
{
    log_.files.push_back(name);
    latest_key_ = {-1, -1};
    const std::uint64_t rows = read_rows(
        text, name, [this](const Row& row) { add(row); }, log_.facts);
    log_.ranks = std::max(log_.ranks, static_cast<int>(log_.facts.ranks));
    log_.rows += rows;
    // Nothing else tells of a rank that was idle throughout.
    if (rows == 0)
        log_.ranks = std::max(log_.ranks, rank_in_name(name) + 1);
}

RankPostings& LogBuilder::log_of(const Row& row)
{
    if (latest_key_.first == row.step && latest_key_.second == row.rank)
        return *latest_;
    const std::size_t file = log_.files.size() - 1;
    latest_key_ = {row.step, row.rank};
    latest_ = &log_.steps[row.step].try_emplace(row.rank, RankPostings{file}).first->second;
    // Two copies of a log would pair up perfectly, and double the traffic.
    if (latest_->file != file)
        throw LogError(log_.files[file], row.line,
                       fmt::format("rank {} of step {} is also in {}; give each log once, and one run at a time",
                                   row.rank, row.step, log_.files[latest_->file]));
    return *latest_;
}

std::uint8_t LogBuilder::subtype_of(const Row& row)
{
    std::vector<std::string>& names = log_.subtypes;
    if (!names.empty() && names[latest_subtype_] == row.subtype)
        return latest_subtype_;
    const std::size_t index = std::ranges::find(names, row.subtype) - names.begin();
    if (index == max_subtypes)
        throw LogError(log_.files.back(), row.line, fmt::format("more than {} subtypes", max_subtypes));
    if (index == names.size())
        names.emplace_back(row.subtype);
    return latest_subtype_ = static_cast<std::uint8_t>(index);
}

void LogBuilder::add(const Row& row)
{
    log_.ranks = std::max(log_.ranks, std::max(row.rank, row.peer) + 1);
    if (options_.step && row.step != *options_.step)
        return;
    if (row.size > options_.memory)
        throw LogError(log_.files.back(), row.line,
                       fmt::format("a size of {} bytes is past the memory limit of {} MiB for each process", row.size,
                                   options_.memory >> 20U));
    if (row.size > INT_MAX)
        throw LogError(log_.files.back(), row.line,
                       fmt::format("a size of {} bytes is past the limit of {} for one message", row.size, INT_MAX));
    RankPostings& own = log_of(row);
    const std::uint8_t subtype = subtype_of(row);
    ++own.requests;
    own.bytes += row.size;
    const Folding& folding = options_.folding;
    if (!options_.process || folding.process_of(row.rank) == *options_.process ||
        folding.process_of(row.peer) == *options_.process)
        own.postings.push_back(
            {row.tick, row.tag, row.line, static_cast<std::uint32_t>(row.size), unpaired, row.peer, subtype, row.send});
}

Log LogBuilder::finish() &&
{
    if (log_.steps.empty()) {
        const std::string where = log_.files.size() == 1 ? log_.files[0] : fmt::format("{} files", log_.files.size());
        throw LogError(fmt::format("{}: no message is posted{}", where,
                                   options_.step ? fmt::format(" in step {}", *options_.step) : ""));
    }
    for (auto& [number, step] : log_.steps) {
        pair_postings(step);
        check_pairs(log_, number, step);
    }
    return std::move(log_);
}

std::vector<std::string> log_files(const std::vector<std::string>& paths)
{
    std::map<fs::path, std::string> by_identity;
    for (const std::string& path : paths) {
        try {
            for (const fs::path& file : fs::is_directory(path) ? logs_in(path) : std::vector<fs::path>{path})
                by_identity.try_emplace(fs::is_regular_file(file) ? fs::canonical(file) : file, file.string());
        } catch (const fs::filesystem_error& error) {
            throw LogError(fmt::format("{}: cannot be read: {}", path, error.code().message()));
        }
    }
    std::vector<std::string> files;
    files.reserve(by_identity.size());
    for (auto& entry : by_identity)
        files.push_back(std::move(entry.second));
    return files;
}

Log load_log(const std::vector<std::string>& paths, const LogOptions& options)
{
    LogBuilder builder(options);
    for (const std::string& file : log_files(paths)) {
        std::ifstream text(file, std::ios::binary);
        if (!text)
            throw LogError(fmt::format("{}: cannot be read: {}", file, std::strerror(errno)));
        builder.add(text, file);
    }
    return std::move(builder).finish();
}

std::string join_paths(const std::vector<std::string>& paths)
{
    std::string joined;
    for (const std::string& path : paths) {
        if (!joined.empty())
            joined += ':';
        for (const char byte : path) {
            if (byte == ':' || byte == '\\')
                joined += '\\';
            joined += byte;
        }
    }
    return joined;
}

std::vector<std::string> split_paths(std::string_view joined)
{
    std::vector<std::string> paths(1);
    for (std::size_t i = 0; i < joined.size(); ++i) {
        if (joined[i] == ':')
            paths.emplace_back();
        else
            paths.back() += joined[i] == '\\' && i + 1 < joined.size() ? joined[++i] : joined[i];
    }
    std::erase(paths, "");
    return paths;
}

} // namespace mpitcheck::mpiuse
