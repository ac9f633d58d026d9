// Open MPI's software performance counters, and MPICH's queue pvars, against traffic that is known beforehand.
#include "plugins/spc-counter/counters.hpp"
#include "plugins/spc-counter/dump_text.hpp"
#include "plugins/spc-counter/queues.hpp"

#include <mpitcheck/narrowing.hpp>

#include <mpitcheck/plugin.hpp>

#include <cstdio>
#include <fstream>

#include <fcntl.h>
#include <unistd.h>

MPITCHECK_PLUGIN("spc-counter");

namespace mpitcheck::spc {
namespace {

using namespace sdk;
using namespace workloads;

void check_each(const std::vector<Workload>& table)
{
    const TrafficCounters counters;
    if (table.empty())
        skip("the library has none of these calls");
    for (const Workload& row : table) {
        with_subject(row.name, [&] {
            const Measurement measurement = counters.measure(row);
            check_user_bytes(measurement);
            check_calls(measurement);
        });
    }
}

int messages()
{
    return static_cast<int>(integer_param("messages"));
}

void exchange()
{
    const Measurement measurement = TrafficCounters().measure(
        transfer({.messages = messages(), .bytes = static_cast<int>(integer_param("bytes"))}));
    record("bytes_sent", measurement.rise.at("BYTES_SENT_USER"));
    record("bytes_received", measurement.rise.at("BYTES_RECEIVED_USER"));
    check_user_bytes(measurement);
    check_calls(measurement);
}

// Around the limits of Open MPI's protocols: inline, eager over shared memory and over TCP, and one fragment.
std::vector<Workload> sizes()
{
    std::vector<Workload> table;
    for (int bytes : {0, 1, 255, 256, 257, 4000, 4095, 4096, 4097, 32768, 32769, 65535, 65537, 1'000'000, 1 << 20})
        table.push_back(transfer({.messages = messages(), .bytes = bytes}));
    return table;
}

std::vector<Workload> wildcards()
{
    std::vector<Workload> table;
    for (int bytes : {100, 100'000})
        for (const auto& [source, tag] : {std::pair{true, false}, {false, true}, {true, true}})
            table.push_back(transfer({.messages = messages(), .bytes = bytes, .any_source = source, .any_tag = tag}));
    return table;
}

std::vector<Workload> send_modes(Form form)
{
    return join({transfers(form, 100), transfers(form, 100'000)});
}

std::vector<Workload> all_collectives(Form form)
{
    return join({collectives(form), neighborhood_collectives(form, Topology::ring)});
}

// How a broadcast travels is the library's choice, and it may send nothing through the layer that counts.
void internal_bytes()
{
    const TrafficCounters counters({"BYTES_SENT_USER", "BYTES_RECEIVED_USER", "BYTES_SENT_MPI", "BYTES_RECEIVED_MPI"});
    for (const int bytes : {100, 100'000}) {
        const Workload row = broadcast(bytes);
        with_subject(row.name, [&] {
            const Measurement measurement = counters.measure(row);
            const char* counter = rank() == 0 ? "BYTES_SENT_MPI" : "BYTES_RECEIVED_MPI";
            under("spc.bytes.internal", "");
            expect_rise_of_at_least(counter, measurement.rise.at(counter), bytes);
            // Half as much again as the data for each other rank, and room for headers.
            const auto most = static_cast<std::uint64_t>(rank_count() - 1) * (bytes + bytes / 2 + 1024);
            for (const char* either : {"BYTES_SENT_MPI", "BYTES_RECEIVED_MPI"})
                expect_rise_of_at_most(either, measurement.rise.at(either), most);
            check_user_bytes(measurement);
            check_calls(measurement);
        });
    }
}

void one_sided_call_counters()
{
    const TrafficCounters counters({"PUT", "GET"});
    for (const Workload& row : one_sided_calls())
        with_subject(row.name, [&] { check_calls(counters.measure(row)); });
}

// By their descriptions, these counters hold the library's own puts and gets too.
void one_sided_bytes()
{
    const TrafficCounters counters({"BYTES_PUT", "BYTES_GET"});
    for (const Workload& row : one_sided_calls()) {
        const bool put = row.name == "MPI_Put" || row.name == "MPI_Rput";
        if (!put && row.name != "MPI_Get" && row.name != "MPI_Rget")
            continue;
        with_subject(row.name, [&] {
            const auto [expected, rise] = counters.measure(row);
            const char* counter = put ? "BYTES_PUT" : "BYTES_GET";
            under("spc.bytes.one-sided", "");
            expect_rise_of_at_least(counter, rise.at(counter),
                                    total(expected.row, put ? Channel::osc_sent : Channel::osc_received).bytes);
        });
    }
}

void attach_one()
{
    const std::string attached = "BYTES_SENT_USER";
    const std::map<std::string, Pvar> all = all_counters(), live = live_counters();
    if (all.empty())
        skip(fmt::format("the library has no software performance counters: {}", how_to_get_spc));
    if (!live.contains(attached))
        skip(fmt::format("{} is set to something else than this case needs", attach_variable));
    // Starting a counter attaches it, so only those that need no start can show that they are off.
    Meter meter;
    Reading before;
    for (const auto& [name, pvar] : all) {
        if (name == attached || !live.contains(name)) {
            meter.add(name, pvar);
            before[name] = meter.read(name);
        }
    }
    const Expected expected = play(transfer({}), [](const auto& traffic) { traffic(); });
    under("spc.attach.only-named", "");
    for (const auto& [name, value] : before)
        expect_rise(name, meter.read(name) - value, name == attached ? total(expected.row, Channel::pml).bytes : 0);
}

// Sends what this process prints into a file for as long as it lives.
class Capture : boost::noncopyable {
public:
    explicit Capture(const std::string& path)
    {
        const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
        if (file < 0)
            cannot_judge("cannot write " + path);
        redirect(file, file);
        close(file);
    }
    ~Capture()
    {
        redirect(output_, errors_);
        close(output_);
        close(errors_);
    }

private:
    static void redirect(int output, int errors)
    {
        std::fflush(nullptr);
        dup2(output, STDOUT_FILENO);
        dup2(errors, STDERR_FILENO);
    }

    int output_ = dup(STDOUT_FILENO), errors_ = dup(STDERR_FILENO);
};

void dump_against_pvars()
{
    OwnWorld own_world;
    Reading last;
    {
        const TrafficCounters counters;
        for (const Workload& row : {ring(), transfer({}), broadcast(100)})
            play(row, [](const auto& traffic) { traffic(); });
        last = counters.read();
    }
    // The library's own traffic goes on after the last reading.
    std::erase_if(last, [](const auto& it) { return it.first.starts_with("BYTES_") && !it.first.ends_with("_USER"); });

    const auto file_of = [](int writer) { return fmt::format("{}/finalize-{}.txt", launch_directory(), writer); };
    {
        const Capture capture(file_of(rank()));
        own_world.close();
    }
    rendezvous(false);
    std::ifstream printed(file_of(0));
    Dump dump = read_dump(printed);
    under("spc.dump.agrees", "MPI_Finalize");
    if (!EXPECT(dump.contains(rank()), "a table of counters for each rank", "none for this rank"))
        return;
    for (const auto& [counter, value] : last) {
        const Concerning concerning({pvar_name_of(counter)});
        EXPECT(dump[rank()][counter] == value, "the last reading of " + counter, "another value for " + counter,
               fmt::format("{} instead of {}", dump[rank()][counter], value));
    }
}

void add_cases()
{
    const Trait all = setting(attach_variable, "all"), pair = ranks({2}, 2), only_pair = ranks({2}, 2, 2);
    const Trait several = ranks({2, 3}, 2), counted = rule("spc.bytes.user spc.calls.own");
    const Trait how_many = parameter("messages", 10, 1, 1'000'000);
    const auto add_table = [&](const char* path, std::vector<Trait> traits, std::vector<Workload> (*table)()) {
        traits.push_back(all);
        traits.push_back(counted);
        add_case(path, traits, [table] { check_each(table()); });
    };

    add_case("p2p/exchange", {all, counted, pair, how_many, parameter("bytes", 100, 0, 1 << 30)}, exchange);
    add_table("p2p/sizes", {pair, how_many}, sizes);
    add_table("p2p/wildcards", {pair, how_many}, wildcards);
    add_table("p2p/blocking", {pair}, [] { return send_modes(Form::blocking); });
    add_table("p2p/nonblocking", {pair}, [] { return send_modes(Form::nonblocking); });
    add_table("p2p/persistent", {pair}, [] { return send_modes(Form::persistent); });
    add_table("p2p/partitioned", {pair}, partitioned_transfers);
    add_table("p2p/completion", {pair}, completions);
    add_table("p2p/patterns", {several}, [] {
        return join({{ring(), all_to_all(), self_sends(), null_peer(), derived_datatype()}, combined_sends()});
    });

    add_table("collective/blocking", {several}, [] { return all_collectives(Form::blocking); });
    add_table("collective/nonblocking", {several}, [] { return all_collectives(Form::nonblocking); });
    add_table("collective/persistent", {several}, [] { return all_collectives(Form::persistent); });
    add_case("collective/bytes", {all, rule("spc.bytes.internal"), counted, pair}, internal_bytes);
    add_table("mixed/small", {pair}, [] { return std::vector{mixed(100)}; });
    add_table("mixed/large", {pair}, [] { return std::vector{mixed(1000)}; });

    add_case("one_sided/calls", {all, rule("spc.calls.own"), pair}, one_sided_call_counters);
    add_case("one_sided/bytes", {all, rule("spc.bytes.one-sided"), pair}, one_sided_bytes);

    add_case("queue/unexpected", {all, rule("spc.queue.level"), only_pair}, unexpected_queue);
    add_case("queue/posted", {all, rule("spc.queue.level"), only_pair}, posted_queue);
    add_case("queue/watermark", {all, rule("spc.queue.watermark"), only_pair}, watermark);
    add_case("queue/watermark_sessions", {all, rule("spc.queue.watermark-sessions"), only_pair}, watermark_sessions);
    add_case("timer/matching", {all, rule("spc.timer.plausible"), only_pair}, matching_timers);

    add_case("attach/one",
             {setting(attach_variable, "OMPI_SPC_BYTES_SENT_USER,OMPI_BYTES_SENT_USER"), rule("spc.attach.only-named"),
              pair},
             attach_one);
    add_case("dump/against_pvars",
             {all, setting("OMPI_MCA_mpi_spc_dump_enabled", "true"), rule("spc.dump.agrees"), bare(), pair},
             dump_against_pvars);
}

const AtLoad cases(add_cases);

} // namespace
} // namespace mpitcheck::spc
