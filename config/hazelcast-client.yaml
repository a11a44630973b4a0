# For application-hazelcast.yml. Give the name and the addresses of your cluster.
hazelcast-client:
  cluster-name: dev
  network:
    cluster-members:
      - hazelcast:5701
    # Else it would ask the metadata services of clouds where to look.
    auto-detection:
      enabled: false
  connection-strategy:
    connection-retry:
      cluster-connect-timeout-millis: -1
  properties:
    hazelcast.logging.type: slf4j
