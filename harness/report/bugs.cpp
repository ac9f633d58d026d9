#include "harness/report/bugs.hpp"

#include "harness/model/exploring.hpp"
#include "harness/model/format.hpp"
#include "harness/model/order.hpp"
#include "harness/model/text.hpp"

#include <algorithm>

namespace mpitcheck {
namespace {

constexpr std::size_t longest_order_in_title = 6;

Weight weight_of(const Finding& finding)
{
    if (finding.level == Level::robustness)
        return Weight::invalid_argument;
    return finding.failing() ? Weight::failure : Weight::warning;
}

Harm harm_of(const Finding& finding, const Catalogue& catalogue)
{
    // A case outlives the death of a process that it has started, such as one that reads the message queues.
    if (finding.kind != Kind::wrong || finding.actual.starts_with("SIG"))
        return Harm::death;
    if (finding.is_return_code())
        return Harm::wrong_code;
    const bool needs_a_compiler = glob_match_any({"* probe*", "*compiler*"}, catalogue.get(finding.rule).needs);
    return finding.call.empty() && needs_a_compiler ? Harm::header : Harm::wrong_data;
}

/// Among equally bad ones, the one that takes the least to bring about comes first.
auto place_in_bug(const Cause& cause, const Catalogue& catalogue)
{
    const Finding& finding = *cause.finding;
    const bool is_death = finding.kind != Kind::wrong;
    return std::tuple(weight_of(finding), finding.known, !finding.neighbour.empty(), harm_of(finding, catalogue),
                      finding.level != Level::must, finding.actual != "MPI_SUCCESS",
                      cause.cases.front()->id == explorer_case, is_death && !cause.subjects.empty(),
                      is_death ? finding.order.size() : 0,
                      is_death && finding.order.find_first_of("IS") != std::string::npos);
}

/// What tells this finding from the same outcome elsewhere, if its subject does not.
std::string circumstances_of(const Finding& finding)
{
    if (!finding.output.empty())
        return fmt::format(" ({}{}{})", finding.output, finding.state.empty() ? "" : ", ", finding.state);
    // A rule that wants a refusal is named for what is to be refused, such as pvar.handle.wrong-session.
    if (finding.is_return_code() && finding.expected.starts_with("MPI_T_ERR_") && finding.level == Level::must)
        return fmt::format(" ({})", join(split(finding.rule.substr(finding.rule.rfind('.') + 1), '-'), " "));
    // Many cases use a session in passing.
    const char* closings = finding.rule.starts_with("init.") ? "tFs" : "tF";
    const bool has_closed = finding.order.find_first_of(closings) != std::string::npos;
    if (finding.kind != Kind::wrong && has_closed && finding.order.size() <= longest_order_in_title)
        return " after " + calls_before(finding);
    return "";
}

/// Which part of the library a finding is about, if no call tells.
std::string part_of(const Finding& finding)
{
    static const std::map<std::string, std::string> parts{{"io", "MPI-IO, "},
                                                          {"monitoring", "Monitoring, "},
                                                          {"mpir", "MPIR, "},
                                                          {"msgq", "Message queues for debuggers, "},
                                                          {"spc", "SPC counters, "}};
    const auto part = parts.find(finding.rule.substr(0, finding.rule.find('.')));
    return part == parts.end() ? "" : part->second;
}

std::string what_happened(const Cause& cause)
{
    Finding brief = *cause.finding;
    brief.detail.clear();
    std::string sentence = sentence_of(brief) + printable(circumstances_of(brief));
    const std::string& id = cause.cases.front()->id;
    if (cause.subjects.empty() && brief.call.empty())
        return printable(
            fmt::format("{}{}: {}", part_of(brief), join(words_in(id.substr(id.rfind('/') + 1)), " "), sentence));
    if (cause.subjects.empty())
        return sentence;
    const std::string subjects = printable(subjects_of(cause));
    if (brief.call.empty() && brief.kind == Kind::wrong)
        return fmt::format("{}{}: {}", part_of(brief), subjects, sentence);
    return sentence + ", on " + subjects;
}

} // namespace

std::vector<Bug> bugs_of(const std::vector<Cause>& causes, const Catalogue& catalogue)
{
    std::vector<Bug> bugs;
    std::map<int, std::size_t> positions;
    for (const Cause& cause : causes) {
        const int number = cause.finding->bug;
        const std::size_t position = number == 0 ? bugs.size() : positions.emplace(number, bugs.size()).first->second;
        if (position == bugs.size())
            bugs.emplace_back();
        bugs[position].causes.push_back(cause);
    }
    for (Bug& bug : bugs) {
        std::ranges::stable_sort(bug.causes, {}, [&](const Cause& cause) { return place_in_bug(cause, catalogue); });
        bug.weight = weight_of(bug.finding());
        bug.harm = harm_of(bug.finding(), catalogue);
    }
    std::ranges::stable_sort(
        bugs, {}, [](const Bug& bug) { return std::tuple(bug.weight, bug.harm, bug.finding().level != Level::must); });
    return bugs;
}

std::vector<Bug> bugs_of(const Run& run, const Catalogue& catalogue)
{
    return bugs_of(causes_of(run), catalogue);
}

std::string title_of(const Cause& cause)
{
    const std::string transports = transports_of(cause);
    return what_happened(cause) + (transports.empty() ? "" : ", " + transports);
}

std::string kind_of(const Bug& bug)
{
    constexpr std::array kinds{"Crash", "Wrong data", "Wrong code", "Header"};
    return bug.finding().kind == Kind::timeout ? "Hang" : kinds.at(static_cast<std::size_t>(bug.harm));
}

std::string calls_before(const Finding& finding)
{
    std::string order = finding.order;
    const auto* const failed = std::ranges::find(order_steps, finding.call, &OrderStep::function);
    if (failed != order_steps.end() && order.ends_with(failed->letter) && finding.kind != Kind::wrong)
        order.pop_back();
    std::vector<std::string> calls;
    for (const char letter : order)
        if (const auto* const step = std::ranges::find(order_steps, letter, &OrderStep::letter);
            step != order_steps.end())
            calls.emplace_back(step->function);
    return join(calls, ", ");
}

std::string reason_of(const Bug& bug)
{
    const Finding& finding = bug.finding();
    if (finding.cause.empty())
        return finding.reason;
    std::string cause = finding.cause + ".";
    cause.front() = static_cast<char>(std::toupper(static_cast<unsigned char>(cause.front())));
    return cause == finding.reason ? cause : std::string(trim(cause + " " + finding.reason));
}

std::string history_of(const Finding& finding)
{
    const std::string neighbour = finding.neighbour.empty() ? "" : finding.neighbour + " has it too. ";
    const std::string fix = finding.fixed_in.empty() ? "" : fmt::format("Fixed upstream in {}.", finding.fixed_in);
    return std::string(trim(neighbour + fix));
}

std::string invalid_argument_line(const Bug& bug)
{
    return printable(fmt::format("{}: {}", bug.lead().cases.front()->id, title_of(bug.lead())));
}

std::string about_warnings(std::size_t count)
{
    return counted(count, "warning") + ", where no requirement is broken";
}

std::string about_invalid_arguments(std::size_t count)
{
    return counted(count, "warning") + " about invalid arguments, which a library need not detect";
}

std::string count_of_bugs(const std::vector<Bug>& bugs)
{
    constexpr std::array harms{"crashing or hanging in legal use", "with wrong data", "with a wrong return code",
                               "in a header or module"};
    std::map<Harm, std::size_t> counts;
    for (const Bug& bug : bugs)
        if (bug.weight == Weight::failure)
            ++counts[bug.harm];
    std::size_t total = 0;
    std::vector<std::string> parts;
    for (const auto& [harm, count] : counts) {
        total += count;
        parts.push_back(fmt::format("{} {}", count, harms.at(static_cast<std::size_t>(harm))));
    }
    return total == 0 ? "" : fmt::format("{}: {}", counted(total, "bug"), join(parts, ", "));
}

std::string comparison_with_neighbours(const std::vector<Bug>& bugs, const Run& run)
{
    std::size_t shared = 0;
    std::size_t others = 0;
    for (const Bug& bug : bugs)
        if (bug.weight == Weight::failure && !bug.finding().known)
            ++(bug.finding().neighbour.empty() ? others : shared);
    if (run.neighbours.empty() || shared + others == 0)
        return "";
    return printable(fmt::format("no baseline is shipped for this version: {} also in {}, and {} only in this one",
                                 counted(shared, "bug"), join(run.neighbours, " or "), others));
}

} // namespace mpitcheck
