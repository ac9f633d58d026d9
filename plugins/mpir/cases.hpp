// The bodies of the plugin's cases. They call no MPI function, so all targets share them.
#pragma once

namespace mpitcheck::mpir {

void launch_through_mpir();
void attach_through_mpir();
void launch_through_pmix();
void attach_through_pmix();

} // namespace mpitcheck::mpir
