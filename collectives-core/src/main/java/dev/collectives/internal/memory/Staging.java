package dev.collectives.internal.memory;

import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.ContiguousView;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;

/**
 * Works piece by piece on memory that a kernel cannot take whole. A piece is used where it lies if it is part of a long
 * run that suits the kernel. Any other passes through a native buffer, which stays in the first-level cache.
 */
final class Staging {
    private static final int PIECE_BYTES = 8 << 10;
    private static final int MAX_ELEMENT_BYTES = 32 << 10;

    /** Copying a shorter run costs less than a kernel's call for it. */
    private static final int MIN_RUN_BYTES = 1024;

    private static final Queue<Staging> IDLE = new ArrayBlockingQueue<>(64);

    private final MemorySegment memory = Arena.ofAuto().allocate(2 * MAX_ELEMENT_BYTES, 4096);
    private final Operand left = new Operand(memory.address());
    private final Operand right = new Operand(memory.address() + MAX_ELEMENT_BYTES);

    /** A kernel's result may be its left operand. */
    private final Operand result = new Operand(memory.address());

    private Staging() {}

    /** Where a kernel finds one operand of the current piece. */
    private static final class Operand implements BufferView.RunVisitor {
        final BoundMemory buffer = new BoundMemory();
        final BoundMemory run = new BoundMemory();
        boolean isStaged;

        Operand(long address) {
            buffer.bindAddress(address, MAX_ELEMENT_BYTES);
        }

        /** Decides on the piece that starts at an offset, and returns how long it may be. */
        int locate(Reduction reduction, BoundMemory whole, long offset, int wanted) {
            if (whole.iov == null) {
                run.bind(whole.baseKind, whole.base, whole.origin + offset, wanted);
            } else {
                whole.iov.view().visitRunAt(whole.origin + offset, wanted, this);
            }
            isStaged = run.bytes() < Math.min(wanted, MIN_RUN_BYTES) || !reduction.suits(run, 0);
            return isStaged ? Math.min(wanted, pieceBytes(reduction.elementBytes)) : (int) run.bytes();
        }

        @Override
        public void visit(ContiguousView span, long offset, long length) {
            run.bind(span.baseKind(), span.base(), span.offsetInBase() + offset, span.isSwapped() ? 0 : length);
        }

        BoundMemory piece() {
            return isStaged ? buffer : run;
        }

        BoundMemory read(BoundMemory whole, long offset, int bytes) {
            if (isStaged) {
                BoundMemory.copy(whole, offset, buffer, 0, bytes);
            }
            return piece();
        }
    }

    /** The arguments are those of {@link Reduction#apply}. */
    static void reduce(
            Reduction reduction,
            BoundMemory a,
            long aOffset,
            BoundMemory b,
            long bOffset,
            BoundMemory c,
            long cOffset,
            int bytes) {
        Staging staging = take();
        try {
            for (int done = 0, part; done < bytes; done += part) {
                part = staging.left.locate(reduction, a, aOffset + done, bytes - done);
                part = staging.right.locate(reduction, b, bOffset + done, part);
                part = staging.result.locate(reduction, c, cOffset + done, part);
                reduction.applyFlat(
                        staging.left.read(a, aOffset + done, part),
                        0,
                        staging.right.read(b, bOffset + done, part),
                        0,
                        staging.result.piece(),
                        0,
                        part);
                if (staging.result.isStaged) {
                    BoundMemory.copy(staging.result.buffer, 0, c, cOffset + done, part);
                }
            }
        } finally {
            staging.giveBack();
        }
    }

    /** Copies between two memories, neither of which is flat. */
    static void copy(BoundMemory source, long from, BoundMemory target, long to, long bytes, int elementBytes) {
        Staging staging = take();
        try {
            for (long done = 0, part; done < bytes; done += part) {
                part = Math.min(pieceBytes(elementBytes), bytes - done);
                BoundMemory.copy(source, from + done, staging.left.buffer, 0, part);
                BoundMemory.copy(staging.left.buffer, 0, target, to + done, part);
            }
        } finally {
            staging.giveBack();
        }
    }

    private static int pieceBytes(int elementBytes) {
        return Math.max(elementBytes, PIECE_BYTES - PIECE_BYTES % elementBytes);
    }

    private static Staging take() {
        Staging idle = IDLE.poll();
        return idle == null ? new Staging() : idle;
    }

    private void giveBack() {
        left.run.unbind();
        right.run.unbind();
        result.run.unbind();

        IDLE.offer(this);
    }
}
