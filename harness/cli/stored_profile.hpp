// Reads a profile.json, and tells of it.
#pragma once

#include "harness/report/html.hpp"
#include "harness/traffic/matrix.hpp"

namespace mpitcheck {

struct StoredProfile {
    struct Matrices {
        Grid messages, bytes;
    };

    fs::path file;
    std::size_t ranks = 0;
    std::string source;
    std::vector<std::string> notes;
    PerChannel<std::optional<Matrices>> counts; ///< none where it was not measured
};

/// The profile that `path` is or holds; none if it is anything else. Throws UsageError for a malformed one.
std::optional<StoredProfile> stored_profile(const fs::path& path);

/// For the HTML page.
MatrixSet matrices_of(const StoredProfile& profile);
/// Its totals, its heaviest pairs of ranks, and where its files are.
std::string profile_text(const StoredProfile& profile);

} // namespace mpitcheck
