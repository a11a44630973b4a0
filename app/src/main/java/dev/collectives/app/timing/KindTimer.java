package dev.collectives.app.timing;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.collectives.CollectiveTemplate;
import dev.collectives.DataType;
import dev.collectives.ReduceOp;
import dev.collectives.TypedBuffer;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;

/** Times an allreduce of one {@link DataKind} on one rank, and checks its result. */
public final class KindTimer {
    /** The input repeats after this many bytes. It is small, so that rewriting the input evicts little from the caches. */
    private static final int PATTERN_BYTES = 16 << 10;

    private static final int CHECKED_ELEMENTS = 64;

    private final CollectiveTemplate world;
    private final DataKind kind;
    private final DataKind.Storage in;
    private final TypedBuffer out;
    private final MemorySegment pattern = MemorySegment.ofArray(new long[PATTERN_BYTES / Long.BYTES]);

    public KindTimer(CollectiveTemplate world, DataKind kind, int bytes) {
        this.world = world;
        this.kind = kind;
        in = kind.allocate().apply(bytes);
        out = kind.allocate().apply(bytes).buffer();
        SplittableRandom random = new SplittableRandom(world.rank());
        for (int at = 0; at < PATTERN_BYTES; at += Long.BYTES) {
            pattern.set(JAVA_LONG_UNALIGNED.withOrder(in.order()), at, ordinary(random.nextLong()));
        }
    }

    /** Gives each floating value in a word a size that is near 1, since processors are slow on subnormal ones. */
    private long ordinary(long bits) {
        DataType type = kind.type();
        if (List.of(DataType.FLOAT16, DataType.BFLOAT16).contains(type)) {
            return (bits & 0x83FF_83FF_83FF_83FFL) | 0x3C00_3C00_3C00_3C00L;
        }
        return (bits & 0x83FF_FFFF_83FF_FFFFL) | 0x3C00_0000_3C00_0000L;
    }

    /** Returns the slowest rank's median. */
    public double medianMicros(int rounds) {
        long[] nanos = new long[rounds];
        for (int round = 0; round < rounds; round++) {
            nanos[round] = round();
        }
        Arrays.sort(nanos);
        return world.allReduce(nanos[rounds / 2] / 1e3, ReduceOp.MAX);
    }

    private long round() {
        for (MemorySegment segment : in.segments()) {
            for (long at = 0; at < segment.byteSize(); at += PATTERN_BYTES) {
                MemorySegment.copy(pattern, 0, segment, at, Math.min(PATTERN_BYTES, segment.byteSize() - at));
            }
        }
        world.barrier();
        long start = System.nanoTime();
        world.allReduce(in.buffer(), out, kind.op());
        return System.nanoTime() - start;
    }

    /**
     * Compares a sample of the elements with calls on one element each, which take the plainest path. The operator is
     * ordered here, so that both have the same bits on any number of ranks.
     */
    public void check() {
        ReduceOp op = kind.op().ordered();
        world.allReduce(in.buffer(), out, op);
        TypedBuffer actual = oneElement();
        TypedBuffer expected = oneElement();
        for (int sample = 0; sample <= CHECKED_ELEMENTS; sample++) {
            long index = (out.count() - 1) * sample / CHECKED_ELEMENTS;
            world.allReduce(in.buffer().slice(index, 1), expected, op);
            world.sendReceive(out.slice(index, 1), world.rank(), 0, actual, world.rank(), 0);
            if (actual.segment().mismatch(expected.segment()) >= 0) {
                throw new IllegalStateException(
                        "The allreduce of %s has a wrong element %d".formatted(kind.name(), index));
            }
        }
    }

    private TypedBuffer oneElement() {
        return TypedBuffer.of(new byte[(int) kind.type().byteSize()]).as(kind.type());
    }
}
