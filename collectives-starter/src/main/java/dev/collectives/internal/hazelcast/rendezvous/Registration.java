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
record Registration(
        MemberRecord member,
        int size,
        int requestedRank,
        long worldFingerprint,
        long sequence,
        boolean vetoesNewWorld) {
    static final int ANY_RANK = -1;
    static final long WAITING = 0;

    static Registration initial(MemberRecord member, JoinSettings settings) {
        Integer rank = settings.rank();
        return new Registration(member, settings.size(), rank == null ? ANY_RANK : rank, WAITING, 0, false);
    }

    static Registration decode(byte[] bytes) {
        WireReader in = new WireReader(bytes);
        return new Registration(
                MemberRecord.decode(in.bytes()), in.int32(), in.int32(), in.int64(), in.int64(), in.flag());
    }

    /** Writes the member record first, so that any release can read the wire version. */
    byte[] encode() {
        return new WireWriter()
                .bytes(member.encode())
                .int32(size)
                .int32(requestedRank)
                .int64(worldFingerprint)
                .int64(sequence)
                .flag(vetoesNewWorld)
                .toBytes();
    }

    Registration renewed() {
        return new Registration(member, size, requestedRank, worldFingerprint, sequence + 1, vetoesNewWorld);
    }

    Registration assignedTo(long fingerprint) {
        return new Registration(member, size, requestedRank, fingerprint, sequence, false);
    }

    Registration withVeto(boolean veto) {
        return new Registration(member, size, requestedRank, worldFingerprint, sequence, veto);
    }

    UUID incarnationId() {
        return member.incarnationId();
    }

    boolean requestsRank() {
        return requestedRank != ANY_RANK;
    }

    boolean isWaiting() {
        return worldFingerprint == WAITING;
    }

    String process() {
        return member.process();
    }
}
