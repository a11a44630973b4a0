# Gives the ranks an RDMA device. See docs/rdma.md.
spec:
  template:
    spec:
      containers:
        - name: rank
          env:
            # The port as ./entrypoint doctor names it in a pod, and the pod's own interface.
            - name: COLLECTIVES_UCX_NETDEVICES
              value: mlx5_0:1,eth0
          resources:
            limits:
              # The name under which your device plugin offers the devices.
              rdma/hca_shared_devices_a: "1"
