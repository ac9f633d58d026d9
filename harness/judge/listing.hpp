// Turns what a case of the plugin `inventory` recorded into an inventory. Pure.
#pragma once

#include "harness/model/inventory.hpp"
#include "harness/model/result.hpp"

#include <functional>

namespace mpitcheck {

/// Values are named KIND/INDEX/FACT. A finding becomes the `problem` of its subject, in the words of `sentence`; an
/// index that could not even be named gets an entry for that.
std::vector<Listed> entries_of(const CaseResult& result, const std::function<std::string(const Finding&)>& sentence);

} // namespace mpitcheck
