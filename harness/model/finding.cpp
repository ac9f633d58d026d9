#include "harness/model/finding.hpp"

#include "harness/model/text.hpp"

#include <utility>

namespace mpitcheck {

bool Finding::is_return_code() const
{
    return kind == Kind::wrong && call.starts_with("MPI_") &&
           (actual == "MPI_SUCCESS" || actual.starts_with("code ") ||
            (glob_match("MPI_*ERR_*", actual) && actual.find(' ') == std::string::npos));
}

void Finding::put_in_doubt(std::string why)
{
    disposition = Disposition::unconfirmed;
    doubt = std::move(why);
    undecided = false;
}

void Finding::leave_undecided(std::string why)
{
    put_in_doubt(std::move(why));
    undecided = true;
}

void Finding::dismiss(std::string why)
{
    put_in_doubt(std::move(why));
    disposition = Disposition::dismissed;
}

void Finding::leave_to(std::string owner)
{
    disposition = Disposition::left_to_owner;
    doubt.clear();
    undecided = false;
    other_case = std::move(owner);
}

void Finding::excuse_by(std::string control)
{
    disposition = Disposition::excused;
    doubt.clear();
    undecided = false;
    other_case = std::move(control);
}

} // namespace mpitcheck
