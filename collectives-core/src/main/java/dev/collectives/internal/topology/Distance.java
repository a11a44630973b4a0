package dev.collectives.internal.topology;

/**
 * How far apart two ranks run, from near to far. A rank whose cores span several caches or sockets does not count as
 * sharing one.
 */
public enum Distance {
    SHARED_CACHE,
    SOCKET,
    HOST,
    NETWORK
}
