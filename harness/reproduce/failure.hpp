// Finds a finding in the trace of its rank.
#pragma once

#include "harness/model/finding.hpp"
#include "harness/model/spelling.hpp"

#include <optional>
#include <stdexcept>

namespace mpitcheck::reproduce {

/// Its message completes "no program can be made: ".
struct NoProgram : std::runtime_error {
    using std::runtime_error::runtime_error;
};

struct Failure {
    Finding finding;
    Trace trace;
    std::size_t end = 0;             ///< the calls before this position lead to it
    std::optional<std::size_t> call; ///< that dies or gives the wrong code; none for a condition or a death at exit
    enum { nowhere, of_event, of_finalize } callback = nowhere; ///< in which that call is made
    std::optional<std::size_t> premise; ///< a call that must give the same code again, or there is no fault
    std::string condition;              ///< as in sdk::holds_in_c
    std::set<Output> outputs;           ///< that the condition mentions
    int ranks = 1;

    bool in_callback() const { return callback != nowhere; }
    bool is_death() const { return finding.kind != Kind::wrong; }
};

/// The name of the variable or event type that a call is about, by its index or by its handle.
std::string subject_of(const Call& call, const Trace& trace);

/// `lines` are those of a trace file. Throws NoProgram.
Failure locate(const std::vector<std::string>& lines, const Finding& finding, int ranks);

} // namespace mpitcheck::reproduce
