package dev.collectives.internal.bootstrap;

import dev.collectives.internal.wire.MemberRecord;
import org.jspecify.annotations.Nullable;

/**
 * A process that waits for a rank in a running world.
 *
 * @param requestedRank the only rank that it accepts; null for any
 */
public record Spare(MemberRecord member, @Nullable Integer requestedRank) {}
