package dev.collectives.internal.engine.exec;

import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.Memory;
import dev.collectives.internal.transport.Inbound;
import dev.collectives.internal.transport.Outbound;
import dev.collectives.plan.Blocks;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A step of a plan, or one block of it, bound to byte offsets. It may depend on earlier steps of its phase, and then
 * advances only over the bytes that they are done with.
 */
final class Move extends Transfer {
    /** Local work is done in chunks, so that transfers can advance in between. */
    private static final int LOCAL_STEP = 64 << 10;

    enum Kind {
        SEND,
        RECEIVE,
        LOCAL
    }

    /** The buffer and offset at which an operand starts. */
    static final class Place {
        /** Null if the step has no such operand. */
        Blocks.@Nullable Buffer buffer;

        long offset;
    }

    /** The data that is sent or copied, or the left operand of a local reduction. */
    final Place source = new Place();
    /** The data that is combined with the source or with what arrives. */
    final Place operand = new Place();

    final Place target = new Place();

    Kind kind = Kind.LOCAL;
    int peer;
    boolean arrivesLeft;
    long bytes;
    /** The index of the plan step that this came from. Bound steps of the same plan step never conflict. */
    int step;
    /** Whether a later step of the phase writes what this one reads. */
    boolean overwritten;
    /** The previous step on the same channel in the same phase. */
    @Nullable
    Move previous;

    @Nullable
    Outbound outbound;

    @Nullable
    Inbound inbound;

    Memory localSource = Memory.BY_ADDRESS;

    private Move[] leaders = {};
    private long[] headStarts = {};
    private int leaderCount;

    void forgetLeaders() {
        leaderCount = 0;
    }

    /** Keeps this step behind another, whose bytes start {@code offset} bytes after its own. */
    void trail(Move leader, long headStart) {
        if (leaderCount == leaders.length) {
            leaders = Arrays.copyOf(leaders, leaderCount * 2 + 1);
            headStarts = Arrays.copyOf(headStarts, leaders.length);
        }
        leaders[leaderCount] = leader;
        headStarts[leaderCount++] = headStart;
    }

    boolean advance() {
        if (previous != null && !previous.isFinished()) {
            return false;
        }
        if (outbound != null) {
            return outbound.push(this);
        }
        if (leaderCount > 0) {
            limitTo(clearance());
        }
        return inbound != null ? inbound.pull(this) : advanceLocally();
    }

    private long clearance() {
        long clear = bytes;
        for (int i = 0; i < leaderCount; i++) {
            if (leaders[i].remaining() > 0) {
                clear = Math.min(clear, Math.max(0, headStarts[i] + leaders[i].done()));
            }
        }
        return clear;
    }

    private boolean advanceLocally() {
        int part = (int) fragment(writable(), LOCAL_STEP);
        if (part > 0) {
            deliver(localSource, source.offset + done(), part);
        }
        if (remaining() == 0) {
            finish();
        }
        return part > 0;
    }
}
