// Drafts a baseline from the findings of a run. Pure.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

struct DraftSources {
    Baseline earlier; ///< its entries stay, unless they are fixed
    Baseline known;   ///< what is known besides, with reasons and `flaky` marks
    bool only_new = false;
};

/// A baseline that knows every finding of `run`. It takes over the entries of `known` that showed or are flaky; with
/// `only_new` it takes none of them, and is meant to go on top of it.
Baseline draft_baseline(const Run& run, const DraftSources& sources);

} // namespace mpitcheck
