package dev.collectives;

/** A rank of the world, and the process that it is. */
public record ClusterMember(int rank, String host, long pid) {}
