// What --fail-fast needs to know of the launches so far: whether to stop, and which cases could still change that.
#pragma once

#include "harness/judge/attempt_store.hpp"

namespace mpitcheck {

class NewFailures {
public:
    /// `so_far` is the judged content of `store`, which must outlive this.
    NewFailures(const Run& so_far, const AttemptStore& store);

    bool exist() const { return !rules_.empty(); }
    /// One is in a case that owns its rule, and no retry or control is left to set it aside.
    bool are_certain() const;
    /// Whether the entry's case owns the rule of one, and so may show it to be a known fault.
    bool may_explain(const Entry& entry) const;
    /// Whether the entry is a first try of a planned case that has no bearing on them.
    bool can_wait(const Entry& entry) const;

private:
    const AttemptStore& store_;
    std::set<std::string> rules_;
    bool is_owned_ = false;
};

} // namespace mpitcheck
