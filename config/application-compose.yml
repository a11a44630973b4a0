# For docker/compose.yaml. The number at the end of a container's host name is its rank.
collectives:
  cluster:
    detect: true
    size: 4
    bind-address: ${HOSTNAME}
    members: rank-0, rank-1, rank-2, rank-3
