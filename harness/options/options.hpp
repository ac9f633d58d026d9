// A narrow front for CLI11, so that only one file pays for compiling it.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace CLI {
class App;
}

namespace mpitcheck {

/// A `name` is "--flag", or a word in capitals for a positional argument. The variables must outlive the parse.
class Options {
public:
    explicit Options(CLI::App& app) : app_(app) {}

    void flag(const std::string& name, bool& value, const std::string& help);
    void text(const std::string& name, const char* kind, std::string& value, const std::string& help);
    /// A flag may be repeated; a positional takes all the remaining words.
    void texts(const std::string& name, const char* kind, std::vector<std::string>& values, const std::string& help);
    void choice(const std::string& name, const std::vector<std::string>& choices, std::string& value,
                const std::string& help);
    void integer(const std::string& name, int least, int greatest, std::optional<int>& value, const std::string& help);
    /// Separated by commas, or repeated.
    void integers(const std::string& name, int least, int greatest, std::vector<int>& values, const std::string& help);
    void number(const std::string& name, const char* kind, double least, double greatest, std::optional<double>& value,
                const std::string& help);

    /// All that follows `--` goes there, and to no positional argument.
    void words_after_dashes(std::vector<std::string>& values) { after_dashes_ = &values; }
    /// Moves those out of the command line, if they are declared.
    void take_words_after_dashes(std::vector<std::string>& words) const;

    /// Declares --color, and sets `value` by it, by NO_COLOR and by whether standard output is a terminal.
    void colour(bool& value, bool on_terminal);

    void require(const std::string& name);
    void exclusive(const std::string& one, const std::string& other);
    void hide(const std::string& name);

private:
    CLI::App& app_;
    std::vector<std::string>* after_dashes_ = nullptr;
};

/// Declares a command's options, and returns what to do once they are parsed. That returns the exit code.
using Action = std::function<int()>;
using Declaration = Action (*)(Options&);

struct Subcommand {
    const char* name;
    const char* summary;
    Declaration declare;
    const char* examples; ///< command lines, one on each line
};

/// Parses and runs. A UsageError becomes its message and exit code 2, any other exception exit code 3.
int run_program(const char* name, const char* summary, const std::vector<Subcommand>& subcommands, int argc,
                char** argv);
int run_program(const Subcommand& program, int argc, char** argv);

/// Throws HarnessError if standard output does not take it, as on a full disk.
void print(std::string_view text);

} // namespace mpitcheck
