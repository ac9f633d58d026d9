// The legal orders in which MPI_T, the world and sessions can open and close, as words:
//   T, t  MPI_T_init_thread, MPI_T_finalize      I, F  MPI_Init, MPI_Finalize      S, s  MPI_Session_init, _finalize
// After each step, the tool interface is queried if it is open, and the ranks communicate if they can. The simplest
// word for each rule has a name and owns that rule, so that the generated ones do not report the same cause again.
#include "harness/caselib/common/phases.hpp"
#include "harness/sdk/reply.hpp"

#include <algorithm>
#include <set>

using namespace mpitcheck;
using namespace mpitcheck::sdk;

namespace {

constexpr std::size_t longest_word = 6;

class Walk {
public:
    explicit Walk(bool control) : control_(control) {}

    void take(char letter)
    {
        if (letter == 'T')
            open_tool_step();
        else if (letter == 't')
            close_tool_step();
        else if (letter == 'I' || letter == 'F')
            world_step(letter == 'I');
        else
            session_step(letter == 'S');
        // Other ranks need not outlive MPI_Finalize.
        if (over())
            return;
        if (now_.depth > 0)
            query_tool();
        under(mpi_rule());
        // A control has fewer letters than the word that it excuses, but must communicate as often.
        for (std::size_t round = 0; round < (control_ ? longest_word : 1); ++round) {
            check_world();
            for (const MPI_Session session : sessions_)
                communicate_in(session);
        }
    }

    bool over() const { return has_ended() && rank() != 0; }

private:
    bool has_started() const { return now_.phase != MpiPhase::before; }
    bool has_ended() const { return now_.phase == MpiPhase::after; }

    const char* mpi_rule() const
    {
        if (control_)
            return "harness.teardown";
        return now_.had_session && !has_started() ? "init.sessions-model" : "init.independent-of-mpi";
    }

    static void must_succeed(int code)
    {
        if (!EXPECT_CLASS(code, MPI_SUCCESS))
            abandon();
    }

    void open_tool_step()
    {
        int provided = 0;
        if (!EXPECT_ANSWER(MPI_T_init_thread(MPI_THREAD_SINGLE, &provided), {.openings = now_}))
            abandon();
        now_.open();
    }

    void close_tool_step()
    {
        if (!EXPECT_ANSWER(MPI_T_finalize(), {.openings = now_}))
            abandon();
        now_.close();
    }

    void world_step(bool start)
    {
        now_.enter(start ? MpiPhase::active : MpiPhase::after);
        under(mpi_rule());
        must_succeed(start ? MPI_Init(nullptr, nullptr) : MPI_Finalize());
    }

    void session_step(bool start)
    {
        now_.had_session = true;
        under(mpi_rule());
        if (start)
            return must_succeed(MPI_Session_init(MPI_INFO_NULL, MPI_ERRORS_RETURN, &sessions_.emplace_back()));
        must_succeed(MPI_Session_finalize(&sessions_.back()));
        sessions_.pop_back();
    }

    void query_tool() const
    {
        under(now_.rule_of_staying_open());
        bool answers = false;
        for (const Area* area : {&cvar_area(), &pvar_area(), &category_area()}) {
            int count = 0;
            if (!EXPECT_CLASS(area->get_num(&count), MPI_SUCCESS))
                continue;
            answers = true;
            // Whether this index is active is for other cases to say; it only has to return.
            if (Entity entity; count > 0)
                query(*area, 0, entity);
        }
        if (!answers)
            abandon();
    }

    void check_world() const
    {
        int flag = 0;
        // In a process with sessions, libraries differ in what these say, and that is no matter of the tool interface.
        if (!now_.had_session) {
            must_succeed(MPI_Initialized(&flag));
            expect_equal(flag != 0, has_started(), "flag");
            must_succeed(MPI_Finalized(&flag));
            expect_equal(flag != 0, has_ended(), "flag");
        }
        if (now_.phase == MpiPhase::active)
            communicate(MPI_COMM_WORLD);
    }

    static void count_ranks(MPI_Comm comm)
    {
        const int one = 1;
        int sum = 0;
        must_succeed(MPI_Allreduce(&one, &sum, 1, MPI_INT, MPI_SUM, comm));
        expect_equal(sum, rank_count(), "sum");
    }

    /// A library may set up a communicator only after several collectives, and then miss what the last step freed.
    /// So each step gets a new one.
    static void communicate(MPI_Comm comm)
    {
        constexpr int collectives = 32;
        count_ranks(comm);
        MPI_Comm fresh = MPI_COMM_NULL;
        must_succeed(MPI_Comm_dup(comm, &fresh));
        for (int done = 0; done < collectives; ++done)
            count_ranks(fresh);
        must_succeed(MPI_Comm_free(&fresh));
    }

    static void communicate_in(MPI_Session session)
    {
        MPI_Group group = MPI_GROUP_NULL;
        MPI_Comm comm = MPI_COMM_NULL;
        must_succeed(MPI_Group_from_session_pset(session, "mpi://WORLD", &group));
        must_succeed(MPI_Comm_create_from_group(group, "mpitcheck.order", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm));
        communicate(comm);
        must_succeed(MPI_Comm_free(&comm));
        must_succeed(MPI_Group_free(&group));
    }

    bool control_;
    Openings now_;
    std::vector<MPI_Session> sessions_;
};

void walk(const std::string& word, bool control)
{
    Walk walk(control);
    for (const char letter : word) {
        walk.take(letter);
        if (walk.over())
            return leave_open();
    }
}

bool has(const std::string& word, char letter)
{
    return word.find(letter) != std::string::npos;
}

void add_order(const std::string& path, const std::string& word, const std::string& rules)
{
    static std::set<std::string> controls;
    std::string rest = word;
    std::erase_if(rest, [](char letter) { return letter == 'T' || letter == 't'; });
    if (rest.empty())
        return add_case(path, {bare(), local(), rule(rules)}, [word] { walk(word, false); });
    if (controls.insert(rest).second)
        add_case("control/" + rest, {bare(), auxiliary(), rule("harness.teardown"), time_limit(10)},
                 [rest] { walk(rest, true); });
    add_case(path, {bare(), rule(rules), ranks({1, 2}), control("mpit-vars/control/" + rest), time_limit(10)},
             [word] { walk(word, false); });
}

/// Every way to merge the two words that keeps the order within each.
std::vector<std::string> interleavings(const std::string& one, const std::string& other)
{
    std::string picks = std::string(one.size(), '0') + std::string(other.size(), '1');
    std::vector<std::string> words;
    do {
        std::array next{one.begin(), other.begin()};
        std::string& word = words.emplace_back();
        for (const char pick : picks)
            word += *next[pick - '0']++;
    } while (std::ranges::next_permutation(picks).found);
    return words;
}

const AtLoad orders([] {
    std::set<std::string> named;
    for (const auto& [name, word, rules] : std::initializer_list<std::array<const char*, 3>>{
             {"before_mpi_init", "Tt", "init.before-mpi-init init.init-thread.succeeds"},
             {"balanced", "TTTttt", "init.finalize.balanced init.init-thread.nested init.finalize.refcount"},
             {"reopened", "TtTtTt", "init.reinit"},
             {"after_mpi_finalize", "IFTt", "init.after-mpi-finalize"},
             {"around_mpi", "TIFt", "init.survives-mpi-lifecycle"},
             {"closed_before_mpi_init", "TtIF", "init.independent-of-mpi"},
             {"inside_mpi", "ITtF", "init.independent-of-mpi"},
             {"around_session", "TSst", "init.sessions-model"}}) {
        add_order(std::string("init/") + name, word, rules);
        named.insert(word);
    }
    std::vector<std::string> hosts{"IF", "Ss", "SsSs", "SSss"};
    std::ranges::copy(interleavings("IF", "Ss"), std::back_inserter(hosts));
    // A nested and a reopened interface around the world, for the short list.
    const std::set<std::string> chosen{"TITtFt", "ITtTtF"};
    for (const std::string& host : hosts)
        for (const std::string tool_word : {"Tt", "TTtt", "TtTt"})
            for (const std::string& word : interleavings(host, tool_word))
                if (!named.contains(word) && word.size() <= longest_word)
                    add_order((word.size() <= 4 || chosen.contains(word) ? "order/" : "long_order/") + word, word,
                              has(word, 'S') ? "init.sessions-model" : "init.finalize.balanced");
});

} // namespace
