#include "harness/options/options.hpp"

#include "harness/model/error.hpp"
#include "harness/model/files.hpp"
#include "harness/model/text.hpp"

#include <cstring>
#include <iostream>

#include <CLI/CLI.hpp>
#include <fcntl.h>

namespace mpitcheck {
namespace {

int checked_integer(const std::string& name, const std::string& word, int least, int greatest)
{
    const std::optional<std::int64_t> number = parse_integer(trim(word));
    if (!number || *number < least || *number > greatest)
        throw UsageError(name + " '" + word + "': expected a whole number from " + std::to_string(least) + " to " +
                         std::to_string(greatest));
    return static_cast<int>(*number);
}

void check_choice(const std::string& name, const std::string& word, const std::vector<std::string>& choices)
{
    if (std::ranges::find(choices, word) == choices.end())
        throw UsageError(name + " '" + word + "': expected " + join(choices, ", ") + suggestion(word, choices));
}

/// Every option is read as words, which keeps CLI11's conversion templates out of the build.
CLI::Option* add(CLI::App& app, const std::string& name, const std::string& kind, const std::string& help, bool many,
                 const std::function<void(const std::string&)>& take)
{
    const auto take_all = [take](const CLI::results_t& words) {
        for (const std::string& word : words)
            take(word);
        return true;
    };
    CLI::Option* option = app.add_option(name, CLI::callback_t(take_all), help)->type_name(kind)->type_size(1);
    if (many && name.starts_with('-'))
        return option->expected(1)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    return many ? option->expected(1, -1)->allow_extra_args() : option->expected(1);
}

/// CLI11 names an unknown word, but suggests nothing.
std::string hint_for(const CLI::App& app)
{
    const CLI::App& used = app.get_subcommands().empty() ? app : *app.get_subcommands().front();
    if (used.remaining().empty())
        return "";
    const std::string word = used.remaining().front();
    std::vector<std::string> names;
    for (const CLI::Option* option : used.get_options())
        if (word.starts_with('-') && option->nonpositional())
            names.push_back(option->get_name());
    for (const CLI::App* subcommand : used.get_subcommands([](const CLI::App*) { return true; }))
        names.push_back(subcommand->get_name());
    return "unexpected '" + word + "'" + suggestion(word, names);
}

/// Otherwise the next file that is opened would get a closed one's number, and with it whatever is printed.
void open_standard_descriptors()
{
    for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

std::string examples_of(const std::string& lines)
{
    return "Examples:\n  " + join(split(lines, '\n'), "\n  ");
}

int parse_and_run(CLI::App& app, std::vector<std::string> words, const Action& action)
{
    open_standard_descriptors();
    const auto complain = [&](const std::string& message, int code) {
        std::cerr << app.get_name() + ": " + printable(message) + '\n';
        return code;
    };
    try {
        app.set_version_flag("--version", std::string("mpitcheck ") + PACKAGE_VERSION);
        std::ranges::reverse(words);
        app.parse(words);
        return action();
    } catch (const CLI::Success& request) {
        return app.exit(request);
    } catch (const CLI::ParseError& error) {
        const std::string hint = hint_for(app);
        return complain(hint.empty() ? std::string(error.what()) + "; see --help" : hint, exit_usage);
    } catch (const UsageError& error) {
        return complain(error.what(), exit_usage);
    } catch (const std::bad_alloc&) {
        return complain("out of memory; see whether a limit such as `ulimit -v` is too low", exit_unjudged);
    } catch (const std::exception& error) {
        return complain(error.what(), exit_unjudged);
    }
}

} // namespace

void Options::flag(const std::string& name, bool& value, const std::string& help)
{
    app_.add_flag_callback(
        name, [&value] { value = true; }, help);
}

void Options::text(const std::string& name, const char* kind, std::string& value, const std::string& help)
{
    add(app_, name, kind, help, false, [&value, name](const std::string& word) {
        if (word.empty())
            throw UsageError(name + " is empty");
        value = word;
    });
}

void Options::texts(const std::string& name, const char* kind, std::vector<std::string>& values,
                    const std::string& help)
{
    add(app_, name, kind, help, true, [&values](const std::string& word) { values.push_back(word); });
}

void Options::choice(const std::string& name, const std::vector<std::string>& choices, std::string& value,
                     const std::string& help)
{
    add(app_, name, join(choices, "|"), help, false, [&value, name, choices](const std::string& word) {
        check_choice(name, word, choices);
        value = word;
    });
}

void Options::integer(const std::string& name, int least, int greatest, std::optional<int>& value,
                      const std::string& help)
{
    add(app_, name, "N", help, false,
        [=, &value](const std::string& word) { value = checked_integer(name, word, least, greatest); });
}

void Options::integers(const std::string& name, int least, int greatest, std::vector<int>& values,
                       const std::string& help)
{
    add(app_, name, "N[,N]...", help, true, [=, &values](const std::string& word) {
        for (const std::string& part : word.empty() ? std::vector{word} : split(word, ','))
            values.push_back(checked_integer(name, part, least, greatest));
    });
}

void Options::number(const std::string& name, const char* kind, double least, double greatest,
                     std::optional<double>& value, const std::string& help)
{
    add(app_, name, kind, help, false, [=, &value](const std::string& word) {
        char* end = nullptr;
        value = std::strtod(word.c_str(), &end);
        std::ostringstream range;
        range << least << " to " << greatest;
        if (word.empty() || *end != '\0' || !(*value >= least && *value <= greatest))
            throw UsageError(name + " '" + word + "': expected a number from " + range.str());
    });
}

void Options::take_words_after_dashes(std::vector<std::string>& words) const
{
    const auto dashes = std::ranges::find(words, "--");
    if (!after_dashes_ || dashes == words.end())
        return;
    after_dashes_->assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
}

void Options::colour(bool& value, bool on_terminal)
{
    const auto setting = [](const char* name) { return std::string(std::getenv(name) ? std::getenv(name) : ""); };
    const bool suits = on_terminal && setting("NO_COLOR").empty() && setting("TERM") != "dumb";
    value = suits;
    add(app_, "--color", "auto|always|never", "Colour the summary (default: on a terminal, unless NO_COLOR is set)",
        false, [&value, suits](const std::string& word) {
            check_choice("--color", word, {"auto", "always", "never"});
            value = word == "auto" ? suits : word == "always";
        });
}

void Options::require(const std::string& name)
{
    app_.get_option(name)->required();
}

void Options::exclusive(const std::string& one, const std::string& other)
{
    app_.get_option(one)->excludes(app_.get_option(other));
}

void Options::hide(const std::string& name)
{
    app_.get_option(name)->group("");
}

int run_program(const char* name, const char* summary, const std::vector<Subcommand>& subcommands, int argc,
                char** argv)
{
    CLI::App app(summary, name);
    app.require_subcommand(1);
    std::map<std::string, Action> actions;
    std::vector<std::string> words(argv + 1, argv + argc);
    for (const Subcommand& subcommand : subcommands) {
        Options options(
            *app.add_subcommand(subcommand.name, subcommand.summary)->footer(examples_of(subcommand.examples)));
        actions[subcommand.name] = subcommand.declare(options);
        if (!words.empty() && words.front() == subcommand.name)
            options.take_words_after_dashes(words);
    }
    app.footer(examples_of(std::string(subcommands.front().examples) + "\n" + name + " help SUBCOMMAND"));
    const Action chosen = [&] { return actions.at(app.get_subcommands().front()->get_name())(); };
    // A script that has lost its subcommand must not pass for a run.
    if (words.empty()) {
        parse_and_run(app, {"--help"}, chosen);
        return exit_usage;
    }
    if (words.front() == "help") {
        words.erase(words.begin());
        if (words.empty() || actions.contains(words.front()))
            words.emplace_back("--help");
    }
    return parse_and_run(app, words, chosen);
}

int run_program(const Subcommand& program, int argc, char** argv)
{
    CLI::App app(program.summary, program.name);
    app.footer(examples_of(program.examples));
    Options options(app);
    return parse_and_run(app, {argv + 1, argv + argc}, program.declare(options));
}

void print(std::string_view text)
{
    if (!write_all(STDOUT_FILENO, text) && errno != EPIPE)
        throw HarnessError(std::string("cannot write to standard output: ") + std::strerror(errno));
}

} // namespace mpitcheck
