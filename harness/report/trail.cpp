#include "harness/report/trail.hpp"

#include "harness/model/order.hpp"
#include "harness/model/text.hpp"

#include <algorithm>
#include <cctype>
#include <set>

namespace mpitcheck {
namespace {

/// Such as "session1" and "handle2", in their order.
std::vector<std::string> handles_in(const std::string& line)
{
    std::vector<std::string> handles;
    for (const std::string& word : words_in(line, "_"))
        if (std::islower(static_cast<unsigned char>(word.front())) != 0 &&
            std::isdigit(static_cast<unsigned char>(word.back())) != 0)
            handles.push_back(word);
    return handles;
}

bool makes(const std::string& line, const std::string& handle)
{
    return glob_match_any({"*&" + handle + "[,)]*", "MPI_* " + handle + " = MPI_*"}, line);
}

bool opens_or_closes(const std::string& line)
{
    return std::ranges::count(order_steps, std::string_view(line).substr(0, line.find('(')), &OrderStep::function) > 0;
}

} // namespace

std::vector<std::string> calls_that_matter(const Finding& finding)
{
    // A generated program has been shortened to what matters.
    if (finding.trail.empty() || finding.step > 0)
        return finding.trail;
    const std::vector<std::string> own = handles_in(finding.trail.back());
    std::set<std::string> wanted(own.begin(), own.end());
    std::vector<std::string> kept{finding.trail.back()};
    for (auto line = finding.trail.rbegin() + 1; line != finding.trail.rend(); ++line) {
        const std::vector<std::string> handles = handles_in(*line);
        const bool makes_one = std::ranges::any_of(wanted, [&](const std::string& it) { return makes(*line, it); });
        const bool works_on_it =
            !own.empty() && std::ranges::count(handles, own.back()) > 0 && line->ends_with("= MPI_SUCCESS");
        if (!makes_one && !works_on_it && !opens_or_closes(*line) && !line->ends_with("did not return"))
            continue;
        wanted.insert(handles.begin(), handles.end());
        kept.insert(kept.begin(), *line);
    }
    return kept;
}

} // namespace mpitcheck
