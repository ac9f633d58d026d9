// The independent choices that make up a round trip, and the sets of their combinations that cases go through. Pure.
#pragma once

#include <string>
#include <vector>

namespace mpitcheck::io {

enum class Format { cdf1, cdf2, cdf5, netcdf4, netcdf4_classic, hdf5, mpiio };

enum class Access { collective, independent };

enum class Variable {
    fixed,
    record, ///< its slab dimension is unlimited, and its slabs alternate with those of another variable
};

enum class Layout {
    slabs,   ///< a run of whole slabs each
    blocks,  ///< a grid of up to 4 x 4 blocks through all slabs, dealt out so that neighbors differ
    strides, ///< of N writers, each has every Nth column
    appends, ///< one write for each row, which is cut into short runs of odd lengths
};

/// The rank that takes part in every call, and has no element.
enum class Idle { none, first, last };

enum class Communicator {
    world,
    reversed,
    cartesian,
    subset, ///< all but rank 0, reversed. In no combination, since sweeps need every rank
};

/// A set of hints; see hints.hpp.
enum class Tuning { none, buffering, no_buffering, few_aggregators, sieving, no_sieving, site, no_indep_rw };

enum class Sequence {
    plain,
    sync,           ///< the writes are followed by a sync and by reads of nothing
    reported_hints, ///< the file is opened again with the hints that the library reports for it
};

struct Combination {
    Access access = Access::collective;
    Variable variable = Variable::fixed;
    Layout layout = Layout::slabs;
    Idle idle = Idle::none;
    Communicator communicator = Communicator::world;
    Tuning tuning = Tuning::none;
    Sequence sequence = Sequence::plain;
};

/// Such as "collective/fixed/appends/all_busy/world/few_aggregators/plain".
std::string name_of(const Combination& combination);

/// All that are legal. Tuning::site is among them only `with_site_hints`.
std::vector<Combination> all_combinations(bool with_site_hints);

/// A few in which every two values of different choices meet.
std::vector<Combination> covering_pairs(bool with_site_hints);

/// A few of `combinations` that have every value among them. Another `variation` prefers others.
std::vector<Combination> covering_values(std::vector<Combination> combinations, std::size_t variation);

} // namespace mpitcheck::io
