// The workload of the I/O cases: write a file together, close it, open it again, and check all of it.
// Sizes, directory and tracing come from the parameters of the running case.
#pragma once

#include "plugins/netcdf-parallel/dataset.hpp"

namespace mpitcheck::io {

struct Scenario {
    Storage storage;
    Layout layout = Layout::slabs;
    bool subcommunicator = false; ///< all but rank 0, in the opposite order
    bool serial_reopen = false;   ///< by the last rank alone
    bool count_bytes = false;     ///< needs the counter preloaded
};

/// `name` starts the name of its timeline.
void round_trip(const std::string& name, const Scenario& scenario);

} // namespace mpitcheck::io
