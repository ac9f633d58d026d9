// The workload of the I/O cases: write a file together, close it, open it again, and check all of it.
// All ranks take each of its steps, in the order in which they stand here, also a rank that stays out of the team.
#pragma once

#include "plugins/netcdf-parallel/dataset.hpp"
#include "plugins/netcdf-parallel/team.hpp"

namespace mpitcheck::io {

struct Scenario {
    Format format = Format::mpiio;
    Combination choices;
    bool compressed = false;
    bool serial_reopen = false; ///< by the last rank alone
    bool count_bytes = false;   ///< needs the counter preloaded
    std::size_t variation = 0;  ///< as in Division
};

/// From the parameters of the running case.
Extent chosen_shape();

class RoundTrip {
public:
    RoundTrip(const Scenario& scenario, const Workspace& workspace);

    bool writes() const { return team_.present(); }
    bool reads() const;

    void create();
    void write();
    void close();
    /// No rank may come to this before all have closed.
    void open();
    void check_metadata();
    void read();
    /// Closes the file again, and returns how many values this rank has checked.
    std::size_t check_values();

private:
    /// The boxes of one rank, each with memory for its values.
    struct Share {
        std::vector<Box> boxes;
        std::vector<std::vector<int>> values;
    };

    std::vector<int> values_in(const Box& box) const { return values_of(box, storage_.shape, storage_.variation); }
    Share share_for(std::vector<Box> boxes, bool filled) const;
    std::vector<Box> boxes_to_read() const;
    void read_after_sync();
    std::string read_again_alone(const Box& box) const;

    const Scenario scenario_;
    const Workspace& workspace_;
    const Storage storage_;
    const std::unique_ptr<Dataset> dataset_;
    const Team team_;
    const Division division_;
    const Info asked_;
    const Share written_;
    Share read_;
};

/// Takes all the steps in the workspace's data file, and goes on to its next.
void round_trip(const Scenario& scenario, Workspace& workspace);

} // namespace mpitcheck::io
