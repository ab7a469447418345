#!/usr/bin/env bash
# One simulation on two nodes of four GPUs each: sbatch scripts/slurm_example.sh system.tpr
# Submit it again to continue.
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=12:00:00
set -euo pipefail

# Every rank should see all of its node's GPUs: mdmini deals them out, and peer memory needs them visible.
export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --gpu-bind=none --mpi=pmix build/mdmini -s "$1" -deffnm run -cpi -maxh 11.9
