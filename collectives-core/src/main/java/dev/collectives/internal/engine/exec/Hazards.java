package dev.collectives.internal.engine.exec;

import dev.collectives.plan.Blocks;
import org.jspecify.annotations.Nullable;

/** Finds the steps that touch the same bytes. In an in-place call it treats the input and the output as one memory. */
final class Hazards {
    private long shift = Geometry.APART;

    void alias(long shift) {
        this.shift = shift;
    }

    boolean coincide(Move.Place first, Move.Place second) {
        return overlap(first, 1, second, 1);
    }

    /** Makes each step of a phase depend on the earlier ones that write what it touches, or read what it writes. */
    void order(Move[] moves, int start, int end) {
        for (int i = start; i < end; i++) {
            if (moves[i].kind != Move.Kind.SEND) {
                follow(moves, start, i, moves[i].source, false);
                follow(moves, start, i, moves[i].operand, false);
                follow(moves, start, i, moves[i].target, true);
            }
        }
    }

    private void follow(Move[] moves, int start, int index, Move.Place place, boolean writes) {
        Move move = moves[index];
        for (int i = index - 1; i >= start && place.buffer != null; i--) {
            Move earlier = moves[i];
            if (earlier.step == move.step) {
                continue;
            }
            if (writes) {
                earlier.overwritten |= trail(move, place, earlier, earlier.source);
                trail(move, place, earlier, earlier.operand);
            }
            // A step that writes exactly these bytes already depends on all earlier steps that touch them.
            if (trail(move, place, earlier, earlier.target)
                    && earlier.bytes == move.bytes
                    && coincide(place, earlier.target)) {
                return;
            }
        }
    }

    private boolean trail(Move move, Move.Place place, Move leader, Move.Place leaderPlace) {
        boolean overlaps = overlap(place, move.bytes, leaderPlace, leader.bytes);
        if (overlaps) {
            move.trail(leader, position(leaderPlace) - position(place));
        }
        return overlaps;
    }

    /**
     * Returns whether a write could reach the input before a step has read it, and cannot safely wait for that read. A
     * write may wait for a send of exactly its bytes that is first on its channel. Every rank can then send fragment
     * {@code n} once all earlier fragments are consumed, so no cycle of waits can form.
     */
    boolean endangers(Move[] moves, int index, Move.Place read, int phaseStart, int phaseEnd) {
        Move reader = moves[index];
        boolean sends = reader.kind == Move.Kind.SEND;
        for (int i = 0; i < (sends ? phaseEnd : index + 1); i++) {
            Move writer = moves[i];
            if (overlap(read, reader.bytes, writer.target, writer.bytes)) {
                boolean inStep = writer.bytes == reader.bytes && coincide(read, writer.target);
                boolean canWait =
                        sends ? i >= phaseStart && reader.previous == null && writer.previous == null : i == index;
                if (!inStep || !canWait) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean overlap(Move.Place first, long firstBytes, Move.Place second, long secondBytes) {
        return first.buffer != null
                && memory(first) == memory(second)
                && Math.max(position(first), position(second))
                        < Math.min(position(first) + firstBytes, position(second) + secondBytes);
    }

    private Blocks.@Nullable Buffer memory(Move.Place place) {
        return isAliased(place) ? Blocks.Buffer.OUTPUT : place.buffer;
    }

    private long position(Move.Place place) {
        return isAliased(place) ? place.offset + shift : place.offset;
    }

    private boolean isAliased(Move.Place place) {
        return place.buffer == Blocks.Buffer.INPUT && shift != Geometry.APART;
    }
}
