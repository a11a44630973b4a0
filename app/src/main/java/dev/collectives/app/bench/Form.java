package dev.collectives.app.bench;

/** How a call is made. */
enum Form {
    BLOCKING,
    /** The call is started asynchronously and awaited at once. */
    ASYNC,
    PERSISTENT,
    /** The call goes through {@link HazelcastAllReduce} instead of this library. */
    HAZELCAST
}
