#include "harness/steps/steps.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <sstream>
#include <stdexcept>

namespace mpitcheck::explore {
namespace {

constexpr int max_times = 100'000, max_stride = 1000, max_number = 1'000'000'000;

struct Field {
    std::string_view name;
    int Step::*member;
    int least, greatest;
};
constexpr std::array<Field, 7> fields{{{"slot", &Step::slot, 0, max_number},
                                       {"session", &Step::session, 0, max_number},
                                       {"comm", &Step::comm, 0, max_number},
                                       {"pick", &Step::pick, 0, max_number},
                                       {"form", &Step::form, 0, max_number},
                                       {"times", &Step::times, 1, max_times},
                                       {"stride", &Step::stride, -max_stride, max_stride}}};

bool set_field(Step& step, std::string_view setting)
{
    const std::size_t equals = setting.find('=');
    const auto* const field = std::ranges::find(fields, setting.substr(0, equals), &Field::name);
    if (field == fields.end() || equals == std::string_view::npos)
        return false;
    int& number = step.*field->member;
    const auto [end, error] = std::from_chars(setting.data() + equals + 1, setting.data() + setting.size(), number);
    return error == std::errc() && end == setting.data() + setting.size() && number >= field->least &&
           number <= field->greatest;
}

Step parse_step(const std::string& word)
{
    std::istringstream parts(word);
    std::string part;
    std::getline(parts, part, ',');
    const auto verb = std::ranges::find(verbs(), part, &VerbInfo::name);
    if (verb == verbs().end())
        throw std::invalid_argument("'" + part + "' is no step");
    Step step{verb->verb};
    while (std::getline(parts, part, ','))
        if (!set_field(step, part))
            throw std::invalid_argument("the step '" + word + "' has an unknown field, or a number out of range");
    return step;
}

} // namespace

const std::vector<VerbInfo>& verbs()
{
#define MPITCHECK_VERB(verb, group, pool, effect, weight)                                                              \
    {                                                                                                                  \
        Verb::verb, #verb, VerbGroup::group, Pool::pool, Effect::effect, weight                                        \
    }
    static const std::vector<VerbInfo> all{MPITCHECK_VERB(open, lifecycle, none, uses, 3),
                                           MPITCHECK_VERB(close, lifecycle, none, uses, 3),
                                           MPITCHECK_VERB(close_unopened, lifecycle, none, uses, 0),
                                           MPITCHECK_VERB(init, lifecycle, none, uses, 0),
                                           MPITCHECK_VERB(finalize, lifecycle, none, uses, 0),
                                           MPITCHECK_VERB(comm_create, mpi, comm, creates, 1),
                                           MPITCHECK_VERB(comm_free, mpi, comm, frees, 1),
                                           MPITCHECK_VERB(traffic, mpi, none, uses, 14),
                                           MPITCHECK_VERB(workload, mpi, none, uses, 1),
                                           MPITCHECK_VERB(count, query, none, uses, 3),
                                           MPITCHECK_VERB(describe, query, none, uses, 4),
                                           MPITCHECK_VERB(look_up, query, none, uses, 4),
                                           MPITCHECK_VERB(miss, query, none, uses, 4),
                                           MPITCHECK_VERB(members, query, none, uses, 3),
                                           MPITCHECK_VERB(enumerate, query, none, uses, 3),
                                           MPITCHECK_VERB(clock, query, none, uses, 1),
                                           MPITCHECK_VERB(cvar_bind, cvar, cvar, creates, 8),
                                           MPITCHECK_VERB(cvar_read, cvar, cvar, uses, 10),
                                           MPITCHECK_VERB(cvar_write, cvar, cvar, uses, 8),
                                           MPITCHECK_VERB(cvar_free, cvar, cvar, frees, 6),
                                           MPITCHECK_VERB(session_create, pvar, session, creates, 2),
                                           MPITCHECK_VERB(session_free, pvar, session, frees, 2),
                                           MPITCHECK_VERB(pvar_bind, pvar, pvar, creates, 9),
                                           MPITCHECK_VERB(pvar_start, pvar, pvar, uses, 7),
                                           MPITCHECK_VERB(pvar_stop, pvar, pvar, uses, 6),
                                           MPITCHECK_VERB(pvar_read, pvar, pvar, uses, 16),
                                           MPITCHECK_VERB(pvar_write, pvar, pvar, uses, 3),
                                           MPITCHECK_VERB(pvar_reset, pvar, pvar, uses, 3),
                                           MPITCHECK_VERB(pvar_readreset, pvar, pvar, uses, 3),
                                           MPITCHECK_VERB(pvar_all, pvar, session, uses, 4),
                                           MPITCHECK_VERB(pvar_foreign, pvar, pvar, uses, 2),
                                           MPITCHECK_VERB(pvar_compare, pvar, pvar, uses, 2),
                                           MPITCHECK_VERB(pvar_free, pvar, pvar, frees, 5),
                                           MPITCHECK_VERB(event_bind, event, event, creates, 6),
                                           MPITCHECK_VERB(event_listen, event, event, uses, 12),
                                           MPITCHECK_VERB(event_losses, event, event, uses, 7),
                                           MPITCHECK_VERB(event_hints, event, event, uses, 3),
                                           MPITCHECK_VERB(event_free, event, event, frees, 5)};
#undef MPITCHECK_VERB
    return all;
}

const VerbInfo& info_of(Verb verb)
{
    return verbs().at(static_cast<std::size_t>(verb));
}

bool Step::touches(int some_slot) const
{
    if (info_of(verb).pool == Pool::none)
        return false;
    const int distance = some_slot - slot;
    return stride == 0 ? distance == 0 : distance % stride == 0 && distance / stride >= 0 && distance / stride < times;
}

std::string text_of(const Steps& steps)
{
    std::string text;
    for (const Step& step : steps) {
        text.append(text.empty() ? "" : " ").append(info_of(step.verb).name);
        for (const Field& field : fields)
            if (step.*field.member != Step().*field.member)
                text.append(",").append(field.name).append("=").append(std::to_string(step.*field.member));
    }
    return text;
}

Steps parse_steps(std::string_view text)
{
    Steps steps;
    std::istringstream words{std::string(text)};
    for (std::string word; words >> word;)
        steps.push_back(parse_step(word));
    return steps;
}

Steps program_of(const Recipe& recipe, int ranks)
{
    if (!recipe.steps.empty())
        return parse_steps(recipe.steps);
    return recipe.tour.empty() ? generate(recipe.seed, recipe.length, ranks) : tour(recipe.tour);
}

} // namespace mpitcheck::explore
