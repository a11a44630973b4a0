# Four ranks. See docs/deployment.md.
name: collectives

x-rank: &rank
  image: collectives
  platform: linux/amd64
  pull_policy: never
  restart: unless-stopped
  read_only: true
  # UCX's libraries are unpacked there and then loaded.
  tmpfs: ["/tmp:exec,mode=1777"]
  environment:
    SPRING_PROFILES_ACTIVE: compose
    COLLECTIVES_CLUSTER_SECRET: ${COLLECTIVES_CLUSTER_SECRET:?set it to a long random text}

services:
  rank-0:
    <<: *rank
    hostname: rank-0
    build:
      context: ..
      dockerfile: docker/Dockerfile
    ports: ["127.0.0.1:8080:8080"]
  rank-1:
    <<: *rank
    hostname: rank-1
  rank-2:
    <<: *rank
    hostname: rank-2
  rank-3:
    <<: *rank
    hostname: rank-3
