package dev.collectives;

/** A rank of the world, with the host and id of its process. */
public record ClusterMember(int rank, String host, long pid) {}
