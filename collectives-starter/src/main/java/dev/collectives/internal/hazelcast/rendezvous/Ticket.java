package dev.collectives.internal.hazelcast.rendezvous;

import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.WireReader;
import dev.collectives.internal.wire.WireWriter;
import java.util.UUID;

/**
 * One process's entry in the {@link RendezvousStore}.
 *
 * @param size the world size that the process expects
 * @param requestedRank the only rank that it accepts, or {@link #ANY_RANK}
 * @param worldFingerprint the fingerprint of the membership in which it has a rank, or {@link #WAITING}
 * @param sequence grows with every renewal, which proves that the process is alive
 * @param vetoesNewWorld whether it waits and knows of ranks that may still run, so that no process may form a new world
 */
record Ticket(MemberRecord member, int size, int pin, long world, long beat, boolean isHeldBack) {
    static final int ANY_RANK = -1;
    static final long WAITING = 0;

    static Ticket first(MemberRecord member, JoinSettings settings) {
        Integer rank = settings.rank();
        return new Ticket(member, settings.size(), rank == null ? ANY_RANK : rank, WAITING, 0, false);
    }

    static Ticket decode(byte[] bytes) {
        WireReader in = new WireReader(bytes);
        return new Ticket(MemberRecord.decode(in.bytes()), in.int32(), in.int32(), in.int64(), in.int64(), in.flag());
    }

    /** Writes the member record first, so that any release can read the wire version. */
    byte[] encode() {
        return new WireWriter()
                .bytes(member.encode())
                .int32(size)
                .int32(pin)
                .int64(world)
                .int64(beat)
                .flag(isHeldBack)
                .toBytes();
    }

    Ticket renewed() {
        return new Ticket(member, size, pin, world, beat + 1, isHeldBack);
    }

    Ticket seatedIn(long fingerprint) {
        return new Ticket(member, size, pin, fingerprint, beat, false);
    }

    Ticket heldBack(boolean held) {
        return new Ticket(member, size, pin, world, beat, held);
    }

    UUID token() {
        return member.token();
    }

    boolean isPinned() {
        return pin != ANY_RANK;
    }

    boolean isWaiting() {
        return world == WAITING;
    }

    String process() {
        return member.process();
    }
}
