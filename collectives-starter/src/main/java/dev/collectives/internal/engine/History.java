package dev.collectives.internal.engine;

import dev.collectives.internal.wire.ControlMessage.PastCall;
import dev.collectives.internal.wire.ControlMessage.Report;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The signatures of a group's last calls on this rank: more than a sender can run ahead of its receiver. */
final class History {
    private static final int KEPT = 256;
    private static final int REPORTED = 32;

    private final @Nullable Signature[] calls = new Signature[KEPT];
    private long entered;

    void enter(Signature signature) {
        Signature slot = calls[(int) entered & (KEPT - 1)];
        if (slot == null) {
            slot = new Signature();
            calls[(int) entered & (KEPT - 1)] = slot;
        }
        signature.number(entered++);
        slot.copy(signature);
    }

    long entered() {
        return entered;
    }

    /** The call of a sequence number, if it has been entered and is still kept. */
    @Nullable
    Signature call(long sequence) {
        return sequence >= Math.max(0, entered - KEPT) && sequence < entered
                ? calls[(int) sequence & (KEPT - 1)]
                : null;
    }

    Report report(long upTo) {
        long end = Math.min(upTo + 1, entered);
        return new Report(
                entered,
                LongStream.range(end - REPORTED, end)
                        .mapToObj(this::call)
                        .filter(Objects::nonNull)
                        .map(call -> new PastCall(call.sequence(), call.hash(), call.toString()))
                        .toList());
    }

    /** Whether a peer's report shows a call that is not this rank's of the same number. */
    boolean contradicts(Report report) {
        return report.calls().stream().anyMatch(theirs -> {
            Signature ours = call(theirs.sequence());
            return ours != null && ours.hash() != theirs.hash();
        });
    }
}
