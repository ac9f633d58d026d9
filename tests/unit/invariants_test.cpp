// Two things that hold of any records, tried on runs in which every launch goes at random.
#include "harness/judge/draft.hpp"
#include "harness/judge/known.hpp"
#include "harness/report/verdict_text.hpp"
#include "tests/unit/bench.hpp"

using namespace mpitcheck;
using namespace mpitcheck::records;

namespace {

constexpr unsigned seeds = 1500;

/// Plays the scheduler and the ranks, and remembers every failing finding that it lets a rank record.
class RandomRun : public Bench {
public:
    explicit RandomRun(unsigned seed) : random_(seed)
    {
        plan.description.cases.push_back(
            {.id = "p/late", .rules = {"b"}, .lifecycle = Lifecycle::finalized, .scout = true});
        plan.description.cases.push_back(
            {.id = "p/order", .rules = {"a"}, .lifecycle = Lifecycle::bare, .control = "p/control"});
        plan.description.cases.push_back({.id = "p/race", .rules = {"a"}, .race = true});
        info("p/b").scout = one_in(2);
        info("p/control").lifecycle = Lifecycle::bare;
        for (const char* id : {"p/b", "p/late", "p/order", "p/race"})
            if (one_in(2))
                plan.jobs.push_back({id, one_in(3) ? 2 : 1});
        std::vector<Entry> waiting;
        waiting.reserve(plan.jobs.size());
        for (const Job& job : plan.jobs)
            waiting.push_back({job});
        // A run may be killed between any two launches.
        while (!waiting.empty() && !one_in(25)) {
            std::ranges::move(continuation(store, play(take_launch(waiting))), std::back_inserter(waiting));
            if (waiting.empty())
                waiting = asked();
        }
    }

    bool one_in(unsigned chances) { return random_() % chances == 0; }

    std::set<Symptom> recorded;

private:
    const char* any_of(const std::vector<const char*>& choices) { return choices[random_() % choices.size()]; }

    std::vector<Entry> take_launch(std::vector<Entry>& waiting)
    {
        const Entry first = waiting.front();
        const auto stays = [&](const Entry& it) {
            return it.job.key() != first.job.key() &&
                   (first.confirming || it.confirming || it.job.np != first.job.np || info(it.job.id).auxiliary ||
                    info(first.job.id).auxiliary || info(it.job.id).lifecycle != info(first.job.id).lifecycle);
        };
        const auto taken = std::stable_partition(waiting.begin(), waiting.end(), stays);
        std::vector<Entry> entries(taken, waiting.end());
        waiting.erase(taken, waiting.end());
        for (Entry& entry : entries)
            entry.fork = entry.in_company ? entry.fork : !entry.confirming && entry.fatal_subjects.empty() && one_in(3);
        return entries;
    }

    Finding any_finding(Kind kind, const char* actual)
    {
        Finding finding{.rule = any_of({"a", "b"}),
                        .level = Level::must,
                        .kind = kind,
                        .subject = any_of({"", "v", "w"}),
                        .call = any_of({"MPI_T_f", "MPI_T_f", "g", "MPI_Init"}),
                        .actual = actual};
        recorded.insert(symptom_of(finding));
        return finding;
    }

    std::string perhaps_findings()
    {
        std::string text;
        while (one_in(4))
            text += line(message::Found{any_finding(Kind::wrong, any_of({"bad", "worse"}))});
        return text;
    }

    std::string death()
    {
        return line(message::Death{.resumable = one_in(2),
                                   .finding = any_finding(Kind::crash, any_of({"SIGSEGV", "SIGABRT"})),
                                   .time_of_day = static_cast<double>(random_() % 100)});
    }

    std::string any_end()
    {
        const Outcome outcome = one_in(6) ? static_cast<Outcome>(random_() % 4) : Outcome::completed;
        return line(message::End{.outcome = outcome, .checks = 1, .exercised = {{any_of({"a", "b"}), 1}}});
    }

    std::string forked_case(int position)
    {
        std::string text;
        while (one_in(4))
            text += begin(position, true) + perhaps_findings() + death();
        text += begin(position, true) + perhaps_findings();
        if (one_in(6))
            return text + death();
        text += any_end() + line(message::Teardown{true}) + perhaps_findings();
        return text + (one_in(8) ? death() : "");
    }

    std::string rank_records(const std::vector<Entry>& entries)
    {
        if (one_in(30))
            return start + (one_in(2) ? death() : crash(launch_rule));
        std::string text = start;
        for (int position = 0; position < std::ssize(entries); ++position) {
            if (entries[position].fork) {
                text += forked_case(position);
                continue;
            }
            text += begin(position, position > 0) + perhaps_findings();
            if (one_in(5))
                return text + (one_in(4) ? "" : death());
            text += any_end();
        }
        text += teardown + (one_in(3) ? perhaps_findings() : "");
        return text + (one_in(6) ? death() : line(message::Closed{}));
    }

    const LaunchLog& play(const std::vector<Entry>& entries)
    {
        std::vector<std::string> ranks(entries.front().job.np);
        for (std::string& rank : ranks)
            rank = rank_records(entries);
        const std::array<std::optional<LaunchEnd>, 6> odd_ends{std::nullopt,
                                                               died,
                                                               LaunchEnd{.signal = 9},
                                                               LaunchEnd{.stalled = true},
                                                               LaunchEnd{.interrupted = true},
                                                               LaunchEnd{.trouble = "a full disk"}};
        return launch(entries, ranks, one_in(4) ? odd_ends.at(random_() % odd_ends.size()) : LaunchEnd{});
    }

    std::mt19937 random_;
};

/// Whether the results have a finding with that symptom of which `shows` is true.
bool is_reported(const Run& run, const Symptom& symptom, const std::function<bool(const Finding&)>& shows)
{
    for (const CaseResult& result : run.cases)
        for (const Finding& finding : result.findings)
            if (symptom_of(finding) == symptom && shows(finding))
                return true;
    return false;
}

bool is_excused(const Run& run, const Symptom& symptom)
{
    for (const CaseResult& result : run.cases)
        for (const Finding& finding : result.set_aside)
            if (symptom_of(finding) == symptom &&
                ((finding.disposition == Disposition::excused && !finding.other_case.empty()) ||
                 (finding.disposition == Disposition::dismissed && !finding.doubt.empty())))
                return true;
    return false;
}

} // namespace

BOOST_AUTO_TEST_SUITE(invariants)

BOOST_AUTO_TEST_CASE(every_failing_finding_reaches_the_results_or_names_its_control)
{
    std::set<Disposition> met;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        const RandomRun random(seed);
        const Run run = random.run();
        const auto fails_or_says_why_not = [](const Finding& it) { return it.failing() || !it.doubt.empty(); };
        for (const Symptom& symptom : random.recorded)
            BOOST_TEST_REQUIRE((is_reported(run, symptom, fails_or_says_why_not) || is_excused(run, symptom)),
                               "seed " << seed << " loses " << symptom.actual << " in " << symptom.call);
        for (const CaseResult& result : run.cases) {
            for (const std::vector<Finding>* findings : {&result.findings, &result.set_aside})
                for (const Finding& finding : *findings)
                    met.insert(finding.disposition);
            for (const Finding& finding : result.set_aside)
                if (finding.disposition == Disposition::left_to_owner)
                    BOOST_TEST_REQUIRE(is_reported(run, symptom_of(finding), fails_or_says_why_not), "seed " << seed);
        }
    }
    BOOST_TEST(met.size() == names_of(Disposition{}).size());
}

BOOST_AUTO_TEST_CASE(the_verdict_is_the_same_under_any_baseline)
{
    std::set<int> codes_without, codes_with;
    for (unsigned seed = 0; seed < seeds; ++seed) {
        RandomRun random(seed);
        const Run plain = random.run();
        codes_without.insert(random.code());
        Baseline all = draft_baseline(plain, {});
        Baseline some = all;
        std::erase_if(some.known, [&](const KnownFinding&) { return random.one_in(2); });
        const Baseline anything{.known = {{.rule = "a", .actual = "*", .flaky = true}, {.rule = "b", .actual = "*"}}};
        for (const Baseline& baseline : {some, anything, all}) {
            random.plan.baseline = baseline;
            const Run known = random.run();
            BOOST_TEST_REQUIRE(verdict_of(known) == verdict_of(plain), "seed " << seed);
            BOOST_TEST_REQUIRE((known.must.broken == plain.must.broken && known.must.held == plain.must.held),
                               "seed " << seed);
            BOOST_TEST_REQUIRE(
                std::ranges::equal(known.cases, plain.cases, {}, &CaseResult::status, &CaseResult::status),
                "seed " << seed);
        }
        codes_with.insert(random.code());
    }
    BOOST_TEST((codes_without.contains(exit_unexpected) && !codes_with.contains(exit_unexpected)));
}

BOOST_AUTO_TEST_SUITE_END()
