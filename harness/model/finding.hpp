// One broken rule, with the evidence. keys.hpp says when two findings are the same.
#pragma once

#include "harness/model/names.hpp"

#include <string>
#include <vector>

namespace mpitcheck {

/// What judging has made of a finding.
enum class Disposition {
    stands,        ///< it counts at its level
    unconfirmed,   ///< it may be none of the library's doing, so it only warns
    left_to_owner, ///< another case reports the same fault
    excused,       ///< a control shows that the tool interface has no part in it
    dismissed,     ///< further tries show that it was the doing of the machine or the harness
};
constexpr auto names_of(Disposition)
{
    return std::array{"stands", "unconfirmed", "left_to_owner", "excused", "dismissed"};
}

struct Finding {
    std::string rule;
    Level level = Level::extension;
    Kind kind = Kind::wrong;
    int rank = 0;           ///< the lowest of `ranks`
    std::vector<int> ranks; ///< every rank that saw it; empty where that is not known
    std::vector<std::string> hosts;
    std::string transport; ///< under which it was seen, if one was chosen or the library was asked
    std::string subject;
    std::string datatype; ///< of the subject, if that is a variable
    bool general = false; ///< every subject that was tried had it, so the call was skipped for the rest
    std::string call;
    std::string output; ///< of that call, such as "description"; empty where the rule and `actual` say which
    std::string state;  ///< in which the call was made, such as "nested opening"; empty where the case has only one
    std::string expected;
    std::string actual;                  ///< the same in every run, since baselines match it
    std::string detail;                  ///< what may vary: addresses, counts, times
    std::string location;                ///< of the check, as file:line
    int step = 0;                        ///< of a generated program, from 1
    std::string order;                   ///< of the openings and closings before it; see order.hpp
    std::vector<std::string> trail;      ///< the calls that led to it, with arguments and results
    std::vector<std::string> backtrace;  ///< innermost frame first
    std::vector<std::string> addresses;  ///< of those frames, as FILE+0xOFFSET
    std::string position;                ///< tells its call from the others of its case; see sdk/stop_point.hpp
    std::vector<std::string> concerns;   ///< the names under --subject that it is about
    std::vector<std::string> last_calls; ///< of every rank, after a hang or an unexplained end
    bool short_limit = false;            ///< a timeout under the short limit that calls get after a confirmed hang

    Disposition disposition = Disposition::stands;
    std::string doubt;      ///< why it is unconfirmed or dismissed
    bool undecided = false; ///< it is unconfirmed, and leaves its rule neither held nor broken
    std::string other_case; ///< the owner that it is left to, or the control that excuses it

    int bug = 0; ///< the same number for the findings of one bug; 0 for an invalid argument

    bool known = false;
    std::string neighbour;          ///< if it is not known: the nearest other version whose shipped baseline has it
    std::string reason, cause;      ///< as that baseline says, or the run's own
    std::string upstream, fixed_in; ///< likewise

    bool failing() const { return fails(level) && disposition == Disposition::stands; }
    /// Whether `actual` names what a call returned.
    bool is_return_code() const;
    bool unconfirmed() const { return disposition == Disposition::unconfirmed; }
    bool set_aside() const { return disposition != Disposition::stands && !unconfirmed(); }

    void put_in_doubt(std::string why);
    void leave_undecided(std::string why);
    void dismiss(std::string why);
    void leave_to(std::string owner);
    void excuse_by(std::string control);
};

} // namespace mpitcheck
