package dev.collectives.internal.engine;

import dev.collectives.internal.link.Transfer;
import dev.collectives.internal.memory.Memory;
import dev.collectives.internal.transport.Inbound;
import dev.collectives.internal.transport.Outbound;
import dev.collectives.plan.Blocks;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A step of a plan, or one block of it, bound to offsets. It may trail earlier moves of its phase, byte by byte. */
final class Move extends Transfer {
    /** Local work is done in steps, so that transfers go on in between. */
    private static final int LOCAL_STEP = 64 << 10;

    enum Kind {
        SEND,
        RECEIVE,
        LOCAL
    }

    /** Where an operand starts. */
    static final class Place {
        /** Null if the move has no such operand. */
        Blocks.@Nullable Buffer buffer;

        long offset;
    }

    /** What is sent, copied, or the left operand of a local reduction. */
    final Place source = new Place();
    /** What is combined with the source or with what arrives. */
    final Place operand = new Place();

    final Place target = new Place();

    Kind kind = Kind.LOCAL;
    int peer;
    boolean arrivesLeft;
    long bytes;
    /** Moves of one step never get in each other's way. */
    int step;
    /** Whether a later move of its phase writes what it reads. */
    boolean overwritten;
    /** The move before it on the same channel in the same phase. */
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

    /** Keeps this move behind another, whose bytes start {@code headStart} after its own. */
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
