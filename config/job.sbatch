#!/bin/bash
#SBATCH --job-name=collectives
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=1
#SBATCH --cpus-per-task=2
#SBATCH --time=00:30:00

# Runs your application as one world: sbatch config/job.sbatch app.jar [ARGUMENT...]
# Submit it from a folder that has config/application-slurm.yml, where Spring Boot looks for it.
set -euo pipefail

export SPRING_PROFILES_ACTIVE=slurm
# Spring passes over a profile that it cannot find, and each task would then work alone.
export COLLECTIVES_CLUSTER_DETECT=true

# Other users share the network, and other jobs may share a host and its ports.
COLLECTIVES_CLUSTER_SECRET=$(head -c 32 /dev/urandom | base64)
export COLLECTIVES_CLUSTER_SECRET
export COLLECTIVES_CLUSTER_PORT=$((10000 + SLURM_JOB_ID % 80 * 256))

# An elastic job, which outlives a lost rank, needs --no-kill here and no --kill-on-bad-exit.
srun --export=ALL --kill-on-bad-exit --cpus-per-task="$SLURM_CPUS_PER_TASK" \
  java --add-modules=jdk.incubator.vector --enable-native-access=ALL-UNNAMED -jar "$@"
