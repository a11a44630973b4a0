package dev.collectives.internal.cluster;

import dev.collectives.internal.wire.MemberRecord;
import org.jspecify.annotations.Nullable;

/**
 * A process that waits for a place in a running world.
 *
 * @param pin the rank that it insists on; null for any
 */
public record Spare(MemberRecord member, @Nullable Integer pin) {}
