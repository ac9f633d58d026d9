// Test points in TAP, which are worked out on all cores.
#pragma once

#include "tests/matrix/provider.hpp"

#include <functional>

namespace mpitcheck::matrix {

/// What is not as expected, a line for each; a point passes if there is nothing.
using Complaints = std::vector<std::string>;

struct Point {
    std::string name;
    Complaints complaints;
};

/// Which faults and variants to try.
struct Choice {
    std::string only;    ///< a pattern for their name or rule; empty for all
    bool sample = false; ///< where the whole takes long, a fixed part of it

    std::vector<Alteration> among(std::vector<Alteration> all) const;
    bool is_narrowed() const { return !only.empty(); }
};

/// One name in `every`, whichever other names there are.
bool is_in_sample(const std::string& name, unsigned every);

void report(const Point& point);
/// Calls `check` on each, and reports its points. An exception is a failed point.
void check_each(const std::vector<Alteration>& all, const std::function<std::vector<Point>(const Alteration&)>& check);
/// Prints the plan, and returns the exit code.
int finish();

/// The parts of the matrix.
void test_faults(const Provider& provider, const Choice& choice);
void test_hiding(const Provider& provider, const Choice& choice);
void test_variants(const Provider& provider, const Choice& choice);

} // namespace mpitcheck::matrix
