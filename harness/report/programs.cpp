#include "harness/report/programs.hpp"

#include "harness/model/error.hpp"
#include "harness/model/format.hpp"
#include "harness/model/text.hpp"

#include <boost/algorithm/string/replace.hpp>

namespace mpitcheck {
namespace {

/// `words` are settings, then ./PROGRAM and at most one argument. False if they are not.
bool read_command(const std::vector<std::string>& words, Reproducer& reproducer)
{
    for (const std::string& word : words) {
        if (!reproducer.file.empty())
            reproducer.argument = word;
        else if (word.starts_with("./"))
            reproducer.file = word.substr(2);
        else
            reproducer.env[word.substr(0, word.find('='))] = word.substr(word.find('=') + 1);
    }
    return !reproducer.file.empty();
}

/// Puts `filler` between a star and a slash, in either order.
std::string keep_apart(const std::string& text, const std::string& filler)
{
    return boost::replace_all_copy(boost::replace_all_copy(text, "*/", "*" + filler + "/"), "/*", "/" + filler + "*");
}

bool stands_for(const Reproducer& reproducer, const Cause& cause)
{
    const Finding& finding = *cause.finding;
    return (glob_match(reproducer.rule, finding.rule) || released_rule_id(reproducer.rule) == finding.rule) &&
           glob_match(reproducer.call, finding.call) && glob_match(reproducer.actual, finding.actual) &&
           glob_match(reproducer.case_pattern, cause.cases.front()->id);
}

} // namespace

std::vector<Reproducer> load_reproducers(const fs::path& directory)
{
    const fs::path index = directory / "index.tsv";
    std::vector<Reproducer> reproducers;
    if (!fs::exists(index))
        return reproducers;
    const std::vector<std::string> lines = split(trim(read_file(index)), '\n');
    for (std::size_t i = 1; i < lines.size(); ++i) {
        std::vector<std::string> cells = split(lines[i], '\t');
        const bool is_whole = cells.size() == 6 && parse_integer(cells[4]);
        cells.resize(6);
        Reproducer row{.rule = cells[0], .call = cells[1], .actual = cells[2], .case_pattern = cells[3]};
        if (!is_whole || !read_command(split(cells[5], ' '), row))
            throw UsageError(fmt::format("{}:{}: expected rule, call, actual, case, ranks and a command with ./PROGRAM",
                                         index.string(), i + 1));
        row.ranks = std::stoi(cells[4]);
        row.file += fs::exists(directory / (row.file + ".F90")) ? ".F90" : ".c";
        row.source = read_file(directory / row.file);
        reproducers.push_back(std::move(row));
    }
    return reproducers;
}

const Reproducer* reproducer_of(const Bug& bug, const std::vector<Reproducer>& reproducers)
{
    for (const Cause& cause : bug.causes)
        for (const Reproducer& reproducer : reproducers)
            if (stands_for(reproducer, cause))
                return &reproducer;
    return nullptr;
}

Program c_program(const std::string& name, const std::string& source, const std::string& about, int ranks,
                  const std::vector<std::string>& rank_command)
{
    const bool has_threads = source.find("<pthread.h>") != std::string::npos;
    Program program{.file = name + ".c",
                    .commands = {fmt::format("mpicc {0}.c {1}-o {0}", name, has_threads ? "-pthread " : ""),
                                 fmt::format("mpiexec -n {} {}", ranks, typed_command(rank_command))}};
    // Neither may end the comment. A word with a star is in quotes, where a pair of quotes changes nothing.
    std::vector<std::string> lines{keep_apart(printable(about), " ")};
    for (const std::string& command : program.commands)
        lines.push_back("    " + keep_apart(command, "''"));
    lines.emplace_back("Exits with 0 on the right outcome, and with 77 where it cannot try. Made by mpitcheck.");
    program.source = fmt::format("/* {} */\n{}", join(lines, "\n   "), source);
    return program;
}

std::string source_with_argument(const Reproducer& reproducer)
{
    constexpr std::string_view ahead_of_default = "argv[1] : \"";
    std::string source = reproducer.source;
    if (const std::size_t found = source.find(ahead_of_default); found != std::string::npos) {
        const std::size_t start = found + ahead_of_default.size();
        source.replace(start, source.find('"', start) - start, reproducer.argument);
    }
    return source;
}

Program shipped_program(const Reproducer& reproducer, const std::string& name, const std::string& about,
                        std::vector<std::string> rank_command)
{
    if (reproducer.file.ends_with(".F90"))
        return {.file = name + ".F90",
                .source = reproducer.source,
                .commands = {fmt::format("mpifort {}.F90", name), fmt::format("mpifort -DTWIN {}.F90", name)},
                .outcome = "not tried; with the fault, the first command succeeds and the second fails"};
    if (rank_command.empty()) {
        for (const auto& [variable, value] : reproducer.env)
            rank_command.push_back(fmt::format("{}={}", variable, value));
        if (!rank_command.empty())
            rank_command.insert(rank_command.begin(), "env");
        rank_command.push_back("./" + name);
    }
    Program program = c_program(name, source_with_argument(reproducer), about, reproducer.ranks, rank_command);
    program.outcome = "written for this kind of fault, and not tried on this library";
    return program;
}

} // namespace mpitcheck
