// Gathers findings that are plainly alike, with the evidence by which same_bug.cpp compares them.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

/// Findings of one cause that died in the same place, or are about the same component.
struct Sign {
    std::vector<Finding*> findings;
    std::set<std::string> cases;
    std::set<std::string> subjects;  ///< without the words around a name, such as "cvar NAME"
    std::vector<std::string> frames; ///< of a crash: the addresses inside the library, innermost first
    /// Of a wrong value that each component of a library supplies by itself, such as that of a pvar: the first word of
    /// the subjects. Empty for any other finding, and if so many components have it that the fault is not theirs.
    std::string component;
    /// Of a wrong count or queue that only UCX or OFI shows: that one, since each has code of its own for those.
    std::string transport;

    const Finding& first() const { return *findings.front(); }
};

/// Without the findings about invalid arguments. They point into `run`.
std::vector<Sign> signs_of(Run& run);

/// What the library printed as it died, up to a colon, or the address that it touched.
std::string last_words(const Finding& finding);

} // namespace mpitcheck
