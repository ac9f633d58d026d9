// The bodies of the plugin's cases. They call no MPI function, so all targets share them.
#pragma once

#include "plugins/mpir/shapes.hpp"

namespace mpitcheck::mpir {

void launch_through_mpir();
void attach_through_mpir();
void come_and_go_through_mpir();
void start_daemons_through_mpir();
void attach_to_shapes_through_mpir(Shapes shapes);

void launch_through_pmix();
void attach_through_pmix();
void come_and_go_through_pmix();
void attach_to_shapes_through_pmix(Shapes shapes);

} // namespace mpitcheck::mpir
