#include "harness/reproduce/search.hpp"

#include "harness/steps/shorten.hpp"

namespace mpitcheck::reproduce {
namespace {

/// Beyond this, the compiler takes longer than the search has.
constexpr std::size_t max_source_bytes = 1'000'000;

std::vector<Form> forms_for(const Failure& failure)
{
    std::vector<Form> forms;
    for (const int ranks : std::set{1, failure.ranks}) {
        for (const bool by_name : {true, false}) {
            forms.push_back({ranks, by_name, false, true});
            if (failure.is_death())
                forms.push_back({ranks, by_name, true, true});
        }
    }
    return forms;
}

class Search {
public:
    Search(const Failure& failure, const Runs& runs) : failure_(failure), history_(failure), runs_(runs) {}

    Program program()
    {
        std::vector<Positions> guesses;
        for (const Positions& parts : history_.guesses())
            if (const std::optional<Positions> calls = history_.calls_of(parts))
                guesses.push_back(*calls);
        if (guesses.empty())
            throw NoProgram("it builds on a call that cannot be written as C");
        // A wrong value needs every call that changed it, so none is dropped. The explorer has shortened those already.
        if (!failure_.condition.empty())
            guesses = {without_questions(guesses.back()), guesses.back()};
        for (const Positions& calls : guesses)
            for (const Form& form : forms_for(failure_))
                if (shows(calls, form))
                    return shortened(calls, form);
        const Form likeliest{.ranks = failure_.ranks, .guarded = failure_.is_death(), .perturbed = true};
        constexpr std::size_t readable = 30;
        const auto fullest = std::find_if(guesses.rbegin(), guesses.rend() - 1,
                                          [](const Positions& calls) { return calls.size() <= readable; });
        return {c_source(failure_, *fullest, likeliest), likeliest};
    }

private:
    bool shows(const Positions& calls, const Form& form)
    {
        const std::string source = c_source(failure_, calls, form);
        const auto [outcome, fresh] = tried_.try_emplace({source, form.ranks, form.perturbed}, false);
        if (fresh && source.size() <= max_source_bytes && runs_)
            outcome->second = runs_(source, form);
        return outcome->second;
    }

    Positions without_questions(const Positions& calls) const
    {
        Positions parts = history_.parts_of(calls);
        std::erase_if(parts, [&](std::size_t part) { return history_.only_asks(part); });
        return history_.calls_of(parts).value_or(calls);
    }

    Program shortened(Positions calls, Form form)
    {
        Positions fixed, loose;
        for (const std::size_t part : history_.parts_of(calls))
            (failure_.condition.empty() || history_.only_asks(part) ? loose : fixed).push_back(part);
        explore::without_needless(loose, [&](Positions& fewer) {
            Positions parts = fewer;
            parts.insert(parts.end(), fixed.begin(), fixed.end());
            const std::optional<Positions> left = history_.calls_of(parts);
            const Positions still = left ? history_.parts_of(*left) : Positions();
            if (!left || !std::ranges::includes(still, fixed) || !shows(*left, form))
                return false;
            calls = *left;
            std::erase_if(fewer, [&](std::size_t part) { return !std::ranges::binary_search(still, part); });
            return true;
        });
        form.by_name = form.by_name || shows(calls, {form.ranks, true, form.guarded, true});
        form.perturbed = !shows(calls, {form.ranks, form.by_name, form.guarded, false});
        return {c_source(failure_, calls, form), form, true};
    }

    const Failure& failure_;
    History history_;
    const Runs& runs_;
    std::map<std::tuple<std::string, int, bool>, bool> tried_;
};

} // namespace

Program find_program(const Failure& failure, const Runs& runs)
{
    return Search(failure, runs).program();
}

} // namespace mpitcheck::reproduce
