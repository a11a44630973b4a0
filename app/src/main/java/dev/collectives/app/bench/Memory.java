package dev.collectives.app.bench;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.SharedBuffer;
import dev.collectives.TypedBuffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.DoubleConsumer;

/** Where a buffer is. Each kind is filled by a loop of its own, which the JIT can vectorise. */
enum Memory {
    HEAP,
    NATIVE,
    SHARED;

    private static final int PAGE = 4096;

    /** A buffer of doubles, with the ways to set all of them and to free them. */
    record Doubles(TypedBuffer buffer, DoubleConsumer filler, Runnable release) implements AutoCloseable {
        void fill(double value) {
            filler.accept(value);
        }

        @Override
        public void close() {
            release.run();
        }
    }

    @SuppressWarnings("MustBeClosedChecker") // Closing the result closes the arena.
    Doubles allocate(CollectiveTemplate world, int count) {
        return switch (this) {
            case HEAP -> {
                double[] array = new double[count];
                yield new Doubles(TypedBuffer.of(array), value -> Arrays.fill(array, value), () -> {});
            }
            case NATIVE -> {
                Arena arena = Arena.ofConfined();
                MemorySegment segment = arena.allocate((long) count * Double.BYTES, PAGE);
                yield offHeap(TypedBuffer.of(segment, DataType.FLOAT64), arena::close);
            }
            case SHARED -> {
                SharedBuffer buffer = world.allocate(DataType.FLOAT64, count);
                yield offHeap(buffer, buffer::close);
            }
        };
    }

    private static Doubles offHeap(TypedBuffer buffer, Runnable release) {
        MemorySegment segment = buffer.segment();
        int count = (int) buffer.count();
        return new Doubles(buffer, value -> fill(segment, count, value), release);
    }

    private static void fill(MemorySegment segment, int count, double value) {
        for (int i = 0; i < count; i++) {
            segment.setAtIndex(JAVA_DOUBLE, i, value);
        }
    }
}
