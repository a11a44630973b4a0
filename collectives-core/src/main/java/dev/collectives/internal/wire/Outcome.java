package dev.collectives.internal.wire;

import java.util.List;

/**
 * The value that a group's survivors agree on.
 *
 * @param slots the new group's ranks, in order. If there are too few processes, these are the slots that could be
 *     filled
 * @param newcomers the records of the processes that were not in the old group
 */
public record Outcome(Kind kind, List<RankSlot> slots, List<MemberRecord> newcomers) {
    /** The ordinals are on the wire. */
    public enum Kind {
        SHRUNK,
        RENEWED,
        FINISHED,
        TOO_FEW,
        /** Some ranks wanted to shrink the world, and others wanted to recover it. */
        MISMATCH
    }

    public static Outcome of(Kind kind) {
        return new Outcome(kind, List.of(), List.of());
    }

    WireWriter write(WireWriter out) {
        return out.constant(kind)
                .list(slots, slot -> slot.write(out))
                .list(newcomers, member -> out.bytes(member.encode()));
    }

    static Outcome read(WireReader in) {
        return new Outcome(
                in.constant(Kind.class),
                in.list(() -> RankSlot.read(in)),
                in.list(() -> MemberRecord.decode(in.bytes())));
    }
}
