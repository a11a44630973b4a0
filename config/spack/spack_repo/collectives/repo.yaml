repo:
  namespace: collectives
  api: v2.0
