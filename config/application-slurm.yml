# For job.sbatch. The rank, the size, the job's name and the hosts come from the variables of srun or mpirun.
collectives:
  cluster:
    detect: true
    # A node may take minutes to read a JDK from a shared file system.
    join-timeout: 10m
server:
  address: ${SLURMD_NODENAME:127.0.0.1}
  # Tasks share hosts, so each takes a free port and logs it.
  port: 0
