#include "harness/cli/bug_files.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"
#include "harness/report/statement.hpp"
#include "harness/report/verdict_text.hpp"

#include <boost/algorithm/string/case_conv.hpp>

namespace mpitcheck {
namespace {

using markdown::literal;

constexpr const char* index_name = "README.md";
constexpr const char* index_title = "# Bugs that mpitcheck found\n";
constexpr std::size_t longest_name = 52;

/// Only the files that the index leads to, since the user may have put others there.
void remove_earlier_files(const fs::path& directory)
{
    const std::string index = read_file(directory / index_name);
    if (!index.starts_with(index_title))
        throw UsageError(
            fmt::format("--bugs {}: its {} is not from mpitcheck, and would be lost; name another directory",
                        directory.string(), index_name));
    for (const char* extension : {".md", ".c", ".F90"})
        for (const fs::path& file : files_in(directory, extension))
            if (index.find(fmt::format("]({})", file.filename().string())) != std::string::npos)
                fs::remove(file);
}

} // namespace

BugFiles::BugFiles(const fs::path& directory, std::size_t bug_count)
    : directory_(directory), digits_(std::max<std::size_t>(2, std::to_string(bug_count).size()))
{
    if (fs::exists(directory / index_name))
        remove_earlier_files(directory);
}

std::string BugFiles::next_name(const Bug& bug) const
{
    std::string name = fmt::format("{:0{}}", written_ + 1, digits_);
    for (const std::string& word : words_in(title_of(bug.lead()))) {
        if (name.size() + word.size() >= longest_name)
            break;
        name += '-' + boost::to_lower_copy(word);
    }
    return name;
}

void BugFiles::add(const Bug& bug, const Run& run, const Catalogue& catalogue, const Program& program)
{
    const std::string file = next_name(bug) + ".md";
    const std::string title = literal(title_of(bug.lead()));
    std::string text = fmt::format("# {}\n\n{}", title, as_markdown(explanation(bug, run, catalogue, program)));
    text.pop_back();
    replace_file(directory_ / file, text);
    if (!program.source.empty())
        replace_file(directory_ / program.file, program.source);
    const Finding& finding = bug.finding();
    const char* tried = program.shows ? "shows it" : "not confirmed";
    rows_.push_back({std::to_string(++written_), kind_of(bug), fmt::format("[{}]({})", title, file),
                     literal(catalogue.get(finding.rule).text),
                     program.source.empty() ? "none" : fmt::format("[{}]({})", tried, program.file),
                     literal((finding.known ? "Known. " : "") + history_of(finding))});
}

void BugFiles::end_library(const Run& run, const std::vector<Bug>& reported, const std::vector<Bug>& others)
{
    index_ += fmt::format("## {0}\n\n{0}: {1}.\n\n", literal(title_of(run.mpi)), literal(verdict_of(run)));
    for (const std::string& line : {count_of_bugs(reported), comparison_with_neighbours(reported, run)})
        index_ += line.empty() ? "" : literal(line) + ".\n\n";
    if (!rows_.empty())
        index_ += markdown::table({"No.", "Kind", "What happens", "What should hold", "Program", "History"},
                                  std::exchange(rows_, {}));
    std::vector<std::string> warnings, invalid_arguments;
    for (const Bug& bug : others) {
        if (bug.weight == Weight::invalid_argument)
            invalid_arguments.push_back(literal(invalid_argument_line(bug)));
        else
            warnings.push_back(literal(title_of(bug.lead())));
    }
    index_ += markdown::folded_list(about_warnings(warnings.size()), warnings) +
              markdown::folded_list(about_invalid_arguments(invalid_arguments.size()), invalid_arguments);
}

void BugFiles::write_index(const std::string& remarks) const
{
    std::string text = fmt::format("{}\n{} The worst bugs come first, and each file can be filed as it is.\n\n{}{}",
                                   index_title, statement_preface, index_,
                                   as_markdown({{.heading = "Not as expected", .code = split(trim(remarks), '\n')}}));
    text.pop_back();
    replace_file(directory_ / index_name, text);
}

} // namespace mpitcheck
