#include "plugins/netcdf-parallel/choices.hpp"

#include <algorithm>
#include <array>
#include <bitset>

namespace mpitcheck::io {
namespace {

constexpr std::size_t choice_count = 7;
constexpr std::size_t most_values = 8;

/// The values of each choice, in the order of Combination's members and of each enumeration.
const std::array<std::vector<const char*>, choice_count> value_names{{
    {"collective", "independent"},
    {"fixed", "record"},
    {"slabs", "blocks", "strides", "appends"},
    {"all_busy", "first_idle", "last_idle"},
    {"world", "reversed", "cartesian"},
    {"no_hints", "buffering", "no_buffering", "few_aggregators", "sieving", "no_sieving", "site_hints", "no_indep_rw"},
    {"plain", "sync", "reported_hints"},
}};

using Values = std::array<std::size_t, choice_count>;

Values values_in(const Combination& it)
{
    const auto number = [](auto value) { return static_cast<std::size_t>(value); };
    return {number(it.access),       number(it.variable), number(it.layout),  number(it.idle),
            number(it.communicator), number(it.tuning),   number(it.sequence)};
}

Combination combination_of(const Values& values)
{
    return {static_cast<Access>(values[0]),  static_cast<Variable>(values[1]),     static_cast<Layout>(values[2]),
            static_cast<Idle>(values[3]),    static_cast<Communicator>(values[4]), static_cast<Tuning>(values[5]),
            static_cast<Sequence>(values[6])};
}

/// Counts on like an odometer. False once it is back at the start.
bool advance(Values& values)
{
    for (std::size_t choice = 0; choice < choice_count; ++choice) {
        if (++values[choice] < value_names[choice].size())
            return true;
        values[choice] = 0;
    }
    return false;
}

/// One bit for each thing that is to be covered: a value, or a pair of values.
using Features = std::bitset<choice_count*(choice_count - 1) / 2 * most_values * most_values>;

Features single_values(const Combination& combination)
{
    const Values values = values_in(combination);
    Features features;
    for (std::size_t choice = 0; choice < choice_count; ++choice)
        features.set(choice * most_values + values[choice]);
    return features;
}

Features pairs_of_values(const Combination& combination)
{
    const Values values = values_in(combination);
    Features features;
    std::size_t pair = 0;
    for (std::size_t first = 0; first < choice_count; ++first)
        for (std::size_t second = first + 1; second < choice_count; ++second)
            features.set((pair++ * most_values + values[first]) * most_values + values[second]);
    return features;
}

/// Takes the candidate that covers the most of what is left, until nothing is.
std::vector<Combination> cover(const std::vector<Combination>& candidates, Features (*features_of)(const Combination&))
{
    std::vector<Features> features;
    Features uncovered;
    for (const Combination& candidate : candidates)
        uncovered |= features.emplace_back(features_of(candidate));
    std::vector<Combination> chosen;
    while (uncovered.any()) {
        std::vector<std::size_t> gains;
        gains.reserve(features.size());
        for (const Features& own : features)
            gains.push_back((own & uncovered).count());
        const std::size_t best = std::ranges::max_element(gains) - gains.begin();
        chosen.push_back(candidates[best]);
        uncovered &= ~features[best];
    }
    return chosen;
}

} // namespace

std::string name_of(const Combination& combination)
{
    const Values values = values_in(combination);
    std::string name;
    for (std::size_t choice = 0; choice < choice_count; ++choice)
        name.append(choice == 0 ? "" : "/").append(value_names[choice].at(values[choice]));
    return name;
}

std::vector<Combination> all_combinations(bool with_site_hints)
{
    std::vector<Combination> all;
    Values values{};
    do {
        const Combination combination = combination_of(values);
        const bool breaks_promise =
            combination.tuning == Tuning::no_indep_rw && combination.access == Access::independent;
        if (!breaks_promise && (with_site_hints || combination.tuning != Tuning::site))
            all.push_back(combination);
    } while (advance(values));
    return all;
}

std::vector<Combination> covering_pairs(bool with_site_hints)
{
    return cover(all_combinations(with_site_hints), pairs_of_values);
}

std::vector<Combination> covering_values(std::vector<Combination> combinations, std::size_t variation)
{
    constexpr std::size_t spacing = 5;
    const auto first = static_cast<std::ptrdiff_t>(variation * spacing % combinations.size());
    std::rotate(combinations.begin(), combinations.begin() + first, combinations.end());
    return cover(combinations, single_values);
}

} // namespace mpitcheck::io
