// Calls into netCDF that name themselves in findings, and the file that all netCDF cases make.
#pragma once

#include "plugins/netcdf-parallel/dataset.hpp"

#include <mpitcheck/check.hpp>

#include <netcdf.h>
#include <netcdf_par.h>

/// Makes the call so that a finding, a crash or a hang names it, and gives its code.
#define NC(function, ...) (::mpitcheck::sdk::Calling(#function), function(__VA_ARGS__))

namespace mpitcheck::io {

/// Such as NC_EPERM or ENOENT.
std::string error_name(int code);

inline constexpr const char* variable_name = "data";
inline constexpr const char* attribute_name = "ranks";

class NetcdfFile {
public:
    /// Skips the case if this netCDF cannot do what `storage` asks for in parallel.
    NetcdfFile(const Storage& storage, const Workspace& workspace);

    /// Ends the case unless `code` is NC_NOERR.
    void must(int code, sdk::Here here = {}) const;

    /// Leaves the file in define mode.
    void create(MPI_Comm comm, MPI_Info info, int ranks);
    void end_definitions() const;
    void open(MPI_Comm comm, MPI_Info info);
    void choose_access(bool collective) const;
    void close() const;

    int put(const Box& box, const int* values) const;
    int get(const Box& box, int* values) const;

    const Storage storage;
    const std::string path;
    int id = -1, variable = -1;

private:
    const Workspace& workspace_;
};

} // namespace mpitcheck::io
