// Drafts a baseline from the findings of a run. Pure.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

struct DraftSources {
    Baseline earlier; ///< its entries stay, unless they are fixed
    Baseline known;   ///< what is known besides, with reasons and `flaky` marks
    bool only_new = false;
};

/// A baseline that knows exactly the findings of `run`, and lists the rules that it exercised. It takes over the
/// entries of `known` that showed or are flaky. With `only_new` it takes neither those nor the rules, and is meant to
/// go on top.
Baseline draft_baseline(const Run& run, const DraftSources& sources);

} // namespace mpitcheck
