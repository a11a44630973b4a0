# The ranks meet in a Hazelcast cluster that runs already, as its clients. Set the size, or add this to another profile.
# An application of your own needs spring-boot-starter-hazelcast for this.
spring:
  # A node leaves Boot's support for Hazelcast off, unless this is cleared.
  autoconfigure.exclude: ""
  hazelcast:
    config: file:config/hazelcast-client.yaml
