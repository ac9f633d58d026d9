#include "harness/report/html_parts.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck::html {
namespace {

/// A larger matrix is summed in blocks of ranks, which bounds the page and keeps every number legible.
constexpr std::size_t max_side = 32;
constexpr int shades = 5;

std::string heat_map(const std::string& name, const Grid& grid)
{
    std::size_t ranks = grid.size();
    for (const auto& row : grid)
        ranks = std::max(ranks, row.size());
    const std::size_t block = std::max<std::size_t>(1, (ranks + max_side - 1) / max_side);
    const std::size_t side = (ranks + block - 1) / block;
    // Exact for any count, and a sum cannot wrap.
    std::vector sums(side, std::vector<long double>(side));
    long double greatest = 0;
    for (std::size_t from = 0; from < grid.size(); ++from)
        for (std::size_t to = 0; to < grid[from].size(); ++to)
            greatest = std::max(greatest, sums[from / block][to / block] += grid[from][to]);
    if (greatest == 0)
        return fmt::format("<p class=empty>{}: all zero</p>", escaped(name));

    const auto label = [&](std::size_t i) {
        const std::size_t last = std::min(ranks, (i + 1) * block) - 1;
        return last == i * block ? std::to_string(last) : fmt::format("{}-{}", i * block, last);
    };
    std::string text = fmt::format("<table class=heat><caption>{}{}</caption><tr><td>", escaped(name),
                                   block > 1 ? fmt::format(", summed in blocks of {} ranks", block) : "");
    for (std::size_t to = 0; to < side; ++to)
        text += fmt::format("<th scope=col>{}", label(to));
    for (std::size_t from = 0; from < side; ++from) {
        text += fmt::format("<tr><th scope=row>{}", label(from));
        for (const long double sum : sums[from])
            text += fmt::format("<td class=h{}>{:.0f}",
                                sum == 0 ? 0 : std::min(shades, 1 + static_cast<int>(sum / greatest * shades)), sum);
    }
    return text + "</table>\n";
}

std::string fold(const MatrixSet& set, bool open)
{
    std::string text = fmt::format("<details{}><summary>{}</summary>", open ? " open" : "", escaped(set.title));
    for (const std::string& note : set.notes)
        text += fmt::format("<p>{}</p>", escaped(note));
    text += "<div class=maps>";
    for (const auto& [name, grid] : set.matrices)
        text += heat_map(name, grid);
    return text + "</div></details>\n";
}

} // namespace

std::string heat_maps(const Results& results, const std::vector<MatrixSet>& profiles)
{
    std::string text;
    for (const MatrixSet& profile : profiles)
        text += fold(profile, true);
    for (const Run& run : results.runs) {
        std::vector<MatrixSet> sets;
        for (const CaseResult& result : run.cases) {
            MatrixSet set;
            for (const Value& value : result.values)
                if (const Grid* grid = std::get_if<Grid>(&value.value))
                    if (std::ranges::count(set.matrices, std::pair{value.name, *grid}) == 0)
                        set.matrices.emplace_back(value.name, *grid);
            if (set.matrices.empty())
                continue;
            set.title = fmt::format("{} ({})", title_of(result, run), name_of(result.status));
            sets.push_back(std::move(set));
        }
        if (sets.empty())
            continue;
        const bool few = sets.size() <= 4;
        text += fmt::format("<details{}><summary>{}: {}</summary>", few ? " open" : "", escaped(title_of(run.mpi)),
                            counted(sets.size(), "case"));
        for (const MatrixSet& set : sets)
            text += fold(set, few);
        text += "</details>\n";
    }
    return text.empty() ? ""
                        : "<section id=traffic><h2>Traffic matrices</h2><p>A row is the rank that recorded the "
                          "traffic, a column its peer. Darker is more.</p>\n" +
                              text + "</section>\n";
}

} // namespace mpitcheck::html
