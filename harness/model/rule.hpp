// The rule catalogue: suites/rules.tsv for the standard, and suites/extensions/*.tsv for checks outside it.
#pragma once

#include "harness/model/case.hpp"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace mpitcheck {

/// The rule of a case that cites none, such as a user's plain Boost.Test case.
constexpr const char* default_rule = "case.holds";
/// What a worker is under while it starts MPI. A failure there is the launch's, and so an error.
constexpr const char* launch_rule = "harness.launch";
/// What a worker is under while it finalizes MPI and exits.
constexpr const char* teardown_rule = "harness.teardown";

/// The id under which an earlier release reported the findings of `rule`, or else `rule`. Stored baselines name it.
std::string released_rule_id(const std::string& rule);

/// The interfaces for debuggers, which have documents of their own and stand apart in the verdict.
struct DebuggerInterface {
    std::string_view rule_prefix;
    const char* name;
    std::string_view document; ///< among the MPI Forum's, if it is there
};
inline constexpr std::array<DebuggerInterface, 3> debugger_interfaces{
    {{"mpir.", "MPIR", "mpir-specification-03-01-2018.pdf"},
     {"pmix.", "PMIx", ""},
     {"msgq.", "message queues", "msgq.5.pdf"}}};

struct Rule {
    std::string id;
    Level level = Level::extension;
    std::string since, until;
    std::string section_31, section_50, title;
    std::string functions, text, expect, needs;

    bool testable() const { return level != Level::may && !needs.starts_with("untestable"); }
    bool applies_to(const std::string& standard) const;
    bool concerns_debuggers() const;
    /// "MPI-4.0 15.3.7", in the edition `standard` if that has the rule. For a debugger interface, the place in its own
    /// document. Empty for any other rule outside the standard.
    std::string section(const std::string& standard) const;
};

class Catalogue {
public:
    /// Reads the catalogue of a suites directory. Throws UsageError.
    static Catalogue load(const std::filesystem::path& suites);

    /// Adds the rows of one file. Throws UsageError with `name` and the line.
    void add(std::string_view table, const std::string& name);

    /// Makes `get` know these. They stay out of `find` and `rules`.
    void learn(const std::vector<OwnRule>& rules);

    const Rule* find(std::string_view id) const;
    /// An id that the catalogue lacks is a plugin's own rule, of level `extension` unless the plugin has defined it.
    Rule get(const std::string& id) const;
    /// If the catalogue lacks `id` and has one that is a single slip of the hand away, a complaint that says so.
    std::optional<std::string> slip_in(const std::string& id) const;
    /// The address of the rule's text on the MPI Forum's site, in the edition nearest to `standard`. Empty if the rule
    /// has no such text.
    std::string page_of(const Rule& rule, const std::string& standard) const;
    /// The first of `ids` that the version `standard` has, or else the default rule.
    Rule first_applicable(const std::vector<std::string>& ids, const std::string& standard) const;
    const std::vector<Rule>& rules() const { return rules_; }

private:
    std::vector<Rule> rules_;
    std::map<std::string, std::size_t, std::less<>> positions_;
    std::map<std::string, OwnRule> own_rules_;
    std::map<std::string, std::vector<std::string>> pages_; ///< the rows of sections.tsv, by title
};

} // namespace mpitcheck
