package dev.collectives.internal.bootstrap;

import dev.collectives.internal.wire.MemberRecord;
import java.util.List;

/**
 * The members of a complete world, in rank order.
 *
 * @param rank this process's index in {@code members}
 */
public record Membership(int rank, List<MemberRecord> members) {

    public Membership {
        members = List.copyOf(members);
    }

    /**
     * Returns a hash that is equal on ranks that hold the same members in the same order. A rank's registration
     * identifies its world by it.
     */
    public long fingerprint() {
        long hash = 0;
        for (MemberRecord member : members) {
            hash = hash * 0x9E3779B97F4A7C15L + member.incarnationId().getMostSignificantBits();
            hash = hash * 0x9E3779B97F4A7C15L + member.incarnationId().getLeastSignificantBits();
        }
        return hash;
    }
}
