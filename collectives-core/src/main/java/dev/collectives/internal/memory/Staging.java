package dev.collectives.internal.memory;

import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.view.BaseKind;
import dev.collectives.internal.view.BufferView;
import dev.collectives.internal.view.ContiguousView;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * Works piece by piece on memory that a kernel cannot take whole. A piece is used where it lies if it is part of a long
 * run that suits the kernel. Any other passes through a native buffer, which stays in the first-level cache.
 */
final class Staging {
    private static final int PIECE_BYTES = 8 << 10;
    private static final int MAX_ELEMENT_BYTES = 32 << 10;

    /** Copying a shorter run costs less than a kernel's call for it. */
    private static final int MIN_RUN_BYTES = 1024;

    /** A queue with a lock would allocate whenever two threads met at it. */
    private static final AtomicReferenceArray<@Nullable Staging> IDLE = new AtomicReferenceArray<>(64);

    private final MemorySegment memory = Arena.ofAuto().allocate(2 * MAX_ELEMENT_BYTES, 4096);
    private final long address = AddressSpace.addressOf(memory);
    private final Operand left = new Operand(address);
    private final Operand right = new Operand(address + MAX_ELEMENT_BYTES);

    /** A kernel's result may be its left operand. */
    private final Operand result = new Operand(address);

    private Staging() {}

    /** Where a kernel finds one operand of the current piece. */
    private static final class Operand implements BufferView.RunVisitor {
        final BoundMemory buffer = new BoundMemory();
        final BoundMemory run = new BoundMemory();
        boolean isStaged;
        private BaseKind arrayKind = BaseKind.BYTES;

        Operand(long address) {
            buffer.bindAddress(address, MAX_ELEMENT_BYTES);
        }

        /** Decides on the piece that starts at an offset, and returns how long it may be. */
        int locate(Reduction reduction, BoundMemory whole, long offset, int wanted) {
            if (whole.iov == null) {
                run.bind(whole.baseKind, whole.base, whole.origin + offset, wanted);
            } else {
                arrayKind = reduction.arrayKind;
                whole.iov.view().visitRunAt(whole.origin + offset, wanted, this);
            }
            isStaged = run.bytes() < Math.min(wanted, MIN_RUN_BYTES) || !reduction.suits(run);
            return isStaged ? Math.min(wanted, pieceBytes(reduction.elementBytes)) : (int) run.bytes();
        }

        @Override
        public void visit(ContiguousView span, long offset, long length) {
            run.bind(span, offset, span.isSwapped() ? 0 : length, arrayKind);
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

    /** Copies between two memories that cannot be copied between directly. */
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
        for (int slot = 0; slot < IDLE.length(); slot++) {
            Staging idle = IDLE.get(slot);
            if (idle != null && IDLE.compareAndSet(slot, idle, null)) {
                return idle;
            }
        }
        return new Staging();
    }

    private void giveBack() {
        left.run.unbind();
        right.run.unbind();
        result.run.unbind();

        int slot = 0;
        while (slot < IDLE.length() && !IDLE.compareAndSet(slot, null, this)) {
            slot++;
        }
    }
}
