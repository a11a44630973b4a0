# The name by which the pods find each other. For requests, add an ordinary service, which leads only to ready pods.
apiVersion: v1
kind: Service
metadata:
  name: collectives
spec:
  clusterIP: None
  # A pod is ready once it has found the others, so they must be listed before that.
  publishNotReadyAddresses: true
  selector:
    app.kubernetes.io/name: collectives
  ports:
    - name: hazelcast
      port: 5701
