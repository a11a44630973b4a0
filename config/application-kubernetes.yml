# For docker/kubernetes. The number at the end of a pod's name is its rank, and its variables give the size and the secret.
# The network policy opens these four sets of ports.
collectives:
  cluster:
    detect: true
    bind-address: ${POD_IP}
    # The headless service, whose name stands for every pod.
    members: collectives
    port: 5701
    # A pod may take minutes to be placed. Those that give up waiting for it are restarted.
    join-timeout: 15m
  ucx:
    port-range: 7000-7099
app:
  console-port: 5801
server:
  # Probes come to the pod's address, and kubectl port-forward to its loopback.
  address: 0.0.0.0
  port: 8080
management.endpoint.health.group.readiness.include: readinessState, collectives
# A rank that is DOWN has given up waiting or is out for good, so a restart helps. One that still waits must be left alone.
management.endpoint.health.group.liveness:
  include: livenessState, collectives
  status.http-mapping:
    down: 503
    out-of-service: 200
