// A made-up target, and records for it, to test judging without MPI.
#pragma once

#include "harness/judge/next_launches.hpp"
#include "harness/judge/stored_run.hpp"
#include "harness/judge/verdict.hpp"
#include "harness/model/json.hpp"
#include "tests/unit/helpers.hpp"

namespace mpitcheck::records {

inline std::string line(const Record& record)
{
    return to_json(record);
}

inline const std::string start = line(message::Start{.host = "host"});
inline const std::string teardown = line(message::Teardown{});
inline const std::string closed = teardown + line(message::Closed{});

inline std::string begin(int entry, bool shared = false)
{
    return line(message::Begin{entry, shared});
}

inline std::string end(const std::string& rule = "a")
{
    return line(message::End{.checks = 1, .exercised = {{rule, 1}}});
}

inline std::string wrong(const std::string& rule, const std::string& call = "")
{
    return line(message::Found{{.rule = rule, .level = Level::must, .subject = "v", .call = call, .actual = "bad"}});
}

inline std::string crash(const std::string& rule, double time = 1, const std::string& call = "MPI_T_f",
                         const std::string& subject = "v")
{
    return line(message::Death{.resumable = true,
                               .finding = {.rule = rule, .subject = subject, .call = call, .actual = "SIGSEGV"},
                               .time_of_day = time});
}

inline std::string crash_while_closing(const std::string& call = "MPI_Finalize")
{
    return teardown + crash(teardown_rule, 1, call, "");
}

/// The case p/a owns rule a, and p/b rule b. Only p/a is planned.
struct Bench {
    Bench()
    {
        catalogue.add("header\na\tmust\t3.0\t\t1\t1\tt\tf\tr\te\tn\nb\tmust\t3.0\t\t1\t1\tt\tf\tr\te\tn\n", "rules");
        plan.description = {{.standard = "4.0"},
                            {{.id = "p/a", .rules = {"a"}}, {.id = "p/b", .rules = {"b"}}, {.id = "p/control"}}};
        for (const Lifecycle lifecycle : {Lifecycle::world, Lifecycle::workload, Lifecycle::bare, Lifecycle::finalized})
            plan.description.cases.push_back(
                {.id = lifecycle_case(lifecycle), .rules = {teardown_rule}, .lifecycle = lifecycle, .auxiliary = true});
        plan.jobs = {{"p/a"}};
    }

    const LaunchLog& launch(const std::vector<Entry>& entries, const std::vector<std::string>& ranks,
                            const std::optional<LaunchEnd>& how = LaunchEnd{})
    {
        const Job& job = entries.at(0).job;
        LaunchReader reader(
            {.np = job.np, .lifecycle = store.info_of(job.id).lifecycle, .env = job.env, .entries = entries}, "here",
            catalogue);
        for (std::size_t slot = 0; slot < ranks.size(); ++slot)
            reader.add(parse_rank_log(ranks[slot], static_cast<int>(slot)), {});
        return store.add(reader.finish(how, "the launcher's words"));
    }

    /// Whatever `follow_ups` asks for, in one list.
    std::vector<Entry> asked() const
    {
        std::vector<Entry> entries;
        for (const Batch& batch : follow_ups(store))
            entries.insert(entries.end(), batch.begin(), batch.end());
        return entries;
    }

    Results results(bool strict = false) const
    {
        Results judged{.strict = strict};
        judge_target({}, store, "out", {}, judged);
        return judged;
    }
    Run run() const { return results().runs.front(); }
    std::string status() const { return name_of(run().cases.front().status); }
    int code(bool strict = false) const { return exit_code(results(strict)); }
    CaseInfo& info(const std::string& id) { return *std::ranges::find(plan.description.cases, id, &CaseInfo::id); }

    Catalogue catalogue;
    TargetPlan plan;
    AttemptStore store{plan, catalogue};
    const Entry a{{"p/a"}}, b{{"p/b"}};
    const LaunchEnd died{.code = 1};
};

} // namespace mpitcheck::records
