#include "plugins/netcdf-parallel/round_trip.hpp"

#include "plugins/netcdf-parallel/io_counter.hpp"
#include "plugins/timeline/timeline.hpp"

#include <io-libraries.hpp>
#include <mpitcheck/check.hpp>
#include <mpitcheck/ranks.hpp>

#include <algorithm>
#include <climits>
#include <numeric>

#include <dlfcn.h>

namespace mpitcheck::io {
namespace {

using namespace sdk;

using Maker = std::unique_ptr<Dataset> (*)(const Storage&, const Workspace&);

Maker maker_of(Format format)
{
    if (format == Format::hdf5) {
#ifdef MPITCHECK_NO_HDF5
        skip(MPITCHECK_NO_HDF5);
#else
        return hdf5_dataset;
#endif
    }
#ifdef MPITCHECK_NO_NETCDF
    skip(MPITCHECK_NO_NETCDF);
#else
    return netcdf_dataset;
#endif
}

Extent chosen_shape()
{
    const auto size = [](const char* name) { return static_cast<std::size_t>(integer_param(name)); };
    return {size("slabs"), size("rows"), size("columns")};
}

std::string text_of(const Extent& extent)
{
    return fmt::format("[{}][{}][{}]", extent[0], extent[1], extent[2]);
}

std::uint64_t bytes_written()
{
    const auto read = reinterpret_cast<CounterFunction*>(dlsym(RTLD_DEFAULT, counter_function));
    if (!read)
        cannot_judge("the MPI-IO counter is not preloaded");
    return read();
}

/// The ranks that use the file.
class Team {
public:
    explicit Team(bool subset)
    {
        if (subset)
            NEED("io.round-trip",
                 MPI_Comm_split(MPI_COMM_WORLD, sdk::rank() == 0 && rank_count() > 1 ? MPI_UNDEFINED : 0, -sdk::rank(),
                                &comm));
        if (present()) {
            MPI_Comm_rank(comm, &rank);
            MPI_Comm_size(comm, &size);
        }
    }
    Team(const Team&) = delete;
    Team& operator=(const Team&) = delete;
    ~Team()
    {
        const Unjudged unjudged;
        if (present() && comm != MPI_COMM_WORLD && std::uncaught_exceptions() == 0)
            MPI_Comm_free(&comm);
    }

    bool present() const { return comm != MPI_COMM_NULL; }

    MPI_Comm comm = MPI_COMM_WORLD;
    int rank = 0, size = 1;
};

/// The boxes of one rank, each with memory for its values.
struct Share {
    std::vector<Box> boxes;
    std::vector<std::vector<int>> values;

    Share(std::vector<Box> own, const Extent& shape, bool filled) : boxes(std::move(own))
    {
        for (const Box& box : boxes) {
            if (elements(box.count) > INT_MAX / sizeof(int))
                cannot_judge("a rank's share of the variable is above 2 GiB; use more ranks or smaller sizes");
            values.push_back(filled ? values_of(box, shape) : std::vector<int>(elements(box.count)));
            // Libraries refuse a null pointer even for no elements.
            values.back().reserve(1);
        }
    }
};

class RoundTrip {
public:
    RoundTrip(const std::string& name, const Scenario& scenario, Maker make)
        : scenario_(scenario), shape_(chosen_shape()), payload_(elements(shape_) * sizeof(int)), workspace_(payload_),
          dataset_(make(scenario.storage, workspace_)), timeline_(output_stem(name), integer_param("trace") != 0),
          team_(scenario.subcommunicator)
    {
    }

    void run()
    {
        record("payload_bytes", payload_);
        write();
        if (scenario_.serial_reopen)
            read_alone();
        else
            read_together();
        timeline_.finish();
        workspace_.remove();
    }

private:
    /// Runs `work` on the ranks that take part, starting together. Returns the seconds of the slowest.
    double phase(const std::string& name, bool taking_part, const std::function<void()>& work)
    {
        rendezvous();
        double seconds = 0;
        if (taking_part) {
            const auto start = Timeline::Clock::now();
            work();
            const auto end = Timeline::Clock::now();
            timeline_.phase(name, start, end);
            seconds = std::chrono::duration<double>(end - start).count();
            record(name + "_seconds", seconds);
        }
        for (const std::string& other : gather_all(fmt::format("{}", seconds)))
            seconds = std::max(seconds, std::stod(other));
        return seconds;
    }

    void write()
    {
        const bool present = team_.present();
        const Share share(present ? share_of(team_.rank, team_.size, shape_, scenario_.layout) : std::vector<Box>{},
                          shape_, true);
        phase("define", present, [&] { dataset_->create(team_.comm, shape_, team_.size); });
        // Fill values and most metadata have been written by now, and must not stand in for the payload.
        const std::uint64_t before = scenario_.count_bytes ? bytes_written() : 0;
        double seconds = phase("write", present, [&] {
            for (std::size_t i = 0; i < share.boxes.size(); ++i)
                dataset_->write(share.boxes[i], share.values[i].data());
        });
        seconds += phase("close", present, [&] { dataset_->close(); });
        record("write_bytes_per_second", static_cast<double>(payload_) / seconds);
        if (scenario_.count_bytes)
            check_bytes(bytes_written() - before);
    }

    /// Only the sum tells, since a library may have one rank write for the others.
    void check_bytes(std::uint64_t own) const
    {
        std::uint64_t all = 0;
        for (const std::string& other : gather_all(std::to_string(own)))
            all += std::stoull(other);
        record("mpi_io_bytes", all);
        under("io.mpi-io-bytes", "");
        EXPECT(all >= payload_, "MPI-IO writes that cover the payload", "fewer bytes",
               fmt::format("{} bytes for a payload of {}", all, payload_));
        under("io.round-trip");
    }

    void read_together()
    {
        read(team_.present(), team_.comm,
             team_.present() ? share_to_read(team_.rank, team_.size, shape_, scenario_.layout) : std::vector<Box>{});
    }

    void read_alone()
    {
        const bool reader = rank() == rank_count() - 1;
        std::vector<Box> slabs;
        for (std::size_t slab = 0; reader && slab < shape_[0]; ++slab)
            slabs.push_back({{slab, 0, 0}, {1, shape_[1], shape_[2]}});
        read(reader, MPI_COMM_NULL, std::move(slabs));
    }

    void read(bool reader, MPI_Comm comm, std::vector<Box> boxes)
    {
        Share share(std::move(boxes), shape_, false);
        phase("open", reader, [&] { dataset_->open(comm); });
        if (reader)
            check_metadata(dataset_->metadata());
        const double seconds = phase("read", reader, [&] {
            for (std::size_t i = 0; i < share.boxes.size(); ++i)
                dataset_->read(share.boxes[i], share.values[i].data());
        });
        record("read_bytes_per_second", static_cast<double>(payload_) / seconds);
        if (!reader)
            return;
        dataset_->close();
        under("io.round-trip", "");
        std::size_t checked = 0;
        for (std::size_t i = 0; i < share.boxes.size(); ++i)
            checked += check_values(share.boxes[i], share.values[i]);
        record("values_checked", checked);
    }

    void check_metadata(const Metadata& found) const
    {
        under("io.round-trip", "");
        EXPECT(found.right_format, "the format that was asked for", "another format");
        EXPECT(found.holds_ints, "a variable of ints", "another type");
        expect_equal(found.ranks, team_.size, "attribute ranks");
        expect_equal(found.unlimited, scenario_.storage.unlimited, "unlimited");
        expect_equal(found.compressed, scenario_.storage.compressed, "compressed");
        if (!expect_equal(text_of(found.shape), text_of(shape_), "shape"))
            abandon();
    }

    std::size_t check_values(const Box& box, const std::vector<int>& found) const
    {
        if (found.empty())
            return 0;
        const std::vector<int> wanted = values_of(box, shape_);
        const std::size_t first = std::ranges::mismatch(found, wanted).in1 - found.begin();
        if (first < found.size())
            workspace_.blame_if_unfit();
        EXPECT(first == found.size(), "the values that were written", "other values",
               fmt::format("data{} is {}, not {}; {} of {} differ", text_of(position_of(first, box)), found[first],
                           wanted[first],
                           std::inner_product(found.begin(), found.end(), wanted.begin(), std::size_t{0}, std::plus{},
                                              std::not_equal_to{}),
                           found.size()));
        return found.size();
    }

    const Scenario scenario_;
    const Extent shape_;
    const std::uint64_t payload_;
    const Workspace workspace_;
    const std::unique_ptr<Dataset> dataset_;
    Timeline timeline_;
    const Team team_;
};

} // namespace

void round_trip(const std::string& name, const Scenario& scenario)
{
    under("io.round-trip");
    try {
        RoundTrip(name, scenario, maker_of(scenario.storage.format)).run();
    } catch (const std::bad_alloc&) {
        cannot_judge("not enough memory for a rank's share of the variable; use more ranks or smaller sizes");
    }
}

} // namespace mpitcheck::io
