#include "harness/model/finding.hpp"

#include <utility>

namespace mpitcheck {

void Finding::put_in_doubt(std::string why)
{
    disposition = Disposition::unconfirmed;
    doubt = std::move(why);
}

void Finding::leave_to(std::string owner)
{
    disposition = Disposition::left_to_owner;
    doubt.clear();
    other_case = std::move(owner);
}

void Finding::excuse_by(std::string control)
{
    disposition = Disposition::excused;
    doubt.clear();
    other_case = std::move(control);
}

} // namespace mpitcheck
