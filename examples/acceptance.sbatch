#!/usr/bin/env bash
# From an allocation to a verdict and a report:
#
#   sbatch --nodes 256 acceptance.sbatch [FOLDER]
#   sbatch --nodes 256 acceptance.sbatch PLAN.yaml RULES.yaml [FOLDER]    with a plan of your own
#
# Load the MPI and fabricbench first. Submitting it again with the same FOLDER resumes.
#SBATCH --job-name fabricbench
#SBATCH --exclusive
#SBATCH --no-kill
#SBATCH --time 8:00:00
set -euo pipefail
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix}
(($# > 1)) || exec fabricbench qualify --launcher srun -o "${1:-acceptance-$SLURM_JOB_ID}"

plan=$1 rules=$2 folder=${3:-acceptance-$SLURM_JOB_ID}
mkdir -p "$folder"

# Neither a finding nor a failed launch ends the night: the verdict below takes them into account.
fabricbench doctor --launcher srun >"$folder/doctor.txt" || true
fabricbench run --plan "$plan" --launcher srun -o "$folder/results" || true

judging=(--rules "$rules")
topology=$(dirname "${SLURM_CONF:-/etc/slurm/slurm.conf}")/topology.conf
[[ ! -r $topology ]] || judging+=(--topology "$topology")
fabricbench report "${judging[@]}" "$folder/results" -o "$folder/report.html"
fabricbench accept "${judging[@]}" "$folder/results" --junit "$folder/junit.xml" --exclude-file "$folder/exclude.txt"
