// Judged results as text of each format. Pure; whatever the strings hold, the output is valid and printable.
#pragma once

#include "harness/model/files.hpp"
#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"

namespace mpitcheck {

struct TextStyle {
    bool verbose = false; ///< known findings, warnings and skips are listed, and not only counted
    bool colour = false;
};

/// What is new, then a verdict for each library, and last a line for each new bug with the command that explains it.
std::string text_report(const Results& results, const Catalogue& catalogue, const TextStyle& style);
/// Only the blocks of that report that tell of findings.
std::string text_of_findings(const Run& run, const Catalogue& catalogue, const TextStyle& style);
/// Only those that tell of something unexpected which is no finding: errors, unmet expectations, required skips.
std::string text_of_other_surprises(const Run& run);
/// One line for each case; a known failure is a TODO.
std::string tap_report(const Results& results, const Catalogue& catalogue);
/// A known failure is `skipped`, so that CI systems agree with the exit code.
std::string junit_report(const Results& results, const Catalogue& catalogue);
/// The statement on each library, within the size of a CI job's summary.
std::string markdown_report(const Results& results, const Catalogue& catalogue);

/// Those that need nothing but results; the text has a style, and html.hpp has the page.
std::vector<std::string> report_formats();
std::string report(const std::string& format, const Results& results, const Catalogue& catalogue);

/// Writes results.json and junit.xml. Throws HarnessError.
void store_results(const fs::path& directory, const Results& results, const Catalogue& catalogue);

} // namespace mpitcheck
