package dev.collectives.internal.kernel;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.collectives.internal.view.AddressSpace;
import dev.collectives.internal.view.BaseKind;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandles;

/** The template of a {@link Copier}. */
final class SegmentCopier extends Copier {
    private static final BaseKind SOURCE = KernelSpecializer.constant(MethodHandles.lookup(), 0, BaseKind.class);
    private static final BaseKind TARGET = KernelSpecializer.constant(MethodHandles.lookup(), 1, BaseKind.class);
    private static final boolean FROM_ARRAY = SOURCE.isArray();
    private static final boolean TO_ARRAY = TARGET.isArray();

    private static final ValueLayout VALUE = switch (FROM_ARRAY ? SOURCE : TARGET) {
        case SHORTS -> JAVA_SHORT_UNALIGNED;
        case INTS -> JAVA_INT_UNALIGNED;
        case LONGS -> JAVA_LONG_UNALIGNED;
        case FLOATS -> JAVA_FLOAT_UNALIGNED;
        case DOUBLES -> JAVA_DOUBLE_UNALIGNED;
        case BYTES, RAW, NATIVE, OPAQUE -> JAVA_BYTE;
    };
    private static final int SHIFT = Long.numberOfTrailingZeros(VALUE.byteSize());

    private static final int WORD_SHIFT = 3;

    /** Up to this length, a loop is quicker than a call of the JVM's own routine. */
    private static final int MAX_LOOP_BYTES = 32;

    @Override
    public void copy(Object source, long sourceOffset, Object target, long targetOffset, long bytes) {
        if (AddressSpace.IS_REAL) {
            copyResolved(source, sourceOffset, target, targetOffset, bytes);
        } else if (bytes > 0) {
            copyResolved(
                    SOURCE.resolveBase(source, sourceOffset),
                    SOURCE.resolveOffset(sourceOffset),
                    TARGET.resolveBase(target, targetOffset),
                    TARGET.resolveOffset(targetOffset),
                    bytes);
        }
    }

    @Override
    void copyResolved(Object source, long sourceOffset, Object target, long targetOffset, long bytes) {
        if (SHIFT == WORD_SHIFT && bytes <= MAX_LOOP_BYTES) {
            copyWords(source, sourceOffset, target, targetOffset, values(bytes));
        } else if (FROM_ARRAY && TO_ARRAY) {
            System.arraycopy(source, values(sourceOffset), target, values(targetOffset), values(bytes));
        } else if (FROM_ARRAY) {
            MemorySegment.copy(
                    source, values(sourceOffset), TARGET.segment(target), VALUE, targetOffset, values(bytes));
        } else if (TO_ARRAY) {
            MemorySegment.copy(
                    SOURCE.segment(source), VALUE, sourceOffset, target, values(targetOffset), values(bytes));
        } else {
            MemorySegment.copy(SOURCE.segment(source), sourceOffset, TARGET.segment(target), targetOffset, bytes);
        }
    }

    private static void copyWords(Object source, long from, Object target, long to, int words) {
        for (int i = 0; i < words; i++) {
            long bits = FROM_ARRAY
                    ? SOURCE.get(source, values(from) + i)
                    : SOURCE.segment(source).get(JAVA_LONG_UNALIGNED, from + (long) i * Long.BYTES);
            if (TO_ARRAY) {
                TARGET.set(target, values(to) + i, bits);
            } else {
                TARGET.segment(target).set(JAVA_LONG_UNALIGNED, to + (long) i * Long.BYTES, bits);
            }
        }
    }

    private static int values(long bytes) {
        return (int) (bytes >> SHIFT);
    }
}
