// Runs the driver against the reference provider, under its faults and variants. Safe on several threads at once.
#pragma once

#include "harness/launch/process.hpp"
#include "harness/model/manifest.hpp"
#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"

namespace mpitcheck::matrix {

using Words = std::vector<std::string>;

/// A fault or a variant.
struct Alteration {
    std::string name, rule;
    std::string version; ///< that the provider must claim; "-" for its header's
};

/// What a run has left.
struct ProviderRun {
    Results results;
    std::string printed;

    /// Throws if the run stored no results.
    const Run& run() const;
    /// The rules that it held or broke.
    std::set<std::string> exercised() const;
};

class Provider {
public:
    /// The target of MPICH 4 or later whose header has the most; none if the build has no such target.
    static std::optional<Target> find_host();
    explicit Provider(Target target);

    /// `kind` is "fault" or "variant".
    std::vector<Alteration> alterations(const std::string& kind) const;
    /// The arguments of `run` that switch one on.
    Words with_fault(const std::string& name) const;
    Words with_variant(const std::string& name) const;

    /// The cases of suite `standard` that cite the rule, as a suite.
    std::string suite_for(const std::string& rule) const;
    /// The MPI_T plugins as a suite, without the cases that match `unwanted`. Races last `milliseconds`.
    std::string whole_suite(Words unwanted, int milliseconds) const;

    /// `mpitcheck run` with no baseline, on the text of a suite or, if that is empty, on suite `standard`.
    ProviderRun run(const std::string& version, const std::string& suite, const Words& arguments) const;
    /// Whether the finding is one of MPICH's own header or calls, which the provider cannot mend.
    static bool is_of_real_library(const Finding& finding);
    /// Without it, the faults and variants of that code do not exist.
    bool header_has_not_accessible() const;

    const Target host;
    const fs::path source, driver;
    const Catalogue catalogue;

private:
    std::string module(const std::string& name) const;

    std::vector<CaseInfo> standard_cases_;
};

/// Runs a command, and returns whether it exited with 0. Adds its output to `printed`.
bool succeeds(const Words& command, std::string& printed);

/// The rows of a table under fixtures/, without its heading.
std::vector<Words> rows_of(const fs::path& table);

} // namespace mpitcheck::matrix
