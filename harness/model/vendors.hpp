// What differs between the makers of MPI libraries, and between launchers. Rows marked untested come from manuals and
// from the output that others have published.
#pragma once

#include <array>
#include <string_view>

namespace mpitcheck {

struct Vendor {
    std::string_view marker; ///< in the text of MPI_Get_library_version; the version follows it
    const char* family;
    const char* srun_interface; ///< for srun --mpi=, where the site's default does not start one world
    const char* hostfile_flag;  ///< of its own mpiexec
    int most_jobs = 0;          ///< that its network serves on one host at once; 0 for any number
};

/// Derivatives also mention their origin, so they come first.
inline constexpr std::array<Vendor, 8> vendors{{
    {"CRAY MPICH", "cray", "cray_shasta", "--hostfile", 3}, // untested; its mpiexec is that of PALS
    {"FUJITSU MPI", "fujitsu", "pmix", "--hostfile"},       // untested
    {"Intel(R) MPI", "intel", "pmi2", "-f"},
    {"MVAPICH2", "mvapich", "pmi2", "-f"},
    {"MVAPICH", "mvapich", "pmi2", "-f"},
    {"Open MPI", "openmpi", "pmix", "--hostfile"},
    {"MPICH Version", "mpich", "pmi2", "-f"},
    {"", "other", "pmi2", "-f"},
}};

/// A launcher that takes its hosts from a resource manager, and has no flag for a file of them.
struct ManagedLauncher {
    std::string_view program;
    const char* instead; ///< how hosts are chosen
};

inline constexpr std::array<ManagedLauncher, 2> managed_launchers{{
    {"srun", "give the file to salloc or sbatch, with --nodefile"},
    {"flux", "choose hosts with its --requires=host:LIST"}, // untested
}};

/// The variables in which a launcher tells a process its rank and, if `size` is not null, the rank count.
struct RankVariables {
    const char* rank;
    const char* size;
};

/// An MPI's own launcher comes first: inside an allocation, the others describe that launcher's daemons.
inline constexpr std::array<RankVariables, 5> rank_variables{{
    {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
    {"PMI_RANK", "PMI_SIZE"},
    {"PALS_RANKID", nullptr}, // untested
    {"PMIX_RANK", "SLURM_STEP_NUM_TASKS"},
    {"FLUX_TASK_RANK", "FLUX_JOB_SIZE"}, // untested
}};

constexpr const Vendor& vendor_of(std::string_view family)
{
    for (const Vendor& vendor : vendors)
        if (vendor.family == family)
            return vendor;
    return vendors.back();
}

} // namespace mpitcheck
