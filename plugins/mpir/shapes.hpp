// Jobs of several programs, and jobs whose ranks are not in the order of their hosts.
#pragma once

#include "plugins/mpir/job.hpp"

namespace mpitcheck::mpir {

/// The shapes that a launcher may offer, by the name of its program.
using Shapes = std::vector<Shape> (*)(const std::string& launcher);
std::vector<Shape> several_programs(const std::string& launcher);
std::vector<Shape> irregular_placements(const std::string& launcher);

/// Calls `check` on a running job of each shape that starts here, under the shape's name. Skips the case if none does.
void for_each_running_job(const std::vector<Shape>& shapes, const std::function<void(const Job&, Launcher&)>& check);

} // namespace mpitcheck::mpir
