package dev.collectives.internal.wire;

import java.util.UUID;

/**
 * One process's place in a new group.
 *
 * @param number orders the ranks. In a world, it is the rank that the process has at full size
 * @param contextId the process's own context id for the group
 */
public record RankSlot(int number, UUID incarnationId, int contextId) {
    void write(WireWriter out) {
        out.int32(number).uuid(incarnationId).int32(contextId);
    }

    static RankSlot read(WireReader in) {
        return new RankSlot(in.int32(), in.uuid(), in.int32());
    }
}
