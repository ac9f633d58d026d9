// The data files that come with mpitcheck, whether it is installed or only built.
#pragma once

#include <string>

namespace mpitcheck::sdk {

/// The path of one, such as "fixtures/logs/blast-4ranks".
std::string shipped_file(const std::string& name);

} // namespace mpitcheck::sdk
