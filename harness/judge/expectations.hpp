// Holds the values and error classes that cases recorded against the expectations of a suite. Pure.
#pragma once

#include "harness/model/result.hpp"

namespace mpitcheck {

/// An expectation must hold on every rank, rank count and call that it matches, and must match something.
std::vector<Unmet> unmet_expectations(const std::vector<Expectation>& expectations,
                                      const std::vector<CaseResult>& cases);

} // namespace mpitcheck
