#include "harness/reproduce/loops.hpp"

#include "harness/model/format.hpp"

namespace mpitcheck::reproduce {
namespace {

constexpr std::size_t longest_period = 8, least_rounds = 4;

bool continues(const Spelled& first, const Spelled& second, const Spelled& later, int round)
{
    if (later.pattern != first.pattern || second.pattern != first.pattern)
        return false;
    for (std::size_t i = 0; i < first.names.size(); ++i) {
        const int stride = second.names[i].number - first.names[i].number;
        if (later.names[i] != ObjectName{first.names[i].sort, first.names[i].number + round * stride})
            return false;
    }
    return true;
}

std::string subscript(int first, int stride)
{
    if (stride == 0)
        return std::to_string(first);
    return fmt::format("{} {} {}i", first, stride > 0 ? '+' : '-',
                       std::abs(stride) == 1 ? "" : fmt::format("{} * ", std::abs(stride)));
}

} // namespace

Loops::Loops(const std::vector<Spelled>& statements, std::set<Sort> arrays)
    : statements_(statements), arrays_(std::move(arrays))
{
    for (std::size_t first = 0; first < statements.size(); first += loops_.back().period * loops_.back().rounds) {
        Loop best{first, 1, 1};
        for (std::size_t period = 1; period <= longest_period; ++period)
            if (const std::size_t rounds = rounds_at(first, period);
                rounds >= least_rounds && rounds * period > best.rounds * best.period)
                best = {first, period, rounds};
        loops_.push_back(best);
        for (std::size_t at = first; best.rounds > 1 && at < first + best.period; ++at)
            for (std::size_t i = 0; i < statements[at].names.size(); ++i)
                if (statements[at].names[i] != statements[at + best.period].names[i])
                    arrays_.insert(statements[at].names[i].sort);
    }
}

std::size_t Loops::rounds_at(std::size_t first, std::size_t period) const
{
    std::size_t rounds = 1;
    for (; first + (rounds + 1) * period <= statements_.size(); ++rounds)
        for (std::size_t at = first; at < first + period; ++at)
            if (!continues(statements_[at], statements_[at + period], statements_[at + rounds * period],
                           static_cast<int>(rounds)))
                return rounds;
    return rounds;
}

std::string Loops::text_of(const Spelled& statement, const Spelled& in_next_round) const
{
    std::string text;
    std::size_t next = 0;
    for (const char letter : statement.pattern) {
        if (letter != '@' || next == statement.names.size()) {
            text += letter;
            continue;
        }
        const ObjectName name = statement.names[next];
        const int stride = in_next_round.names[next++].number - name.number;
        text += arrays_.contains(name.sort)
                    ? fmt::format("{}s[{}]", info_of(name.sort).stem, subscript(name.number, stride))
                    : name.text();
    }
    return text;
}

std::vector<std::string> Loops::lines() const
{
    std::vector<std::string> lines;
    for (const auto [first, period, rounds] : loops_) {
        if (rounds == 1) {
            lines.push_back(text_of(statements_[first]));
            continue;
        }
        lines.push_back(fmt::format("for (int i = 0; i < {}; ++i){}", rounds, period > 1 ? " {" : ""));
        for (std::size_t at = first; at < first + period; ++at)
            lines.push_back("    " + text_of(statements_[at], statements_[at + period]));
        if (period > 1)
            lines.emplace_back("}");
    }
    return lines;
}

} // namespace mpitcheck::reproduce
