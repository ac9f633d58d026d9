// Baseline files: reading, choosing and writing them. Every fault in one is a UsageError with file, line and cause.
#pragma once

#include "harness/model/case.hpp"
#include "harness/model/criteria.hpp"
#include "harness/model/files.hpp"
#include "harness/model/rule.hpp"

namespace mpitcheck {

Baseline parse_baseline(std::string_view text, const std::string& file);
Baseline load_baseline(const fs::path& file);
std::string format_baseline(const Baseline& baseline);

/// Without the entries that need the other ABI: a library gives the same name and version under both.
Baseline for_abi(Baseline baseline, bool standard);

/// Refuses an entry whose rule is neither in the catalogue nor one of `other_rules`.
void check_rule_ids(const Baseline& baseline, const Catalogue& catalogue, const std::vector<std::string>& other_rules);

/// The files that a run uses: the one that the user named, none, or those under suites/baselines.
class Baselines {
public:
    Baselines(const fs::path& named, bool none, const fs::path& suites);

    /// The entries of every file whose family and versions hold for `library`.
    Baseline of(const Library& library) const;
    /// Refuses a named file that is for none of `libraries`.
    void require_use(const std::vector<Library>& libraries) const;
    bool named() const { return named_; }

private:
    std::vector<Baseline> files_;
    bool named_;
};

} // namespace mpitcheck
