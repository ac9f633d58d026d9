// The first screen of the page, for a reader who does not know the rules.
#include "harness/report/html_parts.hpp"
#include "harness/report/verdict_text.hpp"

#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck::html {
namespace {

/// How many lines of causes all libraries together get, so that they fit one screen.
constexpr std::size_t lines_of_causes = 24, most_lines = 10;

struct Area {
    const char* title;
    std::vector<std::string> rules; ///< patterns; a rule belongs to the first area that has it
};

const std::vector<Area> areas{{"Start and end", {"init.*"}},
                              {"Control variables", {"cvar.*"}},
                              {"Perform&shy;ance variables", {"pvar.*"}},
                              {"Cate&shy;gories", {"category.*"}},
                              {"Events", {"event.*", "source.*"}},
                              {"Threads", {"threads.*"}},
                              {"Profiling", {"pmpi.*", "abi.*"}},
                              {"Strings, types, errors", {"*"}}};

std::size_t count_in(const Area& area, const std::vector<std::string>& ids)
{
    return std::ranges::count_if(ids, [&](const std::string& id) {
        return &*std::ranges::find_if(areas, [&](const Area& it) { return glob_match_any(it.rules, id); }) == &area;
    });
}

std::string bar(const Area& area, const RuleTally& must)
{
    const std::size_t broken = count_in(area, must.broken);
    const std::size_t held = count_in(area, must.held);
    const std::size_t unchecked = count_in(area, must.not_exercised);
    if (broken + held + unchecked == 0)
        return "<td class=area><small>no rules</small>";
    const std::string caption = broken > 0 ? fmt::format("<b>{} broken</b>", broken)
                                : held > 0 ? fmt::format("{} of {} held", held, held + unchecked)
                                           : "unchecked";
    return fmt::format("<td class=area><div class=bar role=img title='{0} broken, {1} held, {2} not checked'>"
                       "<i class=broken style='flex:{0}'></i><i class=held style='flex:{1}'></i>"
                       "<i class=unchecked style='flex:{2}'></i></div><small>{3}</small>",
                       broken, held, unchecked, caption);
}

/// The baseline's words for a known cause; for a new one, what happened and what the rule wants.
std::string in_plain_words(const Cause& cause, const Catalogue& catalogue)
{
    Finding finding = *cause.finding;
    finding.detail.clear();
    std::string words = !finding.cause.empty() ? finding.cause + "." : finding.reason;
    if (words.empty() || words.starts_with("Not looked into"))
        words = fmt::format("{}. {}", sentence_of(finding), catalogue.get(finding.rule).text);
    words.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(words.front())));
    return words;
}

/// Of the failures, each once: new ones first, then crashes and hangs, then those under the standard's rules.
std::vector<std::string> cause_items(const Run& run, const Catalogue& catalogue)
{
    std::vector<Cause> causes = causes_of(run);
    std::ranges::stable_sort(causes, {}, [](const Cause& cause) {
        const Finding& it = *cause.finding;
        return std::tuple(it.known, it.level != Level::must, it.kind == Kind::wrong);
    });
    std::set<std::string> told;
    std::vector<std::string> items;
    for (const Cause& cause : causes) {
        const Finding& finding = *cause.finding;
        const std::string words = in_plain_words(cause, catalogue);
        if (!finding.failing() || !told.insert(words).second)
            continue;
        const char* kind = finding.kind == Kind::crash ? "Crash" : finding.kind == Kind::timeout ? "Hang" : "Wrong";
        items.push_back(fmt::format("<li title='{0}'>{1}<span class=tag>{2}</span> {0}", escaped(words),
                                    finding.known ? "" : "<span class='tag new'>New</span> ", kind));
    }
    return items;
}

std::string cause_list(std::vector<std::string> items, std::size_t room)
{
    if (items.empty())
        return "None";
    if (items.size() <= room)
        return "<ul>" + join(items, "") + "</ul>";
    const std::vector<std::string> rest(items.begin() + static_cast<std::ptrdiff_t>(room), items.end());
    items.resize(room);
    return fmt::format("<ul>{}</ul><details><summary>and {} more</summary><ul>{}</ul></details>", join(items, ""),
                       rest.size(), join(rest, ""));
}

std::string standing(const Run& run, const Results& results)
{
    const std::string verdict = verdict_of(run);
    const char* kind = !run.must.broken.empty() ? "fails" : verdict.starts_with("conforms") ? "conforms" : "open";
    const std::string surprises = surprises_of(run, results);
    return fmt::format("<b>{}</b><span class={}>{}</span><small>{}</small>", escaped(title_of(run.mpi)), kind,
                       escaped(verdict.substr(0, verdict.rfind(": ", verdict.rfind(" must rule")))),
                       surprises == nothing_unexpected ? surprises : "<b>" + surprises + "</b>");
}

} // namespace

std::string overview(const Results& results, const Catalogue& catalogue)
{
    std::string text = "<section id=overview><p>Do these MPI libraries give tools, such as profilers and tuners, what "
                       "the MPI standard promises? Each bar stands for the standard's requirements in one area: "
                       "<i class='key broken'></i> broken, <i class='key held'></i> held, or "
                       "<i class='key unchecked'></i> not checked, since the library lacks the feature or the run "
                       "left it out.</p>";
    for (const std::string& reason : results.incomplete)
        text += fmt::format("<p><b>Incomplete:</b> {}</p>", escaped(reason));
    text += "<table><thead><tr><th scope=col class=library>Library and verdict<th scope=col>What goes wrong";
    for (const Area& area : areas)
        text += fmt::format("<th scope=col class=area>{}", area.title);
    text += "</thead>\n";
    const std::size_t room = std::clamp<std::size_t>(lines_of_causes / results.runs.size(), 2, most_lines);
    for (const Run& run : results.runs) {
        text += fmt::format("<tr><th scope=row>{}<td>{}", standing(run, results),
                            cause_list(cause_items(run, catalogue), room));
        for (const Area& area : areas)
            text += bar(area, run.must);
        text += '\n';
    }
    return text + "</table></section>\n";
}

} // namespace mpitcheck::html
