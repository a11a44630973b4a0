# The ports are those of config/application-kubernetes.yml.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: collectives
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: collectives
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: collectives
      ports:
        - port: 5701 # collectives.cluster.port
        - port: 5801 # app.console-port
        - port: 7000 # collectives.ucx.port-range
          endPort: 7099
    # Actuator, from any pod of this namespace.
    - from:
        - podSelector: {}
      ports:
        - port: 8080
