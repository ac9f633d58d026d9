// Suite files. Every fault in one is a UsageError with file, line and cause.
#pragma once

#include "harness/model/case.hpp"
#include "harness/model/criteria.hpp"
#include "harness/model/files.hpp"

namespace mpitcheck {

/// One [[run]] table.
struct SuiteRun {
    std::string where; ///< file:line of its cases
    std::vector<std::string> cases, exclude;
    std::vector<int> np;
    Settings params, env;
    bool required = false;
    std::vector<std::string> transports; ///< its cases run under each
};

struct Suite {
    std::string name, description;
    std::vector<SuiteRun> runs;
    std::vector<Expectation> expectations;
    std::vector<std::string> plugins; ///< absolute paths
};

/// `include` names are looked up beside `file`, then in the directory of the `shipped` suites.
Suite parse_suite(std::string_view text, const fs::path& file, const fs::path& shipped);
/// A shipped suite by name, or any suite by path.
Suite load_suite(const std::string& name_or_file, const fs::path& shipped);
std::vector<std::string> shipped_suites(const fs::path& shipped);

} // namespace mpitcheck
