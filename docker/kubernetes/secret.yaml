apiVersion: v1
kind: Secret
metadata:
  name: collectives
stringData:
  # Give it a long random text, as docs/deployment.md does. Ranks refuse to start while it is blank.
  secret: ""
