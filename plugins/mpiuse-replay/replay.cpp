#include "plugins/mpiuse-replay/replay.hpp"

#include "harness/caselib/common/traffic_rows.hpp"
#include "harness/caselib/timeline/timeline.hpp"
#include "plugins/mpiuse-replay/flight.hpp"

#include <mpitcheck/check.hpp>
#include <mpitcheck/data.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

namespace mpitcheck::mpiuse {
namespace {

using namespace sdk;

/// By lane and subtype. They are left alone when the case is abandoned, since freeing is collective.
class Communicators : boost::noncopyable {
public:
    explicit Communicators(std::size_t subtypes) : subtypes_(subtypes) {}
    ~Communicators()
    {
        const Unjudged unjudged;
        if (std::uncaught_exceptions() == 0)
            for (std::vector<MPI_Comm>& lane : lanes_)
                for (MPI_Comm& comm : lane)
                    MPI_Comm_free(&comm);
    }

    const std::vector<std::vector<MPI_Comm>>& at_least(std::size_t lanes)
    {
        // Running out of communicators is allowed, so it must not come to that.
        constexpr std::size_t most = 1024;
        if (lanes * subtypes_ > most)
            skip(fmt::format("the log's tags need more than {} communicators under this tag limit", most));
        while (lanes_.size() < lanes) {
            for (MPI_Comm& comm : lanes_.emplace_back(subtypes_, MPI_COMM_NULL)) {
                require_success(MPI_Comm_dup(MPI_COMM_WORLD, &comm));
                require_success(MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN));
            }
        }
        return lanes_;
    }

private:
    std::size_t subtypes_;
    std::vector<std::vector<MPI_Comm>> lanes_;
};

LogOptions chosen_options()
{
    LogOptions options{.memory = static_cast<std::uint64_t>(integer_param("memory_limit")) << 20U,
                       .folding = {rank_count()},
                       .process = rank()};
    if (integer_param("step") >= 0)
        options.step = static_cast<int>(integer_param("step"));
    return options;
}

Log chosen_log(const LogOptions& options)
{
    std::vector<std::string> paths = split_paths(text_param("log"));
    if (paths.empty())
        paths = {shipped_file("fixtures/logs/" + text_param("sample"))};
    try {
        Log log = load_log(paths, options);
        check_memory(log, options);
        return log;
    } catch (const LogError& error) {
        cannot_judge(error.what());
    }
}

Manner chosen_manner(const std::string& stem, const Log& log)
{
    const std::string pace = text_param("pace");
    char* end = nullptr;
    const double scale = std::strtod(pace.c_str(), &end);
    if (pace.empty() || *end != '\0' || !std::isfinite(scale) || scale < 0)
        cannot_judge(fmt::format("pace '{}': expected a factor such as 0.5, or 0 for full speed", pace));
    const auto given_clock = static_cast<double>(integer_param("ticks_per_second"));
    int level = 0;
    require_success(MPI_Query_thread(&level));
    return {.threads = integer_param("single_thread") == 0 && level == MPI_THREAD_MULTIPLE,
            .seconds_per_tick = scale / (given_clock > 0 ? given_clock : log.ticks_per_second()),
            .synchronous = static_cast<std::uint64_t>(integer_param("synchronous_bytes")),
            .patience = std::chrono::seconds(integer_param("patience")),
            .pulse_file = stem + ".pulse"};
}

int chosen_tag_limit()
{
    constexpr int promised = 32767;
    int* bound = nullptr;
    int found = 0;
    require_success(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, static_cast<void*>(&bound), &found));
    return std::min(found != 0 ? *bound : promised, static_cast<int>(integer_param("tag_limit")));
}

struct Agreement {
    std::size_t lanes = 1;
    std::uint64_t first_tick = UINT64_MAX;
};

Agreement agree_on(const std::vector<Request>& requests)
{
    Agreement agreed;
    for (const Request& it : requests)
        agreed = {std::max<std::size_t>(agreed.lanes, it.lane + 1), std::min(agreed.first_tick, it.posting->tick)};
    for (const std::string& other : gather_all(fmt::format("{} {}", agreed.lanes, agreed.first_tick)))
        agreed = {std::max<std::size_t>(agreed.lanes, std::stoul(other)),
                  std::min<std::uint64_t>(agreed.first_tick, std::stoull(other.substr(other.find(' '))))};
    return agreed;
}

void add_logged(Logged& logged, const Flight& flight, const Manner& manner)
{
    logged.sent.resize(rank_count());
    for (const Request& request : flight.requests) {
        const Posting& row = *request.posting;
        (row.send ? logged.sent[flight.folding.process_of(row.peer)] : logged.received) += {1, row.size};
        logged.synchronous_sends += row.send && manner.is_synchronous(row) ? 1 : 0;
    }
}

/// What the steps came to on this process.
class Account {
public:
    explicit Account(const std::string& stem)
        : path_(fmt::format("{}.requests.{}.tsv", stem, rank())), table_(path_),
          timeline_(stem, integer_param("trace") != 0)
    {
        table_ << table_header();
        record("table", std::string_view(path_).substr(path_.rfind('/') + 1));
    }

    void add(const Flight& flight, const Landing& landing)
    {
        using std::chrono::nanoseconds;
        timeline_.phase(fmt::format("step {}", flight.step), landing.start, landing.end);
        busy_ += landing.end - landing.start;
        for (std::size_t i = 0; i < flight.requests.size(); ++i) {
            const Posting& row = *flight.requests[i].posting;
            const auto& [timing, bytes, ok] = landing.results[i];
            const std::string& subtype = flight.log.subtypes[row.subtype];
            table_ << table_line({flight.step, flight.requests[i].rank, row.peer, rank(), row.send, subtype, row.tag,
                                  bytes, row.tick, timing, ok});
            if (ok)
                (row.send ? sent_ : received_) += {1, bytes};
            if (ok && row.send)
                sent_to_[flight.folding.process_of(row.peer)][Channel::pml] += {1, bytes};
            if (timing.completed >= 0)
                timeline_.span((row.send ? "send " : "recv ") + subtype, landing.start + nanoseconds(timing.injected),
                               landing.start + nanoseconds(timing.completed),
                               fmt::format(R"("rank":{},"otherrank":{},"tag":{},"bytes":{},"tests":{})",
                                           flight.requests[i].rank, row.peer, row.tag, bytes, timing.tests));
        }
        if (!table_.flush())
            cannot_judge(fmt::format("cannot write {}; is the disk full?", path_));
    }

    void finish()
    {
        record("sends", sent_.messages);
        record("send_bytes", sent_.bytes);
        record("receives", received_.messages);
        record("receive_bytes", received_.bytes);
        record("replay_seconds", std::chrono::duration<double>(busy_).count());
        timeline_.finish();
        // Beyond a few hundred ranks, the tables serve better.
        constexpr int most_ranks = 256;
        if (rank_count() <= most_ranks)
            record_matrices(sent_to_);
    }

private:
    std::string path_;
    std::ofstream table_;
    Timeline timeline_;
    Flow sent_, received_;
    TrafficLine sent_to_ = TrafficLine(rank_count());
    Clock::duration busy_{};
};

} // namespace

Flow Logged::all_sent() const
{
    return std::accumulate(sent.begin(), sent.end(), Flow{});
}

Logged replay(const std::string& name, const Observer& observer, bool bare)
{
    const std::string stem = output_stem(name);
    under("replay.delivery");
    const LogOptions options = chosen_options();
    const Log log = chosen_log(options);
    const Manner manner = chosen_manner(stem, log);
    const int tag_limit = chosen_tag_limit();
    record("threads", manner.threads ? 3 : 1);
    remove_afterwards(manner.pulse_file);

    Communicators communicators(log.subtypes.size());
    Account account(stem);
    Logged whole;
    for (const auto& step : log.steps) {
        std::vector<Request> requests = schedule(log, step.first, options, tag_limit);
        const Agreement agreed = agree_on(requests);
        const Flight flight{log,
                            step.first,
                            options.folding,
                            std::move(requests),
                            communicators.at_least(agreed.lanes),
                            agreed.first_tick};
        const auto traffic = [&] {
            under("replay.delivery");
            rendezvous();
            const Landing landing = fly(flight, manner);
            account.add(flight, landing);
            if (!landing.complete)
                abandon();
            // A peer's send may still need this process to call MPI, which a rendezvous does only if the worker opened
            // it.
            if (bare)
                require_success(MPI_Barrier(MPI_COMM_WORLD));
            rendezvous();
        };
        Logged logged;
        add_logged(logged, flight, manner);
        add_logged(whole, flight, manner);
        if (observer)
            observer(logged, traffic);
        else
            traffic();
    }
    account.finish();
    return whole;
}

} // namespace mpitcheck::mpiuse
