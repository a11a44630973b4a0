package dev.collectives.internal.cluster.hazelcast;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The world that a process asks to join.
 *
 * @param rank the rank that it insists on, below {@code size}; null for any
 */
public record JoinSettings(String name, int size, @Nullable Integer rank, Duration timeout) {}
