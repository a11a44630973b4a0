package dev.collectives.app.bench;

/** How a call is made. */
enum Form {
    BLOCKING,
    /** Started, and awaited at once. */
    ASYNC,
    PERSISTENT,
    /** Not by this library at all, but by {@link HazelcastAllReduce}. */
    HAZELCAST
}
