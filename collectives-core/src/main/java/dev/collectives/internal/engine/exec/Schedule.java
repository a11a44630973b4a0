package dev.collectives.internal.engine.exec;

import static dev.collectives.plan.Blocks.Buffer.INPUT;
import static dev.collectives.plan.Blocks.Buffer.SCRATCH;
import static java.util.Objects.requireNonNull;

import dev.collectives.plan.Blocks;
import dev.collectives.plan.Plan;
import dev.collectives.plan.Step;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A plan bound to one segment: {@link BoundStep}s in phases. Binding it again reuses the steps, and so does not
 * allocate.
 */
final class Schedule {
    private final Hazards hazards = new Hazards();
    private Move[] moves = {};
    private int moveCount;
    /**
     * The start and end index of each phase. Phase 0 saves the input that an in-place call would overwrite too early.
     */
    private int[] bounds = {};

    private int phaseCount;
    private long scratchBytes;
    private int stepCount;

    Move[] moves() {
        return moves;
    }

    int moveCount() {
        return moveCount;
    }

    int phaseCount() {
        return phaseCount;
    }

    int start(int phase) {
        return bounds[2 * phase];
    }

    int end(int phase) {
        return bounds[2 * phase + 1];
    }

    long scratchBytes() {
        return scratchBytes;
    }

    void bind(Plan plan, Geometry geometry) {
        List<Plan.Phase> phases = plan.phases();
        phaseCount = phases.size() + 1;
        if (bounds.length < 2 * phaseCount) {
            bounds = new int[2 * phaseCount];
        }
        moveCount = 0;
        stepCount = 0;
        scratchBytes = 0;
        hazards.alias(geometry.shift());
        for (int phase = 1; phase < phaseCount; phase++) {
            bounds[2 * phase] = moveCount;
            List<Step> steps = phases.get(phase - 1).steps();
            for (int i = 0; i < steps.size(); i++, stepCount++) {
                add(steps.get(i), geometry, start(phase));
            }
            bounds[2 * phase + 1] = moveCount;
        }
        bounds[0] = moveCount;
        if (geometry.shift() != Geometry.APART) {
            saveEndangeredInput();
        }
        bounds[1] = moveCount;
        for (int phase = 1; phase < phaseCount; phase++) {
            hazards.order(moves, start(phase), end(phase));
        }
    }

    private void add(Step step, Geometry geometry, int phaseStart) {
        int first = moveCount;
        switch (step) {
            case Step.Send send -> expand(geometry, Move.Kind.SEND, send.peer(), send.source(), null, null);
            case Step.Receive receive ->
                expand(geometry, Move.Kind.RECEIVE, receive.peer(), null, null, receive.target());
            case Step.ReceiveReduce receive ->
                expand(geometry, Move.Kind.RECEIVE, receive.peer(), null, receive.local(), receive.result());
            case Step.Copy copy -> expand(geometry, Move.Kind.LOCAL, -1, copy.source(), null, copy.target());
            case Step.Reduce reduce ->
                expand(geometry, Move.Kind.LOCAL, -1, reduce.left(), reduce.right(), reduce.result());
        }
        for (int i = first; i < moveCount; i++) {
            Move move = moves[i];
            move.arrivesLeft = !(step instanceof Step.ReceiveReduce receive) || receive.peerIsLeft();
            for (int earlier = i - 1;
                    move.kind != Move.Kind.LOCAL && move.previous == null && earlier >= phaseStart;
                    earlier--) {
                move.previous =
                        moves[earlier].kind == move.kind && moves[earlier].peer == move.peer ? moves[earlier] : null;
            }
        }
    }

    /** Adds one bound step for the whole plan step if its blocks are contiguous, and otherwise one for each block. */
    private void expand(
            Geometry geometry,
            Move.Kind kind,
            int peer,
            @Nullable Blocks source,
            @Nullable Blocks operand,
            @Nullable Blocks target) {
        Blocks measured = requireNonNull(target == null ? source : target);
        boolean whole = measured.count() == 0
                || (geometry.blocksTouch() && measured.isContiguous() && (source == null || source.isContiguous()));
        int perMove = whole ? measured.count() : 1;
        for (int index = 0; index < (whole ? 1 : measured.count()); index++) {
            Move move = newMove(kind, peer);
            if (perMove > 0) {
                int last = measured.block(index + perMove - 1);
                move.bytes = geometry.offset(measured.buffer(), last)
                        + geometry.length(measured.buffer(), last)
                        - geometry.offset(measured.buffer(), measured.block(index));
            }
            place(move.source, source, index, move.bytes, geometry);
            place(move.operand, operand, index, move.bytes, geometry);
            place(move.target, target, index, move.bytes, geometry);
            if (kind == Move.Kind.LOCAL
                    && (move.bytes == 0 || (operand == null && hazards.coincide(move.source, move.target)))) {
                moveCount--;
            }
        }
    }

    private void place(Move.Place place, @Nullable Blocks blocks, int index, long bytes, Geometry geometry) {
        place.buffer = blocks == null ? null : blocks.buffer();
        place.offset = blocks == null || bytes == 0 ? 0 : geometry.offset(blocks.buffer(), blocks.block(index));
        if (place.buffer == SCRATCH) {
            scratchBytes = Math.max(scratchBytes, place.offset + bytes);
        }
    }

    /**
     * Redirects reads of input that would be overwritten too early to a copy in scratch. So an in-place call sends the
     * same messages as any other.
     */
    private void saveEndangeredInput() {
        for (int phase = 1; phase < phaseCount; phase++) {
            for (int i = start(phase); i < end(phase); i++) {
                saveIfEndangered(i, moves[i].source, phase);
                saveIfEndangered(i, moves[i].operand, phase);
            }
        }
    }

    private void saveIfEndangered(int reader, Move.Place read, int phase) {
        if (read.buffer != INPUT || !hazards.endangers(moves, reader, read, start(phase), end(phase))) {
            return;
        }
        Move save = newMove(Move.Kind.LOCAL, -1);
        save.bytes = moves[reader].bytes;
        save.source.buffer = INPUT;
        save.source.offset = read.offset;
        save.operand.buffer = null;
        read.buffer = save.target.buffer = SCRATCH;
        read.offset = save.target.offset = scratchBytes;
        scratchBytes += save.bytes;
    }

    private Move newMove(Move.Kind kind, int peer) {
        if (moveCount == moves.length) {
            moves = Arrays.copyOf(moves, moveCount * 2 + 2);
            Arrays.setAll(moves, i -> i < moveCount ? moves[i] : new Move());
        }
        Move move = moves[moveCount++];
        move.kind = kind;
        move.peer = peer;
        move.step = stepCount;
        move.bytes = 0;
        move.previous = null;
        move.overwritten = false;
        move.forgetLeaders();
        return move;
    }
}
