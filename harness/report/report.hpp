// Judged results as text of each format. Pure; whatever the strings hold, the output is valid and printable.
#pragma once

#include "harness/model/files.hpp"
#include "harness/model/result.hpp"
#include "harness/model/rule.hpp"

namespace mpitcheck {

/// Skips and warnings, known failures, new failures last, then one verdict for each library.
std::string text_report(const Results& results, const Catalogue& catalogue);
/// Only the blocks of that report that tell of findings.
std::string text_of_findings(const Run& run, const Catalogue& catalogue);
/// One line for each case; a known failure is a TODO.
std::string tap_report(const Results& results, const Catalogue& catalogue);
/// A known failure is `skipped`, so that CI systems agree with the exit code.
std::string junit_report(const Results& results, const Catalogue& catalogue);
/// Verdicts, surprises and a table of failures for each library, within the size of a CI job's summary.
std::string markdown_report(const Results& results, const Catalogue& catalogue);

/// Those that need nothing but results; see html.hpp for the page.
std::vector<std::string> report_formats();
std::string report(const std::string& format, const Results& results, const Catalogue& catalogue);

/// Writes results.json and junit.xml. Throws HarnessError.
void store_results(const fs::path& directory, const Results& results, const Catalogue& catalogue);

} // namespace mpitcheck
