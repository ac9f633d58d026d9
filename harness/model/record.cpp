#include "harness/model/record.hpp"

#include "harness/model/text.hpp"

namespace mpitcheck {

message::Death silent_death(const RankState& state, Outcome outcome, const std::string& actual)
{
    return {.outcome = outcome,
            .resumable = true,
            .finding = {.rule = printable(text_of(state.rule)),
                        .subject = printable(text_of(state.subject)),
                        .call = state.inside != 0 ? printable(text_of(state.call)) : "",
                        .actual = actual}};
}

} // namespace mpitcheck
