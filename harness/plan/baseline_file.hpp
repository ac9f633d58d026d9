// Baseline files: reading and choosing them. Every fault in one is a UsageError with file, line and cause.
#pragma once

#include "harness/model/case.hpp"
#include "harness/model/criteria.hpp"
#include "harness/model/files.hpp"
#include "harness/model/rule.hpp"
#include "harness/model/run_options.hpp"

namespace mpitcheck {

Baseline parse_baseline(std::string_view text, const std::string& file);
Baseline load_baseline(const fs::path& file);

/// Without the entries that need the other ABI: a library gives the same name and version under both.
Baseline for_abi(Baseline baseline, bool standard);

/// What the flags say about baselines.
struct BaselineChoice {
    std::string named;              ///< in place of the shipped ones
    bool none = false;              ///< neither those nor the shipped ones
    std::vector<std::string> added; ///< on top

    /// With absolute paths, so that a rerun from another directory finds the files.
    void note_in(RunOptions& options) const;
};

/// The files that a run uses: those under suites/baselines, or the user's in their place or on top of them.
class Baselines {
public:
    Baselines(const BaselineChoice& choice, const fs::path& suites);

    /// The entries of every file whose family and versions hold for `library`.
    Baseline of(const Library& library) const;
    /// The flaky entries for it, even under --no-baseline. A version that no shipped file is for gets those of the
    /// other versions of its family.
    Baseline flaky_for(const Library& library) const;
    /// If no shipped file is for its version: the shipped entries of the nearest older and the nearest newer version of
    /// its family, each with that as its `versions`. They excuse nothing.
    std::vector<Baseline> neighbours_of(const Library& library) const;
    /// Refuses a file of the user's that is for none of `libraries`.
    void require_use(const std::vector<Library>& libraries) const;
    /// Refuses an entry of the user's whose rule is neither in the catalogue nor one of `other_rules`.
    void check_rule_ids(const Catalogue& catalogue, const std::vector<std::string>& other_rules) const;
    /// Refuses an `exercised` of the user's that names a case which its plugin, being among `cases`, does not have.
    void check_case_ids(const std::vector<CaseInfo>& cases) const;
    /// Without the user's files that are for another library.
    Baselines only_for(const Library& library) const;

private:
    std::vector<Baseline> shipped_, own_;
    bool accepts_shipped_;
};

} // namespace mpitcheck
