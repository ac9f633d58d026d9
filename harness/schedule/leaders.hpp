// The jobs that run ahead of others: a control that many cases name, the probe of a transport, and the list that the
// explorer needs. A case waits for its leaders, and is spared if one of them shows that it cannot be judged.
#pragma once

#include "harness/judge/attempt_store.hpp"

#include <functional>

namespace mpitcheck {

class Leaders {
public:
    /// The store must outlive this.
    explicit Leaders(const AttemptStore& store);
    /// Adds the list of what the build offers, if the explorer is planned and what it avoids depends on that.
    void add_offers();

    /// Those that have not ended.
    const std::vector<Job>& awaited() const { return awaited_; }
    /// Stops waiting for those whose launch has ended and that are not to start again. One whose launch broke is
    /// awaited while `others_run`, since its failure counts only once another launch has shown that MPI can start here.
    void note_endings(bool others_run, const std::function<bool(const Job&)>& starts_again);

    bool hold_back(const Entry& entry) const;
    /// Whether it is the first try of a case whose control has failed, or whose transport cannot be had.
    bool spare(const Entry& entry) const;

private:
    const AttemptStore& store_;
    std::vector<Job> awaited_;
};

} // namespace mpitcheck
