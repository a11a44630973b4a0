# The ranks meet in a Hazelcast cluster that runs already, as its clients. Set the size, or add this to another profile.
# An application of your own needs spring-boot-starter-hazelcast for this.
spring:
  hazelcast:
    config: file:config/hazelcast-client.yaml
