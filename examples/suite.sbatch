#!/bin/sh
# Runs mpitcheck on the compute nodes. Submit it from a directory that they share; arguments go to `mpitcheck run`:
#   sbatch suite.sbatch --mpi openmpi --suite all
# The job's exit code is that of the run.
#SBATCH --job-name=mpitcheck
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=2
#SBATCH --time=30
#SBATCH --output=mpitcheck-%j.log

# Inside an allocation the driver starts every launch with srun, so it is not itself run under srun.
exec mpitcheck run --quiet --out "mpitcheck-$SLURM_JOB_ID" "$@"
