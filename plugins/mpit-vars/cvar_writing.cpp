// Writing control variables. Only the current value and the items of an enumeration are known to be legal. Any other
// value is a guess, which a library may refuse, adjust or choke on.
#include "harness/caselib/common/area_cases.hpp"
#include "harness/sdk/reply.hpp"

#include <cmath>
#include <list>
#include <map>

using namespace mpitcheck;
using namespace mpitcheck::sdk;

namespace {

std::optional<Reading> another_legal_value(const Cvar& cvar, const Reading& current)
{
    if (cvar.datatype == MPI_INT && cvar.has_enumeration())
        for (const EnumItem& item : enumeration_items(cvar.enumeration))
            if (Reading other = current.filled_with(item.value); !other.same_as(current))
                return other;
    return std::nullopt;
}

/// A second handle sees the same object only if that is a predefined one.
bool has_one_object(const Cvar& cvar)
{
    return cvar.bind == MPI_T_BIND_NO_OBJECT || cvar.bind == MPI_T_BIND_MPI_COMM;
}

/// Values other than the current one, the likeliest to be harmless first. None for a variable with an enumeration.
std::vector<Reading> guesses_for(const Cvar& cvar, const Reading& current)
{
    constexpr long double largest_to_double = 1 << 29;
    std::vector<Reading> guesses;
    if (cvar.datatype == MPI_CHAR && current.count >= 2) {
        guesses.push_back({MPI_CHAR, current.count, "1" + std::string(current.count - 1, '\0')});
    } else if (const std::vector<long double> numbers = current.numbers();
               !numbers.empty() && !cvar.has_enumeration()) {
        const long long base = std::abs(numbers.front()) <= largest_to_double ? std::llround(numbers.front()) : 0;
        for (const long long number : {base == 0 ? 1 : base / 2, base + 1, base * 2})
            guesses.push_back(current.filled_with(number));
    }
    std::erase_if(guesses, [&](const Reading& guess) { return guess.same_as(current); });
    return guesses;
}

int write_guess(const CvarHandle& handle, const Reading& value)
{
    misusing("cvar.write.guessed-value");
    const int code = MPI_T_cvar_write(handle, value.input().data());
    held();
    return code;
}

/// A write of a legal value. Passes over a variable that has gone inactive.
int write(const CvarHandle& handle, const Reading& value)
{
    const int code = step("cvar.write.returns", [&] { return MPI_T_cvar_write(handle, value.input().data()); });
    if (code == MPI_T_ERR_INVALID_INDEX)
        pass_over("they are inactive");
    return code;
}

void check_write(const Cvar& cvar, const CvarHandle& handle, const Reading& value)
{
    const Reading before = handle.read();
    const int code = write(handle, value);
    under("cvar.write.returns");
    held();
    expect_answer(answers_for("MPI_T_cvar_write", {{.readonly = cvar.read_only()}}), code);
    const Reading after = handle.read();
    if (code == MPI_SUCCESS) {
        const Reading elsewhere = has_one_object(cvar) ? CvarHandle(cvar).read() : after;
        under("cvar.write.takes-effect", "MPI_T_cvar_read");
        if (!after.same_as(value) || !elsewhere.same_as(value))
            fail("the value just written",
                 after.same_as(value) ? "another value through a second handle" : "another value",
                 fmt::format("wrote {}, read {}", value.text(), (after.same_as(value) ? elsewhere : after).text()));
        else if (!value.same_as(before)) // writing the current value cannot show that a write does anything
            held();
    } else if (!value.same_as(before)) {
        under("cvar.write.refused-unchanged");
        EXPECT(!after.same_as(value), "the old value after a refused write", "the refused value");
    }
    if (code == MPI_T_ERR_CVAR_SET_NEVER) {
        const int again = write(handle, value);
        under("cvar.write.never-is-final");
        EXPECT(again != MPI_SUCCESS, "a refusal, as before", "MPI_SUCCESS");
    }
}

/// What became of guessed values. One variable that keeps its value may have no other. If all of one datatype do,
/// although the library says that it has written them, its writes of that datatype do nothing.
class Guesses {
public:
    void try_on(const Cvar& cvar, const CvarHandle& handle, const Reading& original)
    {
        // One that changes by itself might come to any value.
        if (!handle.read().same_as(original))
            return;
        Tally& tally = tallies_[{cvar.datatype, cvar.datatype != MPI_CHAR && original.count > 1}];
        bool accepted = false;
        for (const Reading& guess : guesses_for(cvar, original)) {
            const int code = write_guess(handle, guess);
            const Reading after = handle.read();
            if (code == MPI_T_ERR_CVAR_SET_NEVER || code == MPI_T_ERR_CVAR_SET_NOT_NOW) {
                under("cvar.write.refused-unchanged");
                EXPECT(!after.same_as(guess), "the old value after a refused write", "the refused value");
            }
            if (code != MPI_SUCCESS)
                continue;
            accepted = true;
            const Reading elsewhere = has_one_object(cvar) ? CvarHandle(cvar).read() : after;
            write_guess(handle, original);
            tally.has_moved = tally.has_moved || has_changed_throughout(original, after);
            if (after.same_as(guess)) {
                under("cvar.write.takes-effect", "MPI_T_cvar_read");
                EXPECT(elsewhere.same_as(guess), "the value just written", "another value through a second handle",
                       fmt::format("wrote {}, read {}", guess.text(), elsewhere.text()));
                return;
            }
        }
        tally.accepted_in_vain += accepted && !cvar.read_only() ? 1 : 0;
    }

    void expect_an_effect() const
    {
        under("cvar.write.takes-effect", "MPI_T_cvar_write");
        for (const auto& [kind, tally] : tallies_) {
            const auto [datatype, is_array] = kind;
            if (tally.has_moved || tally.accepted_in_vain == 0)
                continue;
            const char* const expected = "a new value after some accepted write";
            const std::string detail =
                fmt::format("each of {} variables was given other values", tally.accepted_in_vain);
            if (datatype == MPI_INT && !is_array && tally.accepted_in_vain >= enough)
                fail(expected, "success, and no variable changed", detail);
            else
                warn(expected,
                     fmt::format("success, and no {} of {} changed", is_array ? "whole array" : "variable",
                                 datatype_name(datatype)),
                     detail);
        }
    }

private:
    static constexpr int enough = 8;

    struct Tally {
        int accepted_in_vain = 0;
        bool has_moved = false;
    };

    /// In the last element too.
    static bool has_changed_throughout(const Reading& before, const Reading& after)
    {
        return before.numbers().empty() ? !after.same_as(before) : after.numbers().back() != before.numbers().back();
    }

    std::map<std::pair<MPI_Datatype, bool>, Tally> tallies_; ///< by datatype, with arrays apart
};

void check_writes(const std::vector<Cvar>& all)
{
    Guesses guesses;
    sweep(all, [&](const Cvar& cvar) {
        if (scope_name(cvar.scope).empty())
            pass_over("their scope is unknown");
        const CvarHandle handle(cvar);
        const Reading original = handle.read();
        check_write(cvar, handle, original);
        if (const std::optional<Reading> other = another_legal_value(cvar, original)) {
            check_write(cvar, handle, *other);
            write(handle, original);
        }
        guesses.try_on(cvar, handle, original);
    });
    guesses.expect_an_effect();
}

struct LocalTrial {
    explicit LocalTrial(const Cvar& cvar)
        : subject(cvar.subject), handle(cvar), original(handle.read()), other(original)
    {
    }
    std::string mark() const { return fmt::format("[{}={}]", subject, other.text()); }

    std::string subject;
    CvarHandle handle;
    Reading original, other;
};

std::list<LocalTrial> local_trials(bool guessing)
{
    std::list<LocalTrial> trials;
    sweep(cvars(), [&](const Cvar& cvar) {
        if (cvar.scope != MPI_T_SCOPE_LOCAL || cvar.has_enumeration() == guessing)
            return;
        LocalTrial& trial = trials.emplace_back(cvar);
        if (!trial.handle.read().same_as(trial.original))
            return;
        if (const std::vector<Reading> guesses = guesses_for(cvar, trial.original); !guesses.empty())
            trial.other = guesses.front();
        else
            trial.other = another_legal_value(cvar, trial.original).value_or(trial.original);
    });
    std::erase_if(trials, [](const LocalTrial& trial) { return trial.other.same_as(trial.original); });
    return trials;
}

/// All ranks: rank 0 writes, and the others read. Returns whether any write was accepted.
bool check_local_scope(bool guessing)
{
    const auto put = guessing ? write_guess : write;
    const std::list<LocalTrial> trials = local_trials(guessing);
    rendezvous();
    std::string written;
    sweep(trials, [&](const LocalTrial& trial) {
        if (rank() == 0 && put(trial.handle, trial.other) == MPI_SUCCESS)
            written += trial.mark();
    });
    // Waiting ranks let MPI make progress, and it may choke on a guess.
    under(guessing ? "cvar.write.guessed-value" : "cvar.scope.local");
    written = gather_all(written).front();
    // This lets a library pass values on.
    if (!guessing)
        MPI_Barrier(MPI_COMM_WORLD);
    sweep(trials, [&](const LocalTrial& trial) {
        under("cvar.scope.local");
        if (rank() != 0 && written.find(trial.mark()) != std::string::npos)
            EXPECT(!trial.handle.read().same_as(trial.other), "its own value", "the value that rank 0 wrote");
    });
    rendezvous();
    sweep(trials, [&](const LocalTrial& trial) {
        if (rank() == 0)
            put(trial.handle, trial.original);
    });
    return !written.empty();
}

Trait write_rules()
{
    return rule("cvar.write.returns cvar.write.refusal-code cvar.write.read-only cvar.write.takes-effect "
                "cvar.write.refused-unchanged cvar.write.never-is-final cvar.write.guessed-value");
}

} // namespace

// On one rank, that rank is every member of any scope.
CASE("cvar/write", every_phase(), write_rules(), local(), one_rank())
{
    check_writes(some(cvars(), "unbound cvar", [](const Cvar& it) { return it.bind == MPI_T_BIND_NO_OBJECT; }));
}

CASE("cvar/write_bound", write_rules(), alone(), one_rank())
{
    check_writes(
        some(cvars(), "cvar that binds to an object", [](const Cvar& it) { return it.bind != MPI_T_BIND_NO_OBJECT; }));
}

CASE("cvar/local_scope", rule("cvar.scope.local cvar.write.guessed-value"), alone(), ranks({2}, 2))
{
    const bool some_legal = check_local_scope(false);
    if (!check_local_scope(true) && !some_legal)
        skip("the library offers no local cvar that takes another value");
}

// The values are guesses, so MPI_Init may do anything with them. Doubled sizes and limits are the likeliest to be
// harmless.
CASE("cvar/write_before_mpi_starts", rule("cvar.write.survives-init cvar.write.guessed-value"), bare(), one_rank(),
     time_limit(20))
{
    constexpr std::size_t enough = 8;
    constexpr long long least_size = 1024, greatest_size = 1 << 20;
    struct Written {
        std::string subject;
        Cvar cvar;
        Reading original, guess;
    };
    std::vector<Written> written;
    leave_open();
    open_tool();
    sweep(cvars(), [&](const Cvar& cvar) {
        if (written.size() >= enough || cvar.read_only() || cvar.datatype != MPI_INT || cvar.has_enumeration() ||
            cvar.bind != MPI_T_BIND_NO_OBJECT)
            return;
        const CvarHandle handle(cvar);
        const Reading original = handle.read();
        const auto size = handle.count() == 1 ? static_cast<long long>(original.numbers().front()) : 0;
        if (size < least_size || size > greatest_size)
            return;
        const Reading guess = original.filled_with(2 * size);
        if (write_guess(handle, guess) == MPI_SUCCESS && CvarHandle(cvar).read().same_as(guess))
            written.push_back({cvar.subject, cvar, original, guess});
    });
    some(written, "cvar for a size that takes a new value before MPI_Init");
    misusing("cvar.write.guessed-value");
    if (!EXPECT_CLASS(MPI_Init(nullptr, nullptr), MPI_SUCCESS))
        abandon();
    sweep(written, [](const Written& it) {
        const Reading now = CvarHandle(it.cvar).read();
        under("cvar.write.survives-init", "MPI_T_cvar_read");
        EXPECT(!now.same_as(it.original), "the value written before MPI_Init", "the value from before that write",
               fmt::format("wrote {}, read {}", it.guess.text(), now.text()));
    });
    misusing("cvar.write.guessed-value");
    MPI_Finalize();
}

CASE("cvar/writes_across_lifecycle", bare(), one_rank(), rule("cvar.write.never-is-final init.startup-cvars-early"))
{
    std::map<std::string, Reading> refused_for_good;
    std::map<std::string, bool> listed_early;
    int look = 0;
    across_lifecycle([&] {
        const bool before_init = look++ == 0;
        sweep(cvars(), [&](const Cvar& cvar) {
            if (before_init)
                listed_early[cvar.name] = true;
            if (cvar.read_only() || cvar.bind != MPI_T_BIND_NO_OBJECT || look == 3)
                return;
            const CvarHandle handle(cvar);
            const Reading value = handle.read();
            const int code = write(handle, value);
            under("cvar.write.never-is-final");
            if (const auto earlier = refused_for_good.find(cvar.name);
                earlier != refused_for_good.end() && earlier->second.same_as(value))
                EXPECT(code != MPI_SUCCESS, "a refusal, as before", "MPI_SUCCESS");
            if (code != MPI_T_ERR_CVAR_SET_NEVER)
                return;
            refused_for_good.emplace(cvar.name, value);
            under("init.startup-cvars-early", "");
            if (look == 2)
                EXPECT(listed_early[cvar.name], "a listing while it could still be set", "no listing before MPI_Init");
        });
    });
}
