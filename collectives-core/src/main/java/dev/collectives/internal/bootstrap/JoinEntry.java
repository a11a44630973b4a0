package dev.collectives.internal.bootstrap;

import dev.collectives.internal.config.JoinSettings;
import dev.collectives.internal.wire.MemberRecord;
import dev.collectives.internal.wire.WireReader;
import dev.collectives.internal.wire.WireWriter;
import java.util.List;
import java.util.Optional;

/**
 * What one process contributes to the exchange that forms a world: its record, or the reason why it has none.
 * docs/wire.md has the layout.
 *
 * @param record the encoded {@link MemberRecord}; empty if the process failed to start
 * @param failure why the process failed to start; empty if it did not
 */
@SuppressWarnings("ArrayRecordComponent") // Entries are never compared with equals.
record JoinEntry(int rank, int size, byte[] record, String failure) {
    /** The room that an entry needs beside its record, with its failure and its seal. */
    static final int MAX_OVERHEAD_BYTES = 8 * 1024;

    private static final int MAX_FAILURE_CHARS = 2000;

    JoinEntry {
        failure = failure.substring(0, Math.min(failure.length(), MAX_FAILURE_CHARS));
    }

    static JoinEntry decode(byte[] bytes) {
        WireReader in = new WireReader(bytes);
        return new JoinEntry(in.int32(), in.int32(), in.bytes(), in.text());
    }

    byte[] encode() {
        return new WireWriter()
                .int32(rank)
                .int32(size)
                .bytes(record)
                .text(failure)
                .toBytes();
    }

    boolean hasFailed() {
        return !failure.isEmpty();
    }

    /** Returns why no world of these settings can form with this entry in it. */
    Optional<JoinRefusal> conflictWith(JoinSettings own) {
        if (hasFailed()) {
            return Optional.of(JoinRefusal.error(
                    "Rank %d failed to start: %s".formatted(rank, failure),
                    "Correct that, and start all ranks again.",
                    List.of(rank)));
        }
        if (size != own.size()) {
            return Optional.of(JoinRefusal.mismatch(
                    "collectives.cluster.size is %d on rank %d, but %d on rank %d."
                            .formatted(size, rank, own.size(), own.rank()),
                    "Give all ranks the same size.",
                    List.of(rank)));
        }
        if (record.length > own.recordBytes()) {
            return Optional.of(JoinRefusal.error(
                    "The record of rank %d has %d bytes, and the limit on rank %d is %d."
                            .formatted(rank, record.length, own.rank(), own.recordBytes()),
                    "Raise collectives.limits.record-size on all processes.",
                    List.of(rank)));
        }
        return Optional.empty();
    }
}
