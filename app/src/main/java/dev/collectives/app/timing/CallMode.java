package dev.collectives.app.timing;

/** How a call is made. */
public enum CallMode {
    BLOCKING,
    /** The call is started asynchronously and awaited at once. */
    ASYNC,
    PERSISTENT,
    /** The call goes through {@link HazelcastAllReduce} instead of this library. */
    HAZELCAST
}
