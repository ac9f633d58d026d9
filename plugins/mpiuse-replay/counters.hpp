// Replays whose traffic the tool interfaces count. What they must count comes from the log alone.
#pragma once

namespace mpitcheck::mpiuse {

/// Needs the profiler preloaded.
void hold_against_pmpi();

/// These skip where the library has no such pvars.
void hold_against_spc();
void hold_against_monitoring();

/// Initializes and finalizes MPI itself, since monitoring writes its files in MPI_Finalize.
void hold_against_monitoring_files();

} // namespace mpitcheck::mpiuse
