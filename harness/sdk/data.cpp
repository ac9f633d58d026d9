#include <mpitcheck/data.hpp>

#include "harness/model/layout.hpp"

namespace mpitcheck::sdk {

std::string shipped_file(const std::string& name)
{
    return (installation_of_worker().data / name).string();
}

} // namespace mpitcheck::sdk
