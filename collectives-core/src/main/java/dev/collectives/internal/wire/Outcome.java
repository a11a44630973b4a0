package dev.collectives.internal.wire;

import java.util.List;

/**
 * What the survivors of a group agree on.
 *
 * @param seats in order. If there are too few, those that could be filled
 * @param newcomers the records of those that were not in the group
 */
public record Outcome(Kind kind, List<Seat> seats, List<MemberRecord> newcomers) {
    /** The ordinals are on the wire. */
    public enum Kind {
        SHRUNK,
        RENEWED,
        FINISHED,
        TOO_FEW,
        /** Some wanted to shrink the world, and others to recover it. */
        MISMATCH
    }

    public static Outcome of(Kind kind) {
        return new Outcome(kind, List.of(), List.of());
    }

    WireWriter write(WireWriter out) {
        return out.constant(kind)
                .list(seats, seat -> seat.write(out))
                .list(newcomers, member -> out.bytes(member.encode()));
    }

    static Outcome read(WireReader in) {
        return new Outcome(
                in.constant(Kind.class), in.list(() -> Seat.read(in)), in.list(() -> MemberRecord.decode(in.bytes())));
    }
}
