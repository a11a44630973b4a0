package dev.collectives.internal.topology;

/** How far apart two ranks run, from near to far. Ranks that may move between caches or sockets share neither. */
public enum Distance {
    SHARED_CACHE,
    SOCKET,
    HOST,
    NETWORK
}
